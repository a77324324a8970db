package props_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/hearsay/hearsay/props"
	"github.com/hearsay/hearsay/protocols/sim"
)

// A blinker lists everyone, but for one round in every period from then on.
type blinker struct{ period int }

func (blinker) Start(*sim.Node[int], *[]sim.ID)                {}
func (blinker) Receive(*sim.Node[int], *[]sim.ID, sim.ID, int) {}

func (b blinker) Tick(n *sim.Node[int], view *[]sim.ID) {
	*view = nil
	for id := range sim.ID(n.N()) {
		if n.Round()%b.period != 0 {
			*view = append(*view, id)
		}
	}
}

func blinking(period int) *props.Suite[[]sim.ID, int] {
	s := props.Membership[[]sim.ID, int]{
		New:  func(props.Case) sim.Protocol[[]sim.ID, int] { return blinker{period} },
		View: func(view *[]sim.ID) []sim.ID { return *view },
	}.Suite("blinker")
	s.Assume = props.Assumptions{MinNodes: 2, MaxNodes: 2, Schedules: []sim.Schedule{sim.Rounds}}
	s.Bound = func(props.Case) int { return 50 }
	s.Claims = append(s.Claims, props.Claim[[]sim.ID, int]{Name: "lit", Kind: props.Eventually,
		Watch: func(r *props.Run[[]sim.ID, int]) func(sim.ID) error {
			return r.EachNode(func(_ sim.ID, view *[]sim.ID) error {
				if *view == nil {
					return errors.New("it is dark")
				}
				return nil
			})
		}})
	return s
}

// A period of p leaves a first true round and p−2 more.
func TestAClaimMustStayTrue(t *testing.T) {
	for _, c := range []struct {
		claim  string
		period int
		want   props.Verdict
	}{
		{"lit", 13, props.Violated}, {"lit", 14, props.Holds},
		{"lists-all", 51, props.Violated}, {"lists-all", 52, props.Holds},
	} {
		p, _ := props.Find(blinking(c.period).Properties(), "blinker/"+c.claim)
		r := props.Check(t.Context(), p, props.Options{Checks: 5})
		if r.Verdict != c.want || c.want == props.Violated && !strings.Contains(r.String(), "came true, but never for") {
			t.Errorf("%+v: %v", c, r)
		}
	}
}

func TestTurnoverFitsALongHorizon(t *testing.T) {
	s := blinking(1 << 30)
	s.Assume.Faults, s.Assume.Horizon, s.Assume.MaxNodes = props.Churn, 400, 4
	p, _ := props.Find(s.Properties(), "blinker/lists-all")
	if r := props.Check(t.Context(), p, props.Options{Checks: 60}); r.Verdict != props.Holds {
		t.Error(r)
	}
}
