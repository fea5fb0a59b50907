package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"dompet/backup"
)

type restoreCommand struct {
	storeFlags
	File string `arg:"" help:"A file that dompet backup wrote, from either engine."`
}

func (c *restoreCommand) Run(ctx context.Context) (err error) {
	file, err := os.Open(c.File)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := backup.Check(file); err != nil {
		return fmt.Errorf("nothing was restored from %s: %w", c.File, err)
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return fmt.Errorf("the backup is read twice, so it cannot be a pipe: %w", err)
	}
	engine, err := c.openEngine(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, engine.Close()) }()
	restored, err := backup.Restore(ctx, engine, file)
	if err != nil {
		return err
	}
	fmt.Printf("Restored %s.\n", count(restored.Records, "record", "records"))
	if restored.DisabledEndpoints > 0 {
		fmt.Printf("Disabled %s. If this store replaces the original, enable each with updateWebhookEndpoint.\n",
			count(restored.DisabledEndpoints, "webhook endpoint", "webhook endpoints"))
	}
	return nil
}
