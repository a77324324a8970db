package props

import (
	"flag"
	"strconv"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

// rapid's settings are process-wide flags, so one shrink runs at a time, and no
// case is drawn while it has them changed.
var rapidLock sync.RWMutex

// example draws the case of a seed.
func example(generator *rapid.Generator[Case], seed int) Case {
	rapidLock.RLock()
	defer rapidLock.RUnlock()
	return generator.Example(seed)
}

// maxRedraws bounds rapid's attempts by count. Its own limit is wall time,
// which would make the result depend on the machine.
const maxRedraws = 300

// shrinkDraws has rapid find the case again from its seed, and shrink the draws
// behind it. It leaves rapid.checks alone, so that a rapid test that runs
// meanwhile is as thorough as it was meant to be.
func (s *shrinker) shrinkDraws(seed int) {
	rapidLock.Lock()
	defer rapidLock.Unlock()
	if !flag.Parsed() { // outside go test, where rapid still asks for testing.Short
		defer func(commandLine *flag.FlagSet) { flag.CommandLine = commandLine }(flag.CommandLine)
		flag.CommandLine = parsedFlags()
	}
	testing.Init()
	for name, value := range map[string]string{
		"rapid.seed": strconv.Itoa(seed), "rapid.nofailfile": "true", "rapid.failfile": "", "rapid.shrinktime": "1m",
	} {
		setting := flag.Lookup(name).Value
		defer func(old string) { _ = setting.Set(old) }(setting.String())
		_ = setting.Set(value)
	}
	generator, redraws := s.p.generator(s.opts.Pins), 0
	rapid.Check(&quiet{}, func(t *rapid.T) {
		if redraws++; redraws > maxRedraws || s.spent() {
			return
		}
		// rapid tells failures apart by their tracebacks, which are all alike here.
		if fails, _ := s.fails(generator.Draw(t, "case")); fails {
			t.FailNow()
		}
	})
}

// parsedFlags returns a parsed copy of the program's flags, leaving the
// program free to parse its own later.
func parsedFlags() *flag.FlagSet {
	set := flag.NewFlagSet("", flag.ContinueOnError)
	flag.VisitAll(func(f *flag.Flag) { set.Var(f.Value, f.Name, f.Usage) })
	_ = set.Parse(nil)
	return set
}

// quiet is the test that rapid reports to. The shrinker keeps its own record.
type quiet struct{}

// Name matches no folder of rapid's saved failures, which it would replay.
func (*quiet) Name() string          { return "hearsay shrinks a case" }
func (*quiet) Helper()               {}
func (*quiet) Logf(string, ...any)   {}
func (*quiet) Log(...any)            {}
func (*quiet) Skipf(string, ...any)  {}
func (*quiet) Skip(...any)           {}
func (*quiet) SkipNow()              {}
func (*quiet) Errorf(string, ...any) {}
func (*quiet) Error(...any)          {}
func (*quiet) Fatalf(string, ...any) {}
func (*quiet) Fatal(...any)          {}
func (*quiet) FailNow()              {}
func (*quiet) Fail()                 {}
func (*quiet) Failed() bool          { return false }
