package bench_test

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/hearsay/hearsay/bench"
)

func TestASuitePastALimitIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		strings.Repeat("# comment\n", 110_000):   "over 1 MiB",
		"seed = " + strings.Repeat("[", 500_000): "nested",
	} {
		if _, err := suiteStudy(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %.200v, want %q", err, want)
		}
	}
}

func TestAnotherKindOfFileIsRefusedByItsStart(t *testing.T) {
	in := io.MultiReader(strings.NewReader(strings.Repeat("\x00", 8192)), iotest.ErrReader(errors.New("read too far")))
	if _, err := bench.Read(in); !errors.Is(err, bench.ErrNotResults) || strings.Contains(err.Error(), "too far") {
		t.Error(err)
	}
}

func TestNullIsNotReadAsZero(t *testing.T) {
	r, err := bench.Read(strings.NewReader(`{"hearsay":1,"experiments":[{"name":"a","metrics":[{"name":"x"}]}],` +
		`"cells":[{"experiment":"a","trials":2,"expected":{"x":null}}]}`))
	if err != nil || len(r.Cells[0].Expected) > 0 {
		t.Errorf("got %+v, %v", r, err)
	}
}

// This covers the syntax of budgets and tolerances too.
func FuzzReadSuite(f *testing.F) {
	f.Add("trials = 2\ntolerances.rounds = '5%'\n[[sweep]]\nexperiment = 'rumor'\nparams.n = [8, '2^4']\nbudgets = ['p99 rounds <= 14']\n")
	f.Add("seed = 1e2\n[[sweep]]\nexperiment = 'oral'\nparams = { m = 1, loss = 0.1 }\ntolerances = { messages = 2 }\n")
	path := f.TempDir() + "/suite.toml"
	f.Fuzz(func(t *testing.T, text string) {
		put(t, path, []byte(text))
		suite, err := bench.ReadSuite(path)
		if err != nil {
			return
		}
		for _, sweep := range suite.Sweeps {
			if sweep.Experiment == "" || sweep.Trials < 0 || sweep.Trials > bench.MaxTrials {
				t.Errorf("an impossible sweep: %+v", sweep)
			}
			for _, b := range sweep.Budgets {
				if again, err := bench.ParseBudget(b.String()); err != nil || again != b {
					t.Errorf("%+v came back as %+v, %v", b, again, err)
				}
			}
		}
	})
}

func TestARepeatedKeyIsRefused(t *testing.T) {
	const header = `{"hearsay":1,"experiments":[{"name":"a","metrics":[{"name":"x"}]}],"cells":[{"experiment":"a","trials":2}]}` + "\n"
	for _, text := range []string{
		strings.Replace(header, `"trials":2`, `"trials":2,"trials":1`, 1),
		header + `{"cell":0,"trial":0,"seed":0,"seconds":1,"experiment":"a","params":{},"metrics":{"x":1,"x":2}}` + "\n",
	} {
		_, err := bench.Read(strings.NewReader(text))
		wantError(t, err, "is given twice")
	}
	const sweep = "[[sweep]]\nexperiment = 'rumor'\n"
	for text, want := range map[string]string{
		"seed = 1\nseed = 2\n" + sweep:                            "line 2",
		"seed = 1\nSeed = 2\n" + sweep:                            "seed is given twice",
		sweep + "tolerances = { rounds = '5%', Rounds = '9%' }\n": "rounds is given twice",
	} {
		_, err := suiteStudy(t, text)
		wantError(t, err, want)
	}
}
