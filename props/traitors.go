package props

import (
	"slices"

	"github.com/hearsay/hearsay/faults"
	"github.com/hearsay/hearsay/protocols/sim"
	"github.com/hearsay/hearsay/protocols/sim/param"
)

// A strategy is as much of a [faults.Strategy] as it takes to draw a traitor.
type strategy struct {
	name    string
	choices int
}

// strategies returns the suite's own strategies, and the general ones that
// they do not replace.
func (s *Suite[S, M]) strategies(t faults.Treachery[S, M]) []faults.Strategy[S, M] {
	t.Mutate = s.Mutate
	return slices.Concat(s.Strategies, slices.DeleteFunc(faults.Strategies(t), func(general faults.Strategy[S, M]) bool {
		return slices.ContainsFunc(s.Strategies, func(own faults.Strategy[S, M]) bool { return own.Name == general.Name })
	}))
}

func (t *trial) strategyNames() (names []string) {
	for _, s := range t.strategies {
		names = append(names, s.name)
	}
	return names
}

// traitorParams returns the pins of a claim that assumes traitors.
func (t *trial) traitorParams() param.Set {
	if t.assume.Traitors == nil {
		return nil
	}
	return param.Set{
		param.Int("traitors", 0, 0, maxNodes, "number of traitors").Optional(),
		param.Choice("strategy", t.strategyNames(), "what the traitors do").Optional(),
	}
}

// betray returns the protocol with the case's traitors in it.
func (r *Run[S, M]) betray() (sim.Protocol[S, M], error) {
	c, at := r.Case, r.course
	if len(c.Faults.Traitors) == 0 {
		return r.Protocol, nil
	}
	treachery := faults.Treachery[S, M]{Twin: func(id sim.ID) sim.Protocol[S, M] { return r.suite.New(c.twin(id)) }}
	treachery.Tell = func(n *sim.Node[M], deed string) {
		at.betrayed = true
		at.story.note(n.Round(), n.ID(), deed)
	}
	// These do not tell of their deeds.
	at.betrayed = slices.ContainsFunc(c.Faults.Traitors, func(traitor faults.Traitor) bool {
		return traitor.Strategy == faults.Silent ||
			slices.ContainsFunc(r.suite.Strategies, func(s faults.Strategy[S, M]) bool { return s.Name == traitor.Strategy })
	})
	return faults.Betray(r.Protocol, c.Faults.Traitors, r.suite.strategies(treachery)...)
}

// twin returns the case with other inputs for one node: each value is one less,
// or 1 in place of 0, which keeps it among those that a suite draws.
func (c Case) twin(id sim.ID) Case {
	c = c.clone()
	for i := range c.Ops {
		switch op := &c.Ops[i]; {
		case op.Round != 0 || op.Node != id:
		case op.Value > 0:
			op.Value--
		default:
			op.Value++
		}
	}
	return c
}

// assumedStrategies returns the strategies that a case may draw.
func (t *trial) assumedStrategies(pins param.Values) []strategy {
	names := t.assume.Strategies
	if pins.Has("strategy") {
		names = []string{pins.Text("strategy")}
	}
	return slices.DeleteFunc(slices.Clone(t.strategies), func(s strategy) bool { return len(names) > 0 && !slices.Contains(names, s.name) })
}

// addTraitors draws a case's traitors, unless the suite's Draw has.
func (t *trial) addTraitors(d *Draw, c *Case) {
	strategies := t.assumedStrategies(d.Pins)
	if t.assume.Traitors == nil || len(c.Faults.Traitors) > 0 || len(strategies) == 0 {
		return
	}
	count := max(t.assume.Traitors(*c), 0)
	if d.Pins.Has("traitors") {
		count = d.Pins.Int("traitors")
	} else if heads := !d.OneIn(2); heads && !d.OneIn(2) {
		count = d.Uniform(count + 1) // a threshold breaks at its limit, so most cases are there
	}
	ids := d.nodes(c, min(count, c.N()))
	// Leaders are the traitors that matter: usually node 0, or one with an input.
	if leader := d.leader(c); len(ids) > 0 && !slices.Contains(ids, leader) && d.OneIn(3) {
		ids[0] = leader
		slices.Sort(ids)
	}
	strategy, alike := OneOf(d, strategies...), !d.OneIn(4)
	for _, id := range ids {
		if !alike {
			strategy = OneOf(d, strategies...)
		}
		c.Faults.Traitors = append(c.Faults.Traitors, faults.Traitor{Node: id, Strategy: strategy.name, Moves: d.moves(c.N(), strategy.choices)})
	}
}

func (d *Draw) leader(c *Case) sim.ID {
	if len(c.Ops) > 0 && d.OneIn(2) {
		return OneOf(d, c.Ops...).Node
	}
	return 0
}
