package mongodb

import (
	"cmp"
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"dompet/internal/mongotest"
	"dompet/ledger"
	"dompet/store"
)

func open(t *testing.T, uri string) *Engine {
	engine, err := Open(t.Context(), uri)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, engine.Close()) })
	require.NoError(t, engine.Prepare(t.Context(), store.Kinds...))
	return engine
}

// These are all the shapes of query that the engine has, so no API call can scan a collection.
func TestEveryQueryUsesAnIndex(t *testing.T) {
	t.Parallel()
	engine := open(t, mongotest.URI(t))
	requireIndexed := func(kind *store.Kind, filter, order bson.D) {
		find := bson.D{{Key: "find", Value: kind.Name}, {Key: "filter", Value: filter}, {Key: "sort", Value: order}}
		reply, err := engine.db.RunCommand(t.Context(), bson.D{{Key: "explain", Value: find}}).Raw()
		require.NoError(t, err)
		plan := reply.Lookup("queryPlanner", "winningPlan").String()
		require.Regexp(t, "IXSCAN|IDHACK", plan, find)
		require.NotRegexp(t, `COLLSCAN|"SORT"`, plan, find)
	}
	for _, kind := range store.Kinds {
		requireIndexed(kind, byIDs([]string{"a"}), bson.D{})
		requireIndexed(kind, byIDs([]string{"a", "b"}), bson.D{})
		for _, index := range append([]*store.Index{kind.ByID}, kind.Indexes...) {
			for _, span := range []store.Range{{}, {To: "z"}, {Descending: true}, {To: "z", Descending: true}} {
				span.Index = index
				filter, order := scanQuery(span)
				requireIndexed(kind, filter, order)
			}
		}
	}
}

func TestAStandaloneServerIsRefusedWithTheFix(t *testing.T) {
	t.Parallel()
	_, err := Open(t.Context(), mongotest.StandaloneURI(t))
	require.ErrorContains(t, err, "--replSet")
}

func TestAnOldServerIsRefusedWithTheFix(t *testing.T) {
	require.ErrorContains(t, server{SetName: "rs0", Version: "8.0.11", VersionArray: []int{8, 0, 11, 0}}.check(), "upgrade to 8.0.12")
	require.NoError(t, server{SetName: "rs0", VersionArray: []int{8, 0, 12, 0}}.check())
}

func TestAURIMustNameADatabase(t *testing.T) {
	_, err := Open(t.Context(), "mongodb://127.0.0.1")
	require.ErrorContains(t, err, "names no database")
}

// The test server has no secondary and no fifty members, so obeying this URI would fail.
func TestTheURICannotWeakenReadsOrWrites(t *testing.T) {
	t.Parallel()
	engine := open(t, mongotest.URI(t)+"&readPreference=secondary&w=50&readConcernLevel=available")
	w := &ledger.Wallet{Head: ledger.Head{ID: "a", Version: 1}}
	require.NoError(t, engine.Commit(t.Context(), []store.Change{{Key: store.Wallets.Key("a"), New: w}}))
	for _, reader := range []store.Reader{engine.Current(), engine.Recent()} {
		found, err := store.Wallets.Find(t.Context(), reader, "a")
		require.NoError(t, err)
		require.Equal(t, w, found)
	}
}

func TestTheServerOpensWalletsAndAddsToBalances(t *testing.T) {
	before := &ledger.Wallet{Head: ledger.Head{ID: "a", Version: 1}, Balance: ledger.Units(100)}
	after := &ledger.Wallet{Head: ledger.Head{ID: "a", Version: 2}, Balance: ledger.Units(75)}
	operand := func(change store.Change, path ...string) string {
		change.Key = store.Wallets.Key("a")
		var writes bulk
		require.NoError(t, write(&writes, change, byComparison))
		command, err := bson.Marshal(writes.batches[0].command("dompet"))
		require.NoError(t, err)
		return bson.Raw(command).Lookup("ops", "0", "updateMods").Document().Lookup(path...).Decimal128().String()
	}
	require.Equal(t, "100", operand(store.Change{New: before}, "$setOnInsert", "balance"))
	require.Equal(t, "-25", operand(store.Change{Old: before, New: after}, "$inc", "balance"))
}

func TestAnUpdateThatChangesNothingErasesNothing(t *testing.T) {
	engine := open(t, mongotest.URI(t))
	key, stored := store.Wallets.Key("a"), ledger.Wallet{Head: ledger.Head{ID: "a", Version: 1}, Balance: ledger.Units(100)}
	require.NoError(t, engine.Commit(t.Context(), []store.Change{{Key: key, New: &stored}}))
	require.ErrorAs(t, engine.Commit(t.Context(), []store.Change{{Key: key, Old: &stored, New: new(stored)}}), new(*store.RecordError))
	found, err := store.Wallets.Find(t.Context(), engine.Current(), "a")
	require.NoError(t, err)
	require.Equal(t, &stored, found)
}

// The driver's omitempty drops a pointer to a zero amount, which would turn a limit of zero into no limit.
func TestNoAmountIsOmittedForBeingZero(t *testing.T) {
	var walk func(reflect.Type)
	walk = func(typ reflect.Type) {
		switch typ.Kind() {
		case reflect.Pointer, reflect.Slice:
			walk(typ.Elem())
		case reflect.Struct:
			for field := range typ.Fields() {
				if field.Type == reflect.TypeFor[*ledger.Amount]() {
					require.NotContains(t, cmp.Or(field.Tag.Get("bson"), field.Tag.Get("json")), "omitempty", field.Name)
				} else if field.IsExported() {
					walk(field.Type)
				}
			}
		}
	}
	for _, kind := range store.Kinds {
		walk(reflect.TypeOf(kind.New()))
	}
}
