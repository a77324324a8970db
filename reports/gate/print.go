package gate

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/hearsay/hearsay/props/diagram/markup"
	"github.com/hearsay/hearsay/reports/table"
)

// Summary states the outcome in a sentence.
func (c *Comparison) Summary() string {
	var parts []string
	if len(c.Failures) > 0 {
		parts = append(parts, count(len(c.Failures), "failure"))
	}
	for _, v := range []Verdict{Worse, Better, Inconclusive, Unchanged} {
		if n := c.Count(v); n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", v))
		}
	}
	if parts == nil {
		parts = []string{"nothing compared"}
	}
	lead := map[Outcome]string{Pass: "No regression", Regression: "Regression", Undecided: "No verdict"}[c.Outcome]
	return cmp.Or(c.Settings, lead) + ": " + strings.Join(parts, ", ") + "."
}

// Ranked returns the changes that have one of the verdicts, in the verdicts'
// order, and the largest first.
func (c *Comparison) Ranked(verdicts ...Verdict) []Change {
	var ranked []Change
	for _, v := range verdicts {
		group := slices.DeleteFunc(slices.Clone(c.Changes), func(ch Change) bool { return ch.Verdict != v })
		slices.SortStableFunc(group, func(a, b Change) int {
			return cmp.Compare(math.Abs(b.Relative(b.Difference)), math.Abs(a.Relative(a.Difference)))
		})
		ranked = append(ranked, group...)
	}
	return ranked
}

// Relative returns a difference as a share of the old figure. For a metric that
// is itself a share it returns the difference as it is.
func (c Change) Relative(difference float64) float64 {
	if c.Share || difference == 0 {
		return difference
	}
	return difference / math.Abs(c.Old)
}

// Spell returns a difference as people read it: +9.1%, −30 pts, or +3 from nothing.
func (c Change) Spell(difference float64) string {
	x, unit := 100*c.Relative(difference), "%"
	switch {
	case math.IsNaN(x):
		return "–"
	case x == 0:
		return "0"
	case c.Share:
		unit = " pts"
	case math.IsInf(x, 0):
		x, unit = difference, ""
	}
	digits := strconv.FormatFloat(math.Abs(x), 'f', 1, 64)
	if math.Abs(x) < 0.1 {
		digits = strconv.FormatFloat(math.Abs(x), 'g', 1, 64)
	}
	if x < 0 {
		return "−" + digits + unit
	}
	return "+" + digits + unit
}

func spell(x float64) string {
	if math.IsInf(x, 0) {
		return "trials that never finish"
	}
	return table.Number(x)
}

func percent(share float64) string {
	if share < 1 && share > 0.9999 {
		return strconv.FormatFloat(100*share, 'g', 10, 64) + "%"
	}
	return table.Number(100*share) + "%"
}

// figure spells one side's mean, and says so if it covers only some trials.
func (c Change) figure(x float64, n, of int) string {
	s := table.Number(x)
	if c.Share && n > 0 {
		s = percent(x)
	}
	if n < of {
		s += fmt.Sprintf(" (%d of %d)", n, of)
	}
	return s
}

// String describes the change in a line.
func (c Change) String() string {
	return fmt.Sprintf("%s: %s went from %s to %s (%s)", c.Cell, c.Metric, c.figure(c.Old, c.OldN, c.oldOf), c.figure(c.New, c.NewN, c.newOf), c.Spell(c.Difference))
}

// Table returns changes as a table.
func Table(changes []Change) table.Table {
	t := table.Table{Header: []string{"cell", "metric", "verdict", "old", "new", "change", "95% interval", "p"}, Figures: 5}
	for _, c := range changes {
		verdict, interval, p := string(c.Verdict), "–", strconv.FormatFloat(c.P, 'g', 2, 64)
		if c.Note != "" {
			verdict += " (" + c.Note + ")"
		}
		if c.Low < c.High && !c.identical {
			interval = c.Spell(c.Low) + " to " + c.Spell(c.High)
		}
		switch {
		case c.exact || c.identical:
			p = "–"
		case c.P < 1e-6:
			p = "<1e-6"
		}
		t.Rows = append(t.Rows, []string{c.Cell, c.Metric, verdict, c.figure(c.Old, c.OldN, c.oldOf), c.figure(c.New, c.NewN, c.newOf), c.Spell(c.Difference), interval, p})
	}
	return t
}

// Write prints the comparison as a table, Markdown, CSV or JSON. Unless all is
// set, a table has only the changes that moved or need attention. Markdown
// folds the others away, and fits in a pull request's comment.
func (c *Comparison) Write(w io.Writer, format table.Format, all bool) error {
	var out bytes.Buffer
	var err error
	switch format {
	case table.JSON:
		return table.WriteJSON(w, c)
	case table.CSV:
		return table.Write(w, format, c.sheet())
	case table.Markdown:
		err = c.markdown(&out)
	case table.Text:
		err = c.text(&out, all)
	default:
		err = fmt.Errorf("a comparison cannot be printed as %s: choose from table, markdown, csv, json", format)
	}
	if err == nil {
		_, err = out.WriteTo(w)
	}
	return err
}

// notable returns the changes that decide the outcome, and the rest.
func (c *Comparison) notable() (notable, rest []Change) {
	for _, change := range c.Ranked(Worse, Better, Inconclusive, Unchanged) {
		if change.Verdict == Worse || change.Verdict == Better || change.Verdict == Inconclusive && (change.slipped || change.P <= alpha) {
			notable = append(notable, change)
		} else {
			rest = append(rest, change)
		}
	}
	return notable, rest
}

func (c *Comparison) text(out *bytes.Buffer, all bool) error {
	changes := c.Changes
	if !all {
		changes, _ = c.notable()
	}
	if len(changes) > 0 {
		if err := table.Write(out, table.Text, Table(changes)); err != nil {
			return err
		}
	}
	for _, line := range slices.Concat(c.Notes, c.Problems, c.Failures, []string{c.Summary()}) {
		fmt.Fprintln(out, markup.Line(line))
	}
	return nil
}

func (c *Comparison) markdown(out *bytes.Buffer) error {
	const most = 100 // rows or lines in one place: GitHub takes comments of up to 65,536 characters
	fmt.Fprintf(out, "### %s\n\n%s against %s.\n\n", markup.Markdown(strings.TrimSuffix(c.Summary(), ".")), markup.Markdown(c.New), markup.Markdown(c.Old))
	if lines := slices.Concat(c.Problems, c.Failures, c.Notes); len(lines) > 0 {
		for _, line := range lines[:min(len(lines), most)] {
			fmt.Fprintf(out, "- %s\n", markup.Markdown(line))
		}
		out.WriteByte('\n')
	}
	write := func(changes []Change) error {
		t := Table(changes[:min(len(changes), most)])
		if len(changes) > most {
			t.Notes = []string{fmt.Sprintf("And %d more, which --format csv lists.", len(changes)-most)}
		}
		defer out.WriteByte('\n')
		return table.Write(out, table.Markdown, t)
	}
	notable, rest := c.notable()
	if len(notable) > 0 {
		if err := write(notable); err != nil {
			return err
		}
	}
	if len(rest) == 0 {
		return nil
	}
	fmt.Fprintf(out, "<details><summary>%s with no significant change</summary>\n\n", count(len(rest), "figure"))
	defer out.WriteString("</details>\n")
	return write(rest)
}

// sheet returns the changes at full precision, for a spreadsheet.
func (c *Comparison) sheet() table.Table {
	t := table.Table{Header: strings.Fields("cell metric verdict note old_n new_n old new difference low high tolerance p")}
	for _, ch := range c.Changes {
		row := []string{ch.Cell, ch.Metric, string(ch.Verdict), ch.Note, strconv.Itoa(ch.OldN), strconv.Itoa(ch.NewN)}
		for _, x := range []float64{ch.Old, ch.New, ch.Difference, ch.Low, ch.High, ch.Tolerance, ch.P} {
			if row = append(row, ""); nullable(x) != nil {
				row[len(row)-1] = strconv.FormatFloat(x, 'g', -1, 64)
			}
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// MarshalJSON writes null for a figure that does not exist.
func (c Change) MarshalJSON() ([]byte, error) {
	type sideJSON struct {
		Mean *float64 `json:"mean"`
		N    int      `json:"n"`
	}
	return json.Marshal(struct {
		Cell       string      `json:"cell"`
		Metric     string      `json:"metric"`
		Verdict    Verdict     `json:"verdict"`
		Note       string      `json:"note,omitempty"`
		Old        sideJSON    `json:"old"`
		New        sideJSON    `json:"new"`
		Difference *float64    `json:"difference"`
		CI95       [2]*float64 `json:"ci95"`
		Tolerance  *float64    `json:"tolerance"`
		P          *float64    `json:"p"`
	}{
		c.Cell, c.Metric, c.Verdict, c.Note, sideJSON{nullable(c.Old), c.OldN}, sideJSON{nullable(c.New), c.NewN},
		nullable(c.Difference), [2]*float64{nullable(c.Low), nullable(c.High)}, nullable(c.Tolerance), nullable(c.P),
	})
}

func nullable(x float64) *float64 {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return nil
	}
	return &x
}
