package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// match returns the old cell that goes with each new one, and the names of the
// old cells left over. Exact keys are matched first.
func match(before, after []*cell) (partners []*cell, unmatched []string) {
	byKey, taken := map[string][]*cell{}, map[*cell]bool{}
	for _, c := range before {
		for _, key := range c.Keys {
			byKey[key] = append(byKey[key], c)
		}
	}
	partners = make([]*cell, len(after))
	for level := range 3 {
		for i, c := range after {
			if partners[i] != nil || level >= len(c.Keys) {
				continue
			}
			candidates := byKey[c.Keys[level]]
			if k := slices.IndexFunc(candidates, func(old *cell) bool { return !taken[old] }); k >= 0 {
				partners[i], taken[candidates[k]] = candidates[k], true
			}
		}
	}
	for _, c := range before {
		if !taken[c] {
			unmatched = append(unmatched, c.Name)
		}
	}
	return partners, unmatched
}

// A setting is a cell's experiment and the values of its parameters.
type setting struct {
	experiment string
	given      []string
	values     map[string]string
}

// setting reads the cell's name and first key, which is all that a baseline holds.
func (c *cell) setting(text bool) setting {
	s := setting{values: map[string]string{}}
	parts := strings.Split(c.Name, "/")
	if !text {
		parts = arguments(c.Name)
		for _, key := range c.Keys[:min(len(c.Keys), 1)] {
			for _, part := range arguments(key) {
				name, value, _ := strings.Cut(part, "=")
				s.values[name] = value
			}
		}
	}
	for _, part := range parts {
		if name, value, ok := strings.Cut(part, "="); ok {
			s.given, s.values[name] = append(s.given, name), value
		} else {
			s.experiment += part + " "
		}
	}
	return s
}

// arguments splits a cell's name at the spaces that are not within a value.
func arguments(name string) (args []string) {
	for word := range strings.SplitSeq(name, " ") {
		if len(args) == 0 || strings.Contains(word, "=") {
			args = append(args, word)
		} else {
			args[len(args)-1] += " " + word
		}
	}
	return args
}

// spell returns the named parameters as key=value.
func (s setting) spell(names []string) (args []string) {
	for _, name := range names {
		if value := s.values[name]; value != "" {
			args = append(args, name+"="+value)
		}
	}
	return args
}

// sideBySide finds the parameters that have one value throughout a run, and
// another throughout the other. It returns the runs with their cells named by
// the rest, and the two settings in words, which are empty if there are none.
func sideBySide(before, after *Run) (runs [2]*Run, words string) {
	var settings [2][]setting
	var names, apart, shared []string
	for i, r := range []*Run{before, after} {
		for _, c := range r.cells {
			settings[i] = append(settings[i], c.setting(r.text))
			for _, name := range settings[i][len(settings[i])-1].given {
				if !slices.Contains(names, name) {
					names = append(names, name)
				}
			}
		}
	}
	for _, name := range names {
		varies := func(all []setting) bool {
			return slices.ContainsFunc(all, func(s setting) bool { return s.values[name] != all[0].values[name] })
		}
		if settings[0][0].values[name] != settings[1][0].values[name] && !varies(settings[0]) && !varies(settings[1]) {
			apart = append(apart, name)
		} else {
			shared = append(shared, name)
		}
	}
	if apart == nil {
		return [2]*Run{before, after}, ""
	}
	var sides [2]string
	for i, r := range []*Run{before, after} {
		runs[i] = new(*r)
		runs[i].cells = nil
		for k, s := range settings[i] {
			c := new(*r.cells[k])
			c.Name = strings.TrimSpace(s.experiment + strings.Join(s.spell(shared), " "))
			c.Keys, runs[i].cells = []string{c.Name}, append(runs[i].cells, c)
		}
		sides[i] = cmp.Or(strings.Join(settings[i][0].spell(apart), " "), "no "+strings.Join(apart, " or "))
	}
	return runs, fmt.Sprintf("From %s to %s", sides[0], sides[1])
}

func cellNames(cells []*cell) (names []string) {
	for _, c := range cells {
		names = append(names, c.Name)
	}
	return names
}
