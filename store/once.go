package store

import (
	"sync/atomic"
	"time"

	"dompet/ledger"
)

// Intent is a request under an idempotency key.
type Intent struct {
	// ReceiptID follows from the key and its space: see [ledger.Origin.ReceiptID].
	ReceiptID string
	Request   ledger.Digest
	// RetryRefused decides again if the key was refused before.
	RetryRefused bool
	// Correctable lets that retry differ from the request that was refused.
	Correctable bool
}

// Answer is the definite answer to an intent: a transaction, another result, or a refusal.
type Answer struct {
	ledger.Receipt
	Replayed bool
}

var lastSerial atomic.Int64

// nextSerial rises with the clock. A count would tell owners, through their cursors, how busy the gateway is.
func nextSerial() int64 {
	for {
		last := lastSerial.Load()
		if next := max(last+1, time.Now().UnixMicro()); lastSerial.CompareAndSwap(last, next) {
			return next
		}
	}
}

// Once calls act, which fills in the receipt, unless the key has an answer already.
// A refusal is remembered too, so that a delayed duplicate cannot pay after its sender was told no.
// Only malformed input is not, since its sender will correct it. An error is no answer at all.
func (tx *Tx) Once(intent Intent, act func(*ledger.Receipt) error) (Answer, error) {
	switch receipt, found := Receipts.Get(tx, intent.ReceiptID); {
	case found && receipt.Request != intent.Request && (receipt.Refusal == nil || !intent.Correctable):
		reused := ledger.Refuse(ledger.CodeIdempotencyKeyReused, "this idempotency key was already used for a different request")
		return Answer{Receipt: ledger.Receipt{Refusal: reused}}, nil
	case found && (receipt.Refusal == nil || !intent.RetryRefused):
		return Answer{Receipt: receipt, Replayed: true}, nil
	}

	blank := ledger.Receipt{Head: ledger.Head{ID: intent.ReceiptID}, Request: intent.Request, Serial: nextSerial()}
	receipt := blank
	if err := tx.Try(func() error { return act(&receipt) }); err != nil {
		receipt = blank
		if receipt.Refusal = ledger.RefusalOf(err); receipt.Refusal == nil {
			return Answer{}, err
		}
		if receipt.Refusal.Code == ledger.CodeInvalidInput {
			return Answer{Receipt: receipt}, nil
		}
	}
	return Answer{Receipt: Receipts.Put(tx, receipt)}, nil
}
