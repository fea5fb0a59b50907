package ledger

import "strings"

// Origin says who asked for something, and under which idempotency key.
type Origin struct {
	// Space keeps one caller's keys apart from another's.
	Space string `json:"space,omitempty"`
	Key   string `json:"key,omitempty"`
	// Subject is that of the token, if there was one.
	Subject string `json:"subject,omitempty"`
}

// ReceiptID returns the id of the key's receipt. With a prefix, it is the id of what the key created.
func (o Origin) ReceiptID() string { return DeriveID(26, "receipt", o.Space, o.Key) }

// ReceiptOf returns the id of the receipt that holds a transaction, or empty if that is no transaction's id.
func ReceiptOf(transactionID string) string {
	if id, ok := strings.CutPrefix(transactionID, TransactionPrefix); ok {
		return id
	}
	return ""
}

// Receipt is what became of an idempotency key. A transaction lives inside its
// receipt, so neither can exist without the other, and a key cannot pay twice.
type Receipt struct {
	Head    `bson:",inline"`
	Request Digest `json:"request"`
	// Serial orders the receipts that one gateway made within a millisecond.
	Serial int64 `json:"serial"`

	// Exactly one of these is set. Result is the id of anything but a transaction.
	Transaction *Transaction `json:"transaction,omitempty"`
	Result      string       `json:"result,omitempty"`
	Refusal     *Refusal     `json:"refusal,omitempty"`
}
