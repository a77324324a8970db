package props

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hearsay/hearsay/protocols/sim"
)

// A Verdict is what a check concluded.
type Verdict string

// The verdicts.
const (
	Holds    Verdict = "holds"
	Violated Verdict = "violated"
	Unknown  Verdict = "unknown" // the check could not finish
)

// A Result is the outcome of checking one property.
type Result struct {
	Name    string
	Kind    Kind
	Verdict Verdict
	// Cases is how many ran, up to the first that settled the claim.
	Cases int
	// Exhaustive reports whether the cases were enumerated.
	Exhaustive bool
	// Reason explains a verdict that has no counterexample and is not Holds.
	Reason string
	// Breach is set if the reason is that the protocol breaks the node contract.
	Breach Breach
	// Faults counts the cases in which each kind of fault really took effect.
	Faults         map[sim.Effect]int
	Counterexample *Counterexample
}

// Effects lists the faults that took effect, with their numbers of cases.
func (r Result) Effects() string {
	var parts []string
	for _, effect := range slices.Sorted(maps.Keys(r.Faults)) {
		parts = append(parts, fmt.Sprintf("%s %d", effect, r.Faults[effect]))
	}
	return cmp.Or(strings.Join(parts, ", "), "none")
}

// AddFaults adds another result's counts of faults to r's.
func (r *Result) AddFaults(other Result) {
	if r.Faults == nil {
		r.Faults = map[sim.Effect]int{}
	}
	for effect, cases := range other.Faults {
		r.Faults[effect] += cases
	}
}

func (r Result) String() string {
	cases := fmt.Sprint(r.Cases, " cases")
	if r.Cases == 1 {
		cases = "1 case"
	} else if r.Exhaustive && r.Verdict == Holds {
		cases = "all " + cases
	}
	switch {
	case r.Counterexample != nil:
		return r.Counterexample.String()
	case r.Verdict == Holds && r.Kind == Sometimes:
		return fmt.Sprintf("%s shows in case %d", r.Name, r.Cases)
	case r.Verdict == Holds:
		return fmt.Sprintf("%s holds in %s; faults that took effect: %s", r.Name, cases, r.Effects())
	case r.Cases == 0:
		return fmt.Sprintf("%s is %s: %s", r.Name, r.Verdict, r.Reason)
	}
	return fmt.Sprintf("%s is %s after %s: %s", r.Name, r.Verdict, cases, r.Reason)
}
