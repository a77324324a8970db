package aggregate_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/hearsay/hearsay/protocols/aggregate"
	"github.com/hearsay/hearsay/protocols/internal/simtest"
	"github.com/hearsay/hearsay/protocols/sim"
	"github.com/hearsay/hearsay/protocols/sim/topology"
)

func TestCountKeepsItsEstimateWithoutAnInitiator(t *testing.T) {
	const n, epoch = 10, 30
	net, _ := sim.New(&aggregate.Count{Epoch: epoch}, sim.Config{Graph: topology.Complete(n), Schedule: sim.Cycles})
	for range 2 * epoch {
		_ = net.Step()
	}
	if sent := net.Sent().Messages; sent != 2*n*2*epoch {
		t.Errorf("%d messages, want an exchange for each node and round", sent)
	}
	net.Change(0, sim.Crash)
	for range 2 * epoch {
		_ = net.Step()
	}
	if size := net.States()[1].Size(); !(math.Abs(size-n) < 0.1) {
		t.Errorf("the estimate has become %v", size)
	}
}

func TestACountThatANodeDidNotSeeOutIsNoEstimate(t *testing.T) {
	const n, epoch = 10, 30
	net, _ := sim.New(&aggregate.Count{Epoch: epoch}, sim.Config{Graph: topology.Complete(n), Schedule: sim.Cycles, Rounds: 2*epoch + 5})
	result := net.Run(func() bool {
		switch net.Round() {
		case epoch + 1: // the initiator still holds far more than its share
			net.Change(0, sim.Crash)
		case 2*epoch + 2:
			net.Change(0, sim.RestartKept)
		}
		return false
	})
	if size := net.States()[0].Size(); result.Err() != nil || !(math.Abs(size-n) < 0.1) {
		t.Errorf("the estimate has become %v: %v", size, result.Err())
	}
}

// Some value is never drawn once in 10¹⁷ runs.
func TestTicketsTakeJustTheValuesAllowed(t *testing.T) {
	net, _ := sim.New(&aggregate.Elect{Values: 3}, sim.Config{Graph: topology.Complete(100)})
	drawn := map[aggregate.Ticket]bool{}
	for _, ticket := range net.States() {
		drawn[ticket>>32] = true
	}
	if len(drawn) != 3 || !drawn[0] || !drawn[1] || !drawn[2] {
		t.Errorf("the values drawn are %v", drawn)
	}
}

func TestCountIgnoresAnotherEpoch(t *testing.T) {
	p := &aggregate.Count{Epoch: 5}
	net, _ := sim.New(p, sim.Config{Graph: topology.Complete(1)})
	for range 6 {
		_ = net.Step()
	}
	simtest.Do(net, 0, func(n *sim.Node[aggregate.Tally], s *aggregate.Census) {
		if p.Receive(n, s, 0, aggregate.Tally{Last: 5, Reply: true}); s.Value != 1 {
			t.Errorf("a late reply has made the value %v", s.Value)
		}
	})
}

func TestALongSilenceLeavesPushSumItsMean(t *testing.T) {
	net, _ := sim.New(&aggregate.PushSum{Initial: func(sim.ID) float64 { return 3 }}, sim.Config{Graph: topology.Complete(2), Rounds: 2000})
	net.Change(1, sim.Crash)
	if err := net.Run(nil).Err(); err != nil || net.States()[0].Mean() != 3 {
		t.Errorf("the node holds %v: %v", net.States()[0], err)
	}
}

// In a large network a random peer is nearly always a stranger. The margin is
// over six standard deviations: once in 10⁹ runs.
func TestFromEightLinksOnRobustOpensOneARoundInEight(t *testing.T) {
	const ticks = 4000
	p := &aggregate.Robust{Initial: func(sim.ID) float64 { return 1 }}
	for links, want := range map[sim.ID]float64{7: 1, 8: 1.0 / 8, 20: 1.0 / 8} {
		net, _ := sim.New(p, sim.Config{Graph: topology.Complete(5000)})
		simtest.Do(net, 0, func(n *sim.Node[aggregate.Transfer], s *aggregate.Ledger) {
			for peer := range links {
				p.Receive(n, s, 1+peer, aggregate.Transfer{Kind: aggregate.Counted})
			}
			var sent [3]float64
			for range ticks {
				for _, e := range n.Capture(nil, func() { p.Tick(n, s) }) {
					if sent[e.Msg.Kind]++; e.Msg.Kind == aggregate.Given {
						p.Receive(n, s, e.To, aggregate.Transfer{Kind: aggregate.Counted, Total: e.Msg.Total})
					}
				}
			}
			if hellos := sent[aggregate.Hello]; math.Abs(hellos/ticks-want) > 0.035 || hellos+sent[aggregate.Given] != ticks {
				t.Errorf("with %d links, %d ticks send these messages by kind: %v", links, ticks, sent)
			}
		})
	}
}

func TestRobustAnswersAHelloWithHalfOfItsMass(t *testing.T) {
	p := &aggregate.Robust{Initial: func(sim.ID) float64 { return 6 }}
	net, _ := sim.New(p, sim.Config{Graph: topology.Complete(2)})
	simtest.Do(net, 0, func(n *sim.Node[aggregate.Transfer], s *aggregate.Ledger) {
		sent := n.Capture(nil, func() { p.Receive(n, s, 1, aggregate.Transfer{Kind: aggregate.Hello}) })
		if want := (aggregate.Transfer{Kind: aggregate.Given, Total: aggregate.Mass{Sum: 3, Weight: 0.5}}); len(sent) != 1 || sent[0].Msg != want {
			t.Errorf("it sends %v, not %v", sent, want)
		}
	})
}

func ExampleExchange() {
	fmt.Println(aggregate.Exchange{Value: 3}, aggregate.Exchange{Value: 5, Reply: true})
	// Output: offer 3 reply 5
}
