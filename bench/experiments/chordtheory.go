package experiments

import (
	"math"

	"github.com/hearsay/hearsay/bench"
)

// expectChord gives the mean hops on a whole ring whose nodes lie as a Poisson
// process. It tends to ½·log₂n − 0.14.
//
// Measure distance in mean gaps. A hop takes the greatest power of two off the
// distance to the key's predecessor, and then one gap more, since a finger is the
// first node after its position. Let g[k] be the mean hops over a distance d that
// begins with k such gaps. At 2d, either those gaps end in the first half, and one
// hop leaves d with k+1 gaps, or the first half holds j < k of them and costs
// nothing. The mean over all keys gains half a hop with each doubling, less the
// mean slope of g[1] that the doubling adds.
func expectChord(s bench.Setup) map[string]float64 {
	if !s.Scenario.Faults.Empty() || s.N() < 32 { // a smaller ring is unlike a Poisson process
		return nil
	}
	// The source and a Poisson number of others have the mean logarithm of n nodes.
	length := float64(s.N()) - 0.5
	const doublings = 48
	var g, doubled [doublings + 3]float64
	hops := 0.0
	for d := math.Ldexp(length, -doublings); d < length; d *= 2 {
		for k := 1; k+1 < len(g); k++ {
			doubled[k] = g[k+1] - math.Expm1(-d) + float64(math.Exp(-d)*g[k])
			for j, chance := 1, math.Exp(-d); j < k; j++ {
				chance *= d / float64(j)
				doubled[k] += float64(chance * (g[k-j] - 1))
			}
		}
		hops += 0.5 - (doubled[1]-g[1])/(2*d)
		g = doubled
	}
	return map[string]float64{"hops": hops}
}
