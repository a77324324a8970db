package sim

import "testing"

func TestSendCountsPassAByteAndStartAgain(t *testing.T) {
	var c sendCounts
	for _, sends := range []int32{700, 3, 255, 256, 700} {
		c.reset(2)
		for want := int32(1); want <= sends; want++ {
			if a, b := c.next(0), c.next(1); a != want || b != want {
				t.Fatalf("message %d of %d is named %d and %d", want, sends, a, b)
			}
		}
	}
}
