package props_test

import (
	"errors"
	"flag"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hearsay/hearsay/props"
	"github.com/hearsay/hearsay/protocols/sim"
	"github.com/hearsay/hearsay/protocols/sim/param"
)

// To defeat a flood that is sent k times takes two nodes, one update and k losses.
func TestShrinksToTheKnownMinimum(t *testing.T) {
	for times := 1; times <= 3; times++ {
		for seed := range uint64(2) {
			x := verdictOf(t, lossyFlood(t, times), props.Options{Seed: seed, Checks: 2000}, props.Violated).Counterexample
			c := x.Case
			if c.N() != 2 || len(c.Ops) != 1 || c.Ops[0].Round != 1 || c.Faults.Loss != 0 || len(c.Faults.Messages) != times ||
				c.Schedule != sim.Rounds || c.Topology.Kind != "complete" {
				t.Errorf("sent %d times, seed %d: %v", times, seed, x)
			}
		}
	}
}

func TestShrinkingStaysOnTheFirstViolation(t *testing.T) {
	// Cases are drawn with many nodes, where the claim fails. Fewer than four panic.
	s := script[int, int]{tick: func(n *sim.Node[int], s *int) {
		if *s = 1; n.N() < 4 {
			panic("another bug")
		}
	}}.suite(func(s *int) error { return map[int]error{1: errors.New("the first bug")}[*s] })
	p := s.Properties()[0]
	generate := p.Generate
	p.Generate = func(d *props.Draw) props.Case {
		c := generate(d)
		if !d.Pins.Has("n") {
			c.Topology.N += 8
		}
		return c
	}
	if x := verdictOf(t, p, props.Options{}, props.Violated).Counterexample; x.Violation != "the first bug" || x.Case.N() != 4 {
		t.Error(x)
	}
}

func TestShrinkingKeepsPinsAndAssumptions(t *testing.T) {
	s := flooding(1).Without("no-invention", "monotone")
	s.Assume = props.Assumptions{Faults: props.Loss, MinNodes: 4, Topologies: []string{"line"}}
	x := verdictOf(t, s, props.Options{Pins: param.Values{"schedule": "timed"}}, props.Violated).Counterexample
	if !strings.HasPrefix(x.Setting()[0], "n=4 topology=line schedule=timed") {
		t.Error(x)
	}
}

func TestOneSeedGivesOneResult(t *testing.T) {
	p := lossyFlood(t, 2)
	results := make([]props.Result, 4)
	var group sync.WaitGroup
	for i := range results {
		group.Go(func() { results[i] = props.Check(t.Context(), p, props.Options{Seed: uint64(i % 2)}) })
	}
	group.Wait()
	for i, r := range results {
		if alone := props.Check(t.Context(), p, props.Options{Seed: uint64(i % 2)}); r.Counterexample == nil || !reflect.DeepEqual(r, alone) {
			t.Errorf("beside others: %v\nalone: %v", r, alone)
		}
	}
	cases := func(seed uint64) string {
		return props.Check(t.Context(), lossyFlood(t, forEver), props.Options{Seed: seed, Checks: 50}).String()
	}
	if cases(1) == cases(2) && cases(2) == cases(3) {
		t.Error("three seeds gave the same cases")
	}
}

// To defeat a flood that is sent nine times takes nine losses, which read better as one.
func TestManyLossesAreSummedUp(t *testing.T) {
	p := lossyFlood(t, 9)
	x := verdictOf(t, p, props.Options{Pins: param.Values{"loss": "0.9"}}, props.Violated).Counterexample
	if got := x.Case.Faults.String(); got != "100% of messages are lost, until round 9" {
		t.Error(x)
	}
}

func TestAShrinkLeavesRapidsFlagsAsTheyWere(t *testing.T) {
	flags := func() (all []string) {
		flag.VisitAll(func(f *flag.Flag) { all = append(all, f.Name+"="+f.Value.String()) })
		return all
	}
	p, before, checks := lossyFlood(t, 1), flags(), flag.Lookup("rapid.checks").Value.String()
	run := p.Run
	p.Run = func(c props.Case, trace *props.Trace) props.Outcome {
		if now := flag.Lookup("rapid.checks").Value.String(); now != checks {
			t.Errorf("rapid.checks is %s during a shrink", now)
		}
		return run(c, trace)
	}
	if verdictOf(t, p, props.Options{}, props.Violated); !slices.Equal(flags(), before) {
		t.Errorf("the flags went from %v to %v", before, flags())
	}
}
