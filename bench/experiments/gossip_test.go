package experiments

import (
	"math"
	"os"
	"strings"
	"testing"

	"github.com/hearsay/hearsay/bench"
)

func alwaysCompletes(t *testing.T, c *bench.Cell) {
	t.Helper()
	if share := c.Summary("complete").Mean; share != 1 {
		t.Errorf("%s: only %v of the trials completed", c, share)
	}
}

func TestMongeringReproducesDemers(t *testing.T) {
	// The true mean delays of push, from an independent simulation, by table and k.
	delays := [][]float64{{9.78, 9.95, 10.02, 10.04, 10.05}, {19.2, 15.7, 13.4, 12.4, 11.9}}
	for table, sweep := range Mongering.Papers {
		cells := sweepCells(t, Mongering, 100, strings.Join(sweep.Args, " "))
		for i, figure := range sweep.Published {
			c, want := cells[i/4], figure.Value
			if figure.Differs != "" {
				want = delays[table][i/4]
			}
			if figure.Metric != "residue" || want > 1e-5 { // too rare for the normal law: see the next test
				meanIsNear(t, c, figure.Metric, want, figure.Within.At(want))
			}
		}
	}
}

func TestPullLeavesFourInAMillion(t *testing.T) {
	if os.Getenv("HEARSAY_LONG") == "" {
		t.Skip("set HEARSAY_LONG=1")
	}
	// Of 10⁷ nodes, the number missed is Poisson with a mean of 40 ± 15%. It falls
	// outside 8 to 85 with probability below 1e-6.
	c := sweepCells(t, Mongering, 10_000, "mode=pull k=3 n=1000")[0]
	if missed := math.Round(c.Summary("residue").Mean * 1e7); missed < 8 || missed > 85 {
		t.Errorf("%v nodes were missed, want about 40", missed)
	}
}

func TestMongeringSaysHowOftenSomeoneIsMissed(t *testing.T) {
	// Each of three nodes tells one other, once. All hear if the second tells the third.
	c := sweepCells(t, Mongering, 1000, "n=3 feedback=false k=1")[0]
	meanIsNear(t, c, "reached_all", 0.5, 0)
	meanIsNear(t, c, "complete", 1, 0)
	meanIsNear(t, sweepCells(t, Mongering, 20, "n=50 k=1 crash=0.2 backup=3")[0], "reached_all", 1, 0)
}

func TestMongeringMatchesItsFixedPoints(t *testing.T) {
	for args, residue := range map[string]float64{
		"feedback=false stop=counter k=2": 0.2032, "feedback=false stop=coin k=3 schedule=cycles": 0.0595, "stop=coin k=1 schedule=cycles": 0.2032,
	} {
		c := sweepCells(t, Mongering, 50, "n=4000 "+args)[0]
		if math.Abs(c.Expected["residue"]-residue) > 1e-4 {
			t.Errorf("%s: expected %v, want a residue of %v", c, c.Expected, residue)
		}
		meanIsNear(t, c, "residue", residue, 0.001)
		meanIsNear(t, c, "traffic", c.Expected["traffic"], 0.005)
	}
}

func TestBackupRemovesTheResidue(t *testing.T) {
	for _, c := range sweepCells(t, Mongering, 20, "mode=push,pull k=1 backup=8 n=300 loss=0.2") {
		if alwaysCompletes(t, c); c.Summary("residue").Max != 0 {
			t.Errorf("%s: residue %+v", c, c.Summary("residue"))
		}
	}
}

func TestOneWriteSpreadsAsARumor(t *testing.T) {
	for i, c := range sweepCells(t, AntiEntropy, 400, "mode=push,pull,push-pull updates=1 n=25") {
		meanIsNear(t, c, "rounds", exactRounds["n=25"][i], 0)
	}
}

func TestAdaptiveGossipTradesDelayForQuiet(t *testing.T) {
	cells := sweepCells(t, AntiEntropy, 10, "mode=push,pull,push-pull adaptive=false,true n=200")
	for i := 0; i < len(cells); i += 2 {
		fixed, adaptive := cells[i], cells[i+1]
		if fixed.Summary("idle_messages_per_node").Min != 1 || adaptive.Summary("idle_messages_per_node").Max > 1.0/5 {
			t.Errorf("%s: idle traffic %+v, against %+v", adaptive, adaptive.Summary("idle_messages_per_node"), fixed.Summary("idle_messages_per_node"))
		}
		if alwaysCompletes(t, adaptive); adaptive.Summary("rounds").Mean <= fixed.Summary("rounds").Mean {
			t.Errorf("%s is no slower than %s", adaptive, fixed)
		}
	}
}

func TestReplicasOutlastFaults(t *testing.T) {
	const faults = "n=40 loss=0.3 partition=2..60 crash=0.3 crash_at=4 restart_at=30 forget=true"
	for _, c := range append(
		sweepCells(t, AntiEntropy, 5, "mode=push,pull,push-pull adaptive=false,true schedule=rounds,timed "+faults),
		sweepCells(t, Scuttlebutt, 2, "entries=3 keep=0,2 mtu=1400 schedule=cycles,timed "+faults)...) {
		alwaysCompletes(t, c)
	}
}

func TestScuttlebuttCostsNoMoreThanItMust(t *testing.T) {
	const n, entries = 20, 6
	for _, c := range sweepCells(t, Scuttlebutt, 2, "n=20 entries=6 online=1,0.1 mtu=500,1e6 order=depth,breadth keep=0,2") {
		alwaysCompletes(t, c)
		kept, snapshots := float64(entries), 0.0
		if c.Params.Int("keep") > 0 {
			kept, snapshots = 2, 1
		}
		for metric, want := range map[string]float64{"redundant": 0, "stored_per_node": n * kept, "verified_per_node": (n - 1) * (kept + snapshots)} {
			if s := c.Summary(metric); s.Min != want || s.Max != want {
				t.Errorf("%s: %s is %v to %v, want %v", c, metric, s.Min, s.Max, want)
			}
		}
	}
}

func TestPushSumHalvesItsPotential(t *testing.T) {
	cells := sweepCells(t, Average, 20, "algorithm=push-sum n=5000 schedule=rounds,cycles")
	meanIsNear(t, cells[0], "variance_factor", 0.4999, 0.0003)
	meanIsNear(t, cells[1], "variance_factor", cells[1].Expected["variance_factor"], 0.0003)
}

func TestOnlyRunningSumsSurviveLoss(t *testing.T) {
	for _, c := range sweepCells(t, Average, 10, "algorithm=pairwise,push-sum n=200 loss=0.1") {
		if c.Summary("mass_drift").Mean < 1e-4 || len(c.Notes) == 0 {
			t.Errorf("%s: drift %+v, notes %q", c, c.Summary("mass_drift"), c.Notes)
		}
	}
	for _, args := range []string{
		"loss=0.1", "loss=0.5 duplicate=0.3 delay=0.3 max_delay=5", "schedule=timed latency=10ms..3s loss=0.1", "partition=3..100",
		"crash=0.5", "failed_links=0.5", "crash=0.3 crash_at=3 restart_at=70", "topology=star schedule=rounds loss=0.1", "tolerance=1e-12 loss=0.1",
	} {
		c := sweepCells(t, Average, 5, "algorithm=robust n=100 "+args)[0]
		if alwaysCompletes(t, c); c.Summary("error").Max > 1e-6 || len(c.Notes) > 0 {
			t.Errorf("%s: error %+v, notes %q", c, c.Summary("error"), c.Notes)
		}
	}
}

func TestCountFollowsTheSize(t *testing.T) {
	for _, args := range []string{"", "crash=0.5 crash_at=40,82,160", "crash=0.5 restart_at=40,82,160"} {
		for _, c := range sweepCells(t, Count, 5, "initiator=fixed,elected n=300 "+args) {
			if alwaysCompletes(t, c); c.Summary("error").Max > 0.01 || c.Summary("epochs").Max > 2 {
				t.Errorf("%s: error %v after %v epochs", c, c.Summary("error").Max, c.Summary("epochs").Max)
			}
		}
	}
	if c := sweepCells(t, Count, 5, "n=300 epoch=4")[0]; c.Summary("complete").Max != 0 || c.Summary("error").Min < 1 {
		t.Errorf("16 nodes at most hear of a count in 4 rounds, yet the error is %+v", c.Summary("error"))
	}
}

func TestElectionHasOneWinnerInEachComponent(t *testing.T) {
	for args, want := range map[string]float64{"n=1,2,500": 1, "n=100 loss=0.5 crash=0.3": 1, "n=30 loss=1": 30, "topology=" + islands(t): 2} {
		for _, c := range sweepCells(t, Elect, 10, args) {
			if s := c.Summary("winners"); s.Min != want || s.Max != want || (c.Summary("complete").Mean == 1) != (want == 1) {
				t.Errorf("%s: %v to %v winners, want %v", c, s.Min, s.Max, want)
			}
		}
	}
}

func TestGossipThatCannotCompleteEnds(t *testing.T) {
	for _, run := range []struct {
		experiment *bench.Experiment
		args       string
	}{{Mongering, "mode=push,pull backup=4"}, {AntiEntropy, "mode=push,pull"}, {Scuttlebutt, "entries=1"}, {Elect, ""}} {
		for _, cut := range []string{"topology=" + islands(t), "n=30 loss=1", "n=30 topology=line failed_links=0.5", "n=30 topology=line crash=0.5"} {
			for _, c := range sweepCells(t, run.experiment, 3, run.args+" "+cut) {
				if endsPromptly(t, c); c.Summary("complete").Max != 0 {
					t.Errorf("%s completed", c)
				}
			}
		}
	}
}

func TestGossipRefusesWhatCannotWork(t *testing.T) {
	for _, run := range []struct {
		experiment *bench.Experiment
		args, want string
	}{
		{Scuttlebutt, "mtu=10", "counts bytes"},
		{Scuttlebutt, "order=breadth", "no effect without mtu"},
		{Scuttlebutt, "n=5 authors=6", "more than the 5 nodes"},
		{AntiEntropy, "max_interval=8", "no effect without adaptive=true"},
	} {
		_, err := bench.Run(t.Context(), run.experiment, bench.Options{Trials: 1}, strings.Fields(run.args)...)
		if err == nil || !strings.Contains(err.Error(), run.want) {
			t.Errorf("%s: got %v, want %q", run.args, err, run.want)
		}
	}
}

// BenchmarkGossipMessage times a message at a million nodes, observers included.
func BenchmarkGossipMessage(b *testing.B) {
	for _, e := range []*bench.Experiment{Rumor, Mongering, Average, Count, Elect} {
		b.Run(e.Name, func(b *testing.B) {
			messages := 0.0
			for b.Loop() {
				r, err := bench.Run(b.Context(), e, bench.Options{Trials: 1, Workers: 1}, "n=1e6")
				if err != nil {
					b.Fatal(err)
				}
				messages += 1e6 * r.Cells[0].Summary("messages_per_node").Mean
			}
			b.ReportMetric(float64(b.Elapsed())/messages, "ns/message")
		})
	}
}
