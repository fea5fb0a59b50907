package server

import (
	"encoding/csv"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dompet/auth"
	"dompet/internal/sample"
	"dompet/ledger"
	"dompet/store"
	"dompet/store/storetest"
)

func startOn(t *testing.T, book sample.Book) *gateway {
	return start(t, func(s *Server) { s.Wallets = book.Service })
}

func (g *gateway) statement(authorization, walletID, query string) (status int, body string, err error) {
	request, err := http.NewRequestWithContext(g.t.Context(), http.MethodGet, "http://"+g.address+"/wallets/"+walletID+"/statement.csv?"+query, nil)
	require.NoError(g.t, err)
	request.Header.Set("Authorization", authorization)
	response, err := http.DefaultClient.Do(request)
	require.NoError(g.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return response.StatusCode, string(text), err
}

func TestAStatementHasItsPeriodBetweenTwoBalances(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db storetest.Database) {
		day := 1
		book := sample.On(t, db.Open(t, store.Options{Now: func() time.Time { return time.Date(2027, 1, day, 0, 0, 0, 0, time.UTC) }}))
		book.Post("", sample.Move("", "budi", "100"), sample.Move("", "@siti", "9"))
		day = 2
		rent := book.Post("=1+1", sample.Move("@siti", "", "1"), sample.Move("budi", "@siti", "30.5"))
		cash := book.Post(`½, "cash"`, sample.Move("budi", "", "2"))
		day = 3
		book.Post("", sample.Move("", "budi", "1"))
		g := startOn(t, book)
		const header = "\ufefftime,sequence,kind,counterparty,memo,reference,amount,balance,asset,transaction\n"

		_, body, err := g.statement(budi, sample.WalletID("budi"), "since=2027-01-02T07:00:00+07:00&until=2027-01-03")
		require.NoError(t, err)
		assert.Equal(t, header+`2027-01-02T00:00:00.000Z,,OPENING,,,,,100.00,USD,
2027-01-02T00:00:00.000Z,2,TRANSFER,'@siti,'=1+1,,-30.50,69.50,USD,`+rent+`
2027-01-02T00:00:00.000Z,3,WITHDRAWAL,,"½, ""cash""",,-2.00,67.50,USD,`+cash+`
2027-01-03T00:00:00.000Z,,CLOSING,,,,,67.50,USD,
`, body)

		_, body, err = g.statement(budi, sample.WalletID("budi"), "since=2027-02-01&until=")
		require.NoError(t, err)
		assert.Equal(t, header+"2027-02-01T00:00:00.000Z,,OPENING,,,,,68.50,USD,\n,,CLOSING,,,,,68.50,USD,\n", body)
	})
}

func TestAStatementIsForWhoeverMayReadTheWallet(t *testing.T) {
	book := sample.On(t, storetest.SQLite(t).Open(t, store.Options{}))
	book.Post("", sample.Move("", "budi", "1"))
	g, id := startOn(t, book), sample.WalletID("budi")

	for _, c := range []struct {
		authorization, wallet, query string
		status                       int
		says                         string
	}{
		{budi, id, "", http.StatusOK, "CLOSING"},
		{bearerFor("audit", auth.Read, time.Hour), id, "", http.StatusOK, "CLOSING"},
		{bearerFor("siti", auth.Owner, time.Hour), id, "", http.StatusNotFound, "no such wallet"},
		{budi, "wal_%00", "", http.StatusNotFound, "no such wallet"},
		{"", id, "", http.StatusUnauthorized, "needs a token"},
		{"Bearer nonsense", id, "", http.StatusUnauthorized, "the token is refused"},
		{budi, id, "since=01/02/2027", http.StatusBadRequest, "since must be a date"},
		{budi, id, "since=2027-01-02&until=2027-01-01", http.StatusBadRequest, "until must not be before since"},
	} {
		status, body, err := g.statement(c.authorization, c.wallet, c.query)
		require.NoError(t, err)
		assert.Equal(t, c.status, status, c.says)
		assert.Contains(t, body, c.says)
	}
}

func TestALongStatementIsWholeOrBrokenOff(t *testing.T) {
	records := storetest.SQLite(t).Open(t, store.Options{})
	book, id := sample.On(t, records), sample.WalletID("budi")
	for range 11 {
		moves := make([]ledger.Move, 100)
		for i := range moves {
			moves[i] = sample.Move("", "budi", "1")
		}
		book.Post("", moves...)
	}
	g := startOn(t, book)

	_, body, err := g.statement(budi, id, "")
	require.NoError(t, err)
	rows, err := csv.NewReader(strings.NewReader(body)).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 1103)
	for i, row := range rows[1:1102] {
		require.Equal(t, fmt.Sprint(i, ".00"), row[7])
	}

	entry, err := store.Entries.Find(t.Context(), records, ledger.EntryID(id, 1050))
	require.NoError(t, err)
	require.NoError(t, records.Engine().Commit(t.Context(), []store.Change{{Key: store.Entries.Key(entry.ID), Old: entry}}))
	_, body, err = g.statement(budi, id, "")
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
	assert.NotContains(t, body, "CLOSING")
}
