package props

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/hearsay/hearsay/faults"
	"github.com/hearsay/hearsay/protocols/sim"
	"github.com/hearsay/hearsay/protocols/sim/param"
)

// A Suite is a protocol, the cases to run it in, and the claims made of it.
// The contracts, such as [Dissemination], return one that is ready to test and
// free to change. Only Name, New and Claims are required.
type Suite[S, M any] struct {
	// Name is the family name of the suite's properties.
	Name string
	// New returns the protocol for one case.
	New    func(c Case) sim.Protocol[S, M]
	Assume Assumptions
	Claims []Claim[S, M]

	// Params declares the protocol's own settings, which reach it in
	// Case.Params. Choices and switches are drawn; others keep their defaults
	// unless Draw sets them.
	Params param.Set
	// Draw adds operations, and anything else of its own, to a case that has
	// its topology and schedule. The assumed faults are added afterwards.
	Draw func(d *Draw, c *Case, a Assumptions)
	// Admits, if set, reports whether a case meets assumptions that Assume
	// cannot express, such as n ≥ 3m+1. Shrinking then keeps it so.
	Admits func(c Case) bool
	// Enumerate, if set, lists the cases of an exhaustive check, in place of
	// every placement of up to Options.MaxFaults faults in a few small runs.
	Enumerate func(pins param.Values, opts Options) iter.Seq[Case]
	// Configure, if set, adjusts the engine's settings for a case.
	Configure func(c Case, cfg *sim.Config)

	// Strategies are ways to be a traitor that understand this protocol. They
	// stand beside [faults.Strategies], and replace their namesakes. There are
	// traitors only if Assume.Traitors allows them, or Draw adds them.
	//
	// The second copy of a twin gets its protocol from New, for a case in which
	// that node's inputs (its operations of round 0) have other values.
	Strategies []faults.Strategy[S, M]
	// Mutate, if set, lets traitors lie: see [faults.Treachery].
	Mutate func(n *sim.Node[M], m M, choice int) M

	// Apply carries out an operation at a node that is up, usually through
	// [sim.Network.Do]. Those of round 0 are inputs for New, and are not applied.
	Apply func(r *Run[S, M], op Op)
	// Bound returns how many rounds an Eventually claim may take once faults and
	// operations are over. The default suits random gossip on any connected
	// graph: it is a generous multiple of the number of nodes.
	Bound func(c Case) int

	// Show and ShowOp put a state and an operation into words, to follow
	// "node 3". A state that is a [fmt.Stringer] needs no Show. An operation's
	// number is its place in [Run.Applied], from 1, or 0 for an input.
	Show   func(s *S) string
	ShowOp func(op Op, number int) string

	// showIn stands in for Show where a state cannot be read without its case.
	showIn func(c Case, s *S) string
}

// A Claim is one thing that should be true of a suite's protocol.
type Claim[S, M any] struct {
	Name string
	// Doc states the claim and its assumptions in a sentence.
	Doc  string
	Kind Kind // Always by default
	// Watch is called at the start of each run, and returns the check. That
	// returns nil while the claim is true, and otherwise says what is wrong.
	//
	// Always and Sometimes checks are called after every step with the node
	// that took it, and after every round with [sim.None]. Eventually checks
	// are called only after rounds, once the faults have healed.
	Watch func(r *Run[S, M]) func(stepped sim.ID) error

	// Stay returns how many rounds an Eventually claim must go on being true:
	// Assume.Horizon by default, and at least 3. It should outlast the protocol's timeouts.
	Stay func(c Case) int

	// Assume, Draw and Admits, if set, add to the suite's for this claim.
	Assume func(a *Assumptions)
	Draw   func(d *Draw, c *Case, a Assumptions)
	Admits func(c Case) bool
	// Checks is the default number of cases: 200 if it is 0.
	Checks int

	// rework adapts the property of a claim that is not about one observed run.
	rework func(p *Property)
	// finish changes a case once its faults are drawn.
	finish func(d *Draw, c *Case, a Assumptions)
}

// Claim returns the suite's claim of that name, to be changed. It panics if
// there is none.
func (s *Suite[S, M]) Claim(name string) *Claim[S, M] {
	names := make([]string, len(s.Claims))
	for i := range s.Claims {
		if names[i] = s.Claims[i].Name; names[i] == name {
			return &s.Claims[i]
		}
	}
	panic(param.Unknown("claim", name, names))
}

// Without removes claims that the protocol does not make.
func (s *Suite[S, M]) Without(names ...string) *Suite[S, M] {
	for _, name := range names {
		s.Claim(name)
		s.Claims = slices.DeleteFunc(s.Claims, func(c Claim[S, M]) bool { return c.Name == name })
	}
	return s
}

// Properties returns one property for each claim. It panics if the suite lacks
// a part, or assumes a topology, a schedule or a strategy that does not exist.
func (s *Suite[S, M]) Properties() []Property {
	var strategies []strategy
	for _, each := range s.strategies(faults.Treachery[S, M]{}) {
		strategies = append(strategies, strategy{each.Name, each.Choices})
	}
	properties := make([]Property, len(s.Claims))
	for i, claim := range s.Claims {
		name, t := s.Name+"/"+claim.Name, s.trial(claim, strategies)
		if s.New == nil || claim.Watch == nil && claim.rework == nil {
			panic(errors.New(name + ": a suite needs New, and a claim needs Watch"))
		}
		if err := t.check(); err != nil {
			panic(fmt.Errorf("%s: %w", name, err))
		}
		p := t.property()
		if p.Name, p.Doc, p.Checks = name, claim.Doc, claim.Checks; s.Enumerate != nil {
			p.Enumerate, p.weigh = s.Enumerate, nil
		}
		if claim.rework != nil {
			p.audit = nil
			claim.rework(&p)
		}
		properties[i] = p
	}
	return properties
}

func (s *Suite[S, M]) trial(claim Claim[S, M], strategies []strategy) *trial {
	assume := s.Assume
	if claim.Assume != nil {
		claim.Assume(&assume)
	}
	return &trial{
		kind: cmp.Or(claim.Kind, Always), assume: assume.withDefaults(), params: s.Params, strategies: strategies,
		draws: [...]func(*Draw, *Case, Assumptions){s.Draw, claim.Draw}, conditions: [...]func(Case) bool{s.Admits, claim.Admits},
		finish: claim.finish, bound: s.bound, stay: claim.Stay, configure: s.Configure,
		open: func(c Case, cfg sim.Config, at *course) (player, error) {
			r := &Run[S, M]{Case: c, suite: s, claim: claim.Watch, course: at}
			return r, r.open(cfg)
		},
	}
}

func (s *Suite[S, M]) bound(c Case) int {
	if s.Bound == nil {
		return gossipBound(c)
	}
	return s.Bound(c)
}
