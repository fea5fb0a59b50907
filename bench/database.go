package main

import (
	"context"
	"database/sql"
	"os"
	"path/filepath"

	"go.mongodb.org/mongo-driver/v2/bson"
	_ "modernc.org/sqlite"

	"dompet/internal/mongotest"
)

// database is an SQLite file, or a one-member replica set that nothing else uses.
type database struct {
	store  string // as DOMPET_STORE names it
	mongod *mongotest.Server
}

func (b *bench) openDatabase(ctx context.Context, dir string) (*database, error) {
	if b.engine == "sqlite" {
		return &database{store: filepath.Join(dir, "dompet.db")}, os.MkdirAll(dir, 0o700)
	}
	set, err := mongotest.StartReplicaSet(ctx, dir, "bench", 1, "--wiredTigerCacheSizeGB", b.MongodCache)
	if err != nil {
		return nil, err
	}
	return &database{store: mongotest.WithDatabase(set.URI(), "dompet"), mongod: set.Members[0]}, nil
}

// size is the bytes that records and indexes take on disk, without free pages and logs.
func (d *database) size(ctx context.Context) (bytes float64, err error) {
	if d.mongod != nil {
		if err := d.mongod.Admin(ctx, bson.M{"fsync": 1}, nil); err != nil {
			return 0, err
		}
		var stats struct {
			Total float64 `bson:"totalSize"`
			Free  float64 `bson:"totalFreeStorageSize"`
		}
		err := d.mongod.Run(ctx, "dompet", bson.D{{Key: "dbStats", Value: 1}, {Key: "freeStorage", Value: 1}}, &stats)
		return stats.Total - stats.Free, err
	}
	db, err := sql.Open("sqlite", "file:"+d.store+"?mode=ro&_busy_timeout=5000")
	if err != nil {
		return 0, err
	}
	defer db.Close()
	err = db.QueryRowContext(ctx, `SELECT (page_count - freelist_count) * page_size
		FROM pragma_page_count, pragma_freelist_count, pragma_page_size`).Scan(&bytes)
	return bytes, err
}

func (d *database) close() {
	if d.mongod != nil {
		d.mongod.Kill()
	}
}
