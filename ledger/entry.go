package ledger

import (
	"strconv"
	"strings"
)

// Entry is one line of a wallet's statement. It never changes. Its id is an [EntryID].
type Entry struct {
	Head         `bson:",inline"`
	Transaction  string  `json:"transaction"`
	Leg          int     `json:"leg"`
	Amount       Amount  `json:"amount"`
	BalanceAfter Amount  `json:"balanceAfter"`
	CreatedAt    Instant `json:"createdAt"`
	Hash         Digest  `json:"hash"`
}

// EntryID returns the id of a wallet's entry. Ids sort by wallet and then by sequence.
func EntryID(walletID string, sequence int64) string {
	const zeros = "000000000000"
	digits := number(sequence)
	return walletID + ":" + zeros[min(len(digits), len(zeros)):] + digits
}

// Wallet returns the id of the entry's wallet.
func (e *Entry) Wallet() string {
	wallet, _, _ := strings.Cut(e.ID, ":")
	return wallet
}

// Sequence returns the entry's place in its wallet, from 1.
func (e *Entry) Sequence() int64 {
	_, digits, _ := strings.Cut(e.ID, ":")
	sequence, _ := strconv.ParseInt(digits, 10, 64)
	return sequence
}

// Chain returns the hash that the entry must carry, after the wallet's previous one (empty for the first).
func (e *Entry) Chain(previous, transaction Digest) Digest {
	return DigestOf("entry", string(previous), string(transaction),
		e.ID, e.Transaction, number(e.Leg), e.Amount.String(), e.BalanceAfter.String(), number(e.CreatedAt))
}
