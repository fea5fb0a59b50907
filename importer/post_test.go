package importer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dompet/internal/sample"
	"dompet/ledger"
	"dompet/store"
	"dompet/store/storetest"
)

const (
	unkeyed = "from,to,asset,amount\n"
	keyed   = "from,to,asset,amount,key\n"
)

func check(file string, defined ...*ledger.Asset) (*Plan, error) {
	sheet, err := NewSheet(strings.NewReader(file), Format{})
	if err != nil {
		return nil, err
	}
	return Check(sheet, defined)
}

// post imports a file, and lists each refusal as its line and code.
func post(ctx context.Context, book sample.Book, file string, options Options) (tally Tally, refusals []string, err error) {
	plan, err := check(file)
	if err != nil {
		return tally, nil, err
	}
	options.OnRefusal = func(row Row, refusal *ledger.Refusal) {
		refusals = append(refusals, fmt.Sprint(row.Line, " ", refusal.Code))
	}
	if options.OnProgress == nil {
		options.OnProgress = func(Tally) {}
	}
	tally, err = plan.Post(ctx, book.Service, options)
	return tally, refusals, err
}

func requirePost(t *testing.T, book sample.Book, file string, options Options, want Tally, wantRefusals ...string) {
	t.Helper()
	tally, refusals, err := post(t.Context(), book, file, options)
	require.NoError(t, err)
	require.Equal(t, wantRefusals, refusals)
	require.Equal(t, want, tally)
}

func TestCheckListsEveryMalformedRow(t *testing.T) {
	_, err := check(keyed + "a,b,USD,1.50,k1\na,a,USD,1,k2\na,b,USD,0,k3\na,b,GEMS,1,k4\na,b,USD,25.000,k5\na,b,USD,1,k1\na,b,JPY,1.50,k6\n")
	assert.EqualError(t, err, `line 3: from and to are the same wallet
line 4: amount must be more than zero
line 5: "GEMS" is neither an ISO 4217 currency nor a defined asset
line 6: amount has 3 decimals, but the asset has 2
line 7: the key "k1" is already on line 2
line 8: amount has 2 decimals, but the asset has 0`)

	_, err = check(unkeyed + strings.Repeat("a,b,USD,x\n", 25))
	assert.ErrorContains(t, err, "and 5 more rows")
	_, err = check(unkeyed + ",a,USD,1\n,b,USD,2\n,Total,USD,3\n")
	assert.EqualError(t, err, "line 4: this row is the total of those above it, not a movement: delete it")
	_, err = check(unkeyed)
	assert.EqualError(t, err, "the file has a header but no rows")
}

func TestCheckSumsEachAsset(t *testing.T) {
	gems := &ledger.Asset{Head: ledger.Head{ID: "GEMS"}}
	plan, err := check(unkeyed+",a,usd,10\n,Total,USD,0.5\na,,USD,1.2500\na,b,gems,1500.00\n", gems)
	require.NoError(t, err)
	var got []string
	for _, total := range plan.Totals() {
		got = append(got, fmt.Sprintf("%s %d %v %v %v", total.Asset, total.Rows, &total.Deposits, &total.Withdrawals, &total.Transfers))
	}
	assert.Equal(t, []string{"GEMS 1 0 0 1500", "USD 3 1050 125 0"}, got)
}

func TestRunningAgainPostsOnlyWhatIsMissing(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db storetest.Database) {
		book, january := sample.On(t, db.Open(t, store.Options{})), Options{Batch: "january"}
		const file = unkeyed + ",firm,USD,10\n,007,USD,1\nfirm,007,USD,6\nfirm,007,USD,6\nfirm,siti,USD,1\n"
		requirePost(t, book, file, january, Tally{Posted: 3, Refused: 2}, "5 INSUFFICIENT_BALANCE", "6 NOT_FOUND")

		book.Post("", sample.Move("", "firm", "3"))
		const savedAgain = "Pay\nAmount;To;From;Asset\n10,00;firm;;usd\n\n1;007;;USD\n6;007;firm;USD\n6;007;firm;USD\n1;siti;firm;USD\n"
		requirePost(t, book, savedAgain, Options{Batch: "january", OpenWallets: true}, Tally{Posted: 2, AlreadyPosted: 3})
		requirePost(t, book, file, january, Tally{AlreadyPosted: 5})

		for _, edited := range []string{file + ",007,USD,1\n", strings.Replace(file, "10", "11", 1), keyed + ",firm,USD,10,1\n"} {
			_, _, err := post(t.Context(), book, edited, january)
			assert.ErrorContains(t, err, `the batch "january" was imported from a different file`)
		}
		assert.Equal(t, []string{"0.00", "13.00", "1.00"}, []string{book.Balance("firm"), book.Balance("007"), book.Balance("siti")})

		requirePost(t, book, unkeyed+",firm,USD,10\n", Options{Batch: "february"}, Tally{Posted: 1})
	})
}

func TestAKeyPaysOnceInAnyBatch(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db storetest.Database) {
		book, monday := sample.On(t, db.Open(t, store.Options{})), Options{Batch: "monday"}
		requirePost(t, book, keyed+",a,USD,5,k1\n,b,USD,5,k2\na,typo,USD,1,k3\n", monday, Tally{Posted: 2, Refused: 1}, "4 NOT_FOUND")
		requirePost(t, book, keyed+"a,b,USD,1,k3\n,a,USD,5,k1\n,b,USD,9,k2\n", monday, Tally{Posted: 1, AlreadyPosted: 1, Refused: 1}, "4 IDEMPOTENCY_KEY_REUSED")
		requirePost(t, book, keyed+",a,USD,5,k1\n,a,USD,5,k4\n", Options{Batch: "tuesday"}, Tally{Posted: 1, AlreadyPosted: 1, ByOtherBatches: 1})
		assert.Equal(t, []string{"9.00", "6.00"}, []string{book.Balance("a"), book.Balance("b")})
	})
}

// relay is rows of which each spends what the one before it brought, so they post only in order.
func relay(rows int) string {
	return unkeyed + ",a,USD,1\n" + strings.Repeat("a,b,USD,1\nb,a,USD,1\n", rows/2)
}

func TestAnInterruptedImportIsFinishedByRacingOnes(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db storetest.Database) {
		book, file := sample.On(t, db.Open(t, store.Options{})), relay(1400)
		ctx, interrupt := context.WithCancel(t.Context())
		tally, _, err := post(ctx, book, file, Options{Batch: "b", OpenWallets: true, OnProgress: func(Tally) { interrupt() }})
		require.ErrorContains(t, err, "stopped at line 1002")

		var posted atomic.Int64
		var racers sync.WaitGroup
		for range 2 {
			other := sample.On(t, db.Open(t, store.Options{}))
			racers.Go(func() {
				tally, refusals, err := post(t.Context(), other, file, Options{Batch: "b"})
				assert.NoError(t, err)
				assert.Empty(t, refusals)
				posted.Add(int64(tally.Posted))
			})
		}
		racers.Wait()

		assert.Equal(t, 1401, tally.Posted+int(posted.Load()))
		assert.Equal(t, []string{"1.00", "0.00"}, []string{book.Balance("a"), book.Balance("b")})
	})
}

// deafEngine loses the acknowledgement of every large commit that writes.
type deafEngine struct{ store.Engine }

func (e deafEngine) Commit(ctx context.Context, changes []store.Change) error {
	if err := e.Engine.Commit(ctx, changes); err != nil || len(changes) < 1000 || !slices.ContainsFunc(changes, store.Change.Writes) {
		return err
	}
	return errors.New("the connection broke")
}

func TestACommitOfUnknownOutcomeIsNotPostedTwice(t *testing.T) {
	book := sample.On(t, storetest.OpenOn(t, deafEngine{storetest.SQLite(t).Engine(t)}, store.Options{}))
	requirePost(t, book, unkeyed+strings.Repeat(",a,USD,1\n", 1300), Options{Batch: "b"}, Tally{Posted: 300, AlreadyPosted: 1000})
	assert.Equal(t, "1300.00", book.Balance("a"))
}
