package props

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/hearsay/hearsay/faults"
	"github.com/hearsay/hearsay/protocols/sim"
	"github.com/hearsay/hearsay/protocols/sim/keyed"
	"github.com/hearsay/hearsay/protocols/sim/param"
)

// The small world of an exhaustive check is a few runs without faults, drawn
// with three nodes and their operations in the first two rounds. Faults are
// placed up to two rounds after the last operation.
const (
	smallRuns, smallNodes, smallHorizon, smallTail = 6, 3, 2, 2
	// outage is how many rounds a placed partition, failed link or crash lasts.
	outage = 2
	// These bound a run's nodes: the second with traitors, as twins can split
	// the others in 2ⁿ ways.
	maxPlaced, maxBetrayed = 32, 12
)

// enumerate lists the small runs, then each with every single fault, then with
// every two, and so on, so that the first violation has the fewest.
func (t *trial) enumerate(pins param.Values, opts Options) iter.Seq[Case] {
	return func(yield func(Case) bool) {
		runs := t.smallRuns(pins, opts.Seed)
		for count := range cmp.Or(opts.MaxFaults, 1) + 1 {
			for _, c := range runs {
				p := t.placer(c, pins)
				if p.yield = yield; !p.placeStanding(c, 0, count) {
					return
				}
			}
		}
	}
}

// weigh refuses, before any is run, more cases than an exhaustive check could
// get through. Its estimate takes every set of faults to be possible, and to
// cost as much as the run without them.
func (t *trial) weigh(pins param.Values, opts Options) error {
	var cases, steps float64
	most := maxPlaced
	if t.assume.Traitors != nil {
		most = maxBetrayed
	}
	for _, c := range t.smallRuns(pins, opts.Seed) {
		if c.N() > most {
			return fmt.Errorf("an exhaustive check places faults among up to %d nodes, not %d", most, c.N())
		}
		p := t.placer(c, pins)
		singles := len(p.standing) + len(t.messages(c, p.last))*len(t.assume.Faults.actions())
		sets, each := 1.0, float64(work(c, t.run(c, nil)))
		for count := range min(cmp.Or(opts.MaxFaults, 1), singles) + 1 {
			cases, steps = cases+sets, steps+float64(sets*each)
			sets = sets * float64(singles-count) / float64(count+1)
		}
	}
	if opts.Checks == 0 && steps > 2*searchWork {
		return fmt.Errorf("an exhaustive check would take about %.2g cases and %.2g ticks and messages, and the limit is %.2g: "+
			"place fewer faults, pin a smaller world, or give a number of checks", cases, steps, float64(2*searchWork))
	}
	return nil
}

// smallRuns draws fault-free cases, taking the schedules in turn. Where traitors
// are assumed, they have the fewest nodes that tolerate one.
func (t *trial) smallRuns(pins param.Values, seed uint64) (runs []Case) {
	const tries = 20 // for each run, at each size
	small := *t
	small.assume.Faults, small.assume.Horizon = NoFaults, smallHorizon
	generator, key := Property{Generate: small.drawClean}.generator(pins), keyed.New(seed, "small runs")
	least := min(max(t.assume.MinNodes, smallNodes), t.assume.MaxNodes)
	for _, strict := range []bool{true, false} {
		for i := 0; len(runs) < smallRuns && least+i/(tries*smallRuns) <= t.assume.MaxNodes; i++ {
			small.assume.MinNodes, small.assume.MaxNodes = least+i/(tries*smallRuns), least+i/(tries*smallRuns)
			small.assume.Schedules = t.assume.Schedules[len(runs)%len(t.assume.Schedules):][:1]
			c := example(generator, 1+key.At(uint64(i)).IntN(1<<31-2))
			if !strict || len(pins) > 0 || t.meets(c) && (t.assume.Traitors == nil || t.assume.Traitors(c) > 0) {
				runs = append(runs, c)
			}
		}
	}
	return runs
}

func (t *trial) drawClean(d *Draw) Case {
	c := t.draw(d)
	d.addFaults(&c, t.assume) // only those that are pinned
	if d.Pins.Has("traitors") {
		t.addTraitors(d, &c)
	}
	return c
}

// A placer adds faults to one small run.
type placer struct {
	*trial
	base     Case
	last     int // round in which a fault may start
	standing []func(*faults.Plan)
	yield    func(Case) bool
}

func (t *trial) placer(base Case, pins param.Values) *placer {
	p := &placer{trial: t, base: base, last: smallTail}
	for _, op := range base.Ops {
		p.last = max(p.last, op.Round+smallTail)
	}
	p.standing = p.standingFaults(pins)
	return p
}

// placeStanding adds count more faults: standing ones from an index on, and
// then ones on single messages.
func (p *placer) placeStanding(c Case, from, count int) bool {
	if !p.placeOnMessages(c, 0, count) {
		return false
	}
	for i := from; count > 0 && i < len(p.standing); i++ {
		next := c.clone()
		p.standing[i](&next.Faults)
		crashes := len(next.Faults.Crashes) - len(p.base.Faults.Crashes)
		if crashes <= p.assume.MaxCrashes && next.Faults.Validate(c.N()) == nil && p.admits(p.base, next) && !p.placeStanding(next, i+1, count-1) {
			return false
		}
	}
	return true
}

// placeOnMessages hits count of the messages that c really sends, from an index
// on. Each fault changes what follows, so the run is made again after each.
func (p *placer) placeOnMessages(c Case, from, count int) bool {
	if count == 0 {
		return p.yield(c)
	}
	actions := p.assume.Faults.actions()
	if len(actions) == 0 {
		return true
	}
	sent := p.messages(c, p.last)
	for i := from; i < len(sent); i++ {
		for _, action := range actions {
			m, next, following := sent[i], c.clone(), i+1
			switch m.Action = action; action {
			case faults.Drop:
				following = i // it leaves the list
			case faults.Delay:
				m.Rounds = 1
			default:
			}
			next.Faults.Messages = append(next.Faults.Messages, m)
			if p.admits(p.base, next) && !p.placeOnMessages(next, following, count-1) {
				return false
			}
		}
	}
	return true
}

// standingFaults lists the assumed faults that are not aimed at a message.
func (p *placer) standingFaults(pins param.Values) (all []func(*faults.Plan)) {
	add := func(kind Faults, fault func(*faults.Plan)) {
		if p.assume.Faults&kind != 0 {
			all = append(all, fault)
		}
	}
	for round := 1; round <= p.last; round++ {
		window := faults.Window{First: round, Last: round + outage - 1}
		for id := range sim.ID(p.base.N()) {
			node := faults.Group{Nodes: []sim.ID{id}}
			crash := func(kind Faults, c faults.Crash) {
				add(kind, func(p *faults.Plan) { p.Crashes = append(p.Crashes, c) })
			}
			crash(Crashes, faults.Crash{Group: node, Round: round})
			crash(Restarts, faults.Crash{Group: node, Round: round, Restart: round + outage})
			crash(Amnesia|Churn, faults.Crash{Group: node, Round: round, Restart: round + outage, Forget: true})
			crash(LateJoins, faults.Crash{Group: node, Restart: round})
			for _, kind := range []Faults{Partitions, OneWayPartitions} {
				cut := faults.Partition{Group: node, Window: window, OneWay: kind == OneWayPartitions}
				add(kind, func(p *faults.Plan) { p.Partitions = append(p.Partitions, cut) })
			}
			for other := range id {
				add(FailedLinks, func(p *faults.Plan) { p.Links = append(p.Links, faults.Link{A: other, B: id, Window: window}) })
			}
		}
	}
	for _, t := range p.traitors(pins) {
		all = append(all, func(p *faults.Plan) { p.Traitors = append(p.Traitors, t) })
	}
	return all
}

// traitors lists each node with each strategy: twins with every fixed split of
// the others, and the rest with every single move.
func (p *placer) traitors(pins param.Values) (all []faults.Traitor) {
	if p.assume.Traitors == nil || pins.Has("traitors") {
		return nil
	}
	sent := p.messages(p.base, p.last)
	for id := range sim.ID(p.base.N()) {
		moves := len(slices.DeleteFunc(slices.Clone(sent), func(m faults.Message) bool { return m.From != id }))
		for _, s := range p.assumedStrategies(pins) {
			add := func(moves []int) { all = append(all, faults.Traitor{Node: id, Strategy: s.name, Moves: moves}) }
			switch {
			case s.name == faults.Mixed: // its single moves are those of the others
			case s.name == faults.Twins:
				others := p.base.N() - 1
				for split := 1; split < 1<<others; split++ {
					sides := make([]int, others)
					for i := range sides {
						sides[i] = split >> i & 1
					}
					add(sides)
				}
			case s.choices < 2:
				add(nil)
			default:
				for i := range max(moves, 1) * (s.choices - 1) {
					add(append(make([]int, i/(s.choices-1)), 1+i%(s.choices-1)))
				}
			}
		}
	}
	return all
}
