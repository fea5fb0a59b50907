package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/x/mongo/driver/connstring"

	"dompet/auth"
	"dompet/internal/gateway"
	"dompet/internal/mongotest"
	"dompet/ledger"
	"dompet/store"
)

var writeFixture = flag.Bool("write-fixture", false, "write testdata/formatN anew for the current format; never for one that is released")

// The files of a fixture: one small store in each form that users keep, and what the API said of it.
const (
	fixtureSQLite     = "store.sqlite"
	fixtureMongoDB    = "mongodb.txt"
	fixtureBackup     = "store.backup"
	fixtureCheckpoint = "checkpoint.txt"
	fixtureAnswers    = "answers.json"
)

const importedRows = "from,to,asset,amount\n,007,IDR,1500.50\n"

// makeHistory makes each of the changes that have a key. Made again, each must be a replay.
func makeHistory(t *testing.T, g *gateway.Gateway, replayed bool) {
	do := func(client *gateway.Client, mutation, result, input string) (id string) {
		var data struct {
			Answer struct {
				Replayed bool
				Result   struct{ ID string }
				Error    struct{ Code string }
			}
		}
		query := fmt.Sprintf("mutation { answer: %s(input: {%s}) { replayed result: %s { id } error { code } } }", mutation, input, result)
		require.NoError(t, client.Do(query, nil, &data))
		require.Equal(t, replayed, data.Answer.Replayed, input)
		require.Equal(t, strings.Contains(input, "too much"), data.Answer.Result.ID == "", "%s: %s", input, data.Answer.Error.Code)
		return data.Answer.Result.ID
	}
	service, budi := g.Client("billing", auth.Write), g.Client("budi", auth.Owner)
	const pay = `from: {owner: "budi"}, to: {owner: "siti"}, asset: "USD", `

	do(service, "post", "transaction", `idempotencyKey: "funds", legs: [
		{deposit: {to: {owner: "budi"}, asset: "USD", amount: "100"}},
		{deposit: {to: {owner: "siti"}, asset: "USD", amount: "1"}},
		{deposit: {to: {owner: "siti", name: "vault"}, asset: "GOLD", amount: "9999999999999999.999999999999999999"}}]`)
	order := do(budi, "transfer", "transaction", pay+`idempotencyKey: "order", amount: "30.5", memo: "½ \"paid\" 🧾", reference: "order|1", metadata: {a: "$b.c"}`)
	do(service, "refund", "transaction", `idempotencyKey: "refund", amount: "5", transactionId: "`+order+`"`)
	do(service, "withdraw", "transaction", `idempotencyKey: "too much", from: {owner: "siti"}, asset: "USD", amount: "900"`)
	payout := do(service, "placeHold", "hold", `idempotencyKey: "payout", from: {owner: "budi"}, asset: "USD", amount: "20"`)
	do(service, "captureHold", "transaction", `idempotencyKey: "capture", amount: "8", keepRemainder: true, holdId: "`+payout+`"`)
	deposit := do(budi, "placeHold", "hold", pay+`idempotencyKey: "deposit", amount: "3"`)
	do(service, "releaseHold", "hold", `idempotencyKey: "release", holdId: "`+deposit+`"`)
	do(budi, "createSchedule", "schedule", `idempotencyKey: "rent", legs: [{transfer: {`+pay+`amount: "1"}}],
		start: "2100-01-31T09:00", timeZone: "Asia/Jakarta", repeat: {unit: MONTH, times: 12}`)
	do(service, "createSchedule", "schedule", `idempotencyKey: "fee", legs: [{transfer: {`+pay+`amount: "2"}}],
		start: "2025-01-01T00:00", timeZone: "UTC", backfill: true`)
}

func answersOf(t *testing.T, g *gateway.Gateway) string {
	var data json.RawMessage
	require.NoError(t, g.Client("admin", auth.Admin).Do(contentOf(t, "testdata/everything.graphql"), nil, &data))
	return string(data)
}

func makeFixture(t *testing.T, folder string) {
	require.NoError(t, os.RemoveAll(folder))
	require.NoError(t, os.MkdirAll(folder, 0o755))
	sh := shell{t, filepath.Join(folder, fixtureSQLite), folder}
	g := gateway.Serve(t, sh.store)
	admin := g.Client("admin", auth.Admin)
	var created struct {
		Hook struct{ Endpoint struct{ ID string } }
	}
	require.NoError(t, admin.Do(`mutation {
		defineAsset(input: {code: "GOLD", scale: 18, name: "Gold", defaultLimits: {perTransaction: "1"}}) { error { code } }
		hook: createWebhookEndpoint(input: {idempotencyKey: "hook", url: "https://receiver.invalid", events: [HOLD_ENDED]}) { endpoint { id } }
	}`, nil, &created))
	require.NoError(t, admin.Do(`mutation { updateWebhookEndpoint(input: {id: "`+created.Hook.Endpoint.ID+`", enabled: false}) { error { code } } }`, nil, nil))
	makeHistory(t, g, false)
	require.Eventually(t, func() bool { return strings.Contains(answersOf(t, g), `"COMPLETED"`) }, time.Minute, 20*time.Millisecond)
	require.NoError(t, admin.Do(`mutation($id: ID!) {
		setWalletLimits(input: {walletId: $id, limits: {overdraft: "10", perDay: "0", timeZone: "Asia/Jakarta"}}) { error { code } }
		setWalletStatus(input: {walletId: $id, status: FROZEN}) { error { code } }
	}`, map[string]any{"id": ledger.WalletID("siti", "USD", ledger.MainWallet)}, nil))
	sh.save("rows.csv", importedRows)
	sh.run("import", "rows.csv", "--batch=opening")
	sh.save(fixtureAnswers, answersOf(t, g))
	require.NoError(t, g.Stop())
	sh.run("verify", "--checkpoint", fixtureCheckpoint)
	sh.run("backup", fixtureBackup)

	uri := mongotest.URI(t)
	sh.run("restore", fixtureBackup, "--store", uri)
	var dump strings.Builder
	for _, kind := range store.Kinds {
		var documents []bson.Raw
		cursor, err := databaseAt(t, uri).Collection(kind.Name).Find(t.Context(), bson.D{})
		require.NoError(t, err)
		require.NoError(t, cursor.All(t.Context(), &documents))
		require.NotEmpty(t, documents, "the fixture needs one of the %s", kind.Name)
		for _, document := range documents {
			fmt.Fprintln(&dump, kind.Name, document)
		}
	}
	sh.save(fixtureMongoDB, dump.String())
}

func databaseAt(t *testing.T, uri string) *mongo.Database {
	client, err := mongo.Connect(options.Client().ApplyURI(uri))
	require.NoError(t, err)
	t.Cleanup(func() { _ = client.Disconnect(t.Context()) })
	parsed, err := connstring.Parse(uri)
	require.NoError(t, err)
	return client.Database(parsed.Database)
}

func loadDump(t *testing.T, dump string) (uri string) {
	uri = mongotest.URI(t)
	db := databaseAt(t, uri)
	for line := range strings.Lines(dump) {
		collection, text, _ := strings.Cut(line, " ")
		var document bson.Raw
		require.NoError(t, bson.UnmarshalExtJSON([]byte(text), true, &document))
		_, err := db.Collection(collection).InsertOne(t.Context(), document)
		require.NoError(t, err)
	}
	return uri
}

func TestEveryStoredFormatStillOpens(t *testing.T) {
	testdata, err := filepath.Abs("testdata")
	require.NoError(t, err)
	folderOf := func(format int) string { return filepath.Join(testdata, fmt.Sprint("format", format)) }
	if *writeFixture {
		makeFixture(t, folderOf(store.CurrentFormat))
	}

	for format := 1; format <= store.CurrentFormat; format++ {
		for name, open := range map[string]func(sh shell) (store string){
			"sqlite":  func(sh shell) string { return sh.path(fixtureSQLite) },
			"mongodb": func(sh shell) string { return loadDump(sh.t, contentOf(sh.t, sh.path(fixtureMongoDB))) },
			"a backup moved to MongoDB and back": func(sh shell) string {
				uri := mongotest.URI(sh.t)
				sh.run("restore", fixtureBackup, "--store", uri)
				sh.run("backup", "moved.backup", "--store", uri)
				sh.run("restore", "moved.backup", "--store", "moved.db")
				return sh.path("moved.db")
			},
		} {
			t.Run(fmt.Sprint(format, " ", name), func(t *testing.T) {
				sh := newShell(t, "")
				require.NoError(t, os.CopyFS(sh.folder, os.DirFS(folderOf(format))))
				sh.store = open(sh)
				g := gateway.Serve(t, sh.store)

				makeHistory(t, g, true)
				assert.Contains(t, sh.run("import", "rows.csv", "--batch=opening"), "0 posted, 1 already posted")
				assert.JSONEq(t, contentOf(t, sh.path(fixtureAnswers)), answersOf(t, g))

				assert.Contains(t, sh.run("import", "rows.csv", "--batch=later"), "1 posted")
				assert.Contains(t, sh.run("verify", "--checkpoint", fixtureCheckpoint), "History has only grown")
			})
		}
	}
}
