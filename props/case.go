package props

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hearsay/hearsay/faults"
	"github.com/hearsay/hearsay/faults/scenario"
	"github.com/hearsay/hearsay/protocols/sim"
	"github.com/hearsay/hearsay/protocols/sim/param"
)

// A Case is one run of a property, as plain data.
type Case struct {
	scenario.Scenario
	// Params holds the protocol's own settings.
	Params param.Values `json:"params,omitempty"`
	Ops    []Op         `json:"operations,omitempty"`
}

// An Op is something asked of a node from outside, such as a write. Each suite
// has its own kinds. Shrinking removes operations, makes them earlier, and
// moves keys and values towards 0.
type Op struct {
	// Round is the round that the operation comes just before. One in round 0
	// is no action but an input, such as a node's initial value.
	Round int    `json:"round"`
	Node  sim.ID `json:"node"`
	Kind  string `json:"kind"`
	Key   uint64 `json:"key,omitempty"`
	Value int64  `json:"value,omitempty"`
}

// Limits on a case. Every step of a case is observed, so they are far below
// those of a benchmark.
const (
	maxNodes  = 1 << 16
	maxLinks  = 1 << 24
	maxRounds = 100_000
)

func (c Case) clone() Case {
	c.Faults, c.Params, c.Ops = c.Faults.Clone(), maps.Clone(c.Params), slices.Clone(c.Ops)
	return c
}

// Calm returns the last round that a fault or an operation disturbs, or
// [faults.Never].
func (c Case) Calm() int {
	last := c.Faults.Healed()
	for _, op := range c.Ops {
		last = max(last, op.Round)
	}
	return last
}

// Lag returns the most whole rounds that a message can take without a fault.
func (c Case) Lag() int {
	if c.Schedule != sim.Timed || c.Interval == 0 {
		return 0
	}
	return int(c.MaxLatency/c.Interval) + 1
}

// validate holds a case from outside against its property's declaration, and
// returns it with its parameters filled in.
func (c Case) validate(p Property) (Case, error) {
	if c.N() < 0 || c.N() > maxNodes {
		return c, fmt.Errorf("a case has up to %d nodes, not %d", maxNodes, c.N())
	}
	if links := int64(c.N()) * int64(min(c.Topology.Degree, maxNodes)); links > maxLinks {
		return c, fmt.Errorf("a case has up to %d links, not %d", maxLinks, links)
	}
	if err := c.Faults.Validate(c.N()); err != nil {
		return c, err
	}
	if calm := c.Calm(); calm != faults.Never && calm > maxRounds || c.Rounds > maxRounds {
		return c, fmt.Errorf("a case has up to %d rounds", maxRounds)
	}
	for _, op := range c.Ops {
		if op.Node < 0 || int(op.Node) >= c.N() || op.Round < 0 || op.Round > maxRounds {
			return c, fmt.Errorf("the operation %q is at node %d in round %d, outside a run of %d nodes", op.Kind, op.Node, op.Round, c.N())
		}
	}
	own := ownParams(p.Params)
	given, err := own.Parse(pinArgs(c.Params))
	c.Params = own.Fill(given)
	return c, err
}

// ownParams returns the parameters that a scenario does not hold.
func ownParams(set param.Set) param.Set {
	return slices.DeleteFunc(slices.Clone(set), func(p param.Param) bool { return slices.Contains(scenarioNames, p.Name) })
}

var scenarioNames = scenario.Params().Names()
