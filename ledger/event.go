package ledger

// EventType names a kind of change.
type EventType string

// The changes that are announced.
const (
	TransactionPosted  EventType = "TRANSACTION_POSTED"
	HoldPlaced         EventType = "HOLD_PLACED"
	HoldEnded          EventType = "HOLD_ENDED"
	WalletOpened       EventType = "WALLET_OPENED"
	WalletUpdated      EventType = "WALLET_UPDATED"
	ScheduleRunRefused EventType = "SCHEDULE_RUN_REFUSED"
)

// Event is a change, with the record that its type is about.
type Event struct {
	Type        EventType
	At          Instant
	Wallet      *Wallet
	Hold        *Hold
	Transaction *Transaction
	Entries     []Entry // of the transaction
	Run         *Run
}
