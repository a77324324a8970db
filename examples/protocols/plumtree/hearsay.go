package plumtree

import (
	"slices"

	"github.com/hearsay/hearsay/bench"
	"github.com/hearsay/hearsay/faults/scenario"
	"github.com/hearsay/hearsay/props"
	"github.com/hearsay/hearsay/protocols/sim"
	"github.com/hearsay/hearsay/protocols/sim/param"
)

// Suite returns the claims of a broadcast protocol, under every kind of fault.
func Suite() *props.Suite[State, Message] {
	return props.Dissemination[State, Message]{
		New:       func(props.Case) sim.Protocol[State, Message] { return &Plumtree{} },
		Broadcast: Broadcast,
		Holds:     func(s *State) []int { return s.Held.List() },
	}.Suite("plumtree")
}

// Experiment has node 0 broadcast an update a round, until all nodes hold them all.
var Experiment = &bench.Experiment{
	Name: "plumtree",
	Help: "broadcast a stream of updates along a self-mending tree",
	Params: scenario.Params().With(
		sparseByDefault(),
		param.Int("updates", 20, 1, MaxUpdates, "updates that node 0 broadcasts"),
		param.Bytes("payload", 1000, 0, 1<<20, "bytes in an update"),
	),
	Trial: func(t *bench.Trial) error {
		updates := t.Params.Int("updates")
		all := Updates(uint64(1)<<updates - 1)
		return bench.Simulate(t, &Plumtree{Payload: t.Params.Int("payload")}, func(net *sim.Network[State, Message]) bool {
			if next := net.Round() + 1; next <= updates {
				net.Do(0, func(n *sim.Node[Message], s *State) { Broadcast(n, s, next) })
				return false
			}
			return !slices.ContainsFunc(net.States(), func(s State) bool { return s.Held != all })
		})
	},
	CI: []bench.Sweep{{Args: []string{"n=256", "loss=0,10%"}, Trials: 50}},
}

// sparseByDefault spares the first update a flood over the complete graph.
func sparseByDefault() param.Param {
	topology := scenario.Params("topology")[0]
	topology.Default = "small-world"
	return topology
}
