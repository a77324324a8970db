package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/hearsay/hearsay/bench"
	"github.com/hearsay/hearsay/reports/gate"
	"github.com/hearsay/hearsay/reports/page"
	"github.com/hearsay/hearsay/reports/table"
)

func compareCommand(*Program) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare OLD NEW",
		Short: "Show how every metric changed between two runs",
		Long: `Show each metric's change with its 95% interval, and a verdict: better, worse,
unchanged or inconclusive. OLD and NEW are results files, baselines, or the
output of go test -bench.

Two runs that differ in a setting, such as mode=push and mode=pull, are paired
by their other parameters.

A regression does not change the exit code: "hearsay gate" is for that.`,
		Example: `  hearsay compare old.jsonl new.jsonl
  hearsay compare old.txt new.txt --format markdown
  hearsay compare old.jsonl new.jsonl --report change.html`,
		Args: oldAndNew,
	}
	f := newCompareFlags(cmd)
	f.opts.Settings = true
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, err := f.compare(cmd, args, true)
		if err == nil && len(c.Problems) > 0 {
			err = undecided(cmd, c)
		}
		return err
	}
	return cmd
}

func oldAndNew(cmd *cobra.Command, args []string) error {
	if len(args) != 2 {
		return fmt.Errorf("%s takes two files, the old run and the new, and was given %d", cmd.Name(), len(args))
	}
	return nil
}

// compareFlags holds the flags that compare and gate share.
type compareFlags struct {
	opts   gate.Options
	format *table.Format
	report *string
}

func newCompareFlags(cmd *cobra.Command) *compareFlags {
	f := &compareFlags{format: formatFlag(cmd, table.Text, table.Markdown, table.CSV, table.JSON), report: reportFlag(cmd, "report")}
	f.opts.Tolerances = map[string]bench.Tolerance{}
	cmd.Flags().Var(&parsed{kind: "[METRIC=]AMOUNT", set: func(text string) error {
		for item := range strings.SplitSeq(text, ",") {
			metric, amount, named := strings.Cut(item, "=")
			if !named {
				metric, amount = "", item
			}
			tolerance, err := bench.ParseTolerance(amount)
			if err != nil {
				return err
			}
			if !named && tolerance.Absolute > 0 {
				return fmt.Errorf("%s has no unit: write a percentage such as 5%%, or name its metric, as in rounds=%[1]s", amount)
			}
			metric = strings.TrimSpace(metric)
			if _, twice := f.opts.Tolerances[metric]; twice {
				return fmt.Errorf("%s is given twice", cmp.Or(metric, "the tolerance of all metrics"))
			}
			f.opts.Tolerances[metric] = tolerance
		}
		return nil
	}}, "tolerance", "worsening to let pass, such as 10% or rounds=0.5 (default 5%, or the suite's)")
	cmd.Flags().Var(&parsed{kind: "when", text: string(gate.Auto), set: func(text string) error {
		f.opts.WallTime = gate.WallTime(strings.ToLower(text))
		return nil
	}}, "wall-time", "compare wall time: always, never, or auto for runs from one machine")
	completeFlag(cmd, "wall-time", string(gate.Auto), string(gate.Always), string(gate.Never))
	return f
}

// compare prints the comparison of two files, and writes its report.
func (f *compareFlags) compare(cmd *cobra.Command, paths []string, all bool) (*gate.Comparison, error) {
	var runs [2]*gate.Run
	var reading errgroup.Group
	for i, path := range paths {
		reading.Go(func() (err error) {
			runs[i], err = gate.ReadFile(path)
			return err
		})
	}
	if err := reading.Wait(); err != nil {
		return nil, err
	}
	c, err := gate.Compare(runs[0], runs[1], f.opts)
	if err == nil {
		err = c.Write(cmd.OutOrStdout(), *f.format, all)
	}
	if err == nil && *f.report != "" {
		err = page.Report{Comparison: c}.WriteFile(*f.report)
	}
	return c, err
}

// undecided repeats the first remedy on stderr, unless stdout goes there too.
func undecided(cmd *cobra.Command, c *gate.Comparison) error {
	stat := func(w io.Writer) (info fs.FileInfo) {
		if f, ok := w.(*os.File); ok {
			info, _ = f.Stat()
		}
		return info
	}
	if os.SameFile(stat(cmd.OutOrStdout()), stat(cmd.ErrOrStderr())) {
		return errUndecided
	}
	return errors.New("no verdict. " + c.Problems[0])
}
