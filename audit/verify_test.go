package audit_test

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/x/mongo/driver/connstring"

	"dompet/audit"
	"dompet/internal/sample"
	"dompet/ledger"
	"dompet/store"
	"dompet/store/storetest"
	"dompet/wallet"
)

// scene is a sound ledger: budi has four entries, siti four, and ayu one.
type scene struct {
	sample.Book
	engine                         store.Engine
	payment, refund, hold, another string
}

func newScene(t *testing.T, db storetest.Database) scene {
	records := db.Open(t, store.Options{})
	s := scene{Book: sample.On(t, records), engine: records.Engine()}
	s.Post("", sample.Move("", "budi", "100"), sample.Move("", "siti", "1"))
	s.payment = s.Post("rent", sample.Move("budi", "siti", "30"))
	s.refund = s.Refund(s.payment, "5")
	s.hold, s.another = s.Hold(sample.Move("budi", "siti", "20")), s.Hold(sample.Move("budi", "", "20"))
	s.Capture(s.hold, "8")
	s.Post("", sample.Move("", "ayu", "7"))
	return s
}

func (s scene) verify(t *testing.T, checkpoints audit.Checkpoints) audit.Result {
	result, err := audit.Verify(t.Context(), s.engine, checkpoints)
	require.NoError(t, err)
	return result
}

// edit changes a record behind the gateway's back until the test ends. A nil change deletes it.
func edit[T any](t *testing.T, engine store.Engine, table store.Table[T], id string, change func(*T)) {
	find := func() store.Record {
		found, err := table.Find(t.Context(), engine.Current(), id)
		require.NoError(t, err)
		require.NotNil(t, found)
		return any(found).(store.Record)
	}
	before, after := find(), store.Record(nil)
	if change != nil {
		after = find()
		change(table.Of(after))
	}
	commit := func(from, to store.Record) {
		require.NoError(t, engine.Commit(context.Background(), []store.Change{{Key: table.Key(id), Old: from, New: to}}))
	}
	commit(before, after)
	t.Cleanup(func() { commit(after, before) })
}

func blamed(result audit.Result) (owners []string) {
	for _, owner := range []string{"ayu", "budi", "siti"} {
		if slices.ContainsFunc(result.Faults, func(f audit.Fault) bool { return f.ID == sample.WalletID(owner) }) {
			owners = append(owners, owner)
		}
	}
	return owners
}

var (
	budi = sample.WalletID("budi")
	cent = ledger.Units(1)
)

func TestVerifyNamesTheWalletAtFault(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db storetest.Database) {
		s := newScene(t, db)
		sound := s.verify(t, audit.Checkpoints{})
		require.Empty(t, sound.Faults)
		assert.Equal(t, []int{3, 5, 9, 2}, []int{sound.Wallets, sound.Transactions, sound.Entries, sound.Holds})
		assert.Equal(t, "108.00", audit.Format(sound.Totals[0].Units, sound.Totals[0].Denomination))

		wallet := func(change func(*ledger.Wallet)) func(*testing.T) {
			return func(t *testing.T) { edit(t, s.engine, store.Wallets, budi, change) }
		}
		entry := func(sequence int64, change func(*ledger.Entry)) func(*testing.T) {
			return func(t *testing.T) { edit(t, s.engine, store.Entries, ledger.EntryID(budi, sequence), change) }
		}
		receipt := func(id string, change func(*ledger.Receipt)) func(*testing.T) {
			return func(t *testing.T) { edit(t, s.engine, store.Receipts, ledger.ReceiptOf(id), change) }
		}
		hold := func(id string, change func(*ledger.Hold)) func(*testing.T) {
			return func(t *testing.T) { edit(t, s.engine, store.Holds, id, change) }
		}
		for _, c := range []struct {
			damage       func(*testing.T)
			owners, says string
		}{
			{wallet(func(w *ledger.Wallet) { w.Balance = w.Balance.Add(cent) }), "budi", "its balance is 67.01 USD, but its entries add up to 67.00 USD"},
			{wallet(func(w *ledger.Wallet) { w.Balance = cent }), "budi", "its wallets hold 41.01, but money in less money out is 108.00"},
			{wallet(func(w *ledger.Wallet) { w.Held = cent }), "budi", "it has 0.01 USD held, but its pending holds reserve 32.00 USD"},
			{wallet(func(w *ledger.Wallet) { w.Owner = "eve" }), "budi", "its owner, asset or name"},
			{wallet(func(w *ledger.Wallet) { w.Scale = 0 }), "budi", "no asset USD with its scale of 0"},
			{wallet(func(w *ledger.Wallet) { w.Hash = "0" }), "budi", "its hash is not that of its last entry"},
			{wallet(func(w *ledger.Wallet) { w.Sequence = 1 << 50 }), "budi", "entry 5 is missing"},
			{wallet(func(w *ledger.Wallet) { w.Sequence = 3 }), "budi", "entry 4 exists"},
			{wallet(nil), "budi", "but does not exist"},
			{func(t *testing.T) { edit(t, s.engine, store.Wallets, sample.WalletID("ayu"), nil) }, "ayu", "it has entries, but does not exist"},
			{entry(2, func(e *ledger.Entry) { e.Amount = cent.Neg() }), "budi", "entry 2 is for -0.01 USD"},
			{entry(2, func(e *ledger.Entry) { e.BalanceAfter = cent }), "budi", "entry 2 leaves 0.01 USD, but the entries add up to 70.00 USD"},
			{entry(2, func(e *ledger.Entry) { e.CreatedAt-- }), "budi", "entry 2 is dated"},
			{entry(2, func(e *ledger.Entry) { e.Hash = "0" }), "budi", "the hash of entry 2"},
			{entry(2, func(e *ledger.Entry) { e.Leg = 9 }), "budi", "entry 2"},
			{entry(2, nil), "budi", "entry 2 is missing"},
			{entry(4, nil), "budi", "entry 4 is missing"},
			{receipt(s.payment, func(r *ledger.Receipt) { r.Transaction.Memo = "gift" }), "budi siti", "the hash of entry 2"},
			{receipt(s.payment, func(r *ledger.Receipt) { r.Transaction.Legs[0].Refunded = ledger.Units(600) }), "budi siti", "its refunds add up to 5.00 USD"},
			{receipt(s.payment, func(r *ledger.Receipt) { r.Transaction.Legs[0].Refunded = ledger.Amount{} }), "budi siti", "which does not count it"},
			{receipt(s.refund, nil), "budi siti", s.refund + ", which is missing"},
			{hold(s.hold, func(h *ledger.Hold) { h.Status = ledger.HoldReleased }), "budi", "its pending holds reserve 20.00 USD"},
			{hold(s.hold, func(h *ledger.Hold) { h.Amount, h.Captured = ledger.Units(1200), ledger.Amount{} }), "budi", "its captures (8.00 USD in all)"},
			{func(t *testing.T) {
				hold(s.hold, func(h *ledger.Hold) { h.Captured = ledger.Amount{} })(t)
				hold(s.another, func(h *ledger.Hold) { h.Captured = ledger.Units(800) })(t)
			}, "budi", "are not those that its holds record"},
		} {
			t.Run(c.says, func(t *testing.T) {
				c.damage(t)
				result := s.verify(t, audit.Checkpoints{})
				assert.Equal(t, strings.Fields(c.owners), blamed(result))
				assert.Contains(t, fmt.Sprint(result.Faults), c.says)
			})
		}
	})
}

// garble puts text where a record has an amount, as a slip in the database's shell would.
func garble(t *testing.T, db storetest.Database, key store.Key, field string) {
	if db.MongoDB {
		client, err := mongo.Connect(options.Client().ApplyURI(db.Location))
		require.NoError(t, err)
		defer client.Disconnect(t.Context())
		uri, err := connstring.Parse(db.Location)
		require.NoError(t, err)
		_, err = client.Database(uri.Database).Collection(key.Kind.Name).UpdateByID(t.Context(), key.ID, bson.M{"$set": bson.M{field: "lots"}})
		require.NoError(t, err)
		return
	}
	file, err := sql.Open("sqlite", db.Location)
	require.NoError(t, err)
	defer file.Close()
	_, err = file.Exec("UPDATE "+key.Kind.Name+" SET record = json_set(record, ?, 'lots') WHERE id = ?", "$."+field, key.ID)
	require.NoError(t, err)
}

func TestVerifyReadsOnPastRecordsThatDoNotDecode(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db storetest.Database) {
		s := newScene(t, db)
		garble(t, db, store.Entries.Key(ledger.EntryID(budi, 2)), "amount")
		garble(t, db, store.Wallets.Key(sample.WalletID("ayu")), "held")

		result := s.verify(t, audit.Checkpoints{})

		assert.Equal(t, []string{"ayu", "budi"}, blamed(result))
		assert.Contains(t, fmt.Sprint(result.Faults), sample.WalletID("ayu")+": it cannot be read")
		assert.Equal(t, 7, result.Entries)
	})
}

func TestVerifyFindsNoFaultInABusyStore(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db storetest.Database) {
		s := newScene(t, db)
		var many []wallet.PostRequest
		for i := range 1000 {
			many = append(many, wallet.PostRequest{Key: fmt.Sprint(i), Moves: []ledger.Move{sample.Move("", fmt.Sprint("owner", i%3), "1")}})
		}
		_, err := s.PostMany(t.Context(), sample.Admin, many)
		require.NoError(t, err)

		var writer sync.WaitGroup
		stop := make(chan struct{})
		writer.Go(func() {
			for i := 0; ; i++ {
				owner := fmt.Sprint("new", i)
				s.Refund(s.Post("", sample.Move("", owner, "5")), "1")
				s.Capture(s.Hold(sample.Move(owner, "siti", "2")), "1")
				select {
				case <-stop:
					return
				default:
				}
			}
		})
		defer writer.Wait()
		defer close(stop)

		for wallets := 0; wallets < 15; {
			result := s.verify(t, audit.Checkpoints{})
			require.Empty(t, result.Faults)
			require.Greater(t, result.Entries, 1000)
			wallets = result.Wallets
		}
	})
}

func TestACheckpointCatchesHistoryThatWasRewrittenWithItsHashes(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db storetest.Database) {
		s, ayu := newScene(t, db), sample.WalletID("ayu")
		var checkpoint bytes.Buffer
		s.verify(t, audit.Checkpoints{Next: &checkpoint})
		since := func() audit.Checkpoints { return audit.Checkpoints{Earlier: bytes.NewReader(checkpoint.Bytes())} }
		s.Post("", sample.Move("budi", "siti", "1"))
		require.Empty(t, s.verify(t, since()).Faults)

		first, err := store.Entries.Find(t.Context(), s.engine.Current(), ledger.EntryID(ayu, 1))
		require.NoError(t, err)
		var hash ledger.Digest
		edit(t, s.engine, store.Receipts, ledger.ReceiptOf(first.Transaction), func(r *ledger.Receipt) {
			r.Transaction.Memo = "rewritten"
			hash = first.Chain("", r.Transaction.Digest())
		})
		edit(t, s.engine, store.Entries, first.ID, func(e *ledger.Entry) { e.Hash = hash })
		edit(t, s.engine, store.Wallets, ayu, func(w *ledger.Wallet) { w.Hash = hash })

		assert.Empty(t, s.verify(t, audit.Checkpoints{}).Faults)
		assert.Equal(t, []string{"ayu"}, blamed(s.verify(t, since())))

		lines := strings.SplitAfter(checkpoint.String(), "\n")
		for _, altered := range [][]string{nil, lines[:3], slices.Delete(slices.Clone(lines), 1, 2), lines[1:]} {
			_, err := audit.Verify(t.Context(), s.engine, audit.Checkpoints{Earlier: strings.NewReader(strings.Join(altered, ""))})
			assert.ErrorContains(t, err, "the checkpoint file is")
		}
	})
}
