package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"dompet/backup"
	"dompet/internal/scratch"
)

type backupCommand struct {
	storeFlags
	File string `arg:"" help:"The file to write. It holds webhook secrets, so only its owner may read it."`
}

func (c *backupCommand) Run(ctx context.Context) error {
	if err := checkReplaceable(c.File); err != nil {
		return err
	}
	engine, err := c.openExisting(ctx)
	if err != nil {
		return err
	}
	defer engine.Close()
	var records int
	err = scratch.Replace(c.File, func(file io.Writer) (err error) {
		records, err = backup.Write(ctx, engine, file)
		return err
	})
	if err != nil {
		return fmt.Errorf("no backup was written: %w", err)
	}
	fmt.Printf("Wrote %s to %s.\n", count(records, "record", "records"), c.File)
	return nil
}

// checkReplaceable keeps a slip of the hand from putting the backup in place of the store, or of any other file.
func checkReplaceable(path string) error {
	if info, err := os.Stat(path); err != nil || info.Size() == 0 {
		return nil //nolint:nilerr // There is nothing to lose, and writing reports a bad path.
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if !backup.Recognize(file) {
		return fmt.Errorf("%s exists and is not a backup: name another file", path)
	}
	return nil
}
