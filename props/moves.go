package props

import (
	"slices"

	"github.com/hearsay/hearsay/faults"
	"github.com/hearsay/hearsay/protocols/sim/keyed"
)

const (
	// maxMoves bounds a traitor's drawn moves.
	maxMoves = 1024
	// drawnMoves is the longest script that rapid draws and shrinks move by move.
	drawnMoves = 32
)

// moves draws a traitor's moves. Some traitors misbehave rarely and some all the
// time; some only at first, and some for long; some always in the same way.
func (d *Draw) moves(n, choices int) []int {
	if choices < 2 {
		return nil
	}
	moves := make([]int, min(n*OneOf(d, 1, 4, 16, 64), maxMoves))
	if len(moves) <= drawnMoves && d.OneIn(2) {
		for i := range moves {
			moves[i] = d.Uniform(choices)
		}
		return moves
	}
	// For a longer script, drawing each move from rapid would cost more than the run.
	key, share, habit := keyed.New(d.Seed(), "moves"), OneOf(d, 0.1, 0.3, 0.5, 0.5, 0.8, 1), d.OneIn(4)
	for i := range moves {
		if k := key.At(uint64(i)); k.Float64() < share {
			if habit {
				k = key
			}
			moves[i] = 1 + k.At(1<<32).IntN(choices-1)
		}
	}
	return moves
}

// skipMoves lowers every operation's key, and drops the first few moves of each
// traitor. Where keys number a run's instances, that brings the treachery forward.
func (s *shrinker) skipMoves() {
	if len(s.best.Faults.Traitors) == 0 || !slices.ContainsFunc(s.best.Ops, func(op Op) bool { return op.Key > 0 }) {
		return
	}
	for skip := range len(s.best.Faults.Traitors[0].Moves) + 1 {
		if s.attempt(func(c *Case) {
			for i := range c.Ops {
				c.Ops[i].Key -= min(c.Ops[i].Key, 1)
			}
			for i, t := range c.Faults.Traitors {
				c.Faults.Traitors[i].Moves = t.Moves[min(skip, len(t.Moves)):]
			}
		}) {
			return
		}
	}
}

// simplifyTraitors makes runs of moves innocent, from all of them down to single
// ones, which is far quicker than lowering each in turn.
func (s *shrinker) simplifyTraitors() {
	for i := range s.best.Faults.Traitors {
		moves := func(c *Case) []int { return c.Faults.Traitors[i].Moves }
		for length := len(moves(&s.best)); length > 0; length /= 2 {
			for end := len(moves(&s.best)); end > 0; end -= length {
				if start := max(end-length, 0); slices.Max(moves(&s.best)[start:end]) > 0 {
					s.attempt(func(c *Case) { clear(moves(c)[start:end]) })
				}
			}
		}
		s.best = s.best.clone()
		trimMoves(&s.best.Faults.Traitors[i])
	}
}

// trimMoves drops the final moves that are 0, as a missing move is.
func trimMoves(t *faults.Traitor) {
	for len(t.Moves) > 0 && t.Moves[len(t.Moves)-1] == 0 {
		t.Moves = t.Moves[:len(t.Moves)-1]
	}
}
