package store

import (
	"context"
	"errors"
	"fmt"

	"dompet/ledger"
)

// CurrentFormat is the version of the stored format that this program writes.
const CurrentFormat = 1

// FormatID is the id of a store's one [Format] record.
const FormatID = "format"

// Format says how a store's records are laid out.
type Format struct {
	ledger.Head `bson:",inline"`
	Format      int `json:"format"`
	// Restoring is set until a restore has written its last record.
	Restoring bool `json:"restoring,omitempty"`
}

// Formats holds the one [Format] record.
var Formats = declare[Format](Kind{Name: "format"})

// prepare makes a database ready. It touches nothing else until it knows that the format is its own.
func prepare(ctx context.Context, engine Engine) error {
	if err := engine.Prepare(ctx, Formats.Kind); err != nil {
		return err
	}
	format, err := Formats.Find(ctx, engine.Current(), FormatID)
	switch {
	case err != nil:
		return err
	case format != nil && format.Format > CurrentFormat:
		return fmt.Errorf("the store has format %d, and this dompet knows only up to %d: upgrade dompet", format.Format, CurrentFormat)
	case format != nil && format.Restoring:
		return errors.New("a restore into this store has not finished: wait for it, or restore again into an empty store")
	}
	if err := engine.Prepare(ctx, Kinds...); err != nil || format != nil {
		return err
	}
	format = &Format{Head: ledger.Head{ID: FormatID, Version: 1}, Format: CurrentFormat}
	err = engine.Commit(ctx, []Change{{Key: Formats.Key(FormatID), New: format}})
	if _, raced := errors.AsType[*ConflictError](err); raced {
		return prepare(ctx, engine)
	}
	return err
}
