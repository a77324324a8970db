package props

import (
	"cmp"
	"slices"

	"github.com/hearsay/hearsay/protocols/sim"
	"github.com/hearsay/hearsay/protocols/sim/param"
	"github.com/hearsay/hearsay/protocols/sim/topology"
)

// A trial is one claim of a suite, with the assumptions that apply to it. It
// meets the protocol only through [player], so that one copy of the checker is
// compiled for all types of state and message.
type trial struct {
	kind       Kind
	assume     Assumptions
	params     param.Set
	strategies []strategy
	// These are the suite's and then the claim's. Either may be nil.
	draws      [2]func(*Draw, *Case, Assumptions)
	conditions [2]func(Case) bool

	finish      func(*Draw, *Case, Assumptions)
	bound, stay func(Case) int
	configure   func(Case, *sim.Config)
	open        func(Case, sim.Config, *course) (player, error)
}

// check refuses a slip that would otherwise pass for a claim that holds.
func (t *trial) check() error {
	return cmp.Or(
		among("kind", []Kind{t.kind}, Always, Eventually, Sometimes),
		among("topology", t.assume.Topologies, append(topology.Kinds(), topology.Sampled)...),
		among("schedule", t.assume.Schedules, sim.Rounds, sim.Cycles, sim.Timed),
		among("strategy", t.assume.Strategies, t.strategyNames()...),
	)
}

// property returns the claim as a property, which is yet to be named.
func (t *trial) property() Property {
	shared := pinnable()
	shared[0].Max = float64(t.assume.nodeLimit()) // of n
	p := Property{
		Kind: t.kind, Params: shared.With(t.traitorParams()...).With(t.params...),
		Generate: t.generate, Run: t.run, Admits: t.admits, audit: t.audit,
	}
	if t.kind != Sometimes { // a small world may lack a witness
		p.Enumerate, p.weigh = t.enumerate, t.weigh
	}
	return p
}

func among[T ~string](what string, given []T, known ...T) error {
	i := slices.IndexFunc(given, func(name T) bool { return !slices.Contains(known, name) })
	if i < 0 {
		return nil
	}
	names := make([]string, len(known))
	for j, name := range known {
		names[j] = string(name)
	}
	return param.Unknown(what, string(given[i]), names)
}

// draw draws all of a case but the assumed faults and traitors.
func (t *trial) draw(d *Draw) Case {
	c := Case{Scenario: d.setting(t.assume), Params: d.Values(t.params)}
	for _, draw := range t.draws {
		if draw != nil {
			draw(d, &c, t.assume)
		}
	}
	slices.SortStableFunc(c.Ops, func(a, b Op) int { return a.Round - b.Round })
	return c
}

func (t *trial) generate(d *Draw) Case {
	c := t.draw(d)
	t.addTraitors(d, &c)
	if aimed := d.addFaults(&c, t.assume); aimed != 0 {
		d.aim(&c, t.assume, aimed, t.messages(c, t.assume.Horizon*3/2))
	}
	if t.finish != nil {
		t.finish(d, &c, t.assume)
	}
	return c
}

// meets reports whether the suite and the claim both admit a case.
func (t *trial) meets(c Case) bool {
	return !slices.ContainsFunc(t.conditions[:], func(admits func(Case) bool) bool { return admits != nil && !admits(c) })
}

func (t *trial) admits(original, c Case) bool {
	for _, admits := range t.conditions {
		if admits != nil && admits(original) && !admits(c) {
			return false
		}
	}
	return t.assume.admits(original, c)
}
