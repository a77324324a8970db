package sim_test

import (
	"slices"
	"testing"

	"github.com/hearsay/hearsay/protocols/sim"
)

// A potato goes from hand to hand, and its last holder may throw two. Where it
// goes depends on all that the holder has seen, and in which order.
type potato struct{ nodes uint64 }

func (potato) Start(*sim.Node[int], *uint64)    {}
func (potato) Tick(n *sim.Node[int], _ *uint64) { n.Send(n.Peer(), 1+n.IntN(4)) }

func (p potato) pass(s *uint64, from sim.ID, left int) sim.ID {
	fold(s, uint64(from), uint64(left))
	return sim.ID(*s % p.nodes)
}

func (p potato) Receive(n *sim.Node[int], s *uint64, from sim.ID, left int) {
	if to := p.pass(s, from, left); left > 0 {
		n.Send(to, left-1)
	} else if *s>>32%4 == 0 {
		n.Send(to, 0)
		n.Send(from, 1)
	}
}

type relayedPotato struct {
	potato
	relayed *int
}

func (relayedPotato) Relays() bool { return true }

func (p relayedPotato) Relay(states []uint64, in, out []sim.Envelope[int]) int {
	for i, e := range in {
		if e.Msg == 0 {
			return i
		}
		out[i] = sim.Envelope[int]{From: e.To, To: p.pass(&states[e.To], e.From, e.Msg), Msg: e.Msg - 1}
		*p.relayed++
	}
	return len(in)
}

func TestRelayingChangesNothingInARun(t *testing.T) {
	for _, c := range []struct {
		schedule sim.Schedule
		shift    int
	}{{sim.Rounds, 0}, {sim.Rounds, 3}, {sim.Timed, 0}} {
		relayed := 0
		for seed := range 60 {
			s := scenarios.Example(seed)
			s.Schedule = c.schedule
			p := potato{uint64(s.Topology.N)}
			plain := network(t, p, sim.Sharded(mustConfig(t, s), c.shift))
			quick := network(t, relayedPotato{p, &relayed}, sim.Sharded(mustConfig(t, s), c.shift))
			want, got := plain.Run(nil), quick.Run(nil)
			if got.Failure != nil || got.Stats != want.Stats || !slices.Equal(quick.States(), plain.States()) {
				t.Fatalf("%+v:\nrelayed %v %+v\nplain   %+v", s, got.Failure, got.Stats, want.Stats)
			}
		}
		if relayed == 0 {
			t.Errorf("%+v: nothing was relayed", c)
		}
	}
}
