package page_test

import (
	"context"
	"math"

	"github.com/hearsay/hearsay/bench"
	"github.com/hearsay/hearsay/protocols/sim/keyed"
	"github.com/hearsay/hearsay/protocols/sim/param"
)

// These experiments are formulas with a little noise, so that what a report
// should find in them is known. Between them they declare every kind of chart.

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func run(e *bench.Experiment, seed uint64, args ...string) *bench.Results {
	return must(bench.Run(context.Background(), e, bench.Options{Seed: seed, Series: true}, args...))
}

// noise is uniform between −1 and 1.
func noise(t *bench.Trial, i int) float64 {
	return 2*keyed.New(t.Seed, "noise").At(uint64(i)).Float64() - 1
}

func bell(x float64) float64 { return math.Exp(-x * x) }

var nodes = param.Int("n", 1024, 1, 1<<30, "nodes")

// spread takes 2·log₂n rounds when lazy, and half that for twice the bytes when
// eager. Loss stretches it, and from 50% up half its trials never complete.
func spread(name string, slowdown float64) *bench.Experiment {
	rounds := func(p param.Values) float64 {
		return map[string]float64{"lazy": 2, "steady": 1.5, "eager": 1}[p.Text("mode")] * math.Log2(p.Float("n")) / (1 - p.Float("loss"))
	}
	reached := func(round, rounds float64) float64 { return 1 / (1 + math.Exp(7-14*round/rounds)) }
	return &bench.Experiment{
		Name: name, Help: "a model of spreading",
		Params: param.Set{nodes, param.Choice("mode", []string{"lazy", "steady", "eager"}, "pace"), param.Share("loss", 0, "loss")},
		Series: []bench.Series{{Name: "informed", Help: "nodes informed over time", Shape: bench.Timeline, X: "round", Y: "share informed"}},
		Trial: func(t *bench.Trial) error {
			took := slowdown * rounds(t.Params) * (1 + noise(t, 0)/20)
			bytes := map[string]float64{"lazy": 100, "steady": 130, "eager": 200}[t.Params.Text("mode")] * (1 + t.Params.Float("loss"))
			t.Set("rounds", took)
			t.SetBool("complete", t.Params.Float("loss") < 0.5 || noise(t, 1) > 0)
			t.Set("messages_per_node", bytes/10)
			t.Set("bytes_per_node", bytes)
			for round := 0.0; round <= took; round++ {
				t.Point("informed", round, reached(round, took))
			}
			return nil
		},
		Expected: func(s bench.Setup) map[string]float64 { return map[string]float64{"rounds": rounds(s.Params)} },
		Curves: func(s bench.Setup) map[string]bench.Curve {
			var c bench.Curve
			for round := range 100 {
				c.X, c.Y = append(c.X, float64(round)), append(c.Y, reached(float64(round), rounds(s.Params)))
			}
			return map[string]bench.Curve{"informed": c}
		},
	}
}

// level takes ten rounds at any size, which its theory has right at n=256 alone.
var level = &bench.Experiment{
	Name: "level", Params: param.Set{nodes}, Metrics: []bench.Metric{bench.Rounds, bench.Complete},
	Trial: func(t *bench.Trial) error {
		t.Set("rounds", 10)
		t.SetBool("complete", true)
		return nil
	},
	Expected: func(s bench.Setup) map[string]float64 {
		return map[string]float64{"rounds": map[int]float64{16: 4, 256: 10, 65536: 10.1}[s.Params.Int("n")]}
	},
}

// vote agrees whenever n > 3m, and less often the further past that it is.
var vote = &bench.Experiment{
	Name: "vote", Params: param.Set{nodes, param.Int("m", 1, 0, 9, "traitors")},
	Metrics: []bench.Metric{{Name: "agreement", Unit: bench.Share, Proportion: true, Better: bench.Higher, Over: []string{"n", "m"}}},
	Trial: func(t *bench.Trial) error {
		n, m := t.Params.Float("n"), t.Params.Float("m")
		t.SetBool("agreement", n > 3*m || noise(t, 0) < n/(2*m)-1)
		return nil
	},
}

// siege has a timeline, a histogram with far outliers, a ROC curve and a log axis.
var siege = &bench.Experiment{
	Name: "siege", Params: param.Set{param.Choice("defence", []string{"none", "probes"}, "defence")},
	Metrics: []bench.Metric{{Name: "pollution", Unit: bench.Share, Better: bench.Lower}},
	Series: []bench.Series{
		{Name: "pollution", Shape: bench.Timeline, X: "round", Y: "pollution"},
		{Name: "variance", Shape: bench.Timeline, X: "round", Y: "variance", LogY: true},
		{Name: "indegree", Shape: bench.Histogram, X: "indegree", Y: "nodes"},
		{Name: "hops", Shape: bench.Histogram, X: "hops", Y: "lookups"},
		{Name: "roc", Help: "ROC curve", Shape: bench.Path, X: "false alarms", Y: "recall"},
	},
	Trial: func(t *bench.Trial) error {
		level := map[string]float64{"none": 0.9, "probes": 0.05}[t.Params.Text("defence")] * (1 + noise(t, 0)/10)
		t.Set("pollution", level)
		for round := range 1000 {
			t.Point("pollution", float64(round), level*(1-math.Exp(-float64(round)/10)))
		}
		indegree, hops := make([]int, 5000), make([]int, 20)
		indegree[4000+int(500*noise(t, 1))] = int(30 * level)
		for i := range 60 {
			x := float64(i)
			indegree[i] = int(1000 * bell((x-30+20*level)/7))
			hops[i/3] += int(1000 * (1.2 + noise(t, i)/4) * bell((x-20-15*level)/9))
			t.Point("variance", x, math.Max(0, math.Pow(0.3+level/3, x)-1e-20))
			t.Point("roc", x/59, math.Pow(x/59, level/2))
		}
		t.Histogram("indegree", indegree)
		t.Histogram("hops", hops)
		return nil
	},
}

// hostile are names that must stay text wherever they are shown.
var hostile = []string{`<script>alert(1)</script>`, `a|b`, `=1+1`, `"><img src=x.png>`, "`]](x) **$y$** & '"}

var named = &bench.Experiment{
	Name: "named", Help: hostile[0], Params: param.Set{nodes, param.Text("label", "x", "any text")},
	Metrics: []bench.Metric{{Name: "size", Unit: hostile[0], Better: bench.Lower, Scales: true}},
	Series:  []bench.Series{{Name: "curve", Help: hostile[3], Shape: bench.Timeline, X: hostile[0], Y: hostile[3]}},
	Trial: func(t *bench.Trial) error {
		size := float64(len(t.Params.Text("label"))) * math.Sqrt(t.Params.Float("n"))
		t.Set("size", size+noise(t, 0))
		t.Point("curve", 0, 0)
		t.Point("curve", 1, size)
		return nil
	},
}
