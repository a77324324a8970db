package sim

import (
	"math/bits"

	"github.com/hearsay/hearsay/protocols/sim/keyed"
)

const (
	stepsPerRound = 1000
	// wheelSlots covers this round and the next, rounded up to a power of two.
	wheelSlots = 2048
)

// A wheel holds the messages that are due in this round or the next, in one
// flat bucket per step of the clock. Unlike a heap, it costs the same per
// message however many there are.
type wheel[M any] struct {
	// A slot holds its bucket's index plus one. Buckets are reused as soon as
	// they are empty, so the few that are in use stay in the cache.
	slots   [wheelSlots]uint16
	used    [wheelSlots / 64]uint64
	buckets []bucket[M]
	lane    lane // of the messages being sent
	free    []uint16
	slab    []Envelope[M]
	count   int64

	// Nodes in Network.order from ticks[s] up to ticks[s+1] tick at step s.
	ticks  [stepsPerRound + 1]int32
	phases []int16 // the steps at which any node ticks, then stepsPerRound

	fastest, slowest int // latency, in steps
	latencyKey       keyed.Key
}

// A bucket keeps what ticks sent apart from the rest. Messages in one lane tend
// to be of one type, so the receiver's branches are predicted.
type bucket[M any] [2][]Envelope[M]

type lane uint8

const (
	replies lane = iota
	calls
)

// latency returns the steps that a sender's nth message of this round takes.
func (wh *wheel[M]) latency(from ID, nth int32) int {
	return wh.fastest + wh.latencyKey.At(uint64(from)<<32|uint64(uint32(nth))).IntN(wh.slowest-wh.fastest+1)
}

func (wh *wheel[M]) push(at int, l lane, e *Envelope[M]) {
	slot := uint(at) % wheelSlots
	if wh.slots[slot] == 0 {
		wh.open(slot)
	}
	queue := &wh.buckets[wh.slots[slot]-1][l]
	*queue = append(*queue, *e)
	wh.count++
}

func (wh *wheel[M]) open(slot uint) {
	if last := len(wh.free) - 1; last >= 0 {
		wh.slots[slot], wh.free = wh.free[last], wh.free[:last]
	} else {
		wh.buckets = append(wh.buckets, wh.newBucket())
		wh.slots[slot] = uint16(len(wh.buckets))
	}
	wh.used[slot/64] |= 1 << (slot % 64)
}

// newBucket spares a small run an allocation for each bucket's first message.
func (wh *wheel[M]) newBucket() bucket[M] {
	const buckets, room = 8, 2
	if len(wh.slab) == 0 {
		wh.slab = make([]Envelope[M], 2*room*buckets)
	}
	b := bucket[M]{wh.slab[:0:room], wh.slab[room : room : 2*room]}
	wh.slab = wh.slab[2*room:]
	return b
}

// idle returns how many steps from at on have no message, up to limit.
func (wh *wheel[M]) idle(at, limit int) int {
	for skipped := 0; skipped < limit; {
		slot := uint(at+skipped) % wheelSlots
		if word := wh.used[slot/64] >> (slot % 64); word != 0 {
			return min(limit, skipped+bits.TrailingZeros64(word))
		}
		skipped += int(64 - slot%64)
	}
	return limit
}

// take empties a slot, and returns what it held.
func (wh *wheel[M]) take(at int) uint16 {
	slot := uint(at) % wheelSlots
	bucket := wh.slots[slot]
	wh.slots[slot] = 0
	wh.used[slot/64] &^= 1 << (slot % 64)
	return bucket
}

func (wh *wheel[M]) recycle(bucket uint16) {
	b := &wh.buckets[bucket-1]
	wh.count -= int64(len(b[replies]) + len(b[calls]))
	b[replies], b[calls] = b[replies][:0], b[calls][:0]
	wh.free = append(wh.free, bucket)
}

func (wh *wheel[M]) each(see func(M)) {
	for _, b := range wh.buckets {
		for _, queue := range b {
			for i := range queue {
				see(queue[i].Msg)
			}
		}
	}
}
