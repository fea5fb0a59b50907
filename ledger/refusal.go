package ledger

import (
	"errors"
	"fmt"
)

// Code says which rule refused.
type Code string

// The reasons for a refusal.
const (
	CodeInsufficientBalance  Code = "INSUFFICIENT_BALANCE"
	CodeVersionMismatch      Code = "VERSION_MISMATCH"
	CodeIdempotencyKeyReused Code = "IDEMPOTENCY_KEY_REUSED"
	CodeInvalidInput         Code = "INVALID_INPUT"
	CodeForbidden            Code = "FORBIDDEN"
	CodeNotFound             Code = "NOT_FOUND"
	CodeUnknownAsset         Code = "UNKNOWN_ASSET"
	CodeAssetMismatch        Code = "ASSET_MISMATCH"
	CodeScaleFixed           Code = "SCALE_FIXED"
	CodeSameWallet           Code = "SAME_WALLET"
	CodeBalanceOverflow      Code = "BALANCE_OVERFLOW"
	CodeWalletFrozen         Code = "WALLET_FROZEN"
	CodeWalletClosed         Code = "WALLET_CLOSED"
	CodeWalletNotEmpty       Code = "WALLET_NOT_EMPTY"
	CodeLimitExceeded        Code = "LIMIT_EXCEEDED"
	CodeHoldEnded            Code = "HOLD_ENDED"
	CodeExceedsHold          Code = "EXCEEDS_HOLD"
	CodeExceedsRefundable    Code = "EXCEEDS_REFUNDABLE"
	CodeScheduleEnded        Code = "SCHEDULE_ENDED"
)

// Refusal is a definite no: nothing changed. Any other error leaves the outcome open.
// It is stored with its idempotency key, and wraps its typed cause for [errors.As].
type Refusal struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	Leg     *int   `json:"leg,omitempty"`
	// Field is the path to the input at fault.
	Field string `json:"field,omitempty"`
	// Hold is the hold that had ended.
	Hold string `json:"hold,omitempty"`

	Shortfall *InsufficientBalanceError `json:"shortfall,omitempty"`
	Mismatch  *VersionMismatchError     `json:"mismatch,omitempty"`
	Excess    *LimitExceededError       `json:"excess,omitempty"`
}

// Refuse returns a refusal that has no more to say than its message.
func Refuse(code Code, format string, args ...any) *Refusal {
	return &Refusal{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Invalid refuses the input field for a problem that reads on from its name. It returns nil for none.
func Invalid(field string, problem error) error {
	if problem == nil {
		return nil
	}
	return &Refusal{Code: CodeInvalidInput, Field: field, Message: field + " " + problem.Error()}
}

// RefusalOf returns the refusal that err is, or nil.
func RefusalOf(err error) *Refusal {
	refusal, _ := errors.AsType[*Refusal](err)
	return refusal
}

// AtLeg blames a leg for err, if it is a refusal.
func AtLeg(index int, err error) error {
	if refusal := RefusalOf(err); refusal != nil {
		refusal.Leg = new(index)
	}
	return err
}

func (r *Refusal) Error() string { return r.Message }

func (r *Refusal) Unwrap() error {
	switch {
	case r.Shortfall != nil:
		return r.Shortfall
	case r.Mismatch != nil:
		return r.Mismatch
	case r.Excess != nil:
		return r.Excess
	}
	return nil
}

// InsufficientBalanceError is a debit of more than a wallet has available.
type InsufficientBalanceError struct {
	Party        `bson:",inline"`
	Denomination `bson:",inline"`
	Available    Amount `json:"available"`
	Requested    Amount `json:"requested"`
}

func (e *InsufficientBalanceError) Error() string {
	return fmt.Sprintf("only %s is available, and %s was requested", e.Show(e.Available), e.Show(e.Requested))
}

// VersionMismatchError is a wallet that has left the version its caller expected.
type VersionMismatchError struct {
	Party   `bson:",inline"`
	Current int64 `json:"current"`
}

func (e *VersionMismatchError) Error() string {
	return fmt.Sprintf("the wallet has changed, and is now at version %d", e.Current)
}

// LimitExceededError is a payment past one of a wallet's limits.
type LimitExceededError struct {
	Party        `bson:",inline"`
	Denomination `bson:",inline"`
	Limit        LimitKind `json:"limit"`
	// Remaining is nil for a caller who may not read the wallet.
	Remaining *Amount `json:"remaining,omitempty" bson:"remaining"`
}

func (e *LimitExceededError) Error() string {
	if e.Remaining == nil {
		return "this would exceed the wallet's " + limitNames[e.Limit]
	}
	return fmt.Sprintf("the wallet's %s leaves room for only %s", limitNames[e.Limit], e.Show(*e.Remaining))
}
