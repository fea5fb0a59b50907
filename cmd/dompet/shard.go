package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"dompet/store"
	"dompet/store/mongodb"
)

type shardCommand struct{ storeFlags }

func (c *shardCommand) Run(ctx context.Context) (err error) {
	if !strings.Contains(c.Store, "://") {
		return errors.New("an SQLite file cannot be sharded: DOMPET_STORE must be the URI of a mongos")
	}
	records, err := c.openStore(ctx, store.Options{})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, records.Close()) }()
	if err := records.Engine().(*mongodb.Engine).Shard(ctx, store.Kinds...); err != nil {
		return err
	}
	fmt.Printf("%d collections are sharded on a hash of _id.\n", len(store.Kinds))
	return nil
}
