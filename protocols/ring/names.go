package ring

// A nameSet holds names of messages. They are random bits already, so each is
// its own hash, and a search misses the cache once where a map's does thrice.
type nameSet struct {
	slots []uint64 // 0 where free; a power of two of them, at most half in use
	count int
}

// home returns where the search for a name begins.
func (s *nameSet) home(name uint64) *uint64 { return &s.slots[name>>1&uint64(len(s.slots)-1)] }

// slot returns where a name is, or would go.
func (s *nameSet) slot(name uint64) *uint64 {
	for probe := name; ; probe += 2 {
		if slot := s.home(probe); *slot == name || *slot == 0 {
			return slot
		}
	}
}

func (s *nameSet) has(name uint64) bool { return s.count > 0 && *s.slot(name) != 0 }

// add takes a name that is not yet in the set.
func (s *nameSet) add(name uint64) {
	if s.count++; 2*s.count > len(s.slots) {
		old := s.slots
		s.slots = make([]uint64, max(2*len(old), 16))
		for _, kept := range old {
			if kept != 0 {
				*s.slot(kept) = kept
			}
		}
	}
	*s.slot(name) = name
}

func (s *nameSet) clear() {
	clear(s.slots)
	s.count = 0
}
