package backup_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dompet/audit"
	"dompet/backup"
	"dompet/internal/mongotest"
	"dompet/internal/sample"
	"dompet/ledger"
	"dompet/store"
	"dompet/store/storetest"
	"dompet/wallet"
)

func write(t *testing.T, engine store.Engine) []byte {
	var file bytes.Buffer
	_, err := backup.Write(t.Context(), engine, &file)
	require.NoError(t, err)
	return file.Bytes()
}

func restore(t *testing.T, db storetest.Database, file []byte) (backup.Restored, error) {
	engine := db.Engine(t)
	defer engine.Close()
	return backup.Restore(t.Context(), engine, bytes.NewReader(file))
}

func smallBackup(t *testing.T) []byte {
	records := storetest.SQLite(t).Open(t, store.Options{})
	book := sample.On(t, records)
	_, err := book.CreateEndpoint(t.Context(), sample.Admin, "hook", ledger.Endpoint{
		URL: "https://receiver.invalid", Events: []ledger.EventType{ledger.TransactionPosted}, Mode: ledger.AtLeastOnce,
	})
	require.NoError(t, err)
	book.Post("", sample.Move("", "budi", "100"))
	return write(t, records.Engine())
}

// busyEngine has something committed between any two reads of a snapshot.
type busyEngine struct {
	store.Engine
	meanwhile func()
}

type busyReader struct {
	store.Reader
	meanwhile func()
}

func (e busyEngine) Snapshot(ctx context.Context, read func(store.Reader) error) error {
	return e.Engine.Snapshot(ctx, func(r store.Reader) error { return read(busyReader{r, e.meanwhile}) })
}

func (r busyReader) Scan(ctx context.Context, span store.Range) ([]store.Record, error) {
	defer r.meanwhile()
	return r.Reader.Scan(ctx, span)
}

func TestABackupOfABusyStoreIsOneMoment(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db storetest.Database) {
		records := db.Open(t, store.Options{})
		book := sample.On(t, records)
		for i := range 11 {
			moves := make([]ledger.Move, 100)
			for j := range moves {
				moves[j] = sample.Move("", fmt.Sprint("owner", i, "-", j), "1")
			}
			book.Post("", moves...)
		}
		file := write(t, busyEngine{records.Engine(), func() { book.Post("", sample.Move("", "owner0-0", "1")) }})

		target := storetest.SQLite(t)
		_, err := restore(t, target, file)
		require.NoError(t, err)
		result, err := audit.Verify(t.Context(), target.Open(t, store.Options{}).Engine(), audit.Checkpoints{})
		require.NoError(t, err)
		assert.Empty(t, result.Faults)
		assert.Equal(t, []int{1100, 11}, []int{result.Wallets, result.Transactions})
	})
}

func TestABackupThatOutlivesItsSnapshotFailsAndNamesTheSetting(t *testing.T) {
	mongotest.RequireMongod(t)
	set, err := mongotest.StartReplicaSet(t.Context(), t.TempDir(), "forgetful", 1, "--setParameter", "minSnapshotHistoryWindowInSeconds=0")
	require.NoError(t, err)
	t.Cleanup(set.Kill)
	records := storetest.Database{Location: mongotest.WithDatabase(set.URI(), "dompet"), MongoDB: true}.Open(t, store.Options{})
	busy := busyEngine{records.Engine(), func() { sample.On(t, records).Post("", sample.Move("", "budi", "1")) }}

	var file bytes.Buffer
	for deadline := time.Now().Add(time.Minute); err == nil && time.Now().Before(deadline); {
		file.Reset()
		_, err = backup.Write(t.Context(), busy, &file)
	}

	assert.ErrorContains(t, err, "minSnapshotHistoryWindowInSeconds")
	assert.Error(t, backup.Check(&file))
}

func TestRestoreDisablesEndpointsAndRefusesASecondTime(t *testing.T) {
	file := smallBackup(t)
	storetest.Each(t, func(t *testing.T, db storetest.Database) {
		restored, err := restore(t, db, file)
		require.NoError(t, err)
		assert.Equal(t, 1, restored.DisabledEndpoints)
		_, err = restore(t, db, file)
		assert.ErrorContains(t, err, "a store exists here already")

		book := sample.On(t, db.Open(t, store.Options{}))
		endpoints, err := book.Endpoints(t.Context(), sample.Admin)
		require.NoError(t, err)
		assert.False(t, endpoints[0].Enabled)
		assert.Equal(t, "100.00", book.Balance("budi"))
	})
}

func TestARestoredStoreDoesNotRepeatWhatMayBeSentOnlyOnce(t *testing.T) {
	records := storetest.SQLite(t).Open(t, store.Options{})
	original := sample.On(t, records)
	endpoints := map[ledger.DeliveryMode]*ledger.Endpoint{}
	for _, mode := range []ledger.DeliveryMode{ledger.AtLeastOnce, ledger.AtMostOnce} {
		hooked, err := original.CreateEndpoint(t.Context(), sample.Admin, string(mode), ledger.Endpoint{
			URL: "https://receiver.invalid", Events: []ledger.EventType{ledger.TransactionPosted}, Mode: mode,
		})
		require.NoError(t, err)
		endpoints[mode] = hooked.Endpoint
	}
	original.Post("", sample.Move("", "budi", "100"))
	target := storetest.SQLite(t)
	_, err := restore(t, target, write(t, records.Engine()))
	require.NoError(t, err)

	book := sample.On(t, target.Open(t, store.Options{}))
	claim := func(mode ledger.DeliveryMode) []wallet.Claim {
		_, err := book.UpdateEndpoint(t.Context(), sample.Admin, endpoints[mode].ID, wallet.EndpointChange{Enabled: new(true)})
		require.NoError(t, err)
		claims, err := book.Exchange(t.Context(), endpoints[mode].ID, nil, 1)
		require.NoError(t, err)
		return claims
	}
	assert.Len(t, claim(ledger.AtLeastOnce), 1)
	require.Empty(t, claim(ledger.AtMostOnce), "the original may have sent it since the backup")

	parked, err := book.Deliveries(t.Context(), endpoints[ledger.AtMostOnce], new(ledger.DeliveryUncertain), store.Paging{First: 1})
	require.NoError(t, err)
	require.Len(t, parked.Items, 1)
	_, err = book.Redeliver(t.Context(), sample.Admin, parked.Items[0].ID, nil)
	require.NoError(t, err)
	assert.Len(t, claim(ledger.AtMostOnce), 1)
}

func TestAnUnfinishedRestoreCannotBeOpened(t *testing.T) {
	file := smallBackup(t)
	storetest.Each(t, func(t *testing.T, db storetest.Database) {
		_, err := restore(t, db, file[:len(file)-1])
		require.ErrorContains(t, err, "cut short")

		_, err = store.Open(t.Context(), db.Engine(t), store.Options{})
		assert.ErrorContains(t, err, "a restore into this store has not finished")
	})
}

func TestCheckFindsAnyCutOrEdit(t *testing.T) {
	file := smallBackup(t)
	require.NoError(t, backup.Check(bytes.NewReader(file)))
	for length := range file {
		require.Error(t, backup.Check(bytes.NewReader(file[:length])), "cut to %d bytes", length)
	}

	unzipped, err := gzip.NewReader(bytes.NewReader(file))
	require.NoError(t, err)
	content, err := io.ReadAll(unzipped)
	require.NoError(t, err)
	text, lines := string(content), strings.SplitAfter(string(content), "\n")
	for edited, says := range map[string]string{
		strings.Replace(text, `"10000"`, `"90000"`, 1):    "its checksum does not match",
		strings.Replace(text, lines[2], "", 1):            "its checksum does not match",
		text + lines[2]:                                   "its checksum does not match",
		strings.TrimSuffix(text, lines[len(lines)-2]):     "cut short",
		strings.Replace(text, "backup 1", "backup 99", 1): "upgrade dompet",
		"from,to,asset,amount\n":                          "not a Dompet backup",
	} {
		var zipped bytes.Buffer
		zipper := gzip.NewWriter(&zipped)
		_, err := io.WriteString(zipper, edited)
		require.NoError(t, errors.Join(err, zipper.Close()))
		assert.ErrorContains(t, backup.Check(&zipped), says)
	}
}
