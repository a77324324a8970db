package faults_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hearsay/hearsay/faults"
)

func TestReadFile(t *testing.T) {
	for text, want := range map[string]string{
		"\ufeff{\r\n\"Loss\": 0.1}\r\n":    "10% of messages are lost",
		"\xff\xfe{\x00}\x00":               "no faults",
		`{"los": 0.1}`:                     `unknown field "los"`,
		"{\n\"loss\": 0.1,\n}":             "line 3",
		`{"loss": 0.1} {"duplicate": 0.1}`: "more follows",
		`{"loss": "10%"}`:                  "line 1: loss cannot be a JSON string",
		`{"max_delay": 3}`:                 "no effect without delay",
		`{"crashes": [{"round": 3}]}`:      "needs nodes or a share",
		`{"crashes": [{"share": 0.1}], "Crashes": [{"nodes": [1]}]}`: `"Crashes" is given twice`,
		`{"crashes": [{"nodes": [1], "nodes": [2]}]}`:                `"nodes" is given twice`,
		" ": "empty",
	} {
		path := filepath.Join(t.TempDir(), "plan.json")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		plan, err := faults.ReadFile(path)
		got := plan.String()
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

// A plan that is read can be run, and survives being saved and read again.
func FuzzReadFile(f *testing.F) {
	f.Add(`{"loss": 0.05, "until": 20, "delay": 0.1, "max_delay": 3, "links": [{"a": 0, "b": 3, "first": 2, "last": 9}]}`)
	f.Add(`{"partitions": [{"nodes": [1, 2], "first": 5, "one_way": true}], "crashes": [{"share": 0.5, "round": 3, "restart": 8}]}`)
	f.Add(`{"messages": [{"round": 1, "from": 2, "nth": 1, "action": "drop"}], "traitors": [{"node": 1, "strategy": "silent"}]}`)
	path := filepath.Join(f.TempDir(), "plan.json")
	f.Fuzz(func(t *testing.T, text string) {
		read := func(data []byte) (faults.Plan, error) {
			if err := os.WriteFile(path, data, 0o600); err != nil {
				t.Fatal(err)
			}
			return faults.ReadFile(path)
		}
		plan, err := read([]byte(text))
		if err != nil || plan.Validate(5) != nil {
			return
		}
		if _, err := plan.Inject(5, 1); err != nil {
			t.Error(err)
		}
		saved, _ := json.Marshal(plan)
		if again, err := read(saved); err != nil || again.String() != plan.String() {
			t.Errorf("%v came back as %v, %v", plan, again, err)
		}
	})
}
