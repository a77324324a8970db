package scuttlebutt_test

import (
	"fmt"
	"testing"

	"github.com/hearsay/hearsay/protocols/internal/simtest"
	"github.com/hearsay/hearsay/protocols/scuttlebutt"
	"github.com/hearsay/hearsay/protocols/sim"
)

type (
	message = scuttlebutt.Message
	records = []*scuttlebutt.Record
	digest  = []scuttlebutt.Head
)

func said(sent []sim.Envelope[message]) (words string) {
	for _, e := range sent {
		words += e.Msg.String() + ";"
	}
	return words
}

// An answer is as full as its MTU allows, to the byte, and is reordered only if
// it must be cut.
func TestAnswersFillTheMTU(t *testing.T) {
	const all = "records [0/1: 1 0/2: 2 snapshot of 1/1 1/2: 2 1/3: 3 1/4: 4];"
	for _, c := range []struct {
		order          scuttlebutt.Order
		records, short int
		want           string
	}{
		{scuttlebutt.Depth, 6, 0, all},
		{scuttlebutt.Breadth, 6, 0, all},
		{scuttlebutt.Depth, 6, 1, "records [snapshot of 1/1 1/2: 2 1/3: 3 1/4: 4 0/1: 1];"},
		{scuttlebutt.Breadth, 6, 1, "records [0/1: 1 0/2: 2 snapshot of 1/1 1/2: 2 1/3: 3];"},
		{scuttlebutt.Breadth, 2, 0, "records [0/1: 1 0/2: 2];"},
		{scuttlebutt.Depth, 2, 50, "records [snapshot of 1/1 1/2: 2];"},
	} {
		p := &scuttlebutt.Replicator{Order: c.order, Keep: 3, Payload: 10}
		net := start(p, 2, 4)
		deliver(p, net, 1, message{Kind: scuttlebutt.Answer, Records: net.States()[0].Feed(0).Entries})
		p.MTU = 1 + c.records*(1+4+4+32+64+10) - c.short
		if got := said(deliver(p, net, 1, message{Kind: scuttlebutt.CallBack, Digest: digest{{Author: 0}, {Author: 1}}})); got != c.want {
			t.Errorf("%+v: sent %s", c, got)
		}
	}
}

func TestANodeSkipsAheadOnlyToTheEntryAfterASnapshot(t *testing.T) {
	p := &scuttlebutt.Replicator{Keep: 2}
	net := start(p, 5, 0)
	feed := net.States()[0].Feed(0)
	other := func(signer sim.ID, change func(*scuttlebutt.Record)) *scuttlebutt.Record {
		r := *feed.Entries[0]
		change(&r)
		return p.Keys.Sign(signer, r)
	}
	for i, rest := range []records{
		nil, {feed.Entries[1]},
		{other(0, func(r *scuttlebutt.Record) { r.Seq += 2 })},
		{other(0, func(r *scuttlebutt.Record) { r.Previous[0]++ })},
		{other(0, func(r *scuttlebutt.Record) { r.Snapshot = true })},
		{other(1, func(r *scuttlebutt.Record) { r.Author = 1 })},
		{other(1, func(*scuttlebutt.Record) {})},
	} {
		deliver(p, net, 1, message{Kind: scuttlebutt.Answer, Records: append(records{feed.Snapshot}, rest...)})
		if f := net.States()[1].Feed(0); f.Latest != 0 {
			t.Fatalf("case %d: the node skipped to %v", i, f.Head())
		}
	}
}

func TestAForkedFeedIsClosed(t *testing.T) {
	p := &scuttlebutt.Replicator{Follows: func(id sim.ID) []sim.ID { return [][]sim.ID{{0, 1}, {0, 1}, {1}}[id] }}
	net := start(p, 2, 0, 0)
	entries, branch := net.States()[0].Feed(0).Entries, scuttlebutt.Record{Author: 0, Seq: 1, Content: 99}
	s := &net.States()[1]
	if deliver(p, net, 1, message{Kind: scuttlebutt.Proof, Records: records{p.Keys.Sign(1, branch), entries[0]}}); s.Feed(0).Fork != nil || s.Refused != 1 {
		t.Fatalf("after a forged proof the fork is %v, and %d records are refused", s.Feed(0).Fork, s.Refused)
	}
	proof := message{Kind: scuttlebutt.Proof, Records: records{p.Keys.Sign(0, branch), entries[0]}}
	deliver(p, net, 2, proof) // which does not follow the feed
	deliver(p, net, 2, message{Kind: scuttlebutt.Answer, Records: entries})
	deliver(p, net, 1, proof)
	deliver(p, net, 1, proof)
	deliver(p, net, 1, message{Kind: scuttlebutt.Answer, Records: entries})
	if s.Feed(0).Latest != 0 || s.Verified != 3 {
		t.Errorf("the node has %v, and has verified %d records", s.Feed(0).Head(), s.Verified)
	}
	got := said(deliver(p, net, 1, message{Kind: scuttlebutt.Call, Digest: digest{net.States()[0].Feed(0).Head(), {Author: 1}}}))
	if want := fmt.Sprint("proof of a fork ", proof.Records, ";records [];"); got != want {
		t.Errorf("a caller that is ahead is told %s, not %s", got, want)
	}
	simtest.Do(net, 1, func(n *node, s *scuttlebutt.State) {
		if got := said(n.Capture(nil, func() { p.Tick(n, s) })); got != "digest [1/0];" {
			t.Errorf("the node asks with %s", got)
		}
	})
}

func TestALevelPeerIsSentNothing(t *testing.T) {
	p := &scuttlebutt.Replicator{Keep: 2}
	net := start(p, 5, 0)
	head := net.States()[0].Feed(0).Head()
	head.Base--
	if got := said(deliver(p, net, 0, message{Kind: scuttlebutt.Call, Digest: digest{head}})); got != "records [];" {
		t.Errorf("the node sent %s", got)
	}
}

func TestASnapshotShowsAFork(t *testing.T) {
	p := &scuttlebutt.Replicator{Keep: 2}
	other := scuttlebutt.Head{Author: 0, Latest: 3, Hash: scuttlebutt.Hash{1}}
	if got := said(deliver(p, start(p, 5, 0), 0, message{Kind: scuttlebutt.Call, Digest: digest{other}})); got != "records [snapshot of 0/3];" {
		t.Errorf("the node sent %s", got)
	}
}

func TestANodeAsksOneQuestionAtATime(t *testing.T) {
	p := &scuttlebutt.Replicator{Timeout: 5}
	net := start(p, 1, 0)
	ahead := digest{net.States()[0].Feed(0).Head(), {Author: 1}}
	for i, step := range []struct {
		message
		want string
	}{
		{message{Kind: scuttlebutt.CallBack, Digest: ahead}, "records [];"},
		{message{Kind: scuttlebutt.Call, Digest: ahead}, "records [];digest [0/0];"},
		{message{Kind: scuttlebutt.Call, Digest: ahead}, "records [];"},
		{message{Kind: scuttlebutt.Answer}, ""},
		{message{Kind: scuttlebutt.Call, Digest: ahead}, "records [];digest [0/0];"},
	} {
		if got := said(deliver(p, net, 1, step.message)); got != step.want {
			t.Errorf("step %d: the node sent %s, not %s", i, got, step.want)
		}
	}
}

func TestWhatANodeHasIsNotVerifiedAgain(t *testing.T) {
	p := &scuttlebutt.Replicator{Keep: 2}
	net := start(p, 5, 0)
	feed, s := net.States()[0].Feed(0), &net.States()[1]
	for range 2 {
		deliver(p, net, 1, message{Kind: scuttlebutt.Answer, Records: append(records{feed.Snapshot}, feed.Entries...)})
	}
	if s.Verified != 3 || s.Redundant != 2 {
		t.Errorf("of a snapshot and two entries sent twice, %d are verified and %d redundant", s.Verified, s.Redundant)
	}
}

// A full replica can neither drop its last entry nor take one more.
func TestAReplicaKeepsFromOneEntryToItsLimit(t *testing.T) {
	p := &scuttlebutt.Replicator{Keep: 1}
	net := start(p, 1, 0)
	feed, replica := net.States()[0].Feed(0), net.States()[1].Feed(0)
	deliver(p, net, 1, message{Kind: scuttlebutt.Answer, Records: feed.Entries})
	simtest.Do(net, 0, func(n *node, s *scuttlebutt.State) { s.Append(n, 2) })
	for _, alone := range (records{feed.Snapshot, feed.Entries[0]}) {
		if deliver(p, net, 1, message{Kind: scuttlebutt.Answer, Records: records{alone}}); fmt.Sprint(replica.Entries) != "[0/1: 1]" {
			t.Fatalf("after %v alone the replica has %v", alone, replica.Entries)
		}
	}
}

func TestTwoAuthorsNeverShareAHash(t *testing.T) {
	states := start(&scuttlebutt.Replicator{}, 1, 1).States()
	if a, b := states[0].Feed(0).Entries[0], states[1].Feed(1).Entries[0]; a.Hash == b.Hash {
		t.Errorf("%v and %v have one hash", a, b)
	}
}

func TestAFeedInWhichAPeerIsLevelTakesNoRoom(t *testing.T) {
	p := &scuttlebutt.Replicator{Keep: 2}
	net := start(p, 1, 2, 3)
	for _, author := range []sim.ID{0, 1} {
		deliver(p, net, 2, message{Kind: scuttlebutt.Answer, Records: net.States()[author].Feed(author).Entries})
	}
	level := net.States()[2].Feed(2).Head()
	level.Base--
	p.MTU = p.Size(message{Records: make(records, 3)})
	got := said(deliver(p, net, 2, message{Kind: scuttlebutt.CallBack, Digest: digest{{Author: 0}, {Author: 1}, level}}))
	if want := "records [0/1: 1 1/1: 1 1/2: 2];"; got != want {
		t.Errorf("an answer that just fits is %s, not %s", got, want)
	}
}

func TestWithoutAnMTUADigestIsInOrder(t *testing.T) {
	p := &scuttlebutt.Replicator{}
	simtest.Do(start(p, 1, 0, 0), 0, func(n *node, s *scuttlebutt.State) {
		for range 20 {
			sent := n.Capture(nil, func() { p.Tick(n, s) })
			if got := said(sent); got != "digest [0/1 1/0 2/0];" {
				t.Fatalf("the node asks with %s", got)
			}
			p.Receive(n, s, sent[0].To, message{Kind: scuttlebutt.Answer})
		}
	})
}

func TestAForgeryIsRefusedWhereverItClaimsToBelong(t *testing.T) {
	keys := scuttlebutt.NewKeys(1)
	keys.Sign(0, scuttlebutt.Record{Seq: 1})
	for i := range 2 * 2 * 4 {
		forgery := scuttlebutt.Record{Author: sim.ID(i % 2), Snapshot: i/2%2 == 1, Seq: int32(i / 4)}
		if r := keys.Sign(9, forgery); keys.Authentic(r) {
			t.Errorf("%v is accepted", r)
		}
	}
}
