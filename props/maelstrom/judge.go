package maelstrom

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// judge draws the conclusions. A run that stopped early has no figures.
func (r *run) judge(early *stop) *Outcome {
	out := &Outcome{Verdict: Holds, Seed: r.Seed, Figures: map[Figure]float64{}, Traffic: r.net.traffic, Plan: r.plan}
	out.Episodes = append(r.tell(r.plan, r.live), r.kills...)
	slices.SortStableFunc(out.Episodes, func(a, b Episode) int { return cmp.Compare(a.Start, b.Start) })
	if early != nil {
		out.Violations = []Violation{early.Violation}
		out.Episodes = slices.DeleteFunc(out.Episodes, func(e Episode) bool { return r.net.begun.IsZero() || e.Start > time.Since(r.net.begun) })
	} else {
		r.history.conclude(out)
		for _, b := range r.Budgets {
			out.holdTo(b)
		}
	}
	for i := range out.Violations {
		v := &out.Violations[i]
		if v.Node == "" {
			continue
		}
		v.Log = r.net.nodes[r.net.places[v.Node]].log.Lines()
		if len(out.Episodes) > 0 {
			v.Details = append(v.Details, story(out.Episodes).during(cmp.Or(v.since, v.At), v.At))
		}
	}
	var focus time.Duration
	values, counted := out.Figures[Values]
	switch {
	case len(out.Violations) > 0:
		out.Verdict, focus = Violated, out.Violations[0].At
	case len(out.Calls) == 0 || counted && values == 0:
		out.Verdict = Unknown
		out.Notes = append(out.Notes, fmt.Sprintf("Nothing was tested at %g operations a second for %v: raise the rate or the time limit.", r.Rate, r.TimeLimit))
	}
	out.Trace = r.net.trace.around(focus)
	return out
}
