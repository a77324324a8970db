package koorde

import (
	"github.com/hearsay/hearsay/protocols/ring"
	"github.com/hearsay/hearsay/protocols/sim"
)

// Relays reports whether the ring is lean, so that a hop needs no list.
func (p *Protocol) Relays() bool { return p.lean }

// Relay implements [sim.Relayer].
func (p *Protocol) Relay(states []ring.State, in, out []sim.Envelope[ring.Message]) int {
	out = out[:len(in)]
	for i := range in {
		at, m := in[i].To, in[i].Msg
		s := &states[at]
		if !m.Routable() || s.Precedes(m.Key()) {
			return i
		}
		to, base := p.onlyWay(s, m)
		if to == at {
			return i
		}
		out[i] = sim.Envelope[ring.Message]{From: at, To: to, Msg: shift(m, base).Hop()}
		p.Count(at)
	}
	return len(in)
}

// PreloadFor implements [sim.MessagePreloader]. A lean ring reads no lists.
func (p *Protocol) PreloadFor(states []ring.State, batch []sim.Envelope[ring.Message]) int {
	if p.lean {
		return 0
	}
	return p.Ring.PreloadFor(states, batch)
}
