package builtin

import (
	"slices"
	"testing"

	"github.com/hearsay/hearsay/props"
	"github.com/hearsay/hearsay/protocols/scuttlebutt"
	"github.com/hearsay/hearsay/protocols/sim"
)

func TestBrokenScuttlebutt(t *testing.T) {
	type (
		state   = scuttlebutt.State
		message = scuttlebutt.Message
		breaker = func(p *scuttlebutt.Replicator) sim.Protocol[state, message]
	)
	set := func(change func(p *scuttlebutt.Replicator)) breaker {
		return func(p *scuttlebutt.Replicator) sim.Protocol[state, message] {
			change(p)
			return p
		}
	}
	// before acts on a copy of each message, before the protocol does.
	before := func(act func(p *scuttlebutt.Replicator, s *state, m *message)) breaker {
		return func(p *scuttlebutt.Replicator) sim.Protocol[state, message] {
			return altered[state, message]{receive: func(_ sim.Protocol[state, message], n *feedNode, s *state, from sim.ID, m message) {
				m.Digest, m.Records = slices.Clone(m.Digest), slices.Clone(m.Records)
				act(p, s, &m)
				p.Receive(n, s, from, m)
			}}.over(p)
		}
	}
	eachRecord := func(act func(f *scuttlebutt.Feed, r *scuttlebutt.Record)) breaker {
		return before(func(_ *scuttlebutt.Replicator, s *state, m *message) {
			for _, r := range m.Records {
				if f := s.Feed(r.Author); f != nil && !r.Snapshot {
					act(f, r)
				}
			}
		})
	}
	noSnapshots := before(func(_ *scuttlebutt.Replicator, _ *state, m *message) {
		m.Records = slices.DeleteFunc(m.Records, func(r *scuttlebutt.Record) bool { return r.Snapshot })
	})
	for name, broken := range map[string]breaker{
		"gapless": eachRecord(func(f *scuttlebutt.Feed, r *scuttlebutt.Record) {
			if f.Base == 0 && f.Latest > 0 && r.Seq > f.Latest+1 { // takes whatever is newer
				f.Entries = append(f.Entries, r)
			}
		}),
		"monotone": eachRecord(func(f *scuttlebutt.Feed, r *scuttlebutt.Record) {
			if r.Seq > f.Base && r.Seq <= f.Latest { // writes a late entry over the end
				f.Entries, f.Latest = f.Entries[:r.Seq-1-f.Base], r.Seq-1
			}
		}),
		"converges":         noSnapshots,
		"joins-by-snapshot": noSnapshots,
		"relayed":           set(func(p *scuttlebutt.Replicator) { p.Online = func(sim.ID, int) bool { return false } }),
		"bounded-storage":   set(func(p *scuttlebutt.Replicator) { p.Keep *= 2 }),
		"fork-detected": before(func(_ *scuttlebutt.Replicator, s *state, m *message) {
			for i, h := range m.Digest {
				if f := s.Feed(h.Author); f != nil && f.Latest == h.Latest { // compares lengths alone
					m.Digest[i].Hash = f.Head().Hash
				}
			}
		}),
		"no-false-fork": eachRecord(func(f *scuttlebutt.Feed, r *scuttlebutt.Record) {
			if r.Seq <= f.Latest { // takes a duplicate for a fork
				f.Fork = &[2]*scuttlebutt.Record{r, r}
			}
		}),
		"levels": before(func(_ *scuttlebutt.Replicator, _ *state, m *message) {
			if m.Kind == scuttlebutt.CallBack { // only pulls
				m.Digest = nil
			}
		}),
		"sends-once": set(func(p *scuttlebutt.Replicator) { p.Timeout = -1 }),
		"offline":    set(func(p *scuttlebutt.Replicator) { p.Online = nil }),
		"within-mtu": set(func(p *scuttlebutt.Replicator) { p.MTU *= 2 }),
		"true-snapshots": before(func(_ *scuttlebutt.Replicator, s *state, m *message) {
			for _, r := range m.Records {
				if f := s.Feed(r.Author); f != nil && r.Snapshot && r.Seq == f.Base { // takes any copy of the one it has
					f.Snapshot = r
				}
			}
		}),
		"tamper-refused": before(func(p *scuttlebutt.Replicator, _ *state, m *message) {
			for i, r := range m.Records { // as good as checking nothing
				m.Records[i] = p.Keys.Sign(r.Author, *r)
			}
		}),
	} {
		t.Run(name, func(t *testing.T) {
			caught(t, "scuttlebutt/"+name, scuttlebuttProperties(func(c props.Case) replicator {
				p := newReplicator(c).(*scuttlebutt.Replicator)
				return struct {
					sim.Protocol[state, message]
					sim.Sizer[message]
				}{broken(p), p}
			})...)
		})
	}
}
