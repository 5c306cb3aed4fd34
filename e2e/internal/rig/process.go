package rig

import (
	"bytes"
	"errors"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"
)

const (
	stopGrace    = 10 * time.Second
	logTailBytes = 4000
)

// Process is a child that is stopped, by its own id, when the test ends.
type Process struct {
	cmd    *exec.Cmd
	output syncBuffer
	done   chan struct{}
}

// Start runs cmd in the background. Streams that cmd leaves unset go to Output, whose end is logged if
// the test fails. A nil cmd.Env becomes Env(t).
func Start(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	p := &Process{cmd: cmd, done: make(chan struct{})}
	if cmd.Env == nil {
		cmd.Env = Env(t)
	}
	if cmd.Stdout == nil {
		cmd.Stdout = &p.output
	}
	if cmd.Stderr == nil {
		cmd.Stderr = &p.output
	}
	cmd.SysProcAttr = ownGroup()
	cmd.WaitDelay = time.Second
	if err := cmd.Start(); err != nil {
		t.Fatalf("starting %s: %v", cmd.Path, err)
	}
	go func() {
		_ = cmd.Wait() // ExitCode reports it.
		close(p.done)
	}()
	t.Cleanup(func() {
		p.Kill()
		if out := p.Output(); t.Failed() && out != "" {
			t.Logf("%s said:\n%s", filepath.Base(cmd.Path), out[max(0, len(out)-logTailBytes):])
		}
	})
	return p
}

// PID is the process id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Output is what the process has written so far.
func (p *Process) Output() string { return p.output.String() }

// Exited reports whether the process has ended.
func (p *Process) Exited() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// ExitCode waits for the process to end.
func (p *Process) ExitCode() int {
	<-p.done
	return p.cmd.ProcessState.ExitCode()
}

// Stop asks the process to end, and kills it if it does not.
func (p *Process) Stop() {
	p.signal(syscall.SIGTERM)
	select {
	case <-p.done:
	case <-time.After(stopGrace):
		p.Kill()
	}
}

// Kill ends the process and its children at once.
func (p *Process) Kill() {
	p.signal(syscall.SIGKILL)
	<-p.done
}

func (p *Process) signal(sig syscall.Signal) {
	if !p.Exited() {
		_ = syscall.Kill(-p.PID(), sig) // It may have ended just now.
	}
}

// Result is what a finished command gave.
type Result struct {
	Stdout, Stderr string
	Code           int
}

// Try runs cmd to its end. A nil cmd.Env becomes Env(t).
func Try(t testing.TB, cmd *exec.Cmd) Result {
	t.Helper()
	if cmd.Env == nil {
		cmd.Env = Env(t)
	}
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	var exit *exec.ExitError
	if err := cmd.Run(); err != nil && !errors.As(err, &exit) {
		t.Fatalf("running %s: %v", cmd.Path, err)
	}
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
}

// Run is Try for a command that must succeed. It returns the standard output.
func Run(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	result := Try(t, cmd)
	if result.Code != 0 {
		t.Fatalf("%s exited with %d:\n%s%s", cmd, result.Code, result.Stdout, result.Stderr)
	}
	return result.Stdout
}

type syncBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}
