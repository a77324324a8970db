package gate

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/hearsay/hearsay/bench"
	"github.com/hearsay/hearsay/reports/table"
)

// testTrials catches a 10% rise in a figure whose standard deviation is up to
// about an eighth of its mean.
const testTrials = 100

// Test runs an experiment and fails t unless it passes the gate against a
// baseline file, which is meant to be committed:
//
//	func TestNoRegression(t *testing.T) {
//		gate.Test(t, "testdata/plumtree.baseline", plumtree, "n=256", "loss=0,10%")
//	}
//
// The arguments are a sweep, as for hearsay run, and may include "--trials=N"
// (100 by default) and "--seed=S". With no sweep it runs the experiment's CI
// sweeps, which can also set the number of trials, tolerances and budgets.
//
// Wall time is not judged, since a baseline holds none. To gate it, give
// hearsay gate the output of go test -bench from before and after.
//
// With HEARSAY_UPDATE=1 in the environment it writes the baseline first.
func Test(t testing.TB, baseline string, e *bench.Experiment, args ...string) {
	t.Helper()
	c, err := against(t, baseline, e, args)
	if err != nil {
		t.Fatal(err)
		return
	}
	var out strings.Builder
	if err := c.Write(&out, table.Text, false); err != nil {
		t.Fatal(err)
	}
	if c.Outcome != Pass {
		t.Errorf("against %s:\n%sIf this is intended, run the test with HEARSAY_UPDATE=1 and commit the baseline.", baseline, &out)
		return
	}
	t.Log(strings.TrimSpace(out.String()))
}

func against(t testing.TB, baseline string, e *bench.Experiment, args []string) (*Comparison, error) {
	t.Helper()
	args, opts, err := bench.ParseArgs(args)
	if err != nil {
		return nil, err
	}
	sweeps := e.CI
	if len(args) > 0 || len(sweeps) == 0 {
		sweeps = []bench.Sweep{{Args: args}}
	}
	suite := bench.Suite{Name: e.Name}
	for _, s := range sweeps {
		s.Experiment, s.Trials = cmp.Or(s.Experiment, e.Name), cmp.Or(s.Trials, testTrials)
		suite.Sweeps = append(suite.Sweeps, s)
	}
	update := os.Getenv("HEARSAY_UPDATE") == "1"
	if _, err := os.Stat(baseline); errors.Is(err, fs.ErrNotExist) && !update {
		return nil, errors.New(baseline + " does not exist yet: run the test once with HEARSAY_UPDATE=1, and commit the file")
	}
	study, err := bench.NewStudy([]*bench.Experiment{e}, suite, opts)
	if err == nil {
		err = study.Run(t.Context(), nil)
	}
	if err != nil {
		return nil, err
	}
	now, err := FromResults("this run", study.Results)
	if err == nil && update {
		err = now.WriteBaseline(baseline)
	}
	if err != nil {
		return nil, err
	}
	old, err := ReadFile(baseline)
	if err != nil {
		return nil, err
	}
	return Compare(old, now, Options{})
}
