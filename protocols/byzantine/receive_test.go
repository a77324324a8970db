package byzantine

import (
	"fmt"
	"slices"
	"testing"

	"github.com/hearsay/hearsay/protocols/internal/simtest"
	"github.com/hearsay/hearsay/protocols/sim"
	"github.com/hearsay/hearsay/protocols/sim/topology"
)

// after returns n loyal generals once so many rounds are over.
func after[S, M any](t *testing.T, p sim.Protocol[S, M], n, rounds int) *sim.Network[S, M] {
	t.Helper()
	net, err := sim.New(p, sim.Config{Graph: topology.Complete(n)})
	for i := 0; err == nil && i < rounds; i++ {
		err = net.Step()
	}
	if err != nil {
		t.Fatal(err)
	}
	return net
}

func TestMajorityOfEveryShortList(t *testing.T) {
	var extend func(votes []Order)
	extend = func(votes []Order) {
		want, counts := Order(9), map[Order]int{}
		for _, v := range votes {
			if counts[v]++; 2*counts[v] > len(votes) {
				want = v
			}
		}
		if got := majority(votes[0], votes[1:], 9); got != want {
			t.Fatalf("the majority of %v is %v, not %v", votes, want, got)
		}
		for v := Order(0); v < 3 && len(votes) < 9; v++ {
			extend(append(votes, v))
		}
	}
	extend([]Order{0})
}

// The traitors only lie in the reports that they owe. This tries all the others.
func TestOnlyAReportThatIsOwedIsFiled(t *testing.T) {
	const n, m = 5, 2
	p := &Oral[Order]{M: m}
	for round := range m + 3 {
		for pair := range sim.ID(n * n) {
			from, to := pair/n, pair%n
			for length := range 4 {
				for _, stale := range []int32{0, 1} {
					simtest.Do(after(t, p, n, round), to, func(node *sim.Node[Report[Order]], s *OralState[Order]) {
						r := Report[Order]{s.heading(from, to), slices.Repeat([]Order{Attack}, length)}
						r.round -= stale
						p.Receive(node, s, from, r)
						lieutenants := from != 0 && to != 0 && from != to
						owed := stale == 0 && (round == 1 && from == 0 && to != 0 && length == 1 ||
							round == 2 && lieutenants && length == 1 || round == 3 && lieutenants && length == n-3)
						if filed := slices.Contains(slices.Concat(s.heard...), Attack); filed != owed {
							t.Errorf("round %d: %d values of round %d from %d to %d: filed is %v", round, length, r.round, from, to, filed)
						}
					})
				}
			}
		}
	}
}

func TestOneOralServesArmiesOfAnyShape(t *testing.T) {
	p := &Oral[Order]{Order: Attack}
	for _, army := range [][2]int{{4, 1}, {7, 1}, {7, 2}} {
		p.M = army[1]
		states := after(t, p, army[0], p.M+1).States()
		if s := &states[1]; len(s.heard) != p.M+1 || len(s.Votes()) != army[0]-1 || s.tree != states[2].tree {
			t.Errorf("n, m = %v: lieutenant 1 heard %v, in a tree that it should share", army, s.heard)
		}
	}
}

func TestVectorWithTooFewInputsAndAStrayReport(t *testing.T) {
	p := &Vector[int]{Oral: &Oral[int]{M: 1, Default: -1}, Inputs: []int{5, 6}}
	simtest.Do(after(t, p, 4, 2), 0, func(n *sim.Node[Report[int]], s *VectorState[int]) {
		p.Receive(n, s, 1, Report[int]{heading: heading{commander: 4}})
		if got, _ := s.Decision(); !slices.Equal(got, []int{5, 6, -1, -1}) {
			t.Errorf("the vector is %v", got)
		}
	})
}

func TestWhichChainsAreAccepted(t *testing.T) {
	p := &Signed[Order]{M: 1, Keys: Ideal()}
	for name, c := range map[string]struct {
		round    int
		from, to sim.ID
		signers  []sim.ID
		accepted bool
	}{
		"in time":                   {2, 1, 3, []sim.ID{0, 1}, true},
		"not from its last signer":  {2, 2, 3, []sim.ID{0, 1}, false},
		"back to the commander":     {2, 1, 0, []sim.ID{0, 1}, false},
		"after the decision":        {3, 2, 3, []sim.ID{0, 1, 2}, false},
		"unsigned, before it began": {0, 0, 3, nil, false},
	} {
		chain := Chain[Order]{Value: Attack}
		for _, id := range c.signers {
			chain = chain.Sign(p.Keys, Instance{}, id)
		}
		simtest.Do(after(t, p, 4, c.round), c.to, func(n *sim.Node[Chain[Order]], s *SignedState[Order]) {
			if p.Receive(n, s, c.from, chain); s.Holds(Attack) != c.accepted {
				t.Errorf("%s: the general holds %v", name, s.Accepted)
			}
		})
	}
}

func TestSignaturesAreMadeAndCheckedOnlyAsNeeded(t *testing.T) {
	p := &Signed[Order]{M: 3, Keys: Ideal()}
	net := after(t, p, 3, 2)
	simtest.Do(net, 2, func(n *sim.Node[Chain[Order]], s *SignedState[Order]) {
		chain := Chain[Order]{Value: Attack}.Sign(p.Keys, Instance{}, 0).Sign(p.Keys, Instance{}, 1)
		p.Receive(n, s, 1, Chain[Order]{Value: 2, Links: chain.Links}) // fails at its first signature
		p.Receive(n, s, 1, chain)                                      // nobody is left to pass it to
		p.Tick(n, s)
		if s.Made != 1 || s.Checked != 1+1+2 {
			t.Errorf("%d signatures made and %d checked, want 1 and 4", s.Made, s.Checked)
		}
	})
}

func TestGeneralsAreSilentOutsideTheirInstance(t *testing.T) {
	if sent := after(t, &Signed[Order]{M: 0, Keys: Ideal()}, 4, 3).Sent().Messages; sent != 3 {
		t.Errorf("SM(0) sent %d messages to 3 lieutenants", sent)
	}
	p := &Oral[Order]{M: 1}
	simtest.Do(after(t, p, 4, 1), 1, func(n *sim.Node[Report[Order]], s *OralState[Order]) {
		s.Begin(Instance{After: 5}, Attack)
		if sent := n.Capture(nil, func() { p.Tick(n, s) }); sent != nil {
			t.Errorf("before its instance began, a lieutenant sent %v", sent)
		}
	})
}

// A verbatim value is signed as it stands, without quotes.
type verbatim string

func (v verbatim) GoString() string { return string(v) }

func TestAValueCannotSwallowALink(t *testing.T) {
	keys := Ideal()
	links := Chain[verbatim]{Value: "x"}.Sign(keys, Instance{}, 0).Sign(keys, Instance{}, 1).Links
	if (Chain[verbatim]{verbatim(links[0].appendTo([]byte("x"))), links[1:]}).Genuine(keys, Instance{}) > 0 {
		t.Error("a lieutenant's signature passes for the first on another value")
	}
}

func TestWords(t *testing.T) {
	deep := Report[Order]{heading{round: 4, nodes: 8, from: 1, to: 2}, make([]Order, 5*4)}
	for want, got := range map[string]fmt.Stringer{
		"3 said retreat": Report[Order]{heading{round: 2, nodes: 4, commander: 3, from: 1, to: 2}, make([]Order, 1)},
		"flank":          Order(3), "plan 4": Order(4), "attack, unsigned": Chain[Order]{Value: Attack},
		"4 and 5 and 6 and 7 said 3 said 0 said retreat; 3 and 5 and 6 and 7 said 4 said 0 said retreat; " +
			"3 and 4 and 6 and 7 said 5 said 0 said retreat; 8 more values": deep,
	} {
		if got.String() != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// With few generals the recursion runs out of lieutenants before it runs out of m.
func TestTheCostOfAnyArmyIsWhatItSends(t *testing.T) {
	for n := 1; n <= 5; n++ {
		for m := range n + 2 {
			sent := after(t, &Oral[Order]{M: m}, n, m+2).Sent()
			values := sent.Bytes - sent.Messages*HeadingSize // of a byte each
			if messages, reports := OralCost(n, m); messages != float64(values) || reports != float64(sent.Messages) {
				t.Errorf("n=%d m=%d: %d values in %d reports, and the cost is given as %v in %v", n, m, values, sent.Messages, messages, reports)
			}
		}
	}
}

func TestAChainTakesItsValueAndEachSignerAndSignature(t *testing.T) {
	if got := new(Signed[int64]).Size(Chain[int64]{Links: make([]Link, 3)}); got != 8+3*(4+64) {
		t.Errorf("three signatures on 64 bits take %d bytes", got)
	}
}
