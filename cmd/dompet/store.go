package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"dompet/store"
	"dompet/store/mongodb"
	"dompet/store/sqlite"
)

// clock is replaced only in a build with the clockskew tag.
var clock = time.Now

// storeFlags is embedded in every command that opens the store.
type storeFlags struct {
	Store    string `default:"dompet.db" help:"An SQLite file, or a mongodb:// or mongodb+srv:// URI whose path names the database."`
	MaxGroup int    `hidden:"" help:"The most requests in one commit. The benchmark's baseline sets 1."`
}

func (f storeFlags) openEngine(ctx context.Context) (store.Engine, error) {
	switch scheme, _, isURI := strings.Cut(f.Store, "://"); {
	case f.Store == "":
		return nil, errors.New("DOMPET_STORE is empty: name an SQLite file or a MongoDB URI")
	case !isURI:
		return sqlite.Open(ctx, f.Store)
	case scheme == "mongodb" || scheme == "mongodb+srv":
		return mongodb.Open(ctx, f.Store)
	default:
		return nil, errors.New("DOMPET_STORE must be the path of an SQLite file, or start with mongodb:// or mongodb+srv://")
	}
}

func (f storeFlags) openStore(ctx context.Context, options store.Options) (*store.Store, error) {
	engine, err := f.openEngine(ctx)
	if err != nil {
		return nil, err
	}
	options.MaxGroup, options.Now = f.MaxGroup, clock
	return store.Open(ctx, engine, options)
}

var errNoStore = errors.New("there is no store")

// openExisting opens a store to read it. It creates nothing, so a mistyped name cannot pass for an empty ledger.
func (f storeFlags) openExisting(ctx context.Context) (store.Engine, error) {
	if _, err := os.Stat(f.Store); errors.Is(err, os.ErrNotExist) && f.Store != "" && !strings.Contains(f.Store, "://") {
		return nil, fmt.Errorf("%w at %s: DOMPET_STORE or --store names it", errNoStore, f.Store)
	}
	engine, err := f.openEngine(ctx)
	if err != nil {
		return nil, err
	}
	exists, err := store.Exists(ctx, engine)
	if err == nil && !exists {
		err = fmt.Errorf("%w in the database that DOMPET_STORE or --store names", errNoStore)
	}
	if err != nil {
		return nil, errors.Join(err, engine.Close())
	}
	return engine, nil
}
