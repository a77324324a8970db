package props

import (
	"fmt"
	"slices"

	"github.com/hearsay/hearsay/protocols/sim"
)

// A poll is where an instance stands after a round.
type poll[V comparable] struct {
	vector, consensus     bool
	number, round, rounds int
	commander             sim.ID
	inputs                []V
	loyal                 []sim.ID
	// decisions holds each loyal node's first, and any different one that it had later.
	decisions []decision[V]
	undecided []sim.ID
}

// A decision is one value, or a vector of them.
type decision[V comparable] struct {
	node   sim.ID
	values []V
}

func (p *poll[V]) show(d decision[V]) string {
	if p.vector {
		return fmt.Sprint(d.values)
	}
	return fmt.Sprint(d.values[0])
}

func (k Agreement[S, M, V]) decision(id sim.ID, s *S) (decision[V], bool) {
	if k.Vector != nil {
		vector, decided := k.Vector(s)
		return decision[V]{id, slices.Clone(vector)}, decided
	}
	if v, decided := k.Decided(s); decided {
		return decision[V]{id, []V{v}}, true
	}
	return decision[V]{}, false
}

// watch returns a claim's Watch, which takes a poll after each round for judge.
func (k Agreement[S, M, V]) watch(terms terms, judge func(*poll[V]) error) func(*Run[S, M]) func(sim.ID) error {
	return func(r *Run[S, M]) func(sim.ID) error {
		a := terms.agenda(r.Case)
		if story := r.course.story; story != nil {
			terms.tellInputs(story, r.Case, func(input int) string { return fmt.Sprint(k.Values[input]) })
		}
		p := &poll[V]{vector: k.Vector != nil, consensus: k.Consensus, rounds: a.rounds, inputs: make([]V, r.Case.N())}
		return func(stepped sim.ID) error {
			if stepped != sim.None || r.Round() == 0 || r.Round() > a.length() {
				return nil
			}
			if p.number, p.round = (r.Round()-1)/a.rounds, (r.Round()-1)%a.rounds+1; p.round == 1 {
				p.commander, p.decisions = a.commanders[p.number], p.decisions[:0]
				for id, input := range a.inputs[p.number] {
					p.inputs[id] = k.Values[input]
				}
			}
			k.take(r, p)
			if err := judge(p); err != nil {
				return fmt.Errorf("%w%s", err, inInstance(p.number))
			}
			return nil
		}
	}
}

func (k Agreement[S, M, V]) take(r *Run[S, M], p *poll[V]) {
	p.loyal, p.undecided = p.loyal[:0], p.undecided[:0]
	earlier := p.decisions
	for id, s := range r.Loyal {
		if p.loyal = append(p.loyal, id); id == p.commander {
			continue
		}
		d, decided := k.decision(id, s)
		if !decided {
			p.undecided = append(p.undecided, id)
		} else if !slices.ContainsFunc(earlier, func(e decision[V]) bool { return e.node == id && slices.Equal(e.values, d.values) }) {
			p.decisions = append(p.decisions, d)
			k.tell(r, p, d)
		}
	}
}

func (k Agreement[S, M, V]) tell(r *Run[S, M], p *poll[V], d decision[V]) {
	if r.course.story == nil {
		return
	}
	text := "decides " + p.show(d)
	if k.Explain != nil {
		text += ": " + k.Explain(r.State(d.node))
	}
	r.Note(d.node, text)
}

func (p *poll[V]) agreement() error {
	for _, d := range p.decisions {
		switch first := p.decisions[0]; {
		case slices.Equal(d.values, first.values):
		case d.node == first.node:
			return fmt.Errorf("loyal node %d decided %s, and then %s", d.node, p.show(first), p.show(d))
		default:
			return fmt.Errorf("loyal node %d decided %s, but loyal node %d decided %s", first.node, p.show(first), d.node, p.show(d))
		}
	}
	return nil
}

func validityDoc(vector, consensus bool) string {
	switch {
	case vector:
		return "A loyal node's entry in every loyal vector is its input."
	case consensus:
		return "Loyal nodes that all have one input decide it."
	}
	return "Loyal lieutenants follow a loyal commander."
}

func (p *poll[V]) validity() error {
	for _, d := range p.decisions {
		switch {
		case p.vector:
			for _, id := range p.loyal {
				if len(d.values) != len(p.inputs) || d.values[id] != p.inputs[id] {
					return fmt.Errorf("loyal node %d had the input %v, but loyal node %d decided %s", id, p.inputs[id], d.node, p.show(d))
				}
			}
		case p.consensus:
			input := p.inputs[d.node]
			if d.values[0] != input && !slices.ContainsFunc(p.loyal, func(id sim.ID) bool { return p.inputs[id] != input }) {
				return fmt.Errorf("every loyal node had the input %v, but loyal node %d decided %s", input, d.node, p.show(d))
			}
		case slices.Contains(p.loyal, p.commander) && d.values[0] != p.inputs[p.commander]:
			return fmt.Errorf("loyal commander %d ordered %v, but loyal node %d decided %s", p.commander, p.inputs[p.commander], d.node, p.show(d))
		}
	}
	return nil
}

func (p *poll[V]) termination() error {
	if p.round == p.rounds && len(p.undecided) > 0 {
		return fmt.Errorf("loyal node %d has not decided by round %d, the last", p.undecided[0], p.rounds)
	}
	return nil
}
