package experiments

import (
	"fmt"
	"math"
	"os"
	"testing"
)

// Mean hops at n = 2¹⁰, 2¹⁴ and 2¹⁸, from an independent program.
var koordeHops = map[string][3]float64{
	"base=2 pointers=1 successors=1": {26.6, 38.6, 50.7},
	"base=2":                         {16.3, 23.4, 30.6},
	"base=4":                         {8.2, 11.5, 14.9},
	"base=16":                        {4.05, 5.72, 7.34},
	"base=log":                       {4.90, 5.96, 7.04},
	"base=16 successors=1":           {15.7, 23.4, 31.1},
}

func TestKoordeHops(t *testing.T) {
	for args, means := range koordeHops {
		for i, trials := range []int{60, 6, 1} {
			if i == 2 && os.Getenv("HEARSAY_LONG") == "" {
				continue
			}
			c := sweepCells(t, Koorde, trials, fmt.Sprintf("%s n=2^%d lookups=%d", args, 10+4*i, 30_000/trials))[0]
			if hops := c.Summary("hops").Mean; math.Abs(hops/means[i]-1) > 0.05 || c.Summary("correct").Min != 1 {
				t.Errorf("%s: %.2f hops, want %v; correct %v", c, hops, means[i], c.Summary("correct").Min)
			}
		}
	}
}

func TestBasesThatAreNoPowerOfTwoLieBetweenTheirNeighbours(t *testing.T) {
	previous := math.Inf(1)
	for _, c := range sweepCells(t, Koorde, 3, "n=16384 base=2,3,4,6,8,11,16,100,256 lookups=3000") {
		hops := c.Summary("hops").Mean
		if hops >= previous || c.Summary("correct").Min != 1 {
			t.Errorf("%s: %.2f hops after %.2f; correct %v", c, hops, previous, c.Summary("correct").Min)
		}
		previous = hops
	}
}

func TestChordMatchesItsTheory(t *testing.T) {
	// The margins are under a quarter of the distance to ½·log₂n.
	for args, trials := range map[string]int{"n=32,100": 600, "n=3000": 100} {
		for _, c := range sweepCells(t, Chord, trials, args+" lookups=1000") {
			meanIsNear(t, c, "hops", c.Expected["hops"], 0.003)
		}
	}
}

func TestTheTailOfLookups(t *testing.T) {
	tally := routeTally{byHops: []int{0, 90, 9, 0, 1}}
	for lookups, want := range map[int]int{1: 1, 90: 1, 91: 2, 99: 2, 100: 4} {
		if got := tally.enoughFor(lookups); got != want {
			t.Errorf("%d lookups take %d hops, want %d", lookups, got, want)
		}
	}
	c := sweepCells(t, Koorde, 1, "n=1024")[0]
	if mean, tail, most := c.Summary("hops").Mean, c.Summary("hops_p99").Mean, c.Summary("hops_max").Mean; !(mean+5 < tail && tail < most) {
		t.Errorf("%s: mean %v, 99th percentile %v, most %v", c, mean, tail, most)
	}
}

func TestAFifthOfTheNodesCrash(t *testing.T) {
	const args = "n=512 crash=0.2 lookups=1000 successors=log"
	for _, c := range append(sweepCells(t, Koorde, 3, args+" base=2,log"), sweepCells(t, Chord, 3, args)...) {
		before, after := c.Summary("correct"), c.Summary("correct_repaired")
		if before.Min < 0.99 || after.N != 3 || after.Min != 1 {
			t.Errorf("%s: correct %+v before repair, and %+v after", c, before, after)
		}
	}
	// One successor is not enough, and the figures must show that.
	if c := sweepCells(t, Koorde, 2, "n=256 crash=0.2 lookups=300 successors=1")[0]; c.Summary("correct").Max > 0.9 || c.Summary("correct_repaired").Min != 1 {
		t.Errorf("%s: correct %+v before repair", c, c.Summary("correct"))
	}
}

func TestRingsUnderOtherFaults(t *testing.T) {
	for args, least := range map[string]float64{
		"loss=0.1 duplicate=0.5":                 0.99,
		"churn=0.002":                            0.95,
		"schedule=timed latency=10ms..2s":        1,
		"schedule=cycles crash=0.1 restart_at=9": 0.9,
	} {
		if c := sweepCells(t, Koorde, 2, "n=128 base=log lookups=500 "+args)[0]; !(c.Summary("correct").Mean >= least) {
			t.Errorf("%s: correct %v, want %v", c, c.Summary("correct").Mean, least)
		}
	}
	for _, c := range sweepCells(t, Chord, 2, "n=128 lookups=200 partition=60") {
		if before, after := c.Summary("correct"), c.Summary("correct_repaired"); before.Max > 0.8 || after.Min != 1 {
			t.Errorf("%s: correct %v in the partition, and %v after", c, before.Max, after.Min)
		}
	}
}

func TestDeBruijnMatchesItsSearch(t *testing.T) {
	for _, c := range sweepCells(t, DeBruijn, 20, "base=2,3 d=1,5 route=shift,shortest lookups=1000") {
		meanIsNear(t, c, "hops", c.Expected["hops"], 0)
		meanIsNear(t, c, "correct", 1, 0)
	}
}
