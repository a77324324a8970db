package props

import (
	"fmt"
	"slices"

	"github.com/hearsay/hearsay/protocols/sim"
)

// terms are the parts of an [Agreement] that shape its cases.
type terms struct {
	values, instances, traitors int
	consensus, anyCommander     bool
	nodes                       func(m int) int
	rounds                      func(n, m int) int
	general                     string
}

// An agenda is a case's instances.
type agenda struct {
	rounds     int // of each
	commanders []sim.ID
	inputs     [][]int // by instance and node, a place among the values
}

func (a agenda) length() int { return a.rounds * len(a.inputs) }

// agenda reads a case's operations, each of which is one node's input to the
// instance that its key names. An input that is left out is the first value.
func (k terms) agenda(c Case) agenda {
	a, commander := agenda{rounds: max(k.rounds(c.N(), c.Params.Int("m")), 1)}, sim.ID(0)
	if k.consensus {
		commander = sim.None
	}
	reach := func(instance int) {
		for len(a.inputs) <= instance {
			a.inputs, a.commanders = append(a.inputs, make([]int, c.N())), append(a.commanders, commander)
		}
	}
	reach(0)
	for _, op := range c.Ops {
		instance := k.instance(op)
		reach(instance)
		if a.inputs[instance][op.Node] = k.input(op); !k.consensus && k.anyCommander {
			a.commanders[instance] = op.Node
		}
	}
	return a
}

func (k terms) instance(op Op) int { return int(op.Key % uint64(k.instances)) }
func (k terms) input(op Op) int    { return int(uint64(op.Value) % uint64(k.values)) }

func (k terms) showInput(instance int, value string) string {
	if k.consensus {
		return "has the input " + value + inInstance(instance)
	}
	return "commands, and has the order " + value + inInstance(instance)
}

func inInstance(number int) string {
	if number == 0 {
		return ""
	}
	return fmt.Sprint(" in instance ", number)
}

// tellInputs adds to a story the inputs that no operation gives.
func (k terms) tellInputs(story *narrator, c Case, show func(input int) string) {
	a := k.agenda(c)
	for number, inputs := range a.inputs {
		for id := range sim.ID(c.N()) {
			given := func(op Op) bool { return op.Node == id && op.Key == uint64(number) }
			if (k.consensus || id == a.commanders[number]) && !slices.ContainsFunc(c.Ops, given) {
				story.note(0, id, k.showInput(number, show(inputs[id])))
			}
		}
	}
}
