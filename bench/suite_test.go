package bench_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/hearsay/hearsay/bench"
	"github.com/hearsay/hearsay/bench/experiments"
)

func suiteStudy(t *testing.T, text string) (*bench.Study, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "suite.toml")
	put(t, path, []byte(text))
	suite, err := bench.ReadSuite(path)
	if err != nil {
		return nil, err
	}
	return bench.NewStudy(experiments.All(), suite, bench.Options{})
}

func TestASuiteIsReadAsPeopleWriteIt(t *testing.T) {
	s, err := suiteStudy(t, "\ufeffseed = 9\r\ntrials = 1e2\r\n"+`
[tolerances]
rounds = "5 %"
coverage = 0.01

[[sweep]]
Experiment = "Rumor"
budgets = ["P99 Rounds ≤ 14", "complete>=0.999", "median rounds <= 9"]
[sweep.params]
n = [1e2, "2^3"]
loss = "10%"

[[sweep]]
experiment = "average"
trials = 5
tolerances.rounds = 2
`)
	if err != nil {
		t.Fatal(err)
	}
	var cells []string
	for _, c := range s.Cells {
		cells = append(cells, c.String())
	}
	if want := []string{"rumor loss=0.1 n=100", "rumor loss=0.1 n=8", "average"}; !slices.Equal(cells, want) {
		t.Fatalf("got %q, want %q", cells, want)
	}
	rumor, average := s.Cells[0], s.Cells[2]
	budgets := []bench.Budget{{Metric: "rounds", Stat: "p99", Limit: 14}, {Metric: "complete", Stat: "mean", AtLeast: true, Limit: 0.999}, {Metric: "rounds", Stat: "p50", Limit: 9}}
	if s.Seed != 9 || rumor.Trials != 100 || average.Trials != 5 || !slices.Equal(rumor.Budgets, budgets) ||
		rumor.Tolerances["rounds"].Relative != 0.05 || rumor.Tolerances["coverage"].Absolute != 0.01 || average.Tolerances["rounds"] != (bench.Tolerance{Absolute: 2}) {
		t.Errorf("got seed %d, %+v and %+v", s.Seed, *rumor, *average)
	}
}

func TestSlipsInASuiteAreNamed(t *testing.T) {
	const rumor = "[[sweep]]\nexperiment = 'rumor'\n"
	for text, want := range map[string]string{
		"":                                   "at least one [[sweep]]",
		"[[sweeps]]\nexperiment = 'rumor'":   `line 1: unknown key "sweeps": did you mean sweep?`,
		rumor + "trails = 3":                 `line 3: unknown key "trails": did you mean trials?`,
		rumor + "n = 3":                      `line 3: unknown key "n"`,
		rumor + "trials = ":                  "line 3:",
		rumor + "trials = 1.5":               "sweep 1: trials=1.5 is not possible",
		rumor + "params.n = 1.5":             "sweep 1: n=1.5 is not possible",
		rumor + "params.mood = 'push'":       "did you mean mode?",
		rumor + "budgets = ['rounds = 3']":   "is not a budget",
		rumor + "budgets = ['q9 rounds<=3']": "is not a budget",
		rumor + "budgets = ['round <= 3']":   "did you mean rounds?",
		rumor + "tolerances.rounds = 'a'":    "the tolerance of rounds",
		"tolerances.round = 1\n" + rumor:     "did you mean rounds?",
		rumor + rumor:                        "sweeps 1 and 2 both have the cell rumor",
		"[[sweep]]\ntrials = 1":              "names no experiment",
	} {
		_, err := suiteStudy(t, text)
		wantError(t, err, want)
	}
}

func TestBuiltInSuitesCanBeRun(t *testing.T) {
	for _, suite := range bench.Suites(experiments.All()) {
		if _, err := bench.NewStudy(experiments.All(), suite, bench.Options{Memory: 2 << 30}); err != nil && len(suite.Sweeps) > 0 {
			t.Error(err)
		}
	}
}

func TestPublishedFiguresGetAVerdict(t *testing.T) {
	e := *flooding
	e.Papers = []bench.Sweep{{Args: []string{"topology=ring,line", "n=10"}, Published: []bench.Figure{
		{Where: "topology=ring", Metric: "rounds", Value: 5.2, Within: bench.Tolerance{Relative: 0.05}},
		{Where: "topology=line", Metric: "rounds", Value: 8, Within: bench.Tolerance{Absolute: 0.5}},
	}}}
	all := []*bench.Experiment{&e}
	s, err := bench.NewStudy(all, bench.Suites(all)[1], bench.Options{})
	if err != nil || s.Run(t.Context(), nil) != nil {
		t.Fatal(err)
	}
	for i, want := range []bool{true, false} {
		if c := s.Cells[i]; len(c.Published) != 1 || c.Published[0].Agrees(c) != want {
			t.Errorf("%s: %+v against %v", c, c.Published, c.Summary("rounds").Mean)
		}
	}
}
