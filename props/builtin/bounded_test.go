package builtin

import (
	"strings"
	"testing"

	"github.com/hearsay/hearsay/props"
	"github.com/hearsay/hearsay/protocols/sim"
)

// insistent checks that a suite catches its protocol once that sends ever
// more copies of each tick's messages.
func insistent[S, M any](t *testing.T, s *props.Suite[S, M]) {
	t.Helper()
	sound := s.New
	s.Assume.MinNodes, s.Assume.MaxNodes, s.Assume.Faults = 2, 2, props.NoFaults // a failing run is long
	s.New = func(c props.Case) sim.Protocol[S, M] {
		return altered[S, M]{tick: func(p sim.Protocol[S, M], n *sim.Node[M], s *S) {
			for _, e := range n.Capture(nil, func() { p.Tick(n, s) }) {
				for range n.Round() {
					n.Send(e.To, e.Msg)
				}
			}
		}}.over(sound(c))
	}
	t.Run(s.Name, func(t *testing.T) {
		p := find(t, s.Name+"/bounded", []props.Source{s})
		p.FalseAlarm = 1e-12 // spares the shrinking
		if r := caught(t, p.Name, p); !strings.Contains(r.Counterexample.Violation, "traffic keeps growing") {
			t.Errorf("it was caught for another reason: %v", r)
		}
	})
}

func TestGrowingTrafficIsCaughtInEveryFamily(t *testing.T) {
	insistent(t, antiEntropySuite(antiEntropyContract()))
	insistent(t, averageSuite(newPairwise))
	insistent(t, chordSuite(newChord))
	insistent(t, countSuite(newCount))
	insistent(t, koordeSuite(newKoorde))
	insistent(t, mongeringSuite(newMonger))
	insistent(t, pushSumSuite(newPushSum))
	insistent(t, robustSuite(newRobust))
	insistent(t, rumorSuite(newSpread))
	insistent(t, samplingSuite(newSampler))
	insistent(t, feedSuite(newReplicator))
}
