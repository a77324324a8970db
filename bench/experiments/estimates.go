package experiments

import (
	"github.com/hearsay/hearsay/bench"
	"github.com/hearsay/hearsay/faults"
	"github.com/hearsay/hearsay/protocols/sim"
)

// patience returns a round cap: so many rounds once the passing faults are over.
// Under endless churn there may never be a moment when all nodes are in step,
// and a thousand rounds show that as well as a million.
func patience(s bench.Setup, rounds float64) int {
	p := s.Scenario.Faults
	if p.Churn > 0 && p.Until == 0 {
		rounds = 1000
	}
	passing := p.Until
	for _, c := range p.Crashes {
		passing = max(passing, c.Restart)
	}
	for _, cut := range p.Partitions {
		passing = max(passing, cut.Last)
	}
	return int(min(float64(passing)+rounds, faults.MaxRound))
}

// messageBytes estimates the memory that the engine takes for a node that sends
// count messages a round, each of so many bytes in memory.
func messageBytes(s bench.Setup, size, count float64) float64 {
	sc, envelope := &s.Scenario, 8+size
	late := 3 * (envelope + 8) // with its name and time, in a queue that grows by doubling
	waiting := float64(late * (float64(sc.Faults.Delay*float64(max(sc.Faults.MaxDelay, 1))) + sc.Faults.Reorder))
	switch {
	case sc.Schedule == sim.Timed:
		waiting += float64(late * (0.25 + 2*float64(sc.MaxLatency)/float64(sc.Interval))) // a call, then its reply
	case sc.Schedule == sim.Rounds && s.N() > 1<<20:
		waiting += float64(1.25 * envelope) // replies take over the pages of their questions
	case sc.Schedule == sim.Rounds && count > 1:
		waiting += float64(4 * envelope) // two queues, which outgrow their first size
	case sc.Schedule == sim.Rounds:
		waiting += float64(2 * envelope)
	}
	counters := 8.0
	if !sc.Faults.Empty() {
		counters += 5
	}
	if sc.Faults.Churn > 0 || sc.Faults.Crashes != nil {
		counters += 9
	}
	return counters + float64(count*waiting*(1+sc.Faults.Duplicate))
}

// plain reports whether a cell is the textbook's: the complete graph under one
// schedule, with no fault but loss.
func plain(s bench.Setup, schedule sim.Schedule) bool {
	p := s.Scenario.Faults
	if p.Until == 0 {
		p.Loss = 0
	}
	return s.Scenario.Topology.Kind == "complete" && s.Scenario.Schedule == schedule && p.Empty()
}

// workCap returns a round cap for an experiment that ends by itself when it can
// go no further: so many calls, or ten thousand rounds if that is more. Messages
// that outgrow max_size can stall it unseen, so the cap is low if the largest would.
func workCap(s bench.Setup, calls, largest float64) int {
	if limit := s.Scenario.Faults.MaxSize; limit > 0 && largest > float64(limit) {
		return patience(s, 1000)
	}
	return patience(s, max(sim.DefaultMaxRounds, calls/float64(max(s.N(), 200))))
}
