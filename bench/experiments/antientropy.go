package experiments

import (
	"errors"
	"slices"

	"github.com/hearsay/hearsay/bench"
	"github.com/hearsay/hearsay/faults"
	"github.com/hearsay/hearsay/faults/scenario"
	"github.com/hearsay/hearsay/protocols/rumor"
	"github.com/hearsay/hearsay/protocols/sim"
	"github.com/hearsay/hearsay/protocols/sim/keyed"
	"github.com/hearsay/hearsay/protocols/sim/param"
)

func init() { register(AntiEntropy) }

// AntiEntropy has random nodes write random keys, runs until all replicas are
// equal, and then goes on to see what idling costs.
var AntiEntropy = &bench.Experiment{
	Name: "anti-entropy",
	Help: "replicate versioned keys that many nodes write, then idle",
	Params: param.Set{
		param.Choice("mode", []string{"push-pull", "push", "pull"}, "whether a caller offers its items, asks for newer ones, or both"),
		param.Int("updates", 10, 1, 1_000_000, "writes, each of a random key at a random node"),
		param.Int("keys", 4, 1, 1_000_000, "keys that they choose from"),
		param.Float("rate", 1, 0.001, 1e6, "writes a round"),
		param.Bool("adaptive", false, "whether the time between a node's calls doubles while there is no news"),
		param.Int("max_interval", 16, 2, 1000, "the most rounds between calls, if adaptive"),
		param.Bytes("payload", 64, 0, 1<<10, "bytes in a value"),
	}.With(scenario.Params()...),
	Metrics: []bench.Metric{
		{Name: "rounds", Unit: "rounds", Better: bench.Lower, Completed: true, Scales: true, Help: "rounds from the last write until all replicas were equal"},
		bench.Complete,
		{Name: "idle_messages_per_node", Unit: "messages a round", Better: bench.Lower, Completed: true, Cost: true,
			Help: "messages that a node sends a round once all are equal"},
		bench.MessagesPerNode, bench.BytesPerNode,
	},
	Series: []bench.Series{
		{Name: "current", Shape: bench.Timeline, X: "round", Y: "share of nodes up to date", Help: "how the replicas catch up"},
		{Name: "traffic", Shape: bench.Timeline, X: "round", Y: "messages a node", Help: "what each round costs, busy and idle"},
	},
	Trial:    reconcile,
	Parallel: true,
	Validate: func(s bench.Setup) error {
		if !s.Params.Bool("adaptive") {
			s.Idle("max_interval", "without adaptive=true")
		}
		if s.Params.Int("updates") == 1 {
			s.Idle("rate", "on a single update")
		}
		if writeRound(s, s.Params.Int("updates")-1) > 1e6 {
			return errors.New("the updates would take over a million rounds: raise rate")
		}
		return nil
	},
	MaxRounds: func(s bench.Setup) int {
		largest := (&rumor.AntiEntropy{Payload: s.Params.Int("payload")}).Size(rumor.Sync{Items: make([]rumor.Item, 1)})
		return min(writeRound(s, s.Params.Int("updates")-1)+workCap(s, 1e8, float64(largest)*keysWritten(s)), faults.MaxRound)
	},
	Memory: func(s bench.Setup) float64 {
		return s.NetworkBytes(32 + float64(100*keysWritten(s)) + messageBytes(s, 32+float64(32*keysWritten(s)), 1))
	},
	Cost: func(s bench.Setup) float64 {
		return float64(s.N()) * float64(100+writeRound(s, s.Params.Int("updates"))) * keysWritten(s)
	},
	Expected: expectAntiEntropy,

	Overview: []bench.Sweep{{Args: []string{"mode=push,pull,push-pull", "adaptive=false,true", "n=500"}}},
	CI: []bench.Sweep{
		{Args: []string{"adaptive=false", "loss=0,0.2", "n=200"}, Trials: 150},
		{Args: []string{"adaptive=true", "loss=0", "n=200"}, Trials: 200},
		{Args: []string{"adaptive=true", "loss=0.2", "n=200"}, Trials: 1600}, // its rounds have a long tail
	},
}

// keysWritten returns the most keys that a replica comes to hold.
func keysWritten(s bench.Setup) float64 {
	return min(s.Params.Float("keys"), s.Params.Float("updates"))
}

// writeRound returns the round after which write i is made.
func writeRound(s bench.Setup, i int) int { return int(float64(i) / s.Params.Float("rate")) }

// expectAntiEntropy takes a single write for the rumor that it is.
func expectAntiEntropy(s bench.Setup) map[string]float64 {
	c := chain{n: s.N(), fanout: 1, mode: rumor.Modes[s.Params.Text("mode")], loss: s.Scenario.Faults.Loss}
	if s.Params.Int("updates") > 1 || s.Params.Bool("adaptive") || !plain(s, sim.Rounds) || !c.quick() || c.loss > 0.9 ||
		s.Scenario.Rounds > 0 || s.Given.Has("max_rounds") {
		return nil
	}
	rounds, _ := c.means()
	return map[string]float64{"rounds": rounds}
}

func reconcile(t *bench.Trial) error {
	p := &rumor.AntiEntropy{Mode: rumor.Modes[t.Params.Text("mode")], Payload: t.Params.Int("payload"), Keys: int(keysWritten(t.Setup))}
	if t.Params.Bool("adaptive") {
		p.MaxInterval = t.Params.Int("max_interval")
	}
	f, err := startWatched(t, p)
	if err != nil {
		return err
	}
	net, w := f.net, replicaWatch{frontier: f, t: t}
	updates, keys, draws := t.Params.Int("updates"), t.Params.Int("keys"), keyed.New(t.Seed, "writes")
	useful := func(caller, callee *rumor.Replica) bool {
		return p.Mode&rumor.Push != 0 && caller.Ahead(callee) || p.Mode&rumor.Pull != 0 && callee.Ahead(caller)
	}
	written, complete := 0, false
	var equalAt int
	var busy sim.Traffic
	result := net.Run(func() bool {
		for ; written < updates && writeRound(t.Setup, written) <= net.Round(); written++ {
			draw := draws.At(uint64(written))
			if writer := f.anyone(draw); writer != sim.None {
				net.Do(writer, func(n *sim.Node[rumor.Sync], s *rumor.Replica) { s.Write(n, draw.IntN(keys), written+1) })
			}
		}
		w.record()
		was := complete
		if complete = written == updates && w.whole() && w.equal(); complete && !was {
			equalAt, busy = net.Round(), net.Sent()
		}
		return complete || written == updates && t.Scenario.Rounds == 0 && w.stuck(1, useful)
	})
	if err := t.Finish(result, complete); err != nil || !complete {
		return err
	}
	t.Set("rounds", float64(equalAt-writeRound(t.Setup, updates-1)))
	// Four of the longest intervals take in the slowing down, as a lull between writes would.
	for t.Scenario.Rounds == 0 && net.Round() < equalAt+4*max(p.MaxInterval, 4) {
		if err := net.Step(); err != nil {
			return err
		}
		w.record()
	}
	t.Set("idle_messages_per_node", float64(net.Sent().Messages-busy.Messages)/float64(t.N())/float64(net.Round()-equalAt))
	return nil
}

type replicaWatch struct {
	*frontier[rumor.Replica, rumor.Sync]
	t    *bench.Trial
	sent int64 // before this round
}

func (w *replicaWatch) equal() bool {
	first := &w.net.States()[w.find(func(*rumor.Replica) bool { return true })]
	return w.find(func(s *rumor.Replica) bool { return first.Ahead(s) || s.Ahead(first) }) == sim.None
}

func (w *replicaWatch) record() {
	if !w.t.Recording() {
		return
	}
	states, newest := w.net.States(), map[int]rumor.Stamp{}
	var running [][]rumor.Item
	for id := range states {
		if w.net.Up(sim.ID(id)) {
			running = append(running, slices.Collect(states[id].Items))
			for it := range states[id].Items {
				if it.After(newest[it.Key]) {
					newest[it.Key] = it.Stamp
				}
			}
		}
	}
	current := 0
	for _, items := range running {
		if len(items) == len(newest) && !slices.ContainsFunc(items, func(it rumor.Item) bool { return it.Stamp != newest[it.Key] }) {
			current++
		}
	}
	round, sent := float64(w.net.Round()), w.net.Sent().Messages
	w.t.Point("current", round, float64(current)/float64(len(running)))
	if round > 0 {
		w.t.Point("traffic", round, float64(sent-w.sent)/float64(len(states)))
	}
	w.sent = sent
}
