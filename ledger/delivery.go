package ledger

// Attempt is what came of sending a delivery once.
type Attempt struct {
	Status    int    // the receiver's HTTP status, or 0 if it gave none
	Connected bool   // if false, the request surely did not arrive
	Error     string // why there is no status
}
