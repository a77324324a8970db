package gate

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hearsay/hearsay/reports/internal/infer"
	"github.com/hearsay/hearsay/reports/table"
)

// decide corrects for the number of tests, gives each change its verdict, and
// says what could not be judged.
func (j *judge) decide() {
	var tested []*Change
	var ps []float64
	for i := range j.Changes {
		if c := &j.Changes[i]; !c.exact {
			tested, ps = append(tested, c), append(ps, c.P)
		}
	}
	for i, p := range infer.Holm(ps) {
		tested[i].P = p
	}
	// The first of Holm's thresholds must be within reach, or a test cannot fail.
	threshold := alpha / float64(max(len(tested), 1))

	var few, undirected []string
	for i := range j.Changes {
		c := &j.Changes[i]
		c.Verdict = c.verdict()
		switch {
		case c.Verdict == Worse || c.Verdict == Better:
		case !c.exact && infer.Floor(c.oldOf, c.newOf) > threshold:
			c.Verdict, c.Note = Inconclusive, "too few samples"
			few = append(few, fmt.Sprintf("%s (%d and %d)", c.Cell, c.oldOf, c.newOf))
		case c.Verdict != Inconclusive:
		case c.slipped && -c.Difference > c.Tolerance:
			j.Problems = append(j.Problems, fmt.Sprintf("%s: %s fell from 100%% to %s, too far to pass, but too few trials show it: run both sides with %s.",
				c.Cell, c.Metric, percent(c.New), j.flag(toShow(c.New, threshold, c.newOf))))
		case c.P <= alpha && c.better == "" && j.text && !slices.Contains(undirected, c.Metric):
			undirected = append(undirected, c.Metric)
		}
	}
	if len(few) > 0 {
		need := steady
		for infer.Floor(need, need) > threshold {
			need++
		}
		j.Problems = append(j.Problems, fmt.Sprintf("Too few samples in %s for any change to be significant: run both sides with %s or more.",
			some(slices.Compact(few)), j.flag(need)))
	}
	for _, unit := range undirected {
		j.Problems = append(j.Problems, fmt.Sprintf(`%[1]s changed, and nothing says which way is better: add the line "Unit %[1]s better=lower" (or higher, or neither) to the output.`, unit))
	}
	if j.skipped > 0 {
		j.Notes = append(j.Notes, "Wall time was left out: "+j.untimed+".")
	}
	if j.brief > 0 {
		j.Notes = append(j.Notes, fmt.Sprintf("Wall time was left out for %s that took under %g s, too short to time.", table.Count(j.brief, "cell"), shortestTimed))
	}
	if len(j.Changes) == 0 && len(j.Problems) == 0 {
		j.Problems = append(j.Problems, "Nothing was compared: run both sides on one machine, or report a metric other than wall time.")
	}
}

// toShow returns a number of trials in which a fall from 100% to the given
// share would be significant, with some to spare for chance.
func toShow(share, threshold float64, trials int) int {
	for {
		trials *= 2
		failures := int(math.Round(0.7 * (1 - share) * float64(trials)))
		if infer.Differ(infer.Sample{}.With(1, trials), infer.Sample{}.With(0, failures).With(1, trials-failures)) <= threshold {
			return trials
		}
	}
}

// flag returns the flag that asks for n observations.
func (j *judge) flag(n int) string {
	if j.text {
		return fmt.Sprint("-count ", n)
	}
	return fmt.Sprint("--trials ", n)
}

// some lists the first few names.
func some(names []string) string {
	const shown = 3
	if len(names) > shown+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}
