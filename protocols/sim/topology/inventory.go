package topology

import (
	"bytes"
	"slices"
	"strings"
)

// An operator's files often have a row for each host. This file refuses them.

// refuseInventory looks for headed rows that each describe another node: by its
// name alone, or with something that is no node, such as its site or address.
func (s sample) refuseInventory(above sample) error {
	if len(above) == 0 || len(s) < 2 || len(s.names(0)) < len(s) || s.overlap(0, 1) {
		return nil
	}
	const table = "this looks like a table of nodes, with no links between them: give one edge a line"
	others := len(s.names(1))
	switch {
	case others == 0:
		return errorAt(above[0].line, "%s, or if all can reach all, give n in place of the file", table)
	case others == 1, s.all(func(r row) bool { return isInteger(r.cell(0)) && isInteger(r.cell(1)) }):
		return nil // a star, or numbered nodes on two sides
	case others < len(s) || len(above) == titleRows:
		return errorAt(above[0].line, "%s, or if the second column holds nodes too, head the two source and target", table)
	}
	return nil
}

// refusePackedCells looks for a cell that lists a node's neighbours.
func (s sample) refusePackedCells(source, target int) error {
	nodes := s.names(source)
	for _, r := range s {
		cell := r.cell(target)
		names := bytes.FieldsFunc(cell, func(c rune) bool { return strings.ContainsRune(separators, c) })
		known := !slices.ContainsFunc(names, func(name []byte) bool { return !nodes[string(name)] })
		if len(names) > 1 && known && !nodes[string(cell)] {
			return errorAt(r.line, "%.40q lists several nodes in one cell: give one edge a line", cell)
		}
	}
	return nil
}

// refusePeerColumns looks for headings such as Host, Peer 1, Peer 2.
func (s sample) refusePeerColumns() error {
	for _, r := range s {
		kind, first := strings.CutSuffix(heading(r.cell(1)), "1")
		if first && heading(r.cell(2)) == kind+"2" && heading(r.cell(0)) != kind+"0" && kind != "" {
			return errorAt(r.line, "%.40q heads a column for each neighbour: give one edge a line", r.text)
		}
	}
	return nil
}
