package experiments

import (
	"github.com/hearsay/hearsay/bench"
	"github.com/hearsay/hearsay/protocols/sim"
	"github.com/hearsay/hearsay/protocols/sim/keyed"
)

// A frontier tells an observer when a run has done all that it can, because no
// call over a link that still works would change anything.
type frontier[S, M any] struct {
	outlook
	net *sim.Network[S, M]

	caller int // the last node that had a useful call to make
	idle   int // rounds in a row in which none had
}

// startWatched is [bench.Start] for an observer that needs a frontier.
func startWatched[S, M any](t *bench.Trial, protocol sim.Protocol[S, M]) (*frontier[S, M], error) {
	net, future, err := start(t, protocol)
	return &frontier[S, M]{outlook: future, net: net}, err
}

// stuck reports whether no call of some size has been useful for as long as a
// message can take. Ask it after each round in which the nodes still differ.
func (f *frontier[S, M]) stuck(size int, useful func(caller, callee *S) bool) bool {
	// Most runs are over by then, without a search that may try every link.
	const searchAfter = 48
	if f.idle++; f.net.Round() < searchAfter || f.returning(f.net.Round()) || !f.silent(size) && f.search(size, useful) {
		f.idle = 0
	}
	return f.idle > f.lag
}

func (f *frontier[S, M]) search(size int, useful func(caller, callee *S) bool) bool {
	states := f.net.States()
	if f.graph.IsComplete() && (f.plan.FailedLinks == 0 || f.plan.Until > 0 || (1-f.plan.FailedLinks)*float64(f.net.Alive()) > 64) {
		return f.net.Alive() > 1 // with so many links each, no node is cut off
	}
	for tried := range states {
		u := sim.ID((f.caller + tried) % len(states))
		for i := 0; i < f.graph.Degree(u) && f.net.Up(u); i++ {
			if v := f.graph.Neighbour(u, i); f.net.Up(v) && useful(&states[u], &states[v]) && f.carries(u, v, size) {
				f.caller = int(u)
				return true
			}
		}
	}
	return false
}

// whole reports whether a trial may complete: some node runs, and none is awaited.
func (f *frontier[S, M]) whole() bool { return f.net.Alive() > 0 && !f.awaited(f.net.Round()) }

// find returns the first running node whose state matches, or [sim.None].
func (f *frontier[S, M]) find(matches func(*S) bool) sim.ID {
	states := f.net.States()
	for i := range states {
		if matches(&states[i]) && f.net.Up(sim.ID(i)) {
			return sim.ID(i)
		}
	}
	return sim.None
}

// anyone returns a running node chosen at random, or [sim.None].
func (f *frontier[S, M]) anyone(key keyed.Key) sim.ID {
	for draw := uint64(0); f.net.Alive() > 0; draw++ {
		if id := sim.ID(key.At(draw).IntN(f.graph.N())); f.net.Up(id) {
			return id
		}
	}
	return sim.None
}
