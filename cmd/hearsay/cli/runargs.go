package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hearsay/hearsay/bench"
	"github.com/hearsay/hearsay/protocols/sim/param"
)

// suite reads a run's arguments. A lone sweep is a suite of one.
func (p *Program) suite(args []string) (bench.Suite, error) {
	if len(args) == 0 {
		return bench.Suite{}, fmt.Errorf("run needs an experiment or a suite: choose from %s", strings.Join(p.runnable(), ", "))
	}
	name := args[0]
	if e, err := bench.Find(p.experiments(), name); err == nil {
		return bench.Suite{Name: e.Name, Sweeps: []bench.Sweep{{Experiment: e.Name, Args: args[1:]}}}, nil
	}
	suites := bench.Suites(p.experiments())
	i := slices.IndexFunc(suites, func(s bench.Suite) bool { return strings.EqualFold(s.Name, name) })
	switch {
	case i < 0 && filepath.Ext(name) == "" && filepath.Base(name) == name:
		return bench.Suite{}, param.Unknown("experiment or suite", name, p.runnable())
	case len(args) > 1:
		return bench.Suite{}, fmt.Errorf("%s is a suite, which takes no parameters such as %s", name, args[1])
	case i >= 0:
		return suites[i], nil
	}
	return bench.ReadSuite(name)
}

func (p *Program) runnable() []string {
	var names []string
	for _, e := range p.experiments() {
		names = append(names, e.Name)
	}
	for _, s := range bench.Suites(nil) {
		names = append(names, s.Name)
	}
	return names
}

func (p *Program) completeRun(_ *cobra.Command, args []string, word string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) == 0 {
		return slices.DeleteFunc(p.runnable(), func(name string) bool { return !strings.HasPrefix(name, word) }), cobra.ShellCompDirectiveDefault
	}
	e, err := bench.Find(p.experiments(), args[0])
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return completeParams(e.Parameters(), word)
}
