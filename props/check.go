package props

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"pgregory.net/rapid"

	"github.com/hearsay/hearsay/protocols/sim"
	"github.com/hearsay/hearsay/protocols/sim/keyed"
	"github.com/hearsay/hearsay/protocols/sim/param"
)

// Options set how a property is checked. The zero Options are the defaults.
type Options struct {
	// Checks is the number of cases. For an exhaustive check it is the most
	// that may run.
	Checks int
	Seed   uint64
	// Pins fix parameters that would otherwise be drawn, even outside a claim's
	// assumptions.
	Pins param.Values
	// Exhaustive runs every case of a small world in place of drawn ones.
	Exhaustive bool
	// MaxFaults is how many faults an exhaustive check places in a suite's small
	// runs: 1 by default. Each one more takes about a hundred times as long.
	// Setting it implies Exhaustive.
	MaxFaults int
}

const (
	defaultChecks = 200
	// searchWork ends a default search early when pins have made its cases large.
	searchWork = 20_000_000
	// witnessChecks is the least search for a Sometimes claim, which stops at
	// its first witness. One that shows in 1% of cases is missed once in 5e8.
	witnessChecks    = 2000
	exhaustiveChecks = 2_000_000
	falseAlarmBudget = 1e-7
)

// Check runs a property's cases until one settles it. The same options give
// the same result, and checks may run concurrently.
//
// It also looks for a [Breach]: in cases 1, 2, 4, 8 and so on, and in any that
// fails, before and after shrinking.
func Check(ctx context.Context, p Property, opts Options) (r Result) {
	defer func() {
		if p := recover(); p != nil {
			r = r.unknown(fmt.Sprint("panic while making a case: ", p))
		}
	}()
	r = Result{Name: p.Name, Kind: p.Kind, Verdict: Holds, Faults: map[sim.Effect]int{}}
	if opts.Checks < 0 || opts.MaxFaults < 0 {
		return r.unknown("the numbers of checks and faults cannot be negative")
	}
	var err error
	if opts.Pins, err = p.checkPins(opts.Pins); err != nil {
		return r.unknown(err.Error())
	}
	s := search{p: p, opts: opts, result: &r}
	if r.Exhaustive = (opts.Exhaustive || opts.MaxFaults > 0) && p.Enumerate != nil; r.Exhaustive {
		s.enumerate(ctx)
	} else {
		s.sample(ctx)
	}
	switch {
	case s.settled:
	case ctx.Err() != nil:
		return r.unknown("interrupted")
	case r.Cases == 0:
		return r.unknown("no case could be run: " + cmp.Or(s.invalid, errors.New("there are none")).Error())
	case s.cutShort:
		return r.unknown("stopped before the last case; allow more checks, or pin a smaller world")
	case p.Kind == Sometimes:
		r.Verdict, r.Reason = Violated, "no case showed it"
	}
	return r
}

func (r Result) unknown(reason string) Result {
	r.Verdict, r.Reason = Unknown, reason
	return r
}

func pinArgs(pins param.Values) (args []string) {
	for _, name := range slices.Sorted(maps.Keys(pins)) {
		args = append(args, name+"="+pins.Text(name))
	}
	return args
}

func (p Property) checkPins(given param.Values) (param.Values, error) {
	pins, err := p.Params.Parse(pinArgs(given))
	if err != nil || len(pins) == 0 {
		return pins, err
	}
	return checkPins(pins)
}

// A search is one check in progress.
type search struct {
	p      Property
	opts   Options
	result *Result

	settled, cutShort bool
	invalid           error
	work              int64
}

// generator returns the property's cases as a rapid generator. Drawing its
// examples by seed leaves rapid's process-wide settings alone.
func (p Property) generator(pins param.Values) *rapid.Generator[Case] {
	return rapid.Custom(func(t *rapid.T) Case {
		coin.Draw(t, "start") // rapid refuses a generator that draws nothing
		return p.Generate(&Draw{T: t, Pins: pins})
	})
}

// caseSeed returns the rapid seed of case i, which is positive on any platform.
func (s *search) caseSeed(i int) int {
	return 1 + keyed.New(s.opts.Seed, s.p.Name).At(uint64(i)).IntN(1<<31-2)
}

func (s *search) sample(ctx context.Context) {
	checks := cmp.Or(s.opts.Checks, s.p.Checks, defaultChecks)
	if s.p.Kind == Sometimes {
		checks = max(checks, witnessChecks)
	}
	if s.p.FalseAlarm > 0 {
		checks = max(1, int(min(float64(checks), falseAlarmBudget/s.p.FalseAlarm)))
	}
	generator := s.p.generator(s.opts.Pins)
	for i := 0; i < checks && !s.settled && ctx.Err() == nil; i++ {
		if s.opts.Checks == 0 && s.p.Kind != Sometimes && s.work > searchWork {
			return
		}
		s.try(ctx, example(generator, s.caseSeed(i)), s.caseSeed(i))
	}
}

func (s *search) enumerate(ctx context.Context) {
	if s.p.weigh != nil {
		if err := s.p.weigh(s.opts.Pins, s.opts); err != nil {
			s.settled, *s.result = true, s.result.unknown(err.Error())
			return
		}
	}
	for c := range s.p.Enumerate(s.opts.Pins, s.opts) {
		if s.cutShort = s.result.Cases >= cmp.Or(s.opts.Checks, exhaustiveChecks) || s.opts.Checks == 0 && s.work > searchWork; s.cutShort {
			return
		}
		if s.try(ctx, c, 0); s.settled || ctx.Err() != nil {
			return
		}
	}
}

// try runs one case, which rapid drew from seed unless that is 0.
func (s *search) try(ctx context.Context, c Case, seed int) {
	o := s.p.run(c, nil)
	if errors.Is(o.Invalid, errTooLong) { // it may hide a violation, so it cannot be passed over
		s.settled, *s.result = true, s.result.unknown("a case is too large: "+o.Invalid.Error())
	}
	if o.Invalid != nil {
		s.invalid = o.Invalid
		return
	}
	s.result.Cases++
	s.work += work(c, o)
	for effect, count := range o.Faults {
		if count > 0 {
			s.result.Faults[sim.Effect(effect)]++
		}
	}
	if s.p.violation(o) != "" {
		s.report(ctx, c, o, seed)
		return
	}
	s.settled = s.p.Kind == Sometimes && o.Err == nil
	if count := s.result.Cases; count&(count-1) == 0 && s.p.audit != nil {
		s.diagnosed(c, s.p.audit(c, 0))
	}
}

// report settles the check with a case that failed.
func (s *search) report(ctx context.Context, c Case, o Outcome, seed int) {
	if s.diagnosed(c, s.p.diagnose(c, o)) {
		return
	}
	if s.p.FalseAlarm == 0 {
		if c, o = shrink(ctx, s, c, o, seed); s.diagnosed(c, s.p.diagnose(c, o)) {
			return
		}
	}
	x := &Counterexample{Property: s.p.Name, Case: c}
	if again := s.p.run(c, &x.Trace); s.p.violation(again) != "" {
		o = again
	}
	x.Violation = o.Err.Error()
	s.settled, s.result.Verdict, s.result.Counterexample = true, Violated, x
}

// diagnosed settles the check if there is a diagnosis, and reports whether there is.
func (s *search) diagnosed(c Case, d *diagnosis) bool {
	if d != nil {
		*s.result = s.result.unknown(fmt.Sprintf("%v. Seen with %s", d, (&Counterexample{Case: c}).Setting()[0]))
		s.settled, s.result.Breach = true, d.Breach
	}
	return d != nil
}
