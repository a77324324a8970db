package experiments

import (
	"fmt"
	"math"

	"github.com/hearsay/hearsay/bench"
	"github.com/hearsay/hearsay/faults/scenario"
	"github.com/hearsay/hearsay/protocols/scuttlebutt"
	"github.com/hearsay/hearsay/protocols/sim"
	"github.com/hearsay/hearsay/protocols/sim/keyed"
	"github.com/hearsay/hearsay/protocols/sim/param"
)

func init() { register(Scuttlebutt) }

// Scuttlebutt has each author write its feed, and runs until every running node
// has the latest entry of each feed that it follows.
var Scuttlebutt = &bench.Experiment{
	Name: "scuttlebutt",
	Help: "replicate signed feeds between nodes that are seldom online",
	Params: param.Set{
		param.Int("entries", 10, 1, 1_000_000, "entries that each author writes before the run"),
		param.Int("authors", 0, 1, 1<<30, "how many of the nodes write; all, unless given").Optional(),
		param.Share("follow", 1, "a node's chance of following each feed but its own"),
		{Name: "online", Kind: param.KindShare, Default: "1", Min: 0.001, Max: 1, Help: "a node's chance of being online in each round"},
		param.Bytes("mtu", 0, 1, 1<<30, "the most bytes in a message").Optional(),
		param.Choice("order", []string{"depth", "breadth"}, "under mtu, whether the longest backlog goes first, or an entry of each feed in turn"),
		param.Int("keep", 0, 0, 1_000_000, "entries kept of each feed, behind a signed snapshot; 0 keeps all"),
		param.Bytes("payload", 64, 0, 1<<16, "bytes of content in an entry"),
	}.With(scenario.Params()...).With(param.Int("n", 100, 1, 2_000_000_000, "number of nodes")),
	Schedules: []string{string(sim.Cycles), string(sim.Rounds), string(sim.Timed)},
	Metrics: bench.Metrics(
		bench.Metric{Name: "redundant", Unit: "entries", Better: bench.Lower, Help: "entries that reached a node that had them, over the number of nodes"},
		bench.Metric{Name: "stored_per_node", Unit: "entries", Better: bench.Lower, Help: "entries that a running node holds at the end"},
		bench.Metric{Name: "verified_per_node", Unit: "signatures", Better: bench.Lower, Help: "signatures that a node has had to check"},
	),
	Series:   []bench.Series{{Name: "progress", Shape: bench.Timeline, X: "round", Y: "share of followed entries reached", Help: "how the feeds spread"}},
	Trial:    replicateFeeds,
	Validate: validateScuttlebutt,
	MaxRounds: func(s bench.Setup) int {
		largest := math.Inf(1)
		if s.Params.Has("mtu") {
			largest = s.Params.Float("mtu")
		}
		return workCap(s, 2e7/s.Params.Float("online"), largest)
	},
	Notes: func(s bench.Setup) []string {
		if limit := s.Scenario.Faults.MaxSize; limit > 0 && (!s.Params.Has("mtu") || s.Params.Int("mtu") > limit) {
			return []string{"max_size drops large messages, and the same ones are sent again. Set mtu to have the protocol keep within it."}
		}
		return nil
	},
	Memory: func(s bench.Setup) float64 {
		feeds, entries := feedsAndEntries(s)
		signed := 1000 * float64(authorsIn(s)) * s.Params.Float("entries") // with what their keys remember
		backlog := float64(44*feeds) + float64(4*feeds*entries)
		if s.Params.Has("mtu") {
			backlog = min(backlog, s.Params.Float("mtu"))
		}
		return float64(signed) + s.NetworkBytes(200+float64(feeds*(72+float64(24*entries)))+messageBytes(s, 56+backlog, 2))
	},
	Cost: func(s bench.Setup) float64 {
		feeds, entries := feedsAndEntries(s)
		return float64(float64(s.N())*feeds*(30+float64(5*entries))) + float64(3000*float64(authorsIn(s))*s.Params.Float("entries"))
	},

	Overview: []bench.Sweep{
		{Args: []string{"online=1,0.3,0.1", "n=50", "entries=4"}, Trials: 10},
		{Args: []string{"order=depth,breadth", "mtu=1400", "n=30", "entries=4"}, Trials: 10},
	},
	CI: []bench.Sweep{
		{Args: []string{"online=1", "mtu=1400", "keep=0,2", "n=16", "entries=4"}, Trials: 130},
		{Args: []string{"online=0.3", "mtu=1400", "keep=0,2", "n=16", "entries=4"}, Trials: 300},
	},
}

func authorsIn(s bench.Setup) int {
	if s.Params.Has("authors") {
		return s.Params.Int("authors")
	}
	return s.N()
}

// feedsAndEntries returns how many feeds a node follows, and holds of each.
func feedsAndEntries(s bench.Setup) (feeds, entries float64) {
	if entries = s.Params.Float("entries"); s.Params.Int("keep") > 0 {
		entries = min(entries, s.Params.Float("keep"))
	}
	return 1 + float64(s.Params.Float("follow")*float64(authorsIn(s))), entries
}

func validateScuttlebutt(s bench.Setup) error {
	least := (&scuttlebutt.Replicator{Payload: s.Params.Int("payload")}).LeastMTU()
	switch mtu := s.Params.Int("mtu"); {
	case authorsIn(s) > s.N():
		return fmt.Errorf("authors=%d is more than the %d nodes", authorsIn(s), s.N())
	case mtu == 0:
		s.Idle("order", "without mtu, since all that is missing then goes in one message")
	case mtu < least:
		return fmt.Errorf("mtu=%d is too small: it counts bytes, and a message needs %d to hold two signed records", mtu, least)
	}
	return nil
}

func newReplicator(t *bench.Trial) *scuttlebutt.Replicator {
	p := &scuttlebutt.Replicator{
		Keys: scuttlebutt.NewKeys(t.Seed), MTU: t.Params.Int("mtu"), Order: scuttlebutt.Orders[t.Params.Text("order")],
		Keep: t.Params.Int("keep"), Payload: t.Params.Int("payload"),
		Follows: scuttlebutt.FollowSome(t.Seed, authorsIn(t.Setup), t.Params.Float("follow")),
		Online:  scuttlebutt.OnlineSometimes(t.Seed, t.Params.Float("online")),
	}
	if sc := t.Scenario; sc.Schedule == sim.Timed {
		p.Timeout = int(2*sc.MaxLatency/sc.Interval) + 1
	}
	return p
}

func replicateFeeds(t *bench.Trial) error {
	f, err := startWatched(t, newReplicator(t))
	if err != nil {
		return err
	}
	net, w := f.net, feedWatch{frontier: f, latest: make([]int32, authorsIn(t.Setup))}
	entries, contents := t.Params.Int("entries"), keyed.New(t.Seed, "contents")
	for author := range sim.ID(len(w.latest)) {
		if t.Context.Err() != nil {
			return t.Context.Err() // signing may take longer than the run
		}
		net.Do(author, func(n *sim.Node[scuttlebutt.Message], s *scuttlebutt.State) {
			for i := range entries {
				s.Append(n, contents.At(uint64(author)).At(uint64(i)).IntN(1000))
			}
		})
	}
	complete := false
	result := net.Run(func() bool {
		if t.Recording() {
			t.Point("progress", float64(net.Round()), w.progress(entries))
		}
		complete = w.whole() && w.level()
		return complete || t.Scenario.Rounds == 0 && w.stuck(1, feedsDiffer)
	})
	var redundant, verified, stored int
	for id, s := range net.States() {
		redundant, verified = redundant+s.Redundant, verified+s.Verified
		for i := 0; i < len(s.Feeds) && net.Up(sim.ID(id)); i++ {
			stored += len(s.Feeds[i].Entries)
		}
	}
	t.Set("redundant", float64(redundant)/float64(t.N()))
	t.Set("verified_per_node", float64(verified)/float64(t.N()))
	t.Set("stored_per_node", float64(stored)/float64(net.Alive()))
	return t.Finish(result, complete)
}

func feedsDiffer(a, b *scuttlebutt.State) bool {
	for i := range a.Feeds {
		if theirs := b.Feed(a.Feeds[i].Author); theirs != nil && theirs.Latest != a.Feeds[i].Latest {
			return true
		}
	}
	return false
}

type feedWatch struct {
	*frontier[scuttlebutt.State, scuttlebutt.Message]
	latest []int32 // of each feed, at the first running node that follows it
}

// level reports whether all running followers of each feed have the same latest
// entry. Until they nearly do, the first two nodes show that they have not.
func (w *feedWatch) level() bool {
	for i := range w.latest {
		w.latest[i] = -1
	}
	for id, s := range w.net.States() {
		for i := 0; i < len(s.Feeds) && w.net.Up(sim.ID(id)); i++ {
			f := &s.Feeds[i]
			if first := w.latest[f.Author]; first >= 0 && first != f.Latest {
				return false
			}
			w.latest[f.Author] = f.Latest
		}
	}
	return true
}

func (w *feedWatch) progress(entries int) float64 {
	reached, followed := 0, 0
	for id, s := range w.net.States() {
		for i := 0; i < len(s.Feeds) && w.net.Up(sim.ID(id)); i++ {
			reached, followed = reached+int(s.Feeds[i].Latest), followed+entries
		}
	}
	return float64(reached) / float64(followed)
}
