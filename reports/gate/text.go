package gate

import (
	"bytes"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/perf/benchfmt"

	"github.com/hearsay/hearsay/bench"
	"github.com/hearsay/hearsay/reports/internal/infer"
)

// A benchmark gathers the lines of one name.
type benchmark struct {
	pkg, name string
	lines     int
	units     []string
	values    map[string][]float64
	lastLine  map[string]int // that had each unit, from 1
}

// tidy removes the indents and colour codes that a log adds, behind which a
// result would be skipped in silence. It also returns the numbers of the lines
// that must parse; the others may be a program's chatter.
func tidy(data []byte) (clean []byte, strict map[int]bool, err error) {
	if bytes.IndexByte(data, '\x1b') >= 0 {
		data = regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAll(data, nil)
	}
	clean, strict = make([]byte, 0, len(data)+1), map[int]bool{}
	number := 0
	for line := range bytes.Lines(data) {
		number++
		text := bytes.TrimSpace(line)
		rest, isResult := bytes.CutPrefix(text, []byte("Benchmark"))
		switch {
		case bytes.HasPrefix(text, []byte("--- FAIL")), bytes.HasPrefix(text, []byte("FAIL\t")):
			return nil, nil, fmt.Errorf("line %d: the run failed (%.60q), so its figures are incomplete: fix it and run it again", number, text)
		case (bytes.Contains(text, []byte("Benchmark")) || bytes.HasPrefix(text, []byte("Unit "))) && bytes.ContainsFunc(text, isControl):
			return nil, nil, fmt.Errorf("line %d is damaged: it has a control character (%.60q)", number, text)
		case isResult && len(rest) > 0 && rest[0] != ' ' && rest[0] != ':' && (rest[0] < 'a' || rest[0] > 'z'):
			strict[number] = !bytes.Contains(rest, []byte("--- SKIP"))
		case bytes.HasPrefix(text, []byte("Unit ")) && bytes.Contains(text, []byte("=")):
			strict[number] = true
		}
		clean = append(append(clean, text...), '\n')
	}
	return clean, strict, nil
}

func isControl(r rune) bool { return r != '\t' && unicode.IsControl(r) }

// readText reads the Go benchmark format.
func readText(path string, data []byte) (*Run, error) {
	data, strict, err := tidy(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var all []*benchmark
	byName, machines := map[[2]string]*benchmark{}, map[[3]string]bool{}
	in := benchfmt.NewReader(bytes.NewReader(data), path)
	for in.Scan() {
		switch rec := in.Result().(type) {
		case *benchfmt.SyntaxError:
			if strict[rec.Line] {
				return nil, fmt.Errorf("%s: line %d is damaged: %s (does the benchmark print while it runs?)", path, rec.Line, rec.Msg)
			}
		case *benchfmt.Result:
			machines[[3]string{rec.GetConfig("goos"), rec.GetConfig("goarch"), strings.TrimSpace(rec.GetConfig("cpu"))}] = true
			key := [2]string{rec.GetConfig("pkg"), rec.Name.String()}
			if byName[key] == nil {
				byName[key] = &benchmark{pkg: key[0], name: key[1], values: map[string][]float64{}, lastLine: map[string]int{}}
				all = append(all, byName[key])
			}
			if err := byName[key].add(rec.Values); err != nil {
				_, line := rec.Pos()
				return nil, fmt.Errorf("%s: line %d is damaged: %w", path, line, err)
			}
		}
	}
	if err := in.Err(); err != nil {
		return nil, err
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("%s holds no results: it should come from hearsay run --out, or be the plain output of go test -bench", path)
	}

	run, procs := &Run{name: path, text: true}, commonProcs(all)
	for machine := range machines {
		if len(machines) == 1 && machine[2] != "" {
			run.machine = fmt.Sprint(machine, procs)
		}
	}
	severalPackages := slices.ContainsFunc(all, func(b *benchmark) bool { return b.pkg != all[0].pkg })
	for _, b := range all {
		short := strings.TrimSuffix(b.name, procs)
		c := &cell{Name: short, Trials: b.lines, Keys: []string{b.pkg + " " + b.name, b.pkg + " " + short}}
		if severalPackages {
			c.Name = b.pkg[strings.LastIndexByte(b.pkg, '/')+1:] + "." + short
		} else {
			c.Keys = append(c.Keys, short)
		}
		for _, unit := range b.units {
			c.metrics = append(c.metrics, unitMetric(unit, b.values[unit], in.Units()))
		}
		run.cells = append(run.cells, c)
	}
	return run, nil
}

func (b *benchmark) add(values []benchfmt.Value) error {
	b.lines++
	for _, v := range values {
		if v.OrigUnit != "" { // people know ns/op, which the reader turns into sec/op
			v.Value, v.Unit = v.OrigValue, v.OrigUnit
		}
		switch b.lastLine[v.Unit] {
		case b.lines:
			return fmt.Errorf("%s is given twice", v.Unit)
		case 0:
			b.units = append(b.units, v.Unit)
		}
		if b.lastLine[v.Unit] = b.lines; !math.IsNaN(v.Value) && !math.IsInf(v.Value, 0) {
			b.values[v.Unit] = append(b.values[v.Unit], v.Value)
		}
	}
	return nil
}

// commonProcs returns the suffix that go test adds for GOMAXPROCS, such as -8,
// if every name has the same one. It differs between machines.
func commonProcs(all []*benchmark) string {
	suffix := regexp.MustCompile(`-\d+$`).FindString(all[0].name)
	if slices.ContainsFunc(all, func(b *benchmark) bool { return !strings.HasSuffix(b.name, suffix) }) {
		return ""
	}
	return suffix
}

// unitMetric takes a unit's direction from its Unit line, or else from its name.
func unitMetric(unit string, values []float64, metadata benchfmt.UnitMetadataMap) *metric {
	m := &metric{Name: unit, Sample: infer.Of(values)}
	isTime := func(word string) bool {
		return slices.Contains([]string{"ns", "us", "µs", "ms", "s", "sec", "second", seconds}, word)
	}
	words := func(s string) []string {
		return strings.FieldsFunc(s, func(r rune) bool { return r == '-' || r == '/' })
	}
	measured, per, _ := strings.Cut(unit, "/")
	switch {
	case slices.ContainsFunc(words(per), isTime):
		m.Kind, m.Better = wallTime, bench.Higher
	case slices.ContainsFunc(words(measured), isTime):
		m.Kind, m.Better = wallTime, bench.Lower
	case unit == "trials": // how many are behind each line of bench.Benchmark
		m.Better = neither
	case per == "op":
		m.Better = bench.Lower
	}
	for _, known := range bench.Metrics() {
		if known.Name == unit {
			m.Better = known.Better
			if known.Unit == bench.Share && !slices.ContainsFunc(values, func(x float64) bool { return x < 0 || x > 1 }) {
				m.Kind = share
			}
		}
	}
	if m.Kind == share && !slices.ContainsFunc(values, func(x float64) bool { return x != 0 && x != 1 }) {
		m.Kind = proportion
	}
	if line := metadata.Get(unit, "better"); line != nil {
		m.Better = bench.Direction(strings.ToLower(line.Value))
		if m.Better != bench.Lower && m.Better != bench.Higher && m.Better != neither {
			m.Better = ""
		}
	}
	line := metadata.Get(unit, "assume")
	m.Exact = line != nil && line.Value == "exact" && m.Constant()
	return m
}

// neither is the direction of a unit that is to be shown but not gated.
const neither bench.Direction = "neither"
