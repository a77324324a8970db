package maelstrom

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// A Figure names a number that a run measures. Latencies are in milliseconds.
type Figure string

// The figures, each as Maelstrom defines it if it has it.
const (
	// Operations counts client calls, reads and final reads included.
	Operations Figure = "operations"
	// Availability is the share of them that succeeded.
	Availability Figure = "availability"
	// MsgsPerOp and BytesPerOp divide the traffic between servers by Operations.
	MsgsPerOp  Figure = "msgs_per_op"
	BytesPerOp Figure = "bytes_per_op"
	// Values counts the writes known to have happened, and LostValues those of
	// them that a final read lacked.
	Values     Figure = "values"
	LostValues Figure = "lost"
	// A value's stable latency runs from its acknowledgement to the start of the
	// last read that missed it.
	LatencyP50 Figure = "latency_p50"
	LatencyP95 Figure = "latency_p95"
	LatencyP99 Figure = "latency_p99"
	LatencyMax Figure = "latency_max"
	// CallP50 and CallP99 are the times that successful calls took.
	CallP50 Figure = "call_p50"
	CallP99 Figure = "call_p99"
)

var stableQuantiles = map[Figure]float64{LatencyP50: 0.5, LatencyP95: 0.95, LatencyP99: 0.99, LatencyMax: 1}

// Figures returns the figures that a run of c can have.
func (c *Config) Figures() []Figure {
	figures := []Figure{MsgsPerOp, BytesPerOp}
	if i := slices.Index(Workloads(), c.Workload); i >= 0 && workloads[i].stable {
		figures = append(figures, LatencyP50, LatencyP95, LatencyP99, LatencyMax, LostValues)
	}
	return append(figures, Availability, CallP50, CallP99, Operations)
}

// A Budget is the most that a figure may be, or the least Availability.
type Budget struct {
	Figure Figure
	Limit  float64
}

func (c *Config) checkBudgets() error {
	for _, b := range c.Budgets {
		if !slices.Contains(c.Figures(), b.Figure) {
			return fmt.Errorf("the workload %s has no %s to hold to a budget", c.Workload, b.Figure)
		}
		if !(b.Limit >= 0) || b.Figure == Availability && b.Limit > 1 {
			return fmt.Errorf("%s cannot have a budget of %g", b.Figure, b.Limit)
		}
	}
	return nil
}

func (out *Outcome) holdTo(b Budget) {
	figure, measured := out.Figures[b.Figure]
	unit := ""
	if _, stable := stableQuantiles[b.Figure]; stable || b.Figure == CallP50 || b.Figure == CallP99 {
		unit = " ms"
	}
	switch {
	case !measured:
	case b.Figure == Availability && figure < b.Limit:
		calls := out.Figures[Operations]
		out.Violations = append(out.Violations, Violation{Kind: OverBudget,
			Text: fmt.Sprintf("%.0f of %.0f calls failed: availability is %.6g, under the required %g.", calls*(1-figure), calls, figure, b.Limit)})
	case b.Figure != Availability && figure > b.Limit:
		out.Violations = append(out.Violations, Violation{Kind: OverBudget,
			Text: fmt.Sprintf("%s is %.6g%s, over its budget of %g%s.", b.Figure, figure, unit, b.Limit, unit)})
	}
}

// A Sample is a latency, and when in the run it began.
type Sample struct{ At, Latency time.Duration }

// Quantiles returns latencies in milliseconds, taking quantile q at position
// ⌊nq⌋ as Jepsen does. It returns nil if there are no samples.
func Quantiles(samples []Sample, qs ...float64) []float64 {
	if len(samples) == 0 {
		return nil
	}
	sorted := slices.SortedFunc(slices.Values(samples), func(a, b Sample) int { return cmp.Compare(a.Latency, b.Latency) })
	values := make([]float64, len(qs))
	for i, q := range qs {
		values[i] = float64(sorted[min(len(sorted)-1, int(float64(len(sorted))*q))].Latency) / float64(time.Millisecond)
	}
	return values
}
