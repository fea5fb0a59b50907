package ledger

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
)

// MaxLegs bounds one transaction.
const MaxLegs = 100

// Move is a leg as a caller asks for it. Its kind says which fields count.
type Move struct {
	Kind LegKind
	// Path is where the move stood in the caller's input, such as legs.1.transfer.
	Path string
	// Amount may be nil in a capture or refund: all that remains.
	Amount *Decimal

	From, To        *WalletRef
	Asset           string
	ExpectedVersion *int64 // of From

	Hold          string
	KeepRemainder bool

	Transaction string
	Leg         *int // nil: every leg, last first
}

// Movement returns a deposit if from is nil, a withdrawal if to is, and else a transfer.
func Movement(from, to *WalletRef, asset string, amount Decimal) Move {
	m := Move{Kind: LegTransfer, From: from, To: to, Asset: asset, Amount: &amount}
	if from == nil {
		m.Kind = LegDeposit
	} else if to == nil {
		m.Kind = LegWithdrawal
	}
	return m
}

// ResolveMoves checks all that needs no state, and gives every wallet reference its id.
func ResolveMoves(moves []Move) error {
	if len(moves) == 0 || len(moves) > MaxLegs {
		return Invalid("legs", fmt.Errorf("must be 1 to %d legs", MaxLegs))
	}
	for i := range moves {
		if err := moves[i].Resolve(); err != nil {
			return AtLeg(i, err)
		}
	}
	return nil
}

// Resolve is [ResolveMoves] for one move.
func (m *Move) Resolve() error {
	if m.Amount != nil {
		if err := m.Amount.CheckPositive(); err != nil {
			return m.invalid("amount", err)
		}
	}
	switch m.Kind {
	case LegCapture:
		return m.invalid("holdId", CheckID(m.Hold))
	case LegRefund:
		if m.Leg != nil && *m.Leg < 0 {
			return m.invalid("leg", errors.New("must not be negative"))
		}
		return m.invalid("transactionId", CheckID(m.Transaction))
	case LegDeposit, LegWithdrawal, LegTransfer:
		return within(m.Path, m.resolveWallets())
	default:
		return Invalid(m.Path, errors.New("must have exactly one of deposit, withdraw, transfer, capture and refund"))
	}
}

func (m *Move) resolveWallets() (err error) {
	if m.Asset, err = ParseAssetCode(m.Asset); err != nil {
		return Invalid("asset", err)
	}
	if m.From != nil {
		if m.From.OpenIfMissing {
			return Invalid("from.openIfMissing", errors.New("is only for the receiving side"))
		}
		err = m.From.Resolve(m.Asset, "from")
	}
	if m.To != nil {
		m.To.OpenIfMissing = m.To.OpenIfMissing || m.Kind == LegDeposit
		err = cmp.Or(err, m.To.Resolve(m.Asset, "to"))
	}
	if err == nil && m.From != nil && m.To != nil && m.From.ID == m.To.ID {
		return Refuse(CodeSameWallet, "from and to are the same wallet")
	}
	return err
}

func (m *Move) invalid(field string, problem error) error {
	return within(m.Path, Invalid(field, problem))
}

// AmountAt returns the move's amount at scale, or rest if it names none.
func (m *Move) AmountAt(scale int, rest Amount) (Amount, error) {
	if m.Amount == nil {
		return rest, nil
	}
	amount, err := m.Amount.At(scale)
	return amount, m.invalid("amount", err)
}

// Fingerprint is the same for two requests of one operation exactly when they mean the same.
// The moves must be resolved; more holds whatever else the operation takes.
func Fingerprint(operation string, moves []Move, note Note, more ...string) Digest {
	fields := append(make([]string, 0, 32), note.Memo, note.Reference, string(note.Metadata), number(len(moves)))
	for i := range moves {
		m := &moves[i]
		var amount string
		if m.Amount != nil {
			amount = m.Amount.canonical()
		}
		fields = append(fields, string(m.Kind), amount, m.Asset, optionalNumber(m.ExpectedVersion),
			m.Hold, strconv.FormatBool(m.KeepRemainder), m.Transaction, optionalNumber(m.Leg))
		for _, ref := range []*WalletRef{m.From, m.To} {
			if ref == nil {
				ref = &WalletRef{}
			}
			fields = append(fields, ref.ID, strconv.FormatBool(ref.OpenIfMissing))
		}
	}
	return DigestOf(operation, append(fields, more...)...)
}
