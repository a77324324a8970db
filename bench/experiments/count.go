package experiments

import (
	"math"
	"slices"

	"github.com/hearsay/hearsay/bench"
	"github.com/hearsay/hearsay/faults"
	"github.com/hearsay/hearsay/faults/scenario"
	"github.com/hearsay/hearsay/protocols/aggregate"
	"github.com/hearsay/hearsay/protocols/sim"
	"github.com/hearsay/hearsay/protocols/sim/param"
)

func init() { register(Count) }

// Count has nodes estimate how many of them are running. It completes when all
// are within the tolerance, once the last crash or restart is past.
var Count = &bench.Experiment{
	Name: "count",
	Help: "have every node estimate the size of the network",
	Params: param.Set{
		param.Int("epoch", 80, 1, 1_000_000, "rounds before the count starts afresh"),
		param.Choice("initiator", []string{"fixed", "elected"}, "whether one node starts every count, or each epoch elects its own"),
		param.Float("tolerance", 0.01, 1e-5, 1, "how near the true size each node must come, as a share of it"),
	}.With(scenario.Params()...),
	Schedules: []string{string(sim.Cycles), string(sim.Rounds), string(sim.Timed)},
	Metrics: bench.Metrics(
		bench.Metric{Name: "error", Unit: "ratio", Better: bench.Lower, Tolerance: bench.Tolerance{Relative: 0.05, Absolute: 0.001},
			Help: "distance of the worst node from the true size at the end, as a share of it; 1 for a node with no estimate"},
		bench.Metric{Name: "epochs", Unit: "epochs", Better: bench.Lower, Completed: true,
			Help: "epochs from the start, or from the last crash or restart, until the trial completed"},
	),
	Series: []bench.Series{
		{Name: "error", Shape: bench.Timeline, X: "round", Y: "worst node's relative error", LogY: true, Help: "how the estimates follow the size"},
	},
	Trial:    countNodes,
	Parallel: true,
	// The second epoch after a change is undisturbed, and any later one would do no better.
	MaxRounds: func(s bench.Setup) int {
		p := &s.Scenario.Faults
		last := max(resizedAt(*p), p.Until+max(p.Downtime, p.MaxDelay))
		for _, cut := range p.Partitions {
			last = max(last, cut.Last)
		}
		return min(last+3*s.Params.Int("epoch")+1, faults.MaxRound)
	},
	Memory: func(s bench.Setup) float64 { return s.NetworkBytes(20 + messageBytes(s, 16, 1)) },
	Cost: func(s bench.Setup) float64 {
		return 2 * float64(s.N()) * float64(max(s.Scenario.Rounds, 25+resizedAt(s.Scenario.Faults)))
	},
	Notes: func(s bench.Setup) []string {
		if p := s.Scenario.Faults; s.Scenario.Schedule != sim.Cycles || p.Loss+p.Duplicate+p.Reorder+p.Delay > 0 {
			return []string{"count averages pairwise, which keeps the sum only under schedule=cycles with no message lost, doubled or late: see error."}
		}
		return nil
	},

	Overview: []bench.Sweep{
		{Args: []string{"initiator=fixed,elected", "n=100,1000"}},
		{Args: []string{"initiator=fixed,elected", "n=500", "crash=0.5", "crash_at=100"}, Trials: 10},
	},
	CI: []bench.Sweep{{Args: []string{"initiator=fixed,elected", "n=1000"}, Trials: 100}},
}

// resizedAt returns the last round in which a crash or a restart changes the size.
func resizedAt(p faults.Plan) int { return faults.Plan{Crashes: p.Crashes}.Healed() }

// spared returns the first node that no crash takes, as a server set up to start
// the counts would be.
func spared(t *bench.Trial) (sim.ID, error) {
	crashes := t.Scenario.Faults.Crashes
	if crashes == nil {
		return 0, nil
	}
	injector, err := faults.Plan{Crashes: crashes}.Inject(t.N(), t.Seed)
	if err != nil {
		return 0, err
	}
	taken := make([]bool, t.N())
	for _, c := range crashes {
		injector.Nodes(c.Round, func(id sim.ID, _ sim.Change) { taken[id] = true })
	}
	return sim.ID(max(slices.Index(taken, false), 0)), nil
}

func countNodes(t *bench.Trial) (err error) {
	p := &aggregate.Count{Epoch: t.Params.Int("epoch"), Initiator: sim.None}
	if t.Params.Text("initiator") == "fixed" {
		if p.Initiator, err = spared(t); err != nil {
			return err
		}
	}
	net, err := bench.Start(t, p)
	if err != nil {
		return err
	}
	tolerance, resized := t.Params.Float("tolerance"), resizedAt(t.Scenario.Faults)
	result := net.Run(func() bool {
		if t.Recording() {
			t.Point("error", float64(net.Round()), sizeError(net, math.Inf(1)))
		}
		return net.Round() >= resized && sizeError(net, tolerance) < tolerance
	})
	t.Set("error", sizeError(net, math.Inf(1)))
	t.Set("epochs", float64(result.DoneAt-max(resized-1, 0))/float64(p.Epoch))
	return t.Finish(result, result.Done)
}

// sizeError returns the worst running node's error, or the first that reaches enough.
func sizeError(net *sim.Network[aggregate.Census, aggregate.Tally], enough float64) (worst float64) {
	states, size := net.States(), float64(net.Alive())
	if size == 0 {
		return math.NaN()
	}
	for i := 0; i < len(states) && worst < enough; i++ {
		if !net.Up(sim.ID(i)) {
			continue
		}
		if estimate := states[i].Size(); math.IsInf(estimate, 0) {
			worst = max(worst, 1)
		} else {
			worst = max(worst, math.Abs(estimate-size)/size)
		}
	}
	return worst
}
