package audit

import (
	"context"
	"math/big"

	"dompet/ledger"
	"dompet/store"
	"dompet/wallet"
)

// Flow is what became of an asset's total in a period, in smallest units: Opening + In - Out = Closing.
type Flow struct {
	ledger.Denomination
	Opening, In, Out, Closing *big.Int
}

// Report sums the money that came from the outside and left for it, for each asset in use by the period's end.
func Report(ctx context.Context, reader store.Reader, period wallet.Period) ([]Flow, error) {
	span := store.TransactionsByTime.Under("", batchSize)
	if period.Until != nil {
		span.To = period.Until.String()
	}
	opening, in, out := sums{}, sums{}, sums{}
	for record, err := range store.Walk(ctx, reader, span) {
		if err != nil {
			return nil, err
		}
		transaction := store.Receipts.Of(record).Transaction
		earlier := period.Since != nil && transaction.CreatedAt < *period.Since
		for _, leg := range transaction.Legs {
			switch asset := leg.Denomination; {
			case leg.From == nil && earlier:
				opening.add(asset, leg.Amount)
			case leg.To == nil && earlier:
				opening.add(asset, leg.Amount.Neg())
			case leg.From == nil:
				in.add(asset, leg.Amount)
			case leg.To == nil:
				out.add(asset, leg.Amount)
			}
			opening.of(leg.Denomination) // An asset that only changed hands has its line too.
		}
	}
	var flows []Flow
	for _, asset := range opening.assets() {
		flow := Flow{asset, opening.of(asset), in.of(asset), out.of(asset), new(big.Int)}
		flow.Closing.Add(flow.Opening, flow.In).Sub(flow.Closing, flow.Out)
		flows = append(flows, flow)
	}
	return flows, nil
}
