// Package mongotest gives tests real MongoDB servers.
package mongotest

import (
	"context"
	"crypto/rand"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

// Variable names the environment variable that holds the URI of the replica set that tests share.
const Variable = "DOMPET_TEST_MONGODB"

// URI names a new database on the shared replica set, and drops it after the test.
// Other tests use that server at the same time, so confine a fail point to your own appName.
func URI(t testing.TB) string {
	t.Helper()
	server := os.Getenv(Variable)
	if server == "" {
		skip(t, Variable+" is not set; `make test` starts MongoDB and sets it")
	}
	database := "test_" + strings.ToLower(rand.Text())
	t.Cleanup(func() {
		// A transaction that a killed gateway left open would hold the drop up for a minute. Then the database stays.
		ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
		defer cancel()
		if err := Drop(ctx, server, database); !mongo.IsTimeout(err) {
			require.NoError(t, err)
		}
	})
	return WithDatabase(server, database)
}

// StandaloneURI names a database on a mongod of the test's own that is in no replica set.
func StandaloneURI(t testing.TB) string {
	t.Helper()
	RequireMongod(t)
	server, err := StartMongod(t.Context(), t.TempDir())
	require.NoError(t, err)
	t.Cleanup(server.Kill)
	return WithDatabase(server.URI(), "dompet")
}

// RequireMongod skips a test that starts its own servers when there is no mongod to start.
func RequireMongod(t testing.TB) {
	t.Helper()
	if _, err := exec.LookPath("mongod"); err != nil {
		skip(t, "mongod is not on PATH")
	}
}

// WithDatabase adds a database to a URI that names none.
func WithDatabase(uri, database string) string {
	hosts, query, hasQuery := strings.Cut(uri, "?")
	uri = strings.TrimSuffix(hosts, "/") + "/" + database
	if hasQuery {
		uri += "?" + query
	}
	return uri
}

// Drop deletes a database.
func Drop(ctx context.Context, uri, database string) error {
	client, err := mongo.Connect(options.Client().ApplyURI(uri))
	if err != nil {
		return err
	}
	defer client.Disconnect(ctx)
	return client.Database(database).Drop(ctx)
}

func skip(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal("no test may skip in CI: " + reason)
	}
	t.Skip("skipped on MongoDB: " + reason)
}
