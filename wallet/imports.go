package wallet

import (
	"context"

	"dompet/auth"
	"dompet/ledger"
	"dompet/store"
)

// The key spaces of imports. A file with no keys numbers its rows, in a space named after its batch.
const (
	batchNamesSpace = "batches"
	importsSpace    = "imports"
)

// Batch is one file of movements, which the operator posts with the write role.
type Batch struct {
	Name string
	// Digest covers the rows of a file that has no keys of its own. Otherwise it is empty.
	Digest ledger.Digest
	// OpenWallets opens the wallet that a transfer pays, if need be.
	OpenWallets bool
}

// Subject is what the batch's transactions show as their creator.
func (b Batch) Subject() string { return "import:" + b.Name }

func (b Batch) caller() auth.Caller { return auth.Caller{Subject: b.Subject(), Role: auth.Write} }

// BindBatch ties a batch's name to its digest for good, and reports false if it is tied to another.
func (s *Service) BindBatch(ctx context.Context, batch Batch) (bool, error) {
	intent := store.Intent{ReceiptID: ledger.Origin{Space: batchNamesSpace, Key: batch.Name}.ReceiptID(), Request: batch.Digest}
	answer, err := change(ctx, s, batch.caller(), func(b book) (store.Answer, error) {
		return b.Once(intent, func(receipt *ledger.Receipt) error {
			receipt.Result = batch.Subject()
			return nil
		})
	})
	return err == nil && answer.Refusal == nil, err
}

// Import is [Service.PostMany] for rows of a bound batch, which it uses up. A row that was refused
// before is decided again, even if it has been corrected since. Its key still pays at most once.
func (s *Service) Import(ctx context.Context, batch Batch, rows []PostRequest) ([]Posted, error) {
	space := importsSpace
	if batch.Digest != "" {
		space = batch.Subject()
	}
	return s.postMany(ctx, batch.caller(), rows, func(caller auth.Caller, row PostRequest) (admission, error) {
		row.Space, row.RetryRefused = space, true
		a, err := admit(caller, row)
		a.intent.Correctable = true
		// This comes after the fingerprint, so that a run that opens wallets replays one that did not.
		for _, move := range row.Moves {
			if move.To != nil && batch.OpenWallets {
				move.To.OpenIfMissing = true
			}
		}
		return a, err
	})
}
