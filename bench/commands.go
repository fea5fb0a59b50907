package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"dompet/auth"
	"dompet/internal/gateway"
	"dompet/internal/process"
)

// commands runs each command at two sizes, each on a new store, so that a cost that is not linear shows in the rate.
func commands(ctx context.Context, b *bench) error {
	b.Keep, b.Transactions = "", 0
	for _, rows := range []int{b.scaled(100_000), b.scaled(1_000_000)} {
		if err := onRig(func(ctx context.Context, r *rig) error { return r.commandsAt(ctx, rows) })(ctx, b); err != nil {
			return err
		}
	}
	return nil
}

func (r *rig) commandsAt(ctx context.Context, rows int) error {
	sheet, backup := filepath.Join(r.scratch, "rows.csv"), filepath.Join(r.scratch, "backup")
	err := r.audited(func(b *book) error {
		text := []byte("from,to,asset,amount\n")
		for i := range rows {
			m := r.history(i)
			b.record(m)
			text = fmt.Appendf(text, "u%d,u%d,USD,%d.%02d\n", m.from, m.to, m.cents/100, m.cents%100)
		}
		if err := os.WriteFile(sheet, text, 0o600); err != nil {
			return err
		}
		return r.command(ctx, rows, r.db, "import", sheet, "--batch", "bench")
	})
	if err != nil {
		return err
	}
	if err := r.statement(ctx, rows); err != nil {
		return err
	}
	r.stopGateways()
	for _, args := range [][]string{
		{"verify"},
		{"report", "--since", "2000-01-01T00:00:00Z", "--until", time.Now().Format(time.RFC3339Nano)},
		{"backup", backup},
	} {
		if err := r.command(ctx, rows, r.db, args...); err != nil {
			return err
		}
	}
	empty, err := r.openDatabase(ctx, filepath.Join(r.scratch, "restored"))
	if err != nil {
		return err
	}
	defer empty.close()
	return r.command(ctx, rows, empty, "restore", backup)
}

func (r *rig) command(ctx context.Context, rows int, db *database, args ...string) error {
	cmd, err := gateway.Command(ctx, db.store, args...)
	if err != nil {
		return err
	}
	var output bytes.Buffer
	cmd.Env, cmd.Stdout, cmd.Stderr = append(cmd.Env, r.Set...), &output, &output
	if err := cmd.Start(); err != nil {
		return err
	}
	if err := r.timed(args[0], rows, cmd.Process.Pid, cmd.Wait); err != nil {
		return fmt.Errorf("%s: %w\n%s", args[0], err, &output)
	}
	return nil
}

// statement downloads that of the first wallet, which has a fifth of the rows.
func (r *rig) statement(ctx context.Context, rows int) error {
	wallet, err := r.repeat(ctx, 1, query(longWallet+`{id}`))
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, r.gateways[0].URL("/wallets/"+wallet[0]+"/statement.csv"), nil)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+gateway.Token("bench", auth.Read))
	return r.timed("statement", rows/5, r.gateways[0].PID(), func() error {
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return errors.New("statement: " + response.Status)
		}
		_, err = io.Copy(io.Discard, response.Body)
		return err
	})
}

// timed reports how long work takes, and the peak memory of a process meanwhile.
func (r *rig) timed(name string, rows, pid int, work func() error) error {
	start, done := time.Now(), make(chan error)
	go func() { done <- work() }()
	var peak uint64
	for {
		if used, err := process.UsageOf(pid); err == nil { // it may have just exited
			peak = max(peak, used.RSS)
		}
		select {
		case err := <-done:
			if seconds := time.Since(start).Seconds(); err == nil {
				r.report(fmt.Sprint(name, " ", rows), "%7.0f/s  in %.2f s  rss %s", float64(rows)/seconds, seconds, megabytes(peak))
			}
			return err
		case <-time.After(20 * time.Millisecond):
		}
	}
}
