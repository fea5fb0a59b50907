package graph

import (
	"strconv"

	"dompet/graph/generated"
	"dompet/graph/model"
	"dompet/ledger"
)

// moves translates legs. One that is not of exactly one kind gets none, and the
// ledger refuses it: the validator enforces @oneOf only on literals.
func moves(legs []*generated.LegInput) []ledger.Move {
	moves := make([]ledger.Move, len(legs))
	for i, leg := range legs {
		path, kinds := "legs."+strconv.Itoa(i), 0
		set := func(field string, move ledger.Move) {
			moves[i] = move
			moves[i].Path = path + "." + field
			kinds++
		}
		if in := leg.Deposit; in != nil {
			set("deposit", move(nil, in.To, in.Asset, in.Amount, nil))
		}
		if in := leg.Withdraw; in != nil {
			set("withdraw", move(in.From, nil, in.Asset, in.Amount, nil))
		}
		if in := leg.Transfer; in != nil {
			set("transfer", move(in.From, in.To, in.Asset, in.Amount, nil))
		}
		if in := leg.Capture; in != nil {
			set("capture", capture(in.HoldID, in.Amount, in.KeepRemainder))
		}
		if in := leg.Refund; in != nil {
			set("refund", refund(in.TransactionID, &in.Leg, in.Amount))
		}
		if kinds != 1 {
			moves[i] = ledger.Move{Path: path}
		}
	}
	return moves
}

// move is a deposit if from is nil, a withdrawal if to is, and else a transfer.
func move(from, to *generated.WalletRef, asset string, amount ledger.Decimal, expectedVersion *int64) ledger.Move {
	m := ledger.Movement(walletRef(from), walletRef(to), asset, amount)
	m.ExpectedVersion = expectedVersion
	return m
}

func capture(holdID string, amount *ledger.Decimal, keepRemainder bool) ledger.Move {
	return ledger.Move{Kind: ledger.LegCapture, Hold: holdID, Amount: amount, KeepRemainder: keepRemainder}
}

func refund(transactionID string, leg *int, amount *ledger.Decimal) ledger.Move {
	return ledger.Move{Kind: ledger.LegRefund, Transaction: transactionID, Leg: leg, Amount: amount}
}

func walletRef(in *generated.WalletRef) *ledger.WalletRef {
	if in == nil {
		return nil
	}
	return &ledger.WalletRef{ID: model.OrZero(in.ID), Owner: model.OrZero(in.Owner), Name: in.Name, OpenIfMissing: in.OpenIfMissing}
}

func note(memo, reference *string, metadata *ledger.Metadata) ledger.Note {
	return ledger.Note{Memo: model.OrZero(memo), Reference: model.OrZero(reference), Metadata: model.OrZero(metadata)}
}
