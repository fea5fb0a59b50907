package ledger

// WalletStatus says which way money may move.
type WalletStatus string

// The statuses of a wallet.
const (
	WalletActive WalletStatus = "ACTIVE"
	WalletFrozen WalletStatus = "FROZEN"
	WalletClosed WalletStatus = "CLOSED"
)

// Wallet is one owner's balance of one asset.
type Wallet struct {
	Head         `bson:",inline"`
	Owner        string `json:"owner"`
	Name         string `json:"name"`
	Denomination `bson:",inline"`
	Status       WalletStatus `json:"status"`

	Balance Amount `json:"balance"`
	// Floor is the balance that the database itself defends: minus the overdraft,
	// or a deeper debt that the wallet ran up before its overdraft was lowered.
	Floor Amount `json:"floor"`
	// Held includes holds that have lapsed, until their expiry is stored.
	Held Amount `json:"held"`
	// No pending hold lapses before FirstExpiry. It spares most reads a search for lapsed holds.
	FirstExpiry Instant `json:"firstExpiry,omitempty"`
	// OwnerHolds counts the pending holds that the owner placed.
	OwnerHolds int `json:"ownerHolds,omitempty"`

	Limits   Limits `json:"limits"`
	Spending `bson:",inline"`

	// Sequence and Hash are those of the last entry.
	Sequence  int64   `json:"sequence"`
	Hash      Digest  `json:"hash"`
	CreatedAt Instant `json:"createdAt"`
	UpdatedAt Instant `json:"updatedAt"`
}

// Party is what one side of a payment may know about the other.
type Party struct {
	Wallet string `json:"wallet"`
	Owner  string `json:"owner"`
}

// Party returns the wallet's id and owner.
func (w *Wallet) Party() Party { return Party{w.ID, w.Owner} }

// Available is what the balance allows spending.
func (w *Wallet) Available() Amount { return w.Balance.Sub(w.Held).Add(w.Limits.Credit()) }

// MayHaveLapsedHolds reports whether Held could be out of date at now.
func (w *Wallet) MayHaveLapsedHolds(now Instant) bool {
	return w.FirstExpiry != 0 && w.FirstExpiry <= now
}

// raiseFloor lifts the floor as an old debt is repaid. It never lowers it, so that
// a rule that overdraws by mistake is stopped by the database.
func (w *Wallet) raiseFloor() {
	w.Floor = w.Floor.Max(w.Limits.Credit().Neg().Min(w.Balance.Sub(w.Held)))
}

func (w *Wallet) checkOpen() error {
	if w.Status == WalletClosed {
		return Refuse(CodeWalletClosed, "wallet %s is closed", w.ID)
	}
	return nil
}

func (w *Wallet) checkActive() error {
	if w.Status == WalletFrozen {
		return Refuse(CodeWalletFrozen, "wallet %s is frozen, so no money may leave it", w.ID)
	}
	return w.checkOpen()
}

func (w *Wallet) checkVersion(expected *int64) error {
	if expected == nil || *expected == w.Version {
		return nil
	}
	mismatch := &VersionMismatchError{w.Party(), w.Version}
	return &Refusal{Code: CodeVersionMismatch, Message: mismatch.Error(), Mismatch: mismatch}
}

func (w *Wallet) checkAvailable(amount Amount) error {
	if !w.Available().Less(amount) {
		return nil
	}
	shortfall := &InsufficientBalanceError{w.Party(), w.Denomination, w.Available(), amount}
	return &Refusal{Code: CodeInsufficientBalance, Message: shortfall.Error(), Shortfall: shortfall}
}

// checkRoom refuses a credit that the wallet may not, or cannot, hold.
func (w *Wallet) checkRoom(amount Amount) error {
	if !w.Balance.Add(amount).Fits() {
		return w.overflow()
	}
	return w.checkLimit(MaxBalance, w.Limits.MaxBalance, w.Balance, amount)
}

func (w *Wallet) overflow() error {
	return Refuse(CodeBalanceOverflow, "wallet %s would hold more than %d digits", w.ID, MaxDigits)
}
