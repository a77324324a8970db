// Package props checks properties of protocols: it generates cases, runs them,
// shrinks a failure to the smallest run that shows it, and saves that run.
//
// To test a protocol, fill in the contract of its kind, such as
// [Dissemination], and hand the resulting [Suite] to [Test]. A Suite can also
// be written from scratch, and a bare [Property] serves for claims that are not
// about one run of a network.
package props

import (
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/hearsay/hearsay/protocols/sim"
	"github.com/hearsay/hearsay/protocols/sim/param"
)

// A Kind says when a claim must be true.
type Kind string

const (
	// Always claims are checked after every step of every case.
	Always Kind = "always"
	// Eventually claims must come true within a bound after the faults have
	// healed, and stay so for the rounds of [Claim.Stay].
	Eventually Kind = "eventually"
	// Sometimes claims must be true in at least one case. They expose a suite
	// that tests nothing.
	Sometimes Kind = "sometimes"
)

// A Property is a claim together with the cases it is made about.
type Property struct {
	// Name has the form family/claim.
	Name string
	// Doc states the claim and its assumptions in a sentence.
	Doc  string
	Kind Kind
	// Params are what a user may pin.
	Params param.Set
	// Checks is the default number of cases: 200 if it is 0.
	Checks int
	// FalseAlarm is the chance that one case of a statistical claim fails on a
	// correct protocol. Such cases are not shrunk, since searching among them
	// would find those failures, and only so many are run as keep the chance
	// of any below 1e-7.
	FalseAlarm float64

	// Generate draws a case, honouring the pins.
	Generate func(*Draw) Case
	// Enumerate, if set, lists every case of a small world, for exhaustive checks.
	Enumerate func(pins param.Values, opts Options) iter.Seq[Case]
	// Run runs a case. If trace is not nil, it records there what happened.
	Run func(c Case, trace *Trace) Outcome
	// Admits, if set, keeps shrinking within the claim's assumptions. It reports
	// whether a smaller case may stand in for the original.
	Admits func(original, smaller Case) bool

	// audit looks for a breach of the node contract in a case.
	audit func(c Case, repeats int) *diagnosis
	// weigh refuses a world that is too large to enumerate.
	weigh func(pins param.Values, opts Options) error
}

// Family returns the part of the name before the slash.
func (p Property) Family() string {
	family, _, _ := strings.Cut(p.Name, "/")
	return family
}

// Properties makes a Property a [Source] of itself.
func (p Property) Properties() []Property { return []Property{p} }

// A Source is anything that has properties, such as a [Suite].
type Source interface {
	Properties() []Property
}

// An Outcome is what one case showed.
type Outcome struct {
	// Err says how the claim failed, or for a Sometimes claim that it did not
	// show. It is nil if the claim was true.
	Err error
	// Invalid is set instead if the case could not be run at all.
	Invalid error
	Rounds  int
	sim.Stats
}

// TooLarge marks the reason why a case is too large to run, for
// [Outcome.Invalid]. Such a case may hide a violation, so the verdict is Unknown.
func TooLarge(reason error) error { return tooLarge{reason} }

type tooLarge struct{ error }

func (tooLarge) Is(target error) bool { return target == errTooLong }

// A Fault is an error that is not the claim's own, such as a panic. Shrinking
// never slides from one Name to another, or between a Fault and the claim.
type Fault struct {
	Name string
	Err  error
}

func (f *Fault) Error() string { return f.Err.Error() }
func (f *Fault) Unwrap() error { return f.Err }

// violation names the way in which a case broke its property, if it did.
func (p Property) violation(o Outcome) string {
	if fault, ok := errors.AsType[*Fault](o.Err); ok {
		return fault.Name
	}
	if o.Err != nil && p.Kind != Sometimes {
		return "claim"
	}
	return ""
}

// run is Run, with a panic as the case's outcome.
func (p Property) run(c Case, trace *Trace) (o Outcome) {
	defer catch(&o)
	return p.Run(c, trace)
}

// catch is deferred, to blame a panic on a factory, an accessor or a check.
func catch(o *Outcome) {
	if p := recover(); p != nil {
		o.Err = &Fault{Name: "panic outside the protocol", Err: fmt.Errorf("panic: %v", p)}
	}
}

// work measures a run's cost without a clock, so that budgets repeat.
func work(c Case, o Outcome) int64 { return 100 + o.Sent.Messages + int64(o.Rounds)*int64(c.N()) }
