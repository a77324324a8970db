package overlay_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/hearsay/hearsay/faults/scenario"
	"github.com/hearsay/hearsay/protocols/overlay"
	"github.com/hearsay/hearsay/protocols/sim"
	"github.com/hearsay/hearsay/protocols/sim/keyed"
	"github.com/hearsay/hearsay/protocols/sim/topology"
)

func TestTargets(t *testing.T) {
	all := func(sim.ID) bool { return true }
	if got := overlay.Ring(10).Target(9, 10, func(id sim.ID) bool { return id > 1 }); !slices.Equal(got, []sim.ID{2, 8}) {
		t.Errorf("on a ring without 0 and 1, node 9 links to %v", got)
	}
	if got := overlay.Torus(25).Target(0, 25, all); !slices.Equal(got, []sim.ID{1, 4, 5, 20}) {
		t.Errorf("on a torus of 5 by 5, node 0 links to %v", got)
	}
}

func TestARingsDistancesCountStepsEachWay(t *testing.T) {
	const n = 7
	ring := overlay.Ring(n)
	for from := range sim.ID(n) {
		for steps := range sim.ID(n) {
			to := (from + steps) % n
			if there, back := ring.Distances[0](from, to), ring.Distances[1](to, from); there != float64(steps) || back != float64(steps) {
				t.Errorf("from %d to %d is %v, and back %v, not %d", from, to, there, back, steps)
			}
		}
	}
}

// A shape made of the same distances alone has to look at every node.
func TestTargetsAgreeWithALookAtEveryNode(t *testing.T) {
	for name, shape := range overlay.Shapes {
		for n := 1; n < 60; n++ {
			fast := shape(n)
			naive := overlay.Shape{Distances: fast.Distances, Links: fast.Links}
			up := func(id sim.ID) bool { return keyed.Key(n).At(uint64(id)).IntN(1+n%5) == 0 }
			for id := range sim.ID(n) {
				if got, want := fast.Target(id, n, up), naive.Target(id, n, up); !slices.Equal(got, want) {
					t.Fatalf("%s of %d: node %d has the target %v, want %v", name, n, id, got, want)
				}
			}
		}
	}
}

// A shape of one's own: each node links to the two whose loads are most like its own.
func Example() {
	load := func(id sim.ID) float64 { return float64(id * 37 % 100) }
	tman := &overlay.TMan{View: 10, Timeout: overlay.TimeoutFor(0), Shape: overlay.Shape{
		Distances: []overlay.Distance{func(a, b sim.ID) float64 { return math.Abs(load(a) - load(b)) }},
		Links:     2,
	}}
	cfg, err := scenario.Scenario{Topology: topology.Spec{Kind: topology.Sampled, N: 100}, Rounds: 20}.Config()
	if err != nil {
		panic(err)
	}
	net, err := sim.New(tman, cfg)
	if err != nil {
		panic(err)
	}
	net.Run(nil)
	for _, id := range tman.Links(&net.States()[1]) {
		fmt.Println(load(1), "links to", load(id))
	}
	// Output:
	// 37 links to 36
	// 37 links to 38
}
