package overlay

import (
	"cmp"
	"math"
	"slices"

	"github.com/hearsay/hearsay/protocols/sim"
)

// A Distance says how far one node is from another. It need not be symmetric.
type Distance func(from, to sim.ID) float64

// A Shape is the overlay to build: under each of its distances, every node links
// to the nearest running nodes. Of two as near, the lower id wins.
type Shape struct {
	Distances []Distance
	// Links is the number of links a node has under each distance.
	Links int

	// within visits at least the nodes within a radius of one, under one of the
	// distances. The radius is below n. It is nil if that takes a look at them all.
	within func(distance int, id sim.ID, radius int, visit func(sim.ID))
}

// Shapes holds the built-in shapes by name.
var Shapes = map[string]func(n int) Shape{"ring": Ring, "torus": Torus}

// Ring links each of n nodes to its successor and its predecessor.
func Ring(n int) Shape {
	clockwise := func(from, to sim.ID) float64 {
		if to < from {
			return float64(int(to-from) + n)
		}
		return float64(to - from)
	}
	return Shape{
		Distances: []Distance{clockwise, func(from, to sim.ID) float64 { return clockwise(to, from) }}, Links: 1,
		within: func(distance int, id sim.ID, radius int, visit func(sim.ID)) {
			for step := 1; step <= radius; step++ {
				visit(sim.ID((int(id) + n + step*(1-2*distance)) % n))
			}
		},
	}
}

// Torus lays n nodes out row by row, on a grid that is as near square as can be
// and wraps both ways, and links each to the nearest four.
func Torus(n int) Shape {
	width := int(math.Ceil(math.Sqrt(float64(n))))
	height := (n + width - 1) / width
	round := func(a, b uint32, length int) int {
		apart := max(int(a)-int(b), int(b)-int(a))
		return min(apart, length-apart)
	}
	w := uint32(width)
	return Shape{
		Distances: []Distance{func(from, to sim.ID) float64 {
			return float64(round(uint32(from)%w, uint32(to)%w, width) + round(uint32(from)/w, uint32(to)/w, height))
		}},
		Links: 4,
		within: func(_ int, id sim.ID, radius int, visit func(sim.ID)) {
			left, top := int(id)%width+width-min(radius, width), int(id)/width+height-min(radius, height)
			for y := range min(2*radius+1, height) {
				for x := range min(2*radius+1, width) {
					if other := (top+y)%height*width + (left+x)%width; other < n {
						visit(sim.ID(other))
					}
				}
			}
		},
	}
}

// A rank orders nodes by their distance from one.
type rank struct {
	distance float64
	id       sim.ID
}

func (a rank) before(b rank) bool {
	return a.distance < b.distance || a.distance == b.distance && a.id < b.id
}

// Target returns the links that a node should have among the n nodes that are
// up, in the order of [TMan.Links]. It is for observers: no node could work it out.
func (s Shape) Target(id sim.ID, n int, up func(sim.ID) bool) []sim.ID {
	links := make([]sim.ID, 0, s.Links*len(s.Distances))
	near := make([]rank, 0, 16)
	for d, distance := range s.Distances {
		for radius := 1; ; radius *= 2 {
			all := s.within == nil || radius >= n
			near = near[:0]
			consider := func(other sim.ID) {
				if r := (rank{distance(id, other), other}); other != id && up(other) && (all || r.distance <= float64(radius)) {
					near = append(near, r)
				}
			}
			if all {
				for other := range sim.ID(n) {
					consider(other)
				}
				break
			}
			if s.within(d, id, radius, consider); len(near) >= s.Links {
				break
			}
		}
		slices.SortFunc(near, func(a, b rank) int { return cmp.Or(cmp.Compare(a.distance, b.distance), cmp.Compare(a.id, b.id)) })
		for _, r := range near[:min(s.Links, len(near))] {
			links = append(links, r.id)
		}
	}
	return links
}
