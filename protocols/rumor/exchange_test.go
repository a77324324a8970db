package rumor_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/hearsay/hearsay/protocols/internal/simtest"
	"github.com/hearsay/hearsay/protocols/rumor"
	"github.com/hearsay/hearsay/protocols/sim"
	"github.com/hearsay/hearsay/protocols/sim/topology"
)

func TestAdaptiveCallsBackOffFromAnyNews(t *testing.T) {
	type node = sim.Node[rumor.Sync]
	p := &rumor.AntiEntropy{Mode: rumor.Pull, MaxInterval: 8}
	held := rumor.Item{Key: 1, Stamp: rumor.Stamp{Version: 5}}
	hears := func(mode rumor.Mode, items ...rumor.Item) func(*node, *rumor.Replica) {
		return func(n *node, s *rumor.Replica) { p.Receive(n, s, 1, rumor.Sync{Mode: mode, Items: items}) }
	}
	later := rumor.Item{Key: 1, Stamp: rumor.Stamp{Version: 6}}
	for name, c := range map[string]struct {
		event func(*node, *rumor.Replica)
		news  bool
	}{
		"a write": {func(n *node, s *rumor.Replica) { s.Write(n, 0, 1) }, true}, "a restart": {p.Restart, true},
		"a newer value": {hears(rumor.Push, later), true}, "the same value": {hears(rumor.Push, held), false},
		"a caller ahead": {hears(rumor.Pull, later), true}, "a caller behind": {hears(rumor.Pull), true},
		"a caller that is level": {hears(rumor.Pull, held), false},
	} {
		net, _ := sim.New(p, sim.Config{Graph: topology.Complete(2)})
		simtest.Do(net, 0, func(n *node, s *rumor.Replica) {
			calls := func(turns int) (at []int) {
				for turn := range turns {
					if n.Capture(nil, func() { p.Tick(n, s) }) != nil {
						at = append(at, turn)
					}
				}
				return at
			}
			hears(rumor.Push, held)(n, s)
			calls(8)
			c.event(n, s)
			if got, want := calls(24), map[bool][]int{true: {0, 1, 3, 7, 15, 23}, false: {7, 15, 23}}[c.news]; !slices.Equal(got, want) {
				t.Errorf("after %s the node calls in turns %v, not %v", name, got, want)
			}
		})
	}
}

func TestAnIdleNetworkSpreadsItsCalls(t *testing.T) {
	const n, interval = 800, 8
	net, _ := sim.New(&rumor.AntiEntropy{Mode: rumor.Pull, MaxInterval: interval}, sim.Config{Graph: topology.Complete(n)})
	for range 2 * interval {
		before := net.Sent().Messages
		_ = net.Step()
		if calls := net.Sent().Messages - before; calls < 40 || calls > 160 { // six standard deviations: once in 10⁷ runs
			t.Errorf("%d calls in round %d, want about 100", calls, net.Round())
		}
	}
}

func TestWithNothingToPushANodeIsSilent(t *testing.T) {
	net, _ := sim.New(&rumor.AntiEntropy{Mode: rumor.Push}, sim.Config{Graph: topology.Complete(5), Rounds: 3})
	if r := net.Run(nil); r.Sent.Messages > 0 || r.Err() != nil {
		t.Errorf("%d messages: %v", r.Sent.Messages, r.Err())
	}
}

func TestANodeThatStartsLateCallsAtOnce(t *testing.T) {
	net, _ := sim.New(&rumor.AntiEntropy{Mode: rumor.Pull, MaxInterval: 1 << 30}, sim.Config{Graph: topology.Complete(2)})
	net.Change(0, sim.Crash)
	_ = net.Step()
	net.Change(0, sim.RestartLost)
	if _ = net.Step(); net.Sent().Messages != 1 {
		t.Errorf("%d messages, want its call", net.Sent().Messages)
	}
}

func TestAnyAnswerRenewsAMongersPatience(t *testing.T) {
	p := &rumor.Monger{Mode: rumor.Push, K: 5}
	net, _ := sim.New(p, sim.Config{Graph: topology.Complete(2)})
	simtest.Do(net, 0, func(n *sim.Node[rumor.Contact], s *rumor.Interest) {
		ticks := 0
		for s.Phase = rumor.Infective; s.Phase == rumor.Infective && ticks < 100; ticks++ {
			if ticks == 20 {
				p.Receive(n, s, 1, rumor.Needless)
			}
			p.Tick(n, s)
		}
		if ticks != 21+32 {
			t.Errorf("it lost interest after %d ticks", ticks)
		}
	})
}

// A node that has lost its state may get the answer to an update that it sent before.
func TestFeedbackFromBeforeTheRumorDoesNotCount(t *testing.T) {
	p := &rumor.Monger{Mode: rumor.Push, K: 1}
	net, _ := sim.New(p, sim.Config{Graph: topology.Complete(2)})
	simtest.Do(net, 0, func(n *sim.Node[rumor.Contact], s *rumor.Interest) {
		p.Receive(n, s, 1, rumor.Needless)
		p.Tick(n, s)
		p.Receive(n, s, 1, rumor.Update)
		if sent := n.Capture(nil, func() { p.Tick(n, s) }); len(sent) != 1 || s.Phase != rumor.Infective {
			t.Errorf("the node sent %v, and is in phase %d", sent, s.Phase)
		}
	})
}

func TestItemsBeginAtTheLeastKey(t *testing.T) {
	net, _ := sim.New(&rumor.AntiEntropy{Mode: rumor.Push}, sim.Config{Graph: topology.Complete(1)})
	simtest.Do(net, 0, func(n *sim.Node[rumor.Sync], s *rumor.Replica) {
		s.Write(n, 9, 1)
		s.Write(n, -4, 1)
		for first := range s.Items {
			if first.Key != -4 {
				t.Errorf("the first is %v", first)
			}
			break
		}
	})
}

func TestSizesAndWords(t *testing.T) {
	spread, monger, anti := &rumor.Spread{Payload: 100}, &rumor.Monger{Payload: 100}, &rumor.AntiEntropy{Payload: 100}
	two := make([]rumor.Item, 2)
	sizes := []int{
		spread.Size(rumor.Message{}), spread.Size(rumor.Message{Rumor: 1}),
		monger.Size(rumor.Needed), monger.Size(rumor.Update), monger.Size(rumor.Repair),
		anti.Size(rumor.Sync{Mode: rumor.Pull, Items: two}), anti.Size(rumor.Sync{Mode: rumor.PushPull, Items: two}),
	}
	if want := []int{1, 101, 1, 101, 101, 1 + 2*16, 1 + 2*116}; !slices.Equal(sizes, want) {
		t.Errorf("the sizes are %v, want %v", sizes, want)
	}
	if got := fmt.Sprint(rumor.Message{}, rumor.Message{Rumor: 2}); got != "any news? rumor 2" {
		t.Errorf("the messages read %q", got)
	}
}
