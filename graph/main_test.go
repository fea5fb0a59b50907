package graph_test

import (
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"dompet/audit"
	"dompet/internal/mongotest"
	"dompet/store"
	"dompet/store/storetest"
)

// A fresh MongoDB database takes a second to prepare, so tests share one on each engine.
// They run side by side with owners and keys of their own, and so are each other's neighbours in a group.
// What they leave behind is audited at the end.
var shared = map[string]*database{}

// database is one that two independent gateways serve.
type database struct {
	storetest.Database
	gateways []*gateway
}

func TestMain(m *testing.M) {
	// The command line overrides these. Tests mostly wait for commits, which they share if they run together.
	for name, value := range map[string]string{"test.parallel": "16", "rapid.seed": "1", "rapid.checks": "12", "rapid.steps": "70"} {
		if err := flag.Set(name, value); err != nil {
			log.Fatal(err)
		}
	}
	if err := withSharedDatabases(m.Run); err != nil {
		log.Fatal(err)
	}
}

func withSharedDatabases(run func() int) (err error) {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "dompet-graph")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	shared["sqlite"] = &database{Database: storetest.Database{Location: filepath.Join(dir, "dompet.db")}}
	if server := os.Getenv(mongotest.Variable); server != "" {
		name := "test_" + strings.ToLower(rand.Text())
		defer func() { err = errors.Join(err, mongotest.Drop(ctx, server, name)) }()
		shared["mongodb"] = &database{Database: storetest.Database{Location: mongotest.WithDatabase(server, name), MongoDB: true}}
	}
	for _, db := range shared {
		for range 2 {
			s, err := db.open(ctx)
			if err != nil {
				return err
			}
			defer s.Close()
			db.gateways = append(db.gateways, newGateway(s))
		}
	}
	run()
	for _, db := range shared {
		err = errors.Join(err, verify(ctx, db.gateways[0]))
	}
	return err
}

// verify is the audit that dompet verify runs.
func verify(ctx context.Context, g *gateway) error {
	result, err := audit.Verify(ctx, g.store.Engine(), audit.Checkpoints{})
	if len(result.Faults) > 0 {
		return fmt.Errorf("the audit found faults: %+v", result.Faults)
	}
	return err
}

func (db *database) open(ctx context.Context) (*store.Store, error) {
	engine, err := db.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return store.Open(ctx, engine, store.Options{})
}

// onEachEngine runs a test in a world of its own on each shared database.
func onEachEngine(t *testing.T, test func(*testing.T, *world)) {
	t.Parallel()
	for _, engine := range []string{"sqlite", "mongodb"} {
		t.Run(engine, func(t *testing.T) {
			db, running := shared[engine]
			if !running {
				storetest.MongoDB(t) // says why it skips
			}
			t.Parallel()
			test(t, newWorld(t, db.Database, db.gateways...))
		})
	}
}

// onEachTopology also runs a race through one gateway, whose queue orders it, and through two, where only the version guard does.
func onEachTopology(t *testing.T, test func(*testing.T, *world)) {
	onEachEngine(t, func(t *testing.T, w *world) {
		t.Run("one store", func(t *testing.T) { test(t, newWorld(t, w.db, w.gateways[0])) })
		t.Run("two stores", func(t *testing.T) { test(t, newWorld(t, w.db, w.gateways...)) })
	})
}

// onFreshDatabases is for a test that reads or changes what belongs to everyone.
func onFreshDatabases(t *testing.T, test func(*testing.T, *world)) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db storetest.Database) {
		t.Parallel()
		test(t, newWorld(t, db, newGateway(db.Open(t, store.Options{})), newGateway(db.Open(t, store.Options{}))))
	})
}
