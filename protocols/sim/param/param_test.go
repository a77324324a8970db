package param

import (
	"encoding/json"
	"strings"
	"testing"
	"time"
)

var set = Set{
	Int("n", 10, 1, 1e9, ""),
	Int("base", 2, 2, 64, "").Or("log"),
	Bytes("mtu", 1, 1, 1e9, ""),
	Share("loss", 0, ""),
	Bool("feedback", true, ""),
	Choice("mode", []string{"push", "pull", "push-pull"}, ""),
	Duration("interval", time.Second, time.Microsecond, time.Hour, ""),
	{Name: "latency", Kind: KindSpan, Max: float64(time.Hour)},
	{Name: "partition", Kind: KindRounds, Max: 1e6},
	Int("max_rounds", 0, 1, 100, "").Optional(),
	Text("topology", "complete", ""),
}

func TestSpellings(t *testing.T) {
	for arg, want := range map[string]Value{
		"n=1e6": "1000000", "N=1E6": "1000000", "n=1_000_000": "1000000", "n=2^20": "1048576", "n= 7": "7",
		"n=10k": "10000", "n=10K": "10000", "n=1M": "1000000", "n=1.1k": "1100", "interval=1M": "1m",
		"base=LOG": "log", "loss=5%": "0.05", "loss=.5": "0.5", "loss=0.7%": "0.007", "loss=-0": "0",
		"feedback=No": "false", "mode=Push_Pull": "push-pull", "interval=60S": "1m", "interval=5us": "5us",
		"latency=10MS..0.1s": "10ms..100ms", "latency=5ms..5ms": "5ms", "latency=0": "0s",
		"partition=5..20": "5..20", "partition=20": "20", "max-rounds=3": "3", "topology=Net.CSV": "Net.CSV",
	} {
		got, err := set.Parse([]string{arg})
		if err != nil || len(got) != 1 {
			t.Errorf("%s: %v, %v", arg, got, err)
		}
		for _, v := range got {
			if v != want {
				t.Errorf("%s = %q, want %q", arg, v, want)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	for args, want := range map[string]string{
		"n=1.5": "whole number", "n=0": "from 1", "n=nan": "whole number", "n=": "no value", "n=1,000": "ambiguous",
		"n=1m": "1M", "mtu=4k": "number of bytes", "n=2^1k": "whole number", "n=1.0001k": "whole number", "n=k": "whole number",
		"interval=1k": "unit", "partition=5M": "first and last",
		"loss=5": "5%", "loss=inf": "share", "interval=5": "unit", "latency=9ms..1ms": "rising", "partition=0..4": "first and last",
		"mode=psuh": "did you mean push?", "mode=zzzzzz": "choose from push, pull", "los=1": "did you mean loss?",
		"n": "key=value", "n=1 n=2": "twice", "n=1,2": "one value",
	} {
		if _, err := set.Parse(strings.Fields(args)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error %v, want one with %q", args, err, want)
		}
	}
}

func TestValuesSurviveJSON(t *testing.T) {
	in := Values{"a": "1024", "b": "0.05", "c": "true", "d": "007", "e": "1e-06", "f": "NaN"}
	const want = `{"a":1024,"b":0.05,"c":true,"d":"007","e":1e-06,"f":"NaN"}`
	data, err := json.Marshal(in)
	if err != nil || string(data) != want {
		t.Fatalf("got %s, %v", data, err)
	}
	var out Values
	if err := json.Unmarshal(data, &out); err != nil {
		t.Fatal(err)
	}
	for name, v := range in {
		if out[name] != v {
			t.Errorf("%s came back as %q, want %q", name, out[name], v)
		}
	}
}

// A canonical value must parse to itself, or stored sweeps would not reopen.
func FuzzParse(f *testing.F) {
	for _, text := range []string{"1e3", "2^5", "5%", "1ms..2s", "3..4", "log", "90m", "10k", "1e-7"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, p := range set {
			if v, err := p.Parse(text); err == nil {
				if again, err := p.Parse(string(v)); err != nil || again != v {
					t.Errorf("%s: %q gave %q, then %q, %v", p.Name, text, v, again, err)
				}
			}
		}
	})
}
