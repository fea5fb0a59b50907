package model

import "dompet/ledger"

// Refusal is why a mutation did nothing.
type Refusal interface{ IsRefusal() }

type reason struct {
	Code    ledger.Code
	Message string
	Leg     *int
}

func (reason) IsRefusal() {}

// The GraphQL types that implement [Refusal].
type (
	Refused struct{ reason }

	InvalidInput struct {
		reason
		Field string
	}
	InsufficientBalance struct {
		reason
		WalletID             string
		Available, Requested ledger.Decimal
	}
	VersionMismatch struct {
		reason
		WalletID       string
		CurrentVersion int64
	}
	LimitExceeded struct {
		reason
		WalletID  string
		Limit     ledger.LimitKind
		Remaining *ledger.Decimal
	}
)

// NewRefusal is the one place where a refusal gets its GraphQL type. It returns nil for nil.
func NewRefusal(r *ledger.Refusal) Refusal {
	if r == nil {
		return nil
	}
	why := reason{r.Code, r.Message, r.Leg}
	switch cause := r.Unwrap().(type) { //nolint:errorlint // A refusal wraps its cause directly.
	case *ledger.InsufficientBalanceError:
		return &InsufficientBalance{why, cause.Wallet, show(cause.Available, cause.Scale), show(cause.Requested, cause.Scale)}
	case *ledger.VersionMismatchError:
		return &VersionMismatch{why, cause.Wallet, cause.Current}
	case *ledger.LimitExceededError:
		return &LimitExceeded{why, cause.Wallet, cause.Limit, showOptional(cause.Remaining, cause.Scale)}
	}
	if r.Code == ledger.CodeInvalidInput {
		return &InvalidInput{why, r.Field}
	}
	return &Refused{why}
}
