package topology

import (
	"bytes"
	"cmp"
	"slices"
)

// A row is a line from the top of an edge list.
type row struct {
	line   int
	text   []byte
	fields []field
}

// cell returns a field's text, or nothing if the row is too short.
func (r row) cell(column int) []byte {
	if column >= len(r.fields) {
		return nil
	}
	return canonical(r.fields[column].text)
}

// A sample is the rows from which the layout is inferred.
type sample []row

const sampleRows = 1000

func readSample(in *lines) (s sample) {
	for size := 0; len(s) < sampleRows && size < maxLine && in.next(); size += len(in.text) {
		s = append(s, row{line: in.number, text: bytes.Clone(in.text)})
	}
	return s
}

func (s sample) split(separator byte) {
	for i := range s {
		s[i].fields = split(s[i].fields[:0], s[i].text, separator)
	}
}

// from returns the sample without the columns before one.
func (s sample) from(column int) sample {
	s = slices.Clone(s)
	for i, r := range s {
		s[i].fields = r.fields[min(column, len(r.fields)):]
	}
	return s
}

func (s sample) count(test func(row) bool) (n int) {
	for _, r := range s {
		if test(r) {
			n++
		}
	}
	return n
}

func (s sample) all(test func(row) bool) bool { return s.count(test) == len(s) }

// names returns the set of what some columns hold.
func (s sample) names(columns ...int) map[string]bool {
	set := map[string]bool{}
	for _, r := range s {
		for _, column := range columns {
			if name := r.cell(column); len(name) > 0 {
				set[string(name)] = true
			}
		}
	}
	return set
}

// overlap reports whether some name is in both of two columns.
func (s sample) overlap(a, b int) bool {
	names := s.names(a)
	return s.count(func(r row) bool { return names[string(r.cell(b))] }) > 0
}

// A layout says how to read the rows of an edge list.
type layout struct {
	separator      byte
	source, target int     // columns
	header         []field // nil if there is none
	width          int     // fields in the header or the first edge
	wordy          bool    // the first edge has words in extra columns
	padded         bool    // the first edge ends in an empty cell
	doubtful       sample  // first rows that the rest must show to be edges or not
}

// infer works out the layout, and returns the rows of the sample that are edges.
func (l *layout) infer(s sample) (body sample, err error) {
	if len(s) == 0 {
		return nil, nil
	}
	l.separator = s.separator()
	s.split(l.separator)
	if body, err = l.findHeader(s); err != nil {
		return nil, err
	}
	if l.header != nil {
		err = body.refusePackedCells(l.source, l.target)
	} else {
		body, err = l.withoutHeader(s)
	}
	if err != nil {
		return nil, err
	}
	if len(body) > 0 && len(body[0].fields) > l.width {
		if first := body[0].fields; l.header == nil || body.all(func(r row) bool { return len(r.fields) == len(first) }) {
			l.width, l.wordy = len(first), slices.ContainsFunc(first[min(l.target+1, len(first)):], isWord)
		}
	}
	l.padded = len(body) > 0 && bytes.HasSuffix(body[0].text, []byte{l.separator})
	return body, nil
}

// withoutHeader takes the first two columns that are in use, unless the rows
// look like something other than one edge each.
func (l *layout) withoutHeader(s sample) (body sample, err error) {
	// A table may start further right than a spreadsheet's column A.
	if 2*s.count(func(r row) bool { return r.indent() > 0 }) > len(s) {
		l.source = s[len(s)-1].indent()
	}
	l.target = l.source + 1
	body = l.holdDoubtful(s)
	table := body.from(l.source)
	above := l.doubtful.from(l.source)
	return body, cmp.Or(s.from(l.source).refuseMatrix(), s.refusePackedCells(l.source, l.target), table.refuseAdjacencyList(),
		above.refusePeerColumns(), table.refuseColumns(above, l.separator), table.refuseInventory(above))
}

// separator picks the one that yields numbers or, failing that, the one that
// leaves the fewest other separators inside names. White space comes last, since
// names may hold it.
func (s sample) separator() byte {
	best, bestScore := byte(' '), 0
	for _, separator := range []byte(separators) {
		s.split(separator)
		if score := s.score(separator); score > bestScore {
			best, bestScore = separator, score
		}
	}
	s.split(best)
	switch {
	case best == '\t':
		// Tabs that line up columns, or mix with spaces, are just white space.
		isPair := func(r row) bool { return len(r.fields) == 2 }
		body := s[max(0, slices.IndexFunc(s, isPair)):]
		if !body.all(isPair) && body.all(func(r row) bool { return len(bytes.Fields(r.text)) == 2 }) {
			return ' '
		}
	case !s.overlap(0, 1):
		// In "a b red,green" only the first two words form a network.
		if s.split(' '); s.overlap(0, 1) && s.count(row.isMixed) == 0 {
			return ' '
		}
	}
	return best
}

// score rates the sample as split by one separator; 0 rules it out.
func (s sample) score(separator byte) int {
	var pairs, numbers, mixed, weights, last int
	for i, r := range s {
		r.fields = r.fields[r.indent():]
		if len(r.fields) < 2 {
			last = i + 1
			continue
		}
		pairs++
		u, v := r.cell(0), r.cell(1)
		switch words := len(bytes.Fields(u)); {
		case isInteger(u) && isInteger(v):
			numbers++
		case !r.fields[0].quoted && (bytes.Contains(u, []byte(" {")) || isNumber(v) && (words > 2 || words == 2 && !isInteger(v))):
			weights++ // cut inside what follows the nodes, as in "a b 0,5"
		case r.isMixed():
			mixed++
		}
	}
	// Titles and damaged rows do not divide, so the rest of the rows will do.
	belowTitle := pairs > 0 && pairs == len(s)-last && last <= titleRows
	switch {
	case 2*pairs < len(s) && !belowTitle:
		return 0
	case 2*numbers > pairs:
		return 2*sampleRows + numbers
	case separator == ' ' || 2*weights > pairs:
		return 0
	}
	return 1 + pairs - mixed
}

// indent counts the empty fields with which a row starts.
func (r row) indent() int {
	return max(0, slices.IndexFunc(r.fields, func(f field) bool { return len(f.text) > 0 }))
}

// isMixed reports whether either of a row's first two fields holds a separator,
// other than a comma as in "Washington, DC" or (0,1).
func (r row) isMixed() bool {
	return slices.ContainsFunc(r.fields[:min(2, len(r.fields))], func(f field) bool {
		return !f.quoted && !bytes.HasPrefix(f.text, []byte("(")) &&
			(bytes.ContainsAny(f.text, "\t;|") || bytes.Count(f.text, []byte(",")) > bytes.Count(f.text, []byte(", ")))
	})
}

func separatorName(separator byte) string {
	return map[byte]string{'\t': "a tab", ';': "a semicolon", '|': "a bar", ',': "a comma", ' ': "a space"}[separator]
}
