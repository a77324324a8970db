package ring

import "slices"

func (s *State) join(n *Node) {
	if s.damaged = true; n.Degree() > 0 && !s.ring.Paused {
		s.joining = 2 * s.ring.patience()
		s.findSelf(n)
	}
}

// findSelf asks a random neighbour in the topology to look up this node's key.
// That is how a node joins. Repeated, it also merges rings that a partition or
// many crashes have left, which successors alone never would.
func (s *State) findSelf(n *Node) {
	e := &errand{key: s.key, request: n.Round(), origin: n.ID(), purpose: forJoin}
	n.Send(n.Peer(), Message{tag: enter, errand: e})
}

// survey makes the next of the lookups that rebuild the table.
func (s *State) survey(n *Node) {
	if !s.surveying {
		s.draft, s.wanted, _ = s.ring.geometry.Survey(s.key, nil, nil)
		s.surveying = true
	}
	s.begin(n, &errand{key: s.wanted, request: n.Round(), origin: n.ID(), purpose: forSurvey})
}

// sendReport ends a join or a survey at the key's predecessor.
func (s *State) sendReport(n *Node, m Message) {
	n.Send(m.origin, m.as(report).with(cargo{self: Peer{s.key, n.ID()}, successors: s.Successors(), table: s.Table()}))
	if m.purpose == forJoin {
		s.follow(n, s.Successors(), []Peer{{m.key, m.origin}})
	}
}

func (s *State) onReport(n *Node, m Message) {
	found := slices.Concat([]Peer{m.self}, m.successors)
	switch {
	case m.purpose == forJoin:
		if s.follow(n, s.Successors(), found); len(s.Table()) == 0 {
			// The predecessor's table is nearly right, and will do until a survey.
			s.setRoutes(n, s.Successors(), slices.SortedFunc(slices.Values(m.table), s.nearer))
		}
		s.joining = 0
	case s.surveying && m.key == s.wanted:
		var done bool
		if s.draft, s.wanted, done = s.ring.geometry.Survey(s.key, s.draft, found); done {
			s.setRoutes(n, s.Successors(), s.draft)
			s.draft, s.surveying, s.damaged = nil, false, false
		}
	}
}

// Leave hands the node's values to its successor and tells both neighbours, who
// then need no timeout to close the gap. The caller must stop the node.
func (s *State) Leave(n *Node) {
	if s.ring.Static || s.next == n.ID() {
		return
	}
	s.handKeys(n, s.next, func(uint64) bool { return true })
	n.Send(s.next, s.tell(n, goodbye))
	if p, ok := s.predecessor(); ok && p.ID != s.next {
		n.Send(p.ID, s.tell(n, goodbye))
	}
}

func (s *State) onGoodbye(n *Node, m Message) {
	s.follow(n, slices.DeleteFunc(slices.Concat(s.Successors(), m.successors), func(p Peer) bool { return p == m.self }))
	s.forget(n, m.self.ID)
}
