package topology

import (
	"bytes"
	"cmp"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// An edgeList reads rows into a builder, once the first of them have shown the
// layout. It also keeps what it needs to notice a row that does not belong.
type edgeList struct {
	layout
	b      *builder
	fields []field
	// firstLines has the line of each of the builder's words, or 0 if it was quoted.
	firstLines []int
	// Among numbers, a name that occurs once is more likely a slip than a node.
	named     int // unquoted ends that are not numbers
	stray     string
	strayLine int
	missing   bool // stray is a marker such as NA
}

func readEdgeList(text io.Reader, b *builder) error {
	in := newLines(text)
	top := readSample(in)
	if in.err != nil {
		return in.err
	}
	list := edgeList{b: b}
	body, err := list.infer(top)
	if err != nil {
		return err
	}
	for _, r := range body {
		if err := list.add(r.text, r.line); err != nil {
			return err
		}
	}
	for in.next() {
		if err := list.add(in.text, in.number); err != nil {
			return err
		}
	}
	if in.err != nil {
		return in.err
	}
	return cmp.Or(list.checkStrays(), list.checkCounts(body), list.settle(body), list.checkSpellings())
}

// add reads one row.
func (l *edgeList) add(text []byte, line int) error {
	if u, v, ok := l.twoNumbers(text); ok {
		return l.b.edge(line, u, v)
	}
	l.fields = split(l.fields[:0], text, l.separator)
	if len(l.fields) == 0 || l.repeatsHeader(l.fields) {
		return nil
	}
	var ends [2]ID
	for i, column := range [...]int{l.source, l.target} {
		if column >= len(l.fields) || len(l.fields[column].text) == 0 {
			return l.notAnEdge(text, line)
		}
		var err error
		if ends[i], err = l.end(l.fields[column], line); err != nil {
			return err
		}
	}
	if err := l.checkWidth(text, line, ends[0] >= 0 && ends[1] >= 0); err != nil {
		return err
	}
	return l.b.edge(line, ends[0], ends[1])
}

// twoNumbers is the short cut for the rows of nearly every large file.
func (l *edgeList) twoNumbers(text []byte) (u, v ID, ok bool) {
	for i, c := range text {
		if c-'0' <= 9 {
			continue
		}
		if c != l.separator && (c != '\t' || l.separator != ' ') || l.source+l.target != 1 {
			break
		}
		u, ok1 := smallNumber(text[:i])
		v, ok2 := smallNumber(text[i+1:])
		return u, v, ok1 && ok2
	}
	return 0, 0, false
}

func (l *edgeList) notAnEdge(text []byte, line int) error {
	hint := ""
	if l.header == nil && l.width > l.target+1 {
		hint = " (an adjacency list? give one edge a line)"
	}
	return errorAt(line, "%.60q is not two nodes separated by %s%s", text, separatorName(l.separator), hint)
}

// end returns the code of the node in a field.
func (l *edgeList) end(f field, line int) (ID, error) {
	if number, ok := smallNumber(f.text); ok {
		return number, nil
	}
	name := canonical(f.text)
	switch {
	case slices.ContainsFunc(name, func(c byte) bool { return c < ' ' }):
		return 0, errorAt(line, "node %.40q holds a tab, a line break or a control character", name)
	case f.quoted || isInteger(name):
		return l.code(name, 0), nil
	case bytes.Contains(name, []byte("E+")) && isNumber(name):
		return 0, errorAt(line, "a spreadsheet has rounded node %.40q: format the column as text and export it again", name)
	case name[0] == '#' || name[0] == '"' || name[0] == '{':
		return 0, errorAt(line, "%.40q is not a node: if it is meant as one, put it in double quotes", name)
	case l.separator == ' ' && bytes.IndexByte([]byte(",;:"), name[len(name)-1]) >= 0 && !bytes.HasSuffix(name, []byte("::")):
		return 0, errorAt(line, "%.40q ends in punctuation: give one edge a line, with the same separator throughout", name)
	}
	if l.named++; !l.missing && (l.stray == "" || isMissing(name)) {
		l.stray, l.strayLine, l.missing = string(name), line, isMissing(name)
	}
	return l.code(name, line), nil
}

func (l *edgeList) code(name []byte, line int) ID {
	code := l.b.code(name)
	if len(l.firstLines) < len(l.b.words) {
		l.firstLines = append(l.firstLines, line)
	}
	return code
}

// canonical gives one spelling to what means the same: pandas's 3.0 and numpy's
// 3.000e+00 are 3, and an accent is joined to its letter.
func canonical(name []byte) []byte {
	if !isNumber(name) {
		return norm.NFC.Bytes(name)
	}
	end := bytes.IndexAny(name, "eE")
	if end < 0 {
		if whole, fraction, ok := bytes.Cut(name, []byte(".")); ok && isInteger(whole) && isInteger(fraction) && len(bytes.TrimLeft(fraction, "0")) == 0 {
			return whole
		}
		return name
	}
	x, err := strconv.ParseFloat(string(name), 64)
	// With fewer digits than the number has, different nodes could look the same.
	digits := max(end-len("."), 1)
	if err == nil && name[end+1] == '+' && x == math.Trunc(x) && 0 <= x && x < min(1<<53, math.Pow10(digits)) {
		return strconv.AppendInt(nil, int64(x), 10)
	}
	return name
}

func isInteger(text []byte) bool {
	return len(text) > 0 && !slices.ContainsFunc(text, func(c byte) bool { return c-'0' > 9 })
}

// isNumber accepts any weight, with a decimal point or a decimal comma.
func isNumber(text []byte) bool {
	return len(text) > 0 && text[0] <= '9' && bytes.ContainsAny(text, "0123456789") &&
		len(bytes.TrimLeft(text, "0123456789+-.,eE%")) == 0
}

func isMissing(name []byte) bool {
	return len(name) <= 4 && slices.Contains([]string{"na", "n/a", "nan", "null", "none", "-", "?", "-1"}, strings.ToLower(string(name)))
}

// checkWidth refuses a row whose extra fields may be pieces of a name that
// holds the separator, or a second edge on the same line.
func (l *edgeList) checkWidth(text []byte, line int, numbers bool) error {
	if len(l.fields) == l.width || l.header != nil && len(l.fields) < l.width || l.fillsTable(text, line) {
		return nil
	}
	extra := l.fields[min(len(l.fields), l.width):]
	if numbers {
		if l.width == 2 && len(extra) >= 2 && isInteger(extra[0].text) && isInteger(extra[1].text) {
			return errorAt(line, "%d fields where other rows have 2: give one edge a line", len(l.fields))
		}
		return nil
	}
	if len(extra) == 0 && !l.wordy || len(extra) > 0 && !slices.ContainsFunc(extra, isWord) {
		return nil // a weight that only some rows have
	}
	return errorAt(line, "%d fields where other rows have %d: put names that hold %s in double quotes, "+
		"give one edge a line, and name any extra columns in a header", len(l.fields), l.width, separatorName(l.separator))
}

// fillsTable reports whether a row differs in width only by empty last cells:
// its own, or the first edge's under a heading.
func (l *edgeList) fillsTable(text []byte, line int) bool {
	if l.separator == ' ' {
		return false
	}
	if len(l.fields) < l.width {
		return bytes.HasSuffix(bytes.TrimRight(text, " "), bytes.Repeat([]byte{l.separator}, l.width-len(l.fields)))
	}
	last := len(l.doubtful) - 1
	return last >= 0 && l.doubtful[last].line < line && len(l.fields) <= len(l.doubtful[last].fields) && l.padded
}

func isWord(f field) bool { return len(f.text) > 0 && !f.quoted && !isNumber(f.text) }

func (l *edgeList) repeatsHeader(fields []field) bool {
	return l.header != nil && slices.EqualFunc(fields, l.header, func(a, b field) bool { return bytes.Equal(a.text, b.text) })
}
