package ring

import (
	"testing"

	"github.com/hearsay/hearsay/protocols/sim/keyed"
)

func TestANameSetIsASet(t *testing.T) {
	var set nameSet
	twin := map[uint64]bool{}
	for i := range uint64(20_000) {
		// Few names, with fewer homes, so that they repeat and collide.
		draw := keyed.Key(3).At(i)
		name := uint64(draw.IntN(40))<<32 | uint64(draw.At(0).IntN(8))<<1 | 0xff1
		if got := set.has(name); got != twin[name] {
			t.Fatalf("step %d: has(%#x) = %v", i, name, got)
		}
		if draw.At(1).IntN(200) == 0 {
			set.clear()
			clear(twin)
		} else if !twin[name] {
			set.add(name)
			twin[name] = true
		}
	}
	if len(set.slots) > 4*40*8 {
		t.Errorf("%d slots for at most %d names", len(set.slots), 40*8)
	}
}
