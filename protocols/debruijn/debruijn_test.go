package debruijn_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/hearsay/hearsay/protocols/debruijn"
	"github.com/hearsay/hearsay/protocols/sim"
	"github.com/hearsay/hearsay/protocols/sim/topology"
)

func ExampleGraph_Path() {
	g, _ := debruijn.New(2, 3)
	fmt.Println(g.Path(2, 6, debruijn.Shift))
	fmt.Println(g.Path(2, 5, debruijn.Shift), g.Path(2, 5, debruijn.Shortest))
	// Output:
	// [2 5 3 6]
	// [2 5 2 5] [2 5]
}

func graph(t *testing.T, base, d int) debruijn.Graph {
	t.Helper()
	g, err := debruijn.New(base, d)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func TestTwoToSixGoesThroughFiveAndThree(t *testing.T) {
	for _, route := range []debruijn.Route{debruijn.Shift, debruijn.Shortest} {
		if path := graph(t, 2, 3).Path(2, 6, route); !slices.Equal(path, []sim.ID{2, 5, 3, 6}) {
			t.Errorf("%s: %v", route, path)
		}
	}
}

func TestMeanShortestRoute(t *testing.T) {
	for d, want := range map[int]float64{3: 1.8438, 10: 8.3690} { // from an independent program
		g, total := graph(t, 2, d), 0
		for pair := range g.N() * g.N() {
			total += g.Hops(sim.ID(pair/g.N()), sim.ID(pair%g.N()), debruijn.Shortest)
		}
		if mean := float64(total) / float64(g.N()*g.N()); math.Abs(mean-want) > 1e-4 {
			t.Errorf("d=%d: %v, want %v", d, mean, want)
		}
	}
}

func TestMessagesFollowThePath(t *testing.T) {
	g := graph(t, 3, 3)
	complete, _ := topology.Spec{Kind: "complete", N: g.N()}.Build(0)
	for _, route := range []debruijn.Route{debruijn.Shift, debruijn.Shortest} {
		var visited []sim.ID
		arrived, forwards := sim.None, make([]debruijn.State, g.N())
		router := &debruijn.Router{Graph: g, Route: route, OnArrival: func(at sim.ID, _ debruijn.Message) { arrived = at }}
		net, err := sim.New(router, sim.Config{Graph: complete})
		if err != nil {
			t.Fatal(err)
		}
		net.Observe(func(e sim.Event[debruijn.Message]) {
			if e.Kind == sim.Receiving {
				visited = append(visited, e.Node)
			}
		})
		for pair := range g.N() * g.N() {
			from, to := sim.ID(pair/g.N()), sim.ID(pair%g.N())
			visited = []sim.ID{from}
			net.Do(from, func(n *sim.Node[debruijn.Message], s *debruijn.State) { router.Send(n, s, to) })
			if err := net.Step(); err != nil || arrived != to || !slices.Equal(visited, g.Path(from, to, route)) {
				t.Fatalf("%s from %d to %d visited %v: %v", route, from, to, visited, err)
			}
			for _, id := range visited[:len(visited)-1] {
				forwards[id].Forwarded++
			}
		}
		if !slices.Equal(net.States(), forwards) {
			t.Errorf("%s: the nodes count %v forwards, not %v", route, net.States(), forwards)
		}
	}
}

func TestLimits(t *testing.T) {
	for _, size := range [][2]int{{1, 3}, {2, 0}, {2, 31}, {1 << 16, 2}} {
		if _, err := debruijn.New(size[0], size[1]); err == nil {
			t.Errorf("base %d and dimension %d were accepted", size[0], size[1])
		}
	}
	g := graph(t, 46340, 2) // the largest square that fits
	if last := sim.ID(g.N() - 1); !slices.Equal(g.Path(last, 0, debruijn.Shortest), []sim.ID{last, last - 46339, 0}) {
		t.Error(g.Path(last, 0, debruijn.Shortest))
	}
	if n := graph(t, math.MaxInt32, 1).N(); n != math.MaxInt32 {
		t.Errorf("the largest graph has %d nodes", n)
	}
	for _, outside := range []sim.ID{-1, 8} {
		if path := graph(t, 2, 3).Path(0, outside, debruijn.Shift); path != nil {
			t.Errorf("a path out of the graph: %v", path)
		}
	}
}
