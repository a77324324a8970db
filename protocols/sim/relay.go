package sim

// A Relayer is a protocol that passes most messages straight on, as in routing.
// One call then does for a run of them, where each would take a call of Receive.
// The engine may use either method for any message, and the run is the same.
// So a protocol that embeds a Relayer and changes Receive must make Relays false.
type Relayer[S, M any] interface {
	// Relays reports whether Relay is of use under the protocol's settings.
	Relays() bool
	// Relay sets out[i] to the message that the receiver of in[i] sends on. It
	// stops at the first for which Receive would do anything else, or sooner, and
	// returns how many it has set. There is room for all.
	Relay(states []S, in, out []Envelope[M]) int
}

// relay is receive for a Relayer.
func (w *worker[S, M]) relay(batch []Envelope[M]) {
	net, n := w.net, &w.node
	for i := 0; i < len(batch); i++ {
		n.Reserve(len(batch) - i)
		sent := len(n.out)
		passed := net.relayer.Relay(net.states, batch[i:], n.out[sent:cap(n.out)])
		n.out = n.out[:sent+passed]
		if i += passed; i < len(batch) {
			e := &batch[i]
			n.id = e.To
			net.protocol.Receive(n, &net.states[e.To], e.From, e.Msg)
		}
	}
}
