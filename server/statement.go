package server

import (
	"context"
	"encoding/csv"
	"errors"
	"io"
	"log/slog"
	"mime"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"dompet/internal/spreadsheet"
	"dompet/ledger"
	"dompet/store"
	"dompet/wallet"
)

// byteOrderMark tells Excel that the text is UTF-8.
const byteOrderMark = "\ufeff"

// serveStatement streams a wallet's statement to whoever may read the wallet.
func (s *Server) serveStatement(w http.ResponseWriter, r *http.Request) {
	s.serveAdmitted(w, r, s.sendStatement)
}

func (s *Server) sendStatement(w http.ResponseWriter, r *http.Request, ticket *ticket) *failure {
	ctx := r.Context()
	if ticket.caller.Anonymous() {
		return unauthenticated("a statement needs a token")
	}
	// The plus of an offset is often left unescaped, and no bound holds a space.
	query, err := url.ParseQuery(strings.ReplaceAll(r.URL.RawQuery, "+", "%2B"))
	if err != nil {
		return malformed("the URL is malformed: %v", err)
	}
	period, err := wallet.ParsePeriod(query.Get("since"), query.Get("until"))
	if err != nil {
		return malformed("%v", err)
	}
	if failed := ticket.takeCostlyTurn(ctx); failed != nil {
		return failed
	}
	statement, err := s.Wallets.Statement(ctx, ticket.caller, r.PathValue("id"), period)
	switch {
	case errors.Is(err, store.ErrUnavailable):
		return unavailable("the store is unavailable")
	case err != nil:
		return internal(ctx, ticket, err)
	case statement == nil:
		return fail(http.StatusNotFound, string(ledger.CodeNotFound), "there is no such wallet")
	}

	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": "statement-" + statement.Wallet.ID + ".csv"}))
	w.Header()["Cache-Control"] = noStore
	if err := writeStatement(w, statement, period, func(lines int) error { return pace(ctx, w, ticket, lines) }); err != nil {
		slog.WarnContext(ctx, "statement cut short", "request_id", ticket.id, "error", err)
		panic(http.ErrAbortHandler) // A response that ended cleanly would pass for the whole statement.
	}
	return nil
}

// pace charges for a page of lines, and waits so that the caller keeps half their allowance for other requests.
func pace(ctx context.Context, w http.ResponseWriter, ticket *ticket, lines int) error {
	ticket.spend(lines * pageRowPoints)
	ticket.account.await(ctx, burstRequests*requestPoints/2)
	return http.NewResponseController(w).SetWriteDeadline(time.Now().Add(writeTimeout))
}

func writeStatement(w io.Writer, statement *wallet.Statement, period wallet.Period, beforePage func(lines int) error) error {
	out := csv.NewWriter(w)
	asset, scale := spreadsheet.Text(statement.Wallet.Asset), statement.Wallet.Scale
	balanceRow := func(kind string, at *ledger.Instant, balance ledger.Amount) []string {
		row := []string{"", "", kind, "", "", "", "", balance.Format(scale), asset, ""}
		if at != nil {
			row[0] = at.String()
		}
		return row
	}
	rows := [][]string{
		{byteOrderMark + "time", "sequence", "kind", "counterparty", "memo", "reference", "amount", "balance", "asset", "transaction"},
		balanceRow("OPENING", period.Since, statement.Opening),
	}
	for lines, err := range statement.Pages {
		if err != nil {
			return err
		}
		for _, line := range lines {
			rows = append(rows, []string{
				line.CreatedAt.String(), strconv.FormatInt(line.Sequence(), 10), string(line.Kind),
				spreadsheet.Text(line.Counterparty), spreadsheet.Text(line.Memo), spreadsheet.Text(line.Reference),
				line.Amount.Format(scale), line.BalanceAfter.Format(scale), asset, line.Transaction,
			})
		}
		if err := errors.Join(beforePage(len(lines)), out.WriteAll(rows)); err != nil {
			return err
		}
		rows = rows[:0]
	}
	return out.WriteAll(append(rows, balanceRow("CLOSING", period.Until, statement.Closing)))
}
