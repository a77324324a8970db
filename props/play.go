package props

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hearsay/hearsay/faults"
	"github.com/hearsay/hearsay/protocols/sim"
)

// A player is a [Run] as the checker drives it.
type player interface {
	Round() int
	Stats() sim.Stats
	// watch starts the claim, and returns its check.
	watch() func(stepped sim.ID) error
	// advance applies the next round's operations, calling stepped after each,
	// and runs the round.
	advance(stepped func(sim.ID)) error
	// onStep has stepped called after each step, crash and restart.
	onStep(stepped func(sim.ID))
	// onEvent has see called for each event. Only if asked does it box the messages.
	onEvent(messages bool, see func(sim.Event[any]))
	// show puts a node's state into words.
	show(sim.ID) string
}

// A course is what the checker and a run both keep track of.
type course struct {
	assume   *Assumptions
	last     int // round, unless the claim is settled sooner
	betrayed bool
	pending  []Op
	story    *narrator
}

// A case's exchanges count as endless much sooner than a benchmark's, so that
// a failing case stays quick to shrink.
func maxMessages(n int) int { return int(min(5000+16*int64(n)*int64(n), maxSteps/20)) }

// start sets a case up, unless it is plainly too large.
func (t *trial) start(c Case, trace *Trace, keepLists bool) (player, *course, error) {
	if err := t.assume.fits(c); err != nil {
		return nil, nil, err
	}
	cfg, err := c.Config()
	if err != nil {
		return nil, nil, err
	}
	cfg.MaxMessages, cfg.KeepLists = maxMessages(c.N()), keepLists || len(c.Faults.Traitors) > 0
	if t.configure != nil {
		t.configure(c, &cfg)
	}
	at := &course{assume: &t.assume, last: t.lastRound(c), story: narrate(trace)}
	at.pending = slices.DeleteFunc(slices.Clone(c.Ops), func(op Op) bool { return op.Round == 0 })
	slices.SortStableFunc(at.pending, func(a, b Op) int { return a.Round - b.Round })
	r, err := t.open(c, cfg, at)
	if err == nil {
		at.story.follow(r, c.N())
	}
	return r, at, err
}

// messages returns the names of the messages that a case sends up to a round,
// and does not drop.
func (t *trial) messages(c Case, until int) (sent []faults.Message) {
	defer func() { _ = recover() }() // the case itself will meet the panic, and report it
	r, at, err := t.start(c, nil, false)
	if err != nil {
		return nil
	}
	r.onEvent(false, func(e sim.Event[any]) {
		if e.Kind == sim.Sending && e.Fate.Drop == 0 {
			sent = append(sent, faults.Message{Round: e.Round, From: e.Node, Nth: e.Nth})
		}
	})
	for r.Round() < min(at.last, until) && r.advance(func(sim.ID) {}) == nil {
	}
	return sent
}

// steady is the least that an Eventually claim must go on being true, in rounds.
const steady = 3

// stayFor returns how many rounds that is in a case. One of fixed length may have
// no room for more than the least.
func (t *trial) stayFor(c Case) int {
	switch {
	case c.Rounds > 0:
		return steady
	case t.stay != nil:
		return max(t.stay(c), steady)
	}
	return max(t.assume.Horizon, steady)
}

// gossipBound is the default bound. A hop between random neighbours takes up to
// n rounds on average, the hops of a shortest path 3n in all, and the tail beyond
// that is exponential.
func gossipBound(c Case) int { return 40*c.N() + 3*c.N()*c.Lag() }

// lastRound returns the round after which a case has nothing more to show.
func (t *trial) lastRound(c Case) int {
	calm := c.Calm()
	if calm == faults.Never {
		calm = t.assume.Horizon
	}
	switch {
	case c.Rounds > 0:
		return c.Rounds
	case t.kind == Eventually:
		return min(calm+t.bound(c)+t.stayFor(c), 2*maxRounds)
	}
	return calm + min(t.bound(c), t.assume.Horizon+2*c.Lag())
}

func (t *trial) run(c Case, trace *Trace) Outcome { return t.play(c, trace, nil) }

func (t *trial) play(c Case, trace *Trace, tape *tape) (o Outcome) {
	if t.kind == Eventually && c.Calm() == faults.Never {
		return Outcome{Invalid: errors.New("its faults never heal")}
	}
	defer catch(&o)
	r, at, err := t.start(c, trace, tape != nil && tape.keepLists)
	if err != nil {
		return Outcome{Invalid: err}
	}
	defer func() {
		if o.Rounds, o.Stats = r.Round(), r.Stats(); at.betrayed {
			o.Faults[sim.Betrayed] = 1
		}
	}()
	if tape != nil {
		r.onEvent(true, tape.see)
	}
	check := r.watch()
	if t.kind == Eventually {
		o.Err = eventually(c, r, at.last, t.stayFor(c), check)
	} else {
		o.Err = t.throughout(r, at, check)
	}
	if errors.Is(o.Err, errTooLong) {
		o.Err, o.Invalid = nil, o.Err
	}
	return o
}

// throughout checks after every step, until the first that settles the claim:
// a false one for Always, and a true one for Sometimes.
func (t *trial) throughout(r player, at *course, check func(sim.ID) error) (verdict error) {
	settled := false
	stepped := func(id sim.ID) {
		if !settled {
			verdict = check(id)
			if settled = (verdict != nil) == (t.kind == Always); settled {
				at.story.end()
			}
		}
	}
	r.onStep(stepped)
	for stepped(sim.None); !settled && r.Round() < at.last; stepped(sim.None) {
		if err := r.advance(stepped); err != nil && !settled {
			return err
		}
	}
	return verdict
}

// eventually looks for a round by which a claim has come true to stay.
func eventually(c Case, r player, last, stay int, check func(sim.ID) error) error {
	calm, streak, relapsed := c.Calm(), 0, false
	var complaint error
	for {
		if r.Round() >= calm {
			if err := check(sim.None); err != nil {
				complaint, streak, relapsed = err, 0, relapsed || streak > 0
			} else {
				streak++
			}
		}
		switch {
		case streak > stay+c.Lag(), r.Round() >= last && (streak > stay || complaint == nil):
			return nil
		case complaint != nil && streak == 0 && r.Round() >= last-stay:
			if _, ok := errors.AsType[*Fault](complaint); ok {
				return complaint
			}
			err := fmt.Errorf("%w, with %d undisturbed rounds allowed", complaint, max(last-stay-calm, 0))
			if relapsed {
				err = fmt.Errorf("%w; the claim came true, but never for the %d more rounds that it must stay so", err, stay)
			}
			return err
		}
		if err := r.advance(func(sim.ID) {}); err != nil {
			return err
		}
	}
}
