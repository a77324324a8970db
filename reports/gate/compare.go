// Package gate compares two runs and decides whether the second is a regression.
//
// It reads Hearsay's results and the output of go test -bench, anyone's. A
// change is a regression when it is both significant, after correction for the
// number of comparisons, and beyond its tolerance. What cannot be judged, such as
// a missing cell or too few samples, is never a pass.
//
// [Test] is the whole gate as one call from a Go test.
package gate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/hearsay/hearsay/bench"
	"github.com/hearsay/hearsay/protocols/sim/param"
	"github.com/hearsay/hearsay/reports/internal/infer"
)

// alpha bounds the chance that a comparison of unchanged code calls any change
// significant. Only changes for the worse fail the gate.
const alpha = 0.01

// Options adjust a comparison. The zero Options are right for most.
type Options struct {
	// Tolerances overrides the runs' own, by metric. The key "" stands for every
	// metric that has no entry.
	Tolerances map[string]bench.Tolerance
	WallTime   WallTime
	// Settings lets runs that share no cell be compared as two settings of the
	// same sweep, such as mode=push and mode=pull.
	Settings bool
}

// WallTime says when to compare wall times.
type WallTime string

// The choices. The zero WallTime is Auto.
const (
	Auto   WallTime = "auto" // if the runs show that they come from one machine
	Always WallTime = "always"
	Never  WallTime = "never"
)

// An Outcome is the gate's decision.
type Outcome string

// The outcomes.
const (
	Pass       Outcome = "pass"
	Regression Outcome = "regression"
	Undecided  Outcome = "undecided"
)

// A Comparison is every change between two runs, and the decision.
type Comparison struct {
	// Old and New name the runs.
	Old string `json:"old"`
	New string `json:"new"`
	// Settings says how the runs differ, if they were compared as two settings.
	Settings string   `json:"settings,omitempty"`
	Outcome  Outcome  `json:"outcome"`
	Changes  []Change `json:"changes"`
	// Failures are regressions that need no statistics: broken budgets, and panics.
	Failures []string `json:"failures"`
	// Problems say what could not be judged, each with its remedy.
	Problems []string `json:"problems"`
	// Notes say what was left out on purpose.
	Notes []string `json:"notes"`
}

// Compare judges every metric of every cell. Its error is for runs that cannot
// be compared at all, or options that do not fit them.
func Compare(before, after *Run, opts Options) (*Comparison, error) {
	if before.text != after.text {
		return nil, fmt.Errorf("%s and %s cannot be compared, since one holds trials and the other Go benchmark lines, which are means: record both the same way", before.name, after.name)
	}
	if err := opts.check(after); err != nil {
		return nil, err
	}
	c := &Comparison{Old: before.name, New: after.name, Changes: []Change{}, Failures: []string{}, Problems: []string{}, Notes: []string{}}
	runs := [2]*Run{before, after}
	partners, unmatched := match(before.cells, after.cells)
	if opts.Settings && len(unmatched) == len(before.cells) {
		runs, c.Settings = sideBySide(before, after)
		partners, unmatched = match(runs[0].cells, runs[1].cells)
	}
	if len(unmatched) == len(before.cells) {
		return nil, fmt.Errorf("%s has %s, and %s has %s: they share no cell, so run the same sweep on both sides",
			before.name, some(cellNames(before.cells)), after.name, some(cellNames(after.cells)))
	}
	j := judge{Comparison: c, opts: opts, text: after.text, untimed: whyUntimed(runs[0], runs[1], opts.WallTime)}
	var added []string
	for i, now := range runs[1].cells {
		c.Failures = append(c.Failures, now.overBudget...)
		if partners[i] == nil {
			added = append(added, now.Name)
		} else {
			j.cell(partners[i], now)
		}
	}
	j.missing(append(unmatched, j.lost...), after.name, "run the same sweep on both sides, or refresh the baseline if it was dropped on purpose")
	j.missing(append(added, j.gained...), before.name, "refresh the baseline, or run the same sweep on both sides")
	j.decide()

	switch {
	case c.Count(Worse) > 0 || len(c.Failures) > 0:
		c.Outcome = Regression
	case len(c.Problems) > 0:
		c.Outcome = Undecided
	default:
		c.Outcome = Pass
	}
	return c, nil
}

// Count returns the number of changes with a verdict.
func (c *Comparison) Count(v Verdict) int {
	n := 0
	for _, change := range c.Changes {
		if change.Verdict == v {
			n++
		}
	}
	return n
}

func (o Options) check(r *Run) error {
	if !slices.Contains([]WallTime{"", Auto, Always, Never}, o.WallTime) {
		return param.Unknown("wall-time setting", string(o.WallTime), []string{string(Auto), string(Always), string(Never)})
	}
	known := map[string]bool{}
	for _, c := range r.cells {
		for _, m := range c.metrics {
			known[m.Name] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(o.Tolerances)) {
		if name != "" && !known[name] {
			return fmt.Errorf("tolerance for %w", param.Unknown("metric", name, slices.Sorted(maps.Keys(known))))
		}
	}
	return nil
}

// whyUntimed returns the reason not to compare wall times, if there is one.
func whyUntimed(before, after *Run, when WallTime) string {
	const override = " (--wall-time always compares it regardless)"
	switch {
	case when == Never:
		return "it was switched off"
	case before.stored || after.stored:
		return "a baseline holds none"
	case when == Always:
		return ""
	case before.machine == "" || after.machine == "":
		return "the runs do not both name their machine" + override
	case before.machine != after.machine:
		return "the runs come from different machines" + override
	case before.build == after.build && before.build != "" && before.build != "unknown":
		return "both runs come from the very same program" + override
	}
	return ""
}

// A judge gathers the changes of one comparison.
type judge struct {
	*Comparison
	opts    Options
	text    bool
	untimed string
	// lost and gained name the metrics that only one side has.
	lost, gained []string
	// skipped and brief count the wall times left out, in all and for being short.
	skipped, brief int
}

// shortestTimed is the least wall time, in seconds, over which a cell's trials
// are compared. The trials of a shorter cell share one moment of the machine's
// load, so they agree with each other far better than with the next run.
const shortestTimed = 0.5

func (j *judge) cell(old, now *cell) {
	if now.Failed > 0 && old.Failed == 0 {
		j.Failures = append(j.Failures, fmt.Sprintf("%s: %d of %d trials now end in a panic or an endless exchange.", now.Name, now.Failed, now.Trials))
	}
	for _, m := range old.metrics {
		if now.metric(m.Name) == nil && m.N() > 0 && m.Kind != wallTime && now.completion() > 0 {
			j.lost = append(j.lost, m.Name+" of "+now.Name)
		}
	}
	for _, m := range now.metrics {
		was := old.metric(m.Name)
		total := func(m *metric) float64 { return m.Mean() * float64(m.N()) }
		switch {
		case m.Kind == wallTime && j.untimed != "":
			j.skipped++
		case was == nil && m.N() > 0 && old.completion() > 0:
			j.gained = append(j.gained, m.Name+" of "+now.Name)
		case was == nil || was.N()+m.N() == 0:
		case m.Kind == wallTime && !j.text && j.opts.WallTime != Always && max(total(was), total(m)) < shortestTimed:
			j.brief++
		default:
			j.metric(side{old, was}, side{now, m})
		}
	}
}

// completion returns the share of the cell's trials that completed.
func (c *cell) completion() float64 {
	if m := c.metric(bench.Complete.Name); m != nil && m.N() > 0 {
		return m.Mean()
	}
	return 1
}

func (j *judge) metric(old, now side) {
	tolerance := cmp.Or(now.Tolerance, old.Tolerance)
	for _, name := range []string{"", now.Name} {
		if t, ok := j.opts.Tolerances[name]; ok {
			tolerance = &t
		}
	}
	j.Changes = append(j.Changes, measure(old, now, tolerance, j.text))

	// Trials that stop giving a figure are a change too, unless "complete" tells of it.
	explained := func(s side) bool {
		return infer.Same(s.measured(), s.cell.completion()) || j.text && s.cell.completion() < 1
	}
	if (old.measured() < 1 || now.measured() < 1) && (!explained(old) || !explained(now)) && now.gated() {
		j.Changes = append(j.Changes, measure(old.presence(), now.presence(), nil, j.text))
	}
}

func (j *judge) missing(names []string, from, remedy string) {
	if len(names) > 0 {
		j.Problems = append(j.Problems, fmt.Sprintf("%s lacks %s: %s.", from, some(names), remedy))
	}
}
