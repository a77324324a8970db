package sim

import (
	"slices"
	"unsafe"

	"github.com/hearsay/hearsay/protocols/sim/keyed"
)

// A Preloader is a protocol whose states point to more memory, such as a view.
// In a large network the engine calls Preload on nodes that are about to act, so
// that those cache misses overlap too. Preload reads something from every 64
// bytes that the nodes will need, and changes nothing. It returns any sum of
// what it read, which keeps the compiler from dropping the reads.
type Preloader[S any] interface {
	Preload(states []S, ids []ID) int
}

// A MessagePreloader is a [Preloader] for nodes of which a message reads a small
// part, such as one entry of a table. Receivers get PreloadFor in place of Preload.
type MessagePreloader[S, M any] interface {
	PreloadFor(states []S, batch []Envelope[M]) int
}

// A Predictor is a protocol that picks its partners from its state, and not by
// [Node.Peer]. Its guesses let [Cycles] load them ahead, and change nothing in
// the run.
type Predictor[S any] interface {
	// Partner guesses whom the node's tick will call if this is its first
	// [Node.Draw], or returns [None].
	Partner(s *S, draw keyed.Key) ID
}

// A Sleeper is a protocol in which most ticks do nothing. Awake removes from ids,
// in place and keeping their order, nodes whose Tick would neither send, draw nor
// change their state. Under [Rounds] and [Timed] the engine then passes them over.
type Sleeper[S any] interface {
	Awake(states []S, ids []ID) []ID
}

// lookAhead draws the first peer of each node's tick.
func (w *worker[S, M]) lookAhead(ids []ID) []ID {
	net, peers := w.net, w.peers[:len(ids)]
	if net.overlay == nil {
		net.graph.Pick(net.peerKey, ids, peers)
		return peers
	}
	for i, id := range ids {
		peers[i] = None
		if degree := net.overlay.Degree(id); degree > 0 {
			peers[i] = net.overlay.Neighbour(id, net.peerKey.At(uint64(id)).IntN(degree))
		}
	}
	return peers
}

// partners returns the nodes that a block's ticks are likely to call.
func (w *worker[S, M]) partners(ids, peers []ID) []ID {
	net := w.net
	if net.predictor == nil && !slices.Contains(peers, None) {
		return peers
	}
	w.near = append(w.near[:0], peers...)
	if net.predictor != nil {
		for i, id := range ids {
			if guess := net.predictor.Partner(&net.states[id], net.draw(id, net.draws[id]+1)); guess != None {
				w.near[i] = guess
			}
		}
	}
	for i, id := range w.near {
		if uint(id) >= uint(len(net.states)) {
			w.near[i] = ids[i]
		}
	}
	return w.near
}

// load brings into the cache what nodes read when they act.
func (w *worker[S, M]) load(ids []ID) {
	net := w.net
	if !net.cold {
		return
	}
	w.loaded += touch(net.states, ids, 0)
	if net.namesMessages() {
		w.loaded += touch(net.sends.small, ids, 0)
	}
	if net.loader != nil {
		w.loaded += net.loader.Preload(net.states, ids) + touch(net.draws, ids, 0)
	}
}

// loadReceivers is load for the receivers of a batch.
func (w *worker[S, M]) loadReceivers(batch []Envelope[M]) {
	net := w.net
	w.loaded += touch(net.states, batch, unsafe.Offsetof(batch[0].To))
	if net.reader != nil {
		w.loaded += net.reader.PreloadFor(net.states, batch)
	} else if net.loader != nil {
		w.near = slices.Grow(w.near[:0], len(batch))[:len(batch)]
		for i := range batch {
			w.near[i] = batch[i].To
		}
		w.loaded += net.loader.Preload(net.states, w.near)
	}
}

// touch reads the item of each entry, whose [ID] lies at the given offset. The
// fewer instructions lie between two reads, the more misses the processor has
// under way at once, so the loop is unrolled.
func touch[T, E any](items []T, entries []E, offset uintptr) (sum int) {
	read := func(first unsafe.Pointer, i uintptr) int {
		return int(*(*byte)(unsafe.Pointer(&items[*(*ID)(unsafe.Add(first, i*unsafe.Sizeof(entries[0])))])))
	}
	i := 0
	for ; i+8 <= len(entries); i += 8 {
		p := unsafe.Add(unsafe.Pointer(&entries[i]), offset)
		sum += read(p, 0) + read(p, 1) + read(p, 2) + read(p, 3) + read(p, 4) + read(p, 5) + read(p, 6) + read(p, 7)
	}
	for ; i < len(entries); i++ {
		sum += read(unsafe.Add(unsafe.Pointer(&entries[i]), offset), 0)
	}
	return sum
}
