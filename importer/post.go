package importer

import (
	"context"
	"errors"
	"fmt"

	"dompet/ledger"
	"dompet/store"
	"dompet/wallet"
)

// Options say how to post a plan.
type Options struct {
	// Batch names the file, so that posting it again is known for a repeat.
	Batch       string
	OpenWallets bool
	// OnRefusal hears of each refused row, and OnProgress of each commit.
	OnRefusal  func(Row, *ledger.Refusal)
	OnProgress func(Tally)
}

// Tally counts what became of the rows so far.
type Tally struct {
	Posted, AlreadyPosted, Refused int
	// ByOtherBatches counts those of AlreadyPosted whose keys were first used under another name.
	ByOtherBatches int
}

// Rows is how many rows have a definite answer.
func (t Tally) Rows() int { return t.Posted + t.AlreadyPosted + t.Refused }

// CheckBatchName says why name cannot be that of a batch, if it cannot.
func CheckBatchName(name string) error {
	const maxLength = 200
	return ledger.Invalid("--batch", ledger.CheckName(name, maxLength))
}

// run is one call of [Plan.Post].
type run struct {
	Options
	Tally
	plan    *Plan
	wallets *wallet.Service
	batch   wallet.Batch
}

// Post posts, in order, the rows that have not been posted yet. After an error it is safe to call again.
func (p *Plan) Post(ctx context.Context, wallets *wallet.Service, options Options) (Tally, error) {
	r := run{
		Options: options, plan: p, wallets: wallets,
		batch: wallet.Batch{Name: options.Batch, Digest: p.digest, OpenWallets: options.OpenWallets},
	}
	if bound, err := wallets.BindBatch(ctx, r.batch); err != nil {
		return Tally{}, err
	} else if !bound {
		return Tally{}, fmt.Errorf("the batch %q was imported from a different file: a new name would post every row again, "+
			"so give one only to a file of the rows that are still owed", options.Batch)
	}
	var rows []Row
	for row, err := range p.sheet.Rows() {
		if err != nil {
			return r.Tally, err
		}
		if rows = append(rows, row); len(rows) == wallet.MaxBatchLegs || r.Rows()+len(rows) == p.Rows {
			if err := r.post(ctx, rows); err != nil {
				return r.Tally, err
			}
			rows = rows[:0]
		}
	}
	return r.Tally, nil
}

// maxTries lets an import outlast a failover. The rows' keys make it safe to send them again.
const maxTries = 5

func (r *run) post(ctx context.Context, rows []Row) error {
	var answers []wallet.Posted
	err := store.ErrUnavailable
	for try := 0; try < maxTries && errors.Is(err, store.ErrUnavailable); try++ {
		requests := make([]wallet.PostRequest, len(rows))
		for i, row := range rows {
			requests[i] = r.plan.request(row, r.Rows()+i+1)
		}
		answers, err = r.wallets.Import(ctx, r.batch, requests)
	}
	if err != nil {
		return fmt.Errorf("stopped at line %d or soon after; run the same command again to post the rest: %w", rows[0].Line, err)
	}
	for i, answer := range answers {
		r.count(rows[i], answer)
	}
	r.OnProgress(r.Tally)
	return nil
}

func (r *run) count(row Row, answer wallet.Posted) {
	switch {
	case answer.Refusal != nil:
		r.Refused++
		r.OnRefusal(row, answer.Refusal)
	case !answer.Replayed:
		r.Posted++
	default:
		r.AlreadyPosted++
		if answer.Transaction.Subject != r.batch.Subject() {
			r.ByOtherBatches++
		}
	}
}
