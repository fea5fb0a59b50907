// With runs a command beside a throwaway one-member replica set, whose URI it passes in DOMPET_TEST_MONGODB.
//
//	go run ./internal/mongotest/with go test ./...
//
// With -store it passes a database as DOMPET_STORE instead.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"dompet/internal/mongotest"
)

func main() {
	store := flag.String("store", "", "pass the `database` of this name as DOMPET_STORE")
	flag.Parse()
	err := run(*store, flag.Args())
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		os.Exit(exit.ExitCode())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "with:", err)
		os.Exit(1)
	}
}

func run(store string, command []string) error {
	if len(command) == 0 {
		return errors.New("name a command to run")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	dir, err := os.MkdirTemp("", "dompet-mongodb-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	set, err := mongotest.StartReplicaSet(ctx, dir, "dompet", 1)
	if err != nil {
		return err
	}
	defer set.Kill()

	setting := mongotest.Variable + "=" + set.URI()
	if store != "" {
		setting = "DOMPET_STORE=" + mongotest.WithDatabase(set.URI(), store)
	}
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Env = append(os.Environ(), setting)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	if err := cmd.Run(); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}
