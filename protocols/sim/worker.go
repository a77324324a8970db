package sim

// block is how many nodes or messages are handled together. Their states are
// loaded first, in a loop of their own, so that the cache misses overlap.
const block = 256

// A worker runs protocol methods on one goroutine.
type worker[S, M any] struct {
	net   *Network[S, M]
	node  Node[M]
	stats Stats

	ids, peers []ID    // the block that is about to tick
	near       []ID    // nodes whose states are about to be read
	names      []int32 // of the messages being posted
	meter      meter[M]
	// wave is being delivered, and next holds the messages that it causes.
	wave, next []Envelope[M]
	outbox     []Envelope[M] // the node's own, during sendInPlace
	held       []waiting[M]
	shard      int // the one it is working on
	loaded     int // keeps the compiler from dropping the loads
}

func (w *worker[S, M]) join(net *Network[S, M]) {
	size := min(len(net.states), block)
	ids := make([]ID, 3*size)
	w.net, w.ids, w.peers = net, ids[:size:size], ids[size:2*size:2*size]
	w.node.actor = actor{ahead: None, nodes: uint32(len(net.states)), world: &net.world, peers: ids[2*size:]}
	w.meter.sizer = net.sizer
	w.node.out = make([]Envelope[M], 0, size)
}

// running returns the nodes of a block that are up.
func (w *worker[S, M]) running(ids []ID) []ID {
	down := w.net.down
	if down == nil {
		return ids
	}
	up := w.ids[:0]
	for _, id := range ids {
		if !down[id] {
			up = append(up, id)
		}
	}
	return up
}

// tick has a block of running nodes tick, and posts what they send.
func (w *worker[S, M]) tick(ids, peers []ID) {
	protocol, states, n := w.net.protocol, w.net.states, &w.node
	if w.net.observers != nil {
		for i, id := range ids {
			w.tickObserved(id, peers[i])
		}
		return
	}
	w.sendInPlace()
	for i, id := range ids {
		n.id, n.ahead = id, peers[i]
		protocol.Tick(n, &states[id])
	}
	n.ahead = None
	w.post()
}

func (w *worker[S, M]) tickObserved(id, peer ID) {
	net, n := w.net, &w.node
	n.id, n.ahead = id, peer
	net.emit(Event[M]{Kind: Ticking, Node: id, Peer: None})
	net.protocol.Tick(n, &net.states[id])
	n.ahead = None
	w.post()
	net.emit(Event[M]{Kind: Stepped, Node: id, Peer: None})
}

// deliver hands over messages in order, and posts what they cause.
func (w *worker[S, M]) deliver(messages []Envelope[M]) {
	net := w.net
	for len(messages) > 0 {
		batch := messages[:min(block, len(messages))]
		messages = messages[len(batch):]
		if net.cold && len(batch) > 1 {
			w.loadReceivers(batch)
		}
		w.sendInPlace()
		switch {
		case net.down != nil || net.observers != nil:
			w.receiveWithCare(batch)
		case net.relayer != nil:
			w.relay(batch)
		default:
			w.receive(batch)
		}
		w.post()
	}
}

func (w *worker[S, M]) receive(batch []Envelope[M]) {
	protocol, states, n := w.net.protocol, w.net.states, &w.node
	for i := range batch {
		e := &batch[i]
		to := e.To
		n.id = to
		protocol.Receive(n, &states[to], e.From, e.Msg)
	}
}

// receiveWithCare is receive for runs with crashed nodes or observers.
func (w *worker[S, M]) receiveWithCare(batch []Envelope[M]) {
	net, n := w.net, &w.node
	for i := range batch {
		e := &batch[i]
		n.id = e.To
		switch {
		case !net.Up(e.To):
			w.drop(Missed, net.size(e.Msg))
			if net.observers != nil {
				net.emit(Event[M]{Kind: Missing, Node: e.To, Peer: e.From, Msg: e.Msg})
			}
		case net.observers == nil:
			net.protocol.Receive(n, &net.states[e.To], e.From, e.Msg)
		default:
			net.emit(Event[M]{Kind: Receiving, Node: e.To, Peer: e.From, Msg: e.Msg})
			net.protocol.Receive(n, &net.states[e.To], e.From, e.Msg)
			w.post()
			net.emit(Event[M]{Kind: Stepped, Node: e.To, Peer: None})
		}
	}
}
