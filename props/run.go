package props

import (
	"errors"
	"fmt"

	"github.com/hearsay/hearsay/protocols/sim"
)

// A Run is a case in progress, as claims and operations see it.
type Run[S, M any] struct {
	*sim.Network[S, M]
	Case Case
	// Protocol is what the suite's New returned, without the traitors.
	Protocol sim.Protocol[S, M]
	// Applied lists the operations carried out so far. One whose node was down
	// is not among them.
	Applied []Op

	suite    *Suite[S, M]
	claim    func(*Run[S, M]) func(sim.ID) error
	course   *course
	inFlight int
}

// InFlight returns the number of messages on their way, at any moment.
func (r *Run[S, M]) InFlight() int { return r.inFlight }

// State returns one node's state.
func (r *Run[S, M]) State(id sim.ID) *S { return &r.States()[id] }

// Loyal yields the nodes that are up and are not traitors, with their states.
func (r *Run[S, M]) Loyal(yield func(sim.ID, *S) bool) {
	for id := range sim.ID(len(r.States())) {
		if r.Up(id) && !r.Case.Faults.IsTraitor(id) && !yield(id, r.State(id)) {
			return
		}
	}
}

// Note adds a line about a node to the story of a counterexample.
func (r *Run[S, M]) Note(id sim.ID, text string) { r.course.story.note(r.Round(), id, text) }

// maxSteps, in ticks and messages, ends a run after some seconds.
const maxSteps, maxMessageSize = 100_000_000, 64 << 20

var errTooLong = fmt.Errorf("it takes over %d ticks and messages", maxSteps)

func (r *Run[S, M]) open(cfg sim.Config) error {
	if len(r.course.pending) > 0 && r.suite.Apply == nil {
		return errors.New("the case has operations, and the suite has no Apply")
	}
	r.Protocol = r.suite.New(r.Case)
	r.course.story.inputs(r.Case.Ops, r.suite.ShowOp)
	protocol, err := r.betray()
	if err == nil {
		r.Network, err = sim.New(protocol, cfg)
	}
	return err
}

func (r *Run[S, M]) watch() func(sim.ID) error {
	r.Observe(r.countInFlight)
	return r.claim(r)
}

// roundCost is what an empty round costs, in steps.
const roundCost = 16

func (r *Run[S, M]) advance(stepped func(sim.ID)) error {
	if r.Sent().Messages+int64(r.Round())*int64(r.Case.N()+roundCost) > maxSteps {
		return errTooLong
	}
	for at := r.course; len(at.pending) > 0 && at.pending[0].Round == r.Round()+1; at.pending = at.pending[1:] {
		if op := at.pending[0]; r.Up(op.Node) {
			r.Applied = append(r.Applied, op)
			at.story.operation(op, len(r.Applied), r.suite.ShowOp)
			r.suite.Apply(r, op)
			at.story.state(op.Round, op.Node)
			stepped(op.Node)
		}
	}
	if failure, ok := errors.AsType[*sim.Failure](r.Step()); ok {
		return &Fault{Name: string(failure.Kind), Err: failure}
	}
	return nil
}

func (r *Run[S, M]) onStep(stepped func(sim.ID)) {
	r.Observe(func(e sim.Event[M]) {
		if e.Kind == sim.Stepped || e.Kind == sim.Changed {
			stepped(e.Node)
		}
	})
}

func (r *Run[S, M]) onEvent(messages bool, see func(sim.Event[any])) {
	r.Observe(func(e sim.Event[M]) {
		var msg any
		if messages && (e.Kind == sim.Sending || e.Kind == sim.Receiving || e.Kind == sim.Missing) {
			msg = e.Msg
		}
		see(sim.Event[any]{Kind: e.Kind, Round: e.Round, Time: e.Time, Node: e.Node, Peer: e.Peer, Msg: msg, Nth: e.Nth, Size: e.Size, Fate: e.Fate, Change: e.Change})
	})
}

func (r *Run[S, M]) show(id sim.ID) string {
	s := r.State(id)
	if r.suite.Show != nil {
		return r.suite.Show(s)
	}
	if r.suite.showIn != nil {
		return r.suite.showIn(r.Case, s)
	}
	if stringer, ok := any(s).(fmt.Stringer); ok {
		return stringer.String()
	}
	return ""
}

func (r *Run[S, M]) countInFlight(e sim.Event[M]) {
	switch e.Kind {
	case sim.Sending:
		r.inFlight += e.Fate.Copies()
		if e.Size > maxMessageSize { // before its growth takes all the memory
			panic(fmt.Sprintf("sent a message of %d bytes, over the %d MiB that a case allows", e.Size, maxMessageSize>>20))
		}
	case sim.Receiving, sim.Missing:
		r.inFlight--
	default:
	}
}
