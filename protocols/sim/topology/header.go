package topology

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
)

// titleRows is how many rows may stand above the first edge.
const titleRows = 20

const headerAdvice = "if it is not an edge, put # before it; if it is, put a header (source, target) above it"

// The names that a header may give its columns, once heading has folded them.
var (
	sourceHeadings = strings.Fields("source src from origin start sender")
	targetHeadings = strings.Fields("target tgt trg dst dest destination to end sink receiver recipient")
	weightHeadings = strings.Fields("weight w cost capacity distance length latency delay bandwidth value count rating")
	// These head the first two columns in some files, and are nodes in others.
	pairHeadings = strings.Fields("1/2 a/b u/v i/j x/y 0/1 v1/v2 parent/child child/parent tail/head /parent /neighbour /neighbor /peer")
)

// heading folds "FromNodeId", "source_id" and "Node 1" to "from", "source" and "1".
func heading(text []byte) string {
	const longest = 40
	name := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, string(text[:min(len(text), longest)]))
	for _, filler := range []string{"id", "name", "node", "vertex", "host"} {
		name = strings.TrimPrefix(strings.TrimSuffix(name, filler), filler)
	}
	return name
}

// column returns the field with the likeliest of some headings, or −1.
func (r row) column(headings []string) int {
	best, rank := -1, len(headings)
	for column, f := range r.fields {
		if i := slices.Index(headings, heading(f.text)); i >= 0 && i < rank {
			best, rank = column, i
		}
	}
	return best
}

// findHeader looks for a row that names a source and a target column, and
// returns the rows below it. Those above it are a title.
func (l *layout) findHeader(s sample) (body sample, err error) {
	for i, r := range s[:min(len(s), titleRows)] {
		source, target := r.column(sourceHeadings), r.column(targetHeadings)
		if source < 0 || target < 0 || l.posesAsHeader(s, r, source, target) {
			continue
		}
		if body = s[i+1:]; body.numbersRows(len(r.fields)) {
			source, target = source+1, target+1
		}
		for j, title := range s[:i] {
			u, v := title.cell(source), title.cell(target)
			nodes := s[j+1:].names(source, target)
			if isInteger(u) && isInteger(v) || nodes[string(u)] && nodes[string(v)] ||
				len(title.fields) == len(r.fields) && !isInteger(v) && (nodes[string(u)] || nodes[string(v)]) {
				return nil, errorAt(title.line, "%.40q looks like an edge, but the header is below it on line %d: move it, or put # before it", title.text, r.line)
			}
		}
		l.source, l.target, l.header, l.width = source, target, r.fields, len(r.fields)
		return body, nil
	}
	return nil, nil
}

// posesAsHeader tells a header from the title "Links from Paris to Lyon", and
// from an edge between nodes called start and end.
func (l *layout) posesAsHeader(s sample, r row, source, target int) bool {
	if l.separator == ' ' && source+target != 1 && len(r.fields) > len(s[len(s)-1].fields) {
		return true
	}
	u, v := r.cell(source), r.cell(target)
	if pair := heading(u) + "/" + heading(v); pair == "source/target" || pair == "from/to" {
		return false
	}
	return slices.ContainsFunc(r.fields, func(f field) bool { return isNumber(f.text) }) || s.count(func(other row) bool {
		return !bytes.Equal(other.text, r.text) && slices.ContainsFunc(other.fields, func(f field) bool {
			return bytes.Equal(f.text, u) || bytes.Equal(f.text, v)
		})
	}) > 0
}

// numbersRows reports whether each row has a running number before the columns
// of a header, as R's write.table gives it.
func (s sample) numbersRows(columns int) bool {
	return len(s) > 0 && s.all(func(r row) bool { return len(r.fields) == columns+1 && r.fields[0].quoted }) && s.counts(0)
}

// counts reports whether a column holds consecutive numbers.
func (s sample) counts(column int) bool {
	first, _ := smallNumber(s[0].cell(column))
	for i, r := range s {
		if number, ok := smallNumber(r.cell(column)); !ok || number != first+ID(i) {
			return false
		}
	}
	return true
}
