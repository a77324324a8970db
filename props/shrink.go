package props

import (
	"context"
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/hearsay/hearsay/protocols/sim"
	"github.com/hearsay/hearsay/protocols/sim/param"
)

// A shrinker looks for smaller cases that fail in the same way. It works in
// stages, each with a budget of work: rapid shrinks the draws, a fresh search
// tries fewer nodes, and the case itself is edited. Editing can get stuck, so a
// few other failing cases of the final size are then edited too. Last, a long
// list of faults that are all needed is put as one chance, if that fails too.
type shrinker struct {
	ctx context.Context
	*search
	violation string
	original  Case

	best    Case
	outcome Outcome
	size    size
	budget  int64
	// chance is how many listed faults a chance counts for.
	chance int64
}

const (
	stageWork = 500_000
	// dearRun is the work above which a run is charged less than it costs, so
	// that a stage gets more than a handful.
	dearRun = 50_000
	// While editing, a chance counts for more than any list, since only listed
	// faults can be removed one by one. In the end it counts for a short one.
	endlessList, shortList = 1 << 32, 4
)

func shrink(ctx context.Context, from *search, c Case, o Outcome, seed int) (Case, Outcome) {
	s := &shrinker{ctx: ctx, search: from, violation: from.p.violation(o), original: c, best: c, outcome: o, chance: endlessList}
	s.size = s.sizeOf(c, o)
	if seed != 0 {
		s.budget = stageWork / 2
		s.shrinkDraws(seed)
		s.budget = 2 * stageWork
		s.searchFewerNodes()
	}
	s.budget = 6 * stageWork
	if s.settle(); seed != 0 {
		s.budget = stageWork
		s.startAfresh()
	}
	s.budget, s.chance = stageWork, shortList
	if s.size = s.sizeOf(s.best, s.outcome); s.sumUpFaults() {
		s.settle()
	}
	return s.best, s.outcome
}

// settle edits the best case until nothing more helps.
func (s *shrinker) settle() {
	s.original = s.best
	for before := (size{-1}); before != s.size && !s.spent(); {
		before = s.size
		s.edit()
	}
}

func (s *shrinker) spent() bool { return s.budget <= 0 || s.ctx.Err() != nil }

// fails runs a case, and keeps it if it is the smallest yet to fail as the
// first one did.
func (s *shrinker) fails(c Case) (fails, kept bool) {
	if s.spent() {
		return false, false
	}
	o := s.p.run(c, nil)
	cost := work(c, o)
	s.budget -= max(min(cost, dearRun), cost/8)
	if o.Invalid != nil || s.p.violation(o) != s.violation {
		return false, false
	}
	size := s.sizeOf(c, o)
	if kept = slices.Compare(size[:], s.size[:]) < 0; kept {
		s.best, s.outcome, s.size = c, o, size
	}
	return true, kept
}

// attempt applies an edit to a copy of the best case, and reports whether the
// result took its place.
func (s *shrinker) attempt(edit func(*Case)) bool {
	if s.spent() {
		return false
	}
	c := s.best.clone()
	if edit(&c); c.Faults.Validate(c.N()) != nil || s.p.Admits != nil && !s.p.Admits(s.original, c) {
		return false
	}
	_, kept := s.fails(c)
	return kept
}

// reseeds is how many seeds an edit gets when it changes every random choice.
const reseeds = 8

func (s *shrinker) attemptSeeds(edit func(*Case)) bool {
	if s.attempt(edit) {
		return true
	}
	for seed := range uint64(reseeds) {
		if s.attempt(func(c *Case) { edit(c); c.Seed = seed }) {
			return true
		}
	}
	return false
}

// fresh yields new cases of n nodes: some times as many as it takes for a bug as
// rare as this one to show, if it can among so many.
func (s *shrinker) fresh(n, times int) iter.Seq[Case] {
	return func(yield func(Case) bool) {
		if _, err := s.p.Params.Find("n"); err != nil || n < 1 {
			return
		}
		pins := param.Values{"n": param.Number(float64(n))}
		maps.Copy(pins, s.opts.Pins)
		generator := s.p.generator(pins)
		for i := 0; i < times*max(50, s.result.Cases) && !s.spent(); i++ {
			if c := example(generator, s.caseSeed(i)); (s.p.Admits == nil || s.p.Admits(s.original, c)) && !yield(c) {
				return
			}
		}
	}
}

// searchFewerNodes draws new cases at each smaller size. With a node fewer,
// every random choice is different, so editing alone often gets stuck.
func (s *shrinker) searchFewerNodes() {
	for n := 1; n < s.best.N() && !s.opts.Pins.Has("n"); n += 1 + n/8 {
		for c := range s.fresh(n, 2) {
			if fails, _ := s.fails(c); fails {
				break
			}
		}
	}
}

// startAfresh edits a few more failing cases, and keeps the smallest result.
func (s *shrinker) startAfresh() {
	starts, times := 3, 2
	if s.size[1] > shortList { // it is likely to be stuck
		starts, times = 6, 20
	}
	if s.size[1] == 0 && s.size[2] <= 2 { // no faults, and next to no operations
		return
	}
	for c := range s.fresh(s.best.N(), times) {
		rival := *s
		rival.size = size{math.MaxInt64}
		fails, _ := rival.fails(c)
		if fails {
			rival.settle()
			starts--
		}
		if s.budget = rival.budget; fails && slices.Compare(rival.size[:], s.size[:]) < 0 {
			s.best, s.outcome, s.size = rival.best, rival.outcome, rival.size
		}
		if starts == 0 {
			return
		}
	}
}

// A size orders cases, most important part first.
type size [8]int64

func (s *shrinker) sizeOf(c Case, o Outcome) size {
	p := c.Faults
	count := func(conditions ...bool) (n int64) {
		for _, is := range conditions {
			if is {
				n++
			}
		}
		return n
	}
	var detail int64
	for _, number := range numbers(&c) {
		detail += int64(min(number.distance(), 1<<40))
	}
	chances := count(p.Loss > 0, p.Duplicate > 0, p.Reorder > 0, p.Delay > 0, p.FailedLinks > 0, p.Churn > 0)
	listed := int64(len(p.Links)+len(p.Partitions)+len(p.Crashes)+len(p.Messages)+len(p.Traitors)) + count(p.MaxSize > 0)
	return size{
		int64(c.N()),
		s.chance*chances + listed,
		int64(len(c.Ops)),
		count(c.Topology.Kind != "complete", c.Schedule != sim.Rounds, c.Schedule == sim.Timed),
		int64(o.Rounds),
		detail,
		o.Sent.Messages,
		int64(c.Seed >> 1),
	}
}
