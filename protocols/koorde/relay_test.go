package koorde_test

import (
	"slices"
	"testing"

	"github.com/hearsay/hearsay/protocols/koorde"
	"github.com/hearsay/hearsay/protocols/ring"
	"github.com/hearsay/hearsay/protocols/sim"
	"github.com/hearsay/hearsay/protocols/sim/keyed"
)

// An observed run gives every message to Receive.
func TestRelayTakesTheStepsOfReceive(t *testing.T) {
	const lookups = 600
	run := func(n int, cfg koorde.Config, observed bool) (answers []ring.Answer, load []uint32) {
		cfg.Static, cfg.Load = true, make([]uint32, n)
		cfg.OnAnswer = func(_ sim.ID, a ring.Answer) { answers = append(answers, a) }
		net, _ := start(t, n, cfg)
		if observed {
			net.Observe(func(sim.Event[ring.Message]) {})
		}
		for i := range lookups {
			net.Do(sim.ID(i%n), func(n *ring.Node, s *ring.State) { s.Lookup(n, i, uint64(keyed.Key(1).At(uint64(i)))) })
		}
		if err := net.Step(); err != nil {
			t.Fatal(err)
		}
		return answers, cfg.Load
	}
	for _, n := range []int{1, 2, 3, 7, 300} {
		for _, cfg := range []koorde.Config{
			{Base: 2, Pointers: 1, Config: ring.Config{Successors: 1}},
			{Base: 5, Pointers: 1, Config: ring.Config{Successors: 1}},
			{Base: 2, Pointers: 2, Config: ring.Config{Successors: 1}},
			{Base: 2, Pointers: 1, Config: ring.Config{Successors: 2}},
		} {
			want, wantLoad := run(n, cfg, true)
			got, gotLoad := run(n, cfg, false)
			if len(got) != lookups || !slices.Equal(got, want) || !slices.Equal(gotLoad, wantLoad) {
				t.Errorf("n=%d %+v: %d answers, or their load, differ from the observed run's", n, cfg, len(got))
			}
		}
	}
}
