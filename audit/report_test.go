package audit_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dompet/audit"
	"dompet/internal/sample"
	"dompet/ledger"
	"dompet/store"
	"dompet/store/storetest"
	"dompet/wallet"
)

func TestReportCountsWhatCrossesTheEdgeInItsPeriod(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db storetest.Database) {
		day := 1
		records := db.Open(t, store.Options{Now: func() time.Time { return time.Date(2027, 1, day, 0, 0, 0, 0, time.UTC) }})
		book := sample.On(t, records)
		topUp := book.Post("", sample.Move("", "budi", "100"), sample.Move("", "siti", "1"), sample.Move("budi", "", "11"))
		day = 2
		book.Post("", sample.Move("budi", "siti", "30"))
		book.Refund(book.Post("", sample.Move("budi", "", "8")), "3")
		book.Capture(book.Hold(sample.Move("budi", "", "20")), "2")
		day = 3
		book.Post("", ledger.Move{Kind: ledger.LegRefund, Transaction: topUp, Leg: new(1)})
		book.Post("", ledger.Movement(nil, &ledger.WalletRef{Owner: "budi"}, "JPY", "500"))

		for _, c := range []struct{ since, until, want string }{
			{"", "", "JPY 0 +500 -0 =500; USD 0 +10400 -2200 =8200"},
			{"", "2027-01-01", ""},
			{"2027-01-02", "2027-01-03", "USD 9000 +300 -1000 =8300"},
			{"2027-01-02T07:00:00+07:00", "2027-01-03T07:00:00+07:00", "USD 9000 +300 -1000 =8300"},
			{"2027-01-02T00:00:00.0001Z", "", "JPY 0 +500 -0 =500; USD 8300 +0 -100 =8200"},
		} {
			period, err := wallet.ParsePeriod(c.since, c.until)
			require.NoError(t, err)
			flows, err := audit.Report(t.Context(), records, period)
			require.NoError(t, err)
			var got []string
			for _, f := range flows {
				got = append(got, fmt.Sprintf("%s %v +%v -%v =%v", f.Asset, f.Opening, f.In, f.Out, f.Closing))
			}
			assert.Equal(t, c.want, strings.Join(got, "; "), "%s to %s", c.since, c.until)
		}
	})
}
