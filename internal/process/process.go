// Package process runs the servers that tests and benchmarks talk to.
package process

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

const (
	patience     = 2 * time.Minute // for a start or a stop, on a machine that may be overloaded
	pollInterval = 20 * time.Millisecond
	logTailLines = 20
)

// Process is a program that can be started, signalled, and started again. Use it from one goroutine at a time.
type Process struct {
	Program string
	Args    []string
	Env     []string // nil inherits this process's
	Dir     string
	Log     string                      // the file that collects the output of every run
	Ready   func(context.Context) error // fails until the program serves

	cmd    *exec.Cmd
	exited chan struct{}
}

// Start runs the program and waits until it is ready.
func (p *Process) Start(ctx context.Context) error {
	log, err := os.OpenFile(p.Log, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()

	cmd := exec.Command(p.Program, p.Args...)
	cmd.Env, cmd.Dir, cmd.Stdout, cmd.Stderr = p.Env, p.Dir, log, log
	cmd.SysProcAttr = tiedToParent()
	if err := cmd.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	p.cmd, p.exited = cmd, exited

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		_ = cmd.Wait() // the outcome stays in cmd.ProcessState
		cancel(errors.New(cmd.ProcessState.String()))
		close(exited)
	}()
	if err := Await(ctx, p.Ready); err != nil {
		p.Kill()
		return p.failure(err)
	}
	return nil
}

// PID identifies the current run.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Signal sends a signal, such as SIGSTOP or SIGCONT, and does not wait for its effect.
func (p *Process) Signal(signal os.Signal) error { return p.cmd.Process.Signal(signal) }

// Kill ends the program as a crash would, and waits until it is gone.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // fails only if it is gone already
	<-p.exited
}

// Stop sends SIGTERM and fails unless the program exits cleanly.
func (p *Process) Stop() error {
	_ = p.Signal(syscall.SIGTERM) // fails only if it is gone already
	select {
	case <-p.exited:
	case <-time.After(patience):
		p.Kill()
	}
	if state := p.cmd.ProcessState; !state.Success() {
		return p.failure(errors.New(state.String()))
	}
	return nil
}

// Restart kills the program if it still runs, and starts it again.
func (p *Process) Restart(ctx context.Context) error {
	p.Kill()
	return p.Start(ctx)
}

// Output returns what every run so far has printed.
func (p *Process) Output() string {
	log, err := os.ReadFile(p.Log)
	if err != nil {
		return err.Error()
	}
	return string(log)
}

func (p *Process) failure(cause error) error {
	lines := strings.Split(p.Output(), "\n")
	return fmt.Errorf("%s: %w\n%s", p.Program, cause, strings.Join(lines[max(0, len(lines)-logTailLines):], "\n"))
}

// Await calls check until it succeeds, and gives up after two minutes.
func Await(ctx context.Context, check func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		err := check(ctx)
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w: %w", context.Cause(ctx), err)
		case <-time.After(pollInterval):
		}
	}
}

// FreeAddress returns a loopback host:port that nothing listens on.
func FreeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}
