//go:build unix

package cli

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/hearsay/hearsay/bench"
)

// A process is the real command, running in the background.
type process struct {
	*exec.Cmd
	output bytes.Buffer
	ended  chan struct{}
}

func spawn(t *testing.T, dir string, args ...string) *process {
	t.Helper()
	p := &process{Cmd: exec.CommandContext(t.Context(), "hearsay", args...), ended: make(chan struct{})}
	p.Dir, p.Stdout, p.Stderr = dir, &p.output, &p.output
	p.Cancel = func() error { return p.Process.Signal(os.Interrupt) } // so that it cancels its jobs
	if err := p.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = p.Wait() // the exit code is in ProcessState
		close(p.ended)
	}()
	t.Cleanup(func() { <-p.ended })
	return p
}

func (p *process) wantExit(t *testing.T, code int, text string) {
	t.Helper()
	if <-p.ended; p.ProcessState.ExitCode() != code || !strings.Contains(p.output.String(), text) {
		t.Fatalf("%q ended with %v, want exit %d and %q:\n%s", p.Args, p.ProcessState, code, text, &p.output)
	}
}

// until reports whether a condition came true before the process ended.
func (p *process) until(condition func() bool) bool {
	for !condition() {
		select {
		case <-p.ended:
			return false
		case <-time.After(time.Millisecond):
		}
	}
	return true
}

func linesIn(path string) int {
	data, _ := os.ReadFile(path)
	return bytes.Count(data, []byte("\n"))
}

// sameFigures checks that two results files are whole, and equal but for wall times.
func sameFigures(t *testing.T, gotPath, wantPath string) {
	t.Helper()
	var files [2]*bench.Results
	for i, path := range []string{gotPath, wantPath} {
		var err error
		if files[i], err = bench.ReadFile(path); err != nil {
			t.Fatal(err)
		}
		if err := files[i].Whole(); err != nil {
			t.Fatalf("%s: %v", path, err)
		}
	}
	for i, want := range files[1].Cells {
		for _, m := range want.Declared.Metrics {
			if !slices.EqualFunc(files[0].Cells[i].Column(m.Name), want.Column(m.Name), func(x, y float64) bool { return x == y || math.IsNaN(x+y) && math.IsNaN(x) == math.IsNaN(y) }) {
				t.Errorf("%s: %s differs from the whole run's", want, m.Name)
			}
		}
	}
}

func TestAKilledRunResumesToTheSameTrials(t *testing.T) {
	dir := t.TempDir()
	sweep := strings.Fields("run rumor mode=push,pull n=30,400 topology=k-out degree=4 loss=0.1 --trials 400 --resume --out")
	spawn(t, dir, append(sweep, "whole.jsonl")...).wantExit(t, 0, "")

	path, moments := filepath.Join(dir, "killed.jsonl"), rand.New(rand.NewPCG(1, 2))
	var kept []byte
	for _, signal := range []os.Signal{os.Kill, os.Kill, os.Interrupt, os.Kill, syscall.SIGTERM, os.Kill, os.Kill} {
		p, lines := spawn(t, dir, append(sweep, "killed.jsonl")...), linesIn(path)+moments.IntN(150)
		p.until(func() bool { return linesIn(path) >= lines })
		time.Sleep(time.Duration(moments.IntN(10_000)) * time.Microsecond)
		_ = p.Process.Signal(signal) // it may just have finished
		<-p.ended
		data, _ := os.ReadFile(path)
		if !bytes.HasPrefix(data, kept) {
			t.Fatalf("lines that were written before the %v are gone", signal)
		}
		kept = data[:bytes.LastIndexByte(data, '\n')+1]
	}
	spawn(t, dir, append(sweep, "killed.jsonl")...).wantExit(t, 0, "")
	sameFigures(t, path, filepath.Join(dir, "whole.jsonl"))
}

func TestCtrlCKeepsWhatWasDoneAndShutsOutASecondWriter(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "r.jsonl")
	endless := strings.Fields("run rumor n=300 topology=k-out --trials 1e6 --workers 1 --out r.jsonl")
	p := spawn(t, dir, endless...)
	if !p.until(func() bool { return linesIn(path) > 1 }) {
		t.Fatal(p.output.String())
	}
	spawn(t, dir, append(endless, "--resume")...).wantExit(t, 2, "being written by another run")
	spawn(t, dir, append(endless, "--force")...).wantExit(t, 2, "being written by another run")
	if err := p.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	p.wantExit(t, 2, "This run is partial")
	p.wantExit(t, 2, fmt.Sprintf("interrupted after %d of 1000000 trials, which are in r.jsonl", linesIn(path)-1))
	spawn(t, dir, "gate", "r.jsonl", "r.jsonl").wantExit(t, 2, "--resume")
	spawn(t, dir, "report", "r.jsonl", "--out", "r.html").wantExit(t, 2, "--resume")
}

func TestOneCtrlCEndsACommandWithNothingToSave(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), "hearsay", "topology", "/dev/stdin")
	in, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	// More than a pipe holds, so that the command is reading by the end.
	if _, err := in.Write(bytes.Repeat([]byte("1 2\n"), 1<<18)); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	_ = cmd.Wait() // the signal is in ProcessState
	if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signal() != syscall.SIGINT {
		t.Errorf("it ended with %v", cmd.ProcessState)
	}
}
