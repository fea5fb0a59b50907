package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"dompet/audit"
	"dompet/internal/scratch"
	"dompet/store"
)

type verifyCommand struct {
	storeFlags
	Checkpoint string `placeholder:"FILE" help:"Prove that history has only grown since FILE was written, then record the present chain heads in it."`
}

func (c *verifyCommand) Run(ctx context.Context) error {
	engine, err := c.openExisting(ctx)
	if err != nil {
		return err
	}
	defer engine.Close()
	if c.Checkpoint == "" {
		return verify(ctx, engine, audit.Checkpoints{})
	}

	outcome := "History has only grown since the checkpoint. %s now holds the present heads.\n"
	err = scratch.Replace(c.Checkpoint, func(next io.Writer) error {
		earlier, err := os.Open(c.Checkpoint)
		if errors.Is(err, os.ErrNotExist) {
			outcome = "There was no checkpoint to compare with. %s now holds the first.\n"
			return verify(ctx, engine, audit.Checkpoints{Next: next})
		} else if err != nil {
			return err
		}
		defer earlier.Close()
		return verify(ctx, engine, audit.Checkpoints{Earlier: earlier, Next: next})
	})
	if err == nil {
		fmt.Printf(outcome, c.Checkpoint)
	}
	return err
}

func verify(ctx context.Context, engine store.Engine, checkpoints audit.Checkpoints) error {
	result, err := audit.Verify(ctx, engine, checkpoints)
	if err != nil {
		return fmt.Errorf("the audit did not finish: %w", err)
	}
	for _, fault := range result.Faults {
		fmt.Println(fault)
	}
	if len(result.Faults) > 0 {
		return fmt.Errorf("found %s", count(len(result.Faults), "fault", "faults"))
	}
	fmt.Printf("No faults in %s, %s, %s and %s.\n", count(result.Wallets, "wallet", "wallets"),
		count(result.Transactions, "transaction", "transactions"), count(result.Entries, "entry", "entries"), count(result.Holds, "hold", "holds"))
	for _, total := range result.Totals {
		fmt.Printf("Wallets hold %s %s.\n", audit.Format(total.Units, total.Denomination), total.Asset)
	}
	return nil
}
