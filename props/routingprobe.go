package props

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hearsay/hearsay/protocols/sim"
	"github.com/hearsay/hearsay/protocols/sim/keyed"
)

// A prober asks about a set of keys until one whole wave of answers is right.
// A wrong answer starts a new wave, so being right by luck does not add up.
type prober[S, M any] struct {
	run    *Run[S, M]
	verb   string
	ask    func(n *sim.Node[M], s *S, request int, key uint64)
	answer func(s *S, request int) (Answer, bool)
	judge  func(key uint64, a Answer) error

	started  bool
	open     []probe
	requests int
	wrong    error // the last wrong answer
	began    int   // the wave's first round
	repeatAt int
}

// A probe is one node's question about one key.
type probe struct {
	node     sim.ID
	key      uint64
	requests []int
}

// poll is called once a round, and returns nil once a wave has been right.
func (p *prober[S, M]) poll(keys []uint64) error {
	if !p.started {
		p.begin(keys)
	}
	var wrong error
	p.open = slices.DeleteFunc(p.open, func(q probe) bool {
		for _, request := range q.requests {
			if a, ok := p.answer(p.run.State(q.node), request); ok {
				if err := p.judge(q.key, a); err != nil && wrong == nil {
					wrong = fmt.Errorf("node %d %s key %#x and %w", q.node, p.verb, q.key, err)
				}
				return true
			}
		}
		return false
	})
	if wrong != nil {
		p.wrong, p.started = wrong, false
		return wrong
	}
	if len(p.open) == 0 {
		return nil
	}
	now := p.run.Round()
	if now >= p.repeatAt {
		// The waits double, since a slow answer looks just like a lost one.
		p.repeatAt = now + max(now-p.began, 8*(1+p.run.Case.Lag()))
		for i := range p.open {
			p.send(&p.open[i])
		}
	}
	var silent error
	if q := p.open[0]; p.wrong == nil || len(q.requests) > 2 {
		silent = fmt.Errorf("node %d %s key %#x and got no answer", q.node, p.verb, q.key)
	}
	return cmp.Or(silent, p.wrong)
}

// begin deals the keys out to the running nodes, and gives each at least one.
func (p *prober[S, M]) begin(keys []uint64) {
	var nodes []sim.ID
	for id := range p.run.Loyal {
		nodes = append(nodes, id)
	}
	p.started, p.open, p.began, p.repeatAt = true, p.open[:0], p.run.Round(), 0
	if len(nodes) == 0 || len(keys) == 0 {
		return
	}
	// Every wave has the same deal, so that a fault of one pair cannot be dodged.
	deal := make([]int, max(len(keys), len(nodes)))
	keyed.Perm(keyed.New(p.run.Case.Seed, "probes"), deal)
	for i, card := range deal {
		p.open = append(p.open, probe{node: nodes[card%len(nodes)], key: keys[i%len(keys)]})
	}
}

func (p *prober[S, M]) send(q *probe) {
	p.requests++
	request := len(p.run.Case.Ops) + p.requests
	q.requests = append(q.requests, request)
	p.run.Do(q.node, func(n *sim.Node[M], s *S) { p.ask(n, s, request, q.key) })
}
