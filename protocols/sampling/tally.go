package sampling

import (
	"math"
	"math/bits"

	"github.com/hearsay/hearsay/protocols/sim"
	"github.com/hearsay/hearsay/protocols/sim/keyed"
)

const (
	// slotsPerEntry sizes a tally to hold about twenty rounds of hearsay.
	slotsPerEntry = 32
	// halfLife is the number of rounds after which all counts are halved.
	halfLife = 32
)

// A Tally counts how often a node has lately heard each id named. That is the
// node's own sample of the id's indegree.
//
// It is a table of fixed size. An id that finds its slot taken wears the
// holder's count down by one, and moves in when that is spent, so rare ids pass
// through while frequent ones stay, and no count is ever too high.
type Tally struct {
	slots []slot
	// secret places ids in slots and marks probes, so that nobody else can aim
	// at the one or tell the other.
	secret keyed.Key
	// total and used are the sum and the number of the counts above 0.
	total, used int32
	// top is the highest count, and worst the highest suspicion so far.
	top, worst uint16
}

type slot struct {
	id    sim.ID
	count uint16
	// suspicion is the highest count that the id has had together with half of
	// a list. Honest nodes are sometimes named very often, but seldom in a crowd.
	suspicion uint16
}

// TallyBytes returns the memory that a node's tally takes, for views of c entries.
func TallyBytes(c int) int { return 8 * slotsPerEntry * c }

func newTally(n *node, c int) *Tally {
	return &Tally{slots: sim.Make[slot](n, slotsPerEntry*c), secret: n.Draw()}
}

func (t *Tally) slot(id sim.ID) *slot {
	i, _ := bits.Mul64(uint64(t.secret.At(uint64(id))), uint64(len(t.slots)))
	return &t.slots[i]
}

// hear counts a list's mentions of other nodes than self. It returns the list
// with each id's count in place of its age.
func (t *Tally) hear(n *node, list []Entry) (counted []Entry) {
	counted = sim.List[Entry](n, len(list))
	for i, e := range list { // a loop of its own, so that the cache misses overlap
		counted[i] = Entry{e.ID, int32(t.slot(e.ID).count)}
	}
	for i, e := range list {
		if counted[i].Age = 0; e.ID != n.ID() {
			counted[i].Age = int32(t.mention(e.ID))
		}
	}
	return counted
}

func (t *Tally) mention(id sim.ID) (count uint16) {
	switch s := t.slot(id); {
	case s.count > 1 && s.id != id:
		s.count--
		t.total--
		return 0
	case s.count == 0 || s.id != id:
		t.total, t.used = t.total+1-int32(s.count), t.used+1-int32(s.count)
		*s = slot{id: id, count: 1}
		return 1
	default:
		if s.count < math.MaxUint16 {
			s.count++
			t.total++
		}
		t.top = max(t.top, s.count)
		return s.count
	}
}

// suspect raises the suspicion of the ids in a counted list.
func (t *Tally) suspect(counted []Entry) {
	median, _ := youngest(counted, (len(counted)+1)/2)
	t.worst = max(t.worst, uint16(median))
	for _, e := range counted {
		if s := t.slot(e.ID); s.id == e.ID {
			s.suspicion = max(s.suspicion, uint16(min(e.Age, median)))
		}
	}
}

// Count returns how often an id has lately been named.
func (t *Tally) Count(id sim.ID) int {
	if s := t.slot(id); s.id == id {
		return int(s.count)
	}
	return 0
}

// All yields the ids that have lately been named, with their counts.
func (t *Tally) All(yield func(id sim.ID, count int) bool) {
	for _, s := range t.slots {
		if s.count > 0 && !yield(s.id, int(s.count)) {
			return
		}
	}
}

// age forgets half of everything once a half-life, at the node's own phase.
func (t *Tally) age(round int) {
	if (round+t.secret.IntN(halfLife))%halfLife != 0 {
		return
	}
	t.total, t.used, t.top = 0, 0, 0
	for i := range t.slots {
		s := &t.slots[i]
		s.count /= 2
		t.total, t.used, t.top = t.total+int32(s.count), t.used+int32(min(s.count, 1)), max(t.top, s.count)
	}
}

// fair returns an id's fair share of mentions: the mean count, rounded. It
// is 1 in a large network and more in a small one, so nothing needs tuning.
// Liars can hardly raise it, as they are few among the ids that a node hears.
func (t *Tally) fair() int { return int((t.total + t.used/2) / max(t.used, 1)) }

// Shuns reports whether a count is so far above the fair share that chance
// does not explain it.
func (t *Tally) Shuns(count int) bool { return count > 2*t.fair()+4 }
