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

// Exists reports whether a database holds a store. One that this program must not use is an error.
func Exists(ctx context.Context, engine Engine) (bool, error) {
	switch format, err := Formats.Find(ctx, engine.Current(), FormatID); {
	case err != nil:
		return false, fmt.Errorf("read the store's format: %w", err)
	case format == nil:
		return false, nil
	case format.Format > CurrentFormat:
		return true, fmt.Errorf("the store has format %d, and this dompet knows only up to %d: upgrade dompet", format.Format, CurrentFormat)
	case format.Restoring:
		return true, errors.New("a restore into this store has not finished: wait for it, or restore again into an empty store")
	}
	return true, nil
}

// prepare makes a database ready. It touches nothing else until it knows that the format is its own.
func prepare(ctx context.Context, engine Engine) error {
	if err := engine.Prepare(ctx, Formats.Kind); err != nil {
		return err
	}
	exists, err := Exists(ctx, engine)
	if err != nil {
		return err
	}
	if err := engine.Prepare(ctx, Kinds...); err != nil || exists {
		return err
	}
	format := &Format{Head: ledger.Head{ID: FormatID, Version: 1}, Format: CurrentFormat}
	err = engine.Commit(ctx, []Change{{Key: Formats.Key(FormatID), New: format}})
	if _, raced := errors.AsType[*ConflictError](err); raced {
		return prepare(ctx, engine)
	}
	return err
}
