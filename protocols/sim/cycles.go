package sim

import (
	"slices"
	"unsafe"

	"github.com/hearsay/hearsay/protocols/sim/keyed"
)

// tickInTurn has the nodes act one at a time under the Cycles schedule, once the
// messages from earlier rounds have arrived.
func (net *Network[S, M]) tickInTurn() {
	w := &net.main
	w.drain()
	keyed.Perm(net.keys.order.At(uint64(net.round)), net.order)
	for ids := range slices.Chunk(net.order, block) {
		ids = w.running(ids)
		peers := w.lookAhead(ids)
		if w.load(ids); net.cold {
			w.load(w.partners(ids, peers))
		}
		if net.observers != nil {
			for i := range ids {
				w.tick(ids[i:i+1], peers[i:i+1])
				w.drain()
				net.releaseExchange()
			}
		} else {
			w.exchange(ids, peers)
		}
	}
}

// exchange is tick and drain for each node of a block, in an unobserved run. It
// delivers straight from the outbox, which spares the copying and the calls that
// a wave of one message would not repay.
func (w *worker[S, M]) exchange(ids, peers []ID) {
	net, n := w.net, &w.node
	protocol, states, faulty := net.protocol, net.states, net.judge != nil || net.down != nil
	for i, id := range ids {
		first := len(n.out)
		n.id, n.ahead = id, peers[i]
		protocol.Tick(n, &states[id])
		n.ahead = None
		for j := first; j < len(n.out); j++ {
			e := &n.out[j]
			if j > block*block {
				w.checkOutbox()
			}
			if faulty && !w.unharmed(e) {
				continue
			}
			n.id = e.To
			protocol.Receive(n, &states[e.To], e.From, e.Msg)
		}
		if n.lists != nil || uintptr(len(n.out))*unsafe.Sizeof(n.out[0]) > cacheSize {
			w.countOutbox() // before the lists are reused: Size may read them
			net.releaseExchange()
		}
	}
	w.countOutbox()
}

// unharmed reports whether a message is simply to be delivered. If it is not,
// unharmed carries out its fate.
func (w *worker[S, M]) unharmed(e *Envelope[M]) bool {
	net := w.net
	if net.judge != nil {
		t := Transit{e.From, e.To, net.sends.next(e.From), int32(net.size(e.Msg))}
		if fate := net.judge(t); fate.Drop != 0 {
			w.drop(fate.Drop, int(t.Size))
			return false
		} else if fate.Delay != 0 || fate.Duplicate {
			w.disturb(e, t, fate)
			w.receiveWithCare(w.next)
			w.next, w.held = w.next[:0], net.keepAll(w.held)
			return false
		}
	}
	if !net.Up(e.To) {
		w.drop(Missed, net.size(e.Msg))
		return false
	}
	return true
}

// countOutbox counts and empties an outbox whose messages have been delivered.
func (w *worker[S, M]) countOutbox() {
	w.meter.count(w.node.out, &w.stats)
	w.node.out = w.node.out[:0]
	w.net.checkVolume(0)
}

func (w *worker[S, M]) checkOutbox() {
	if int64(len(w.node.out)) > min(w.net.maxSent, w.net.maxWaiting) {
		w.net.failEndless()
	}
}
