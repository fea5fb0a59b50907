package audit

import (
	"cmp"
	"maps"
	"math/big"
	"slices"

	"dompet/ledger"
)

// sums holds a total for each asset. Unlike a balance, a total has no bound.
type sums map[ledger.Denomination]*big.Int

func (s sums) of(asset ledger.Denomination) *big.Int {
	if s[asset] == nil {
		s[asset] = new(big.Int)
	}
	return s[asset]
}

func (s sums) add(asset ledger.Denomination, amount ledger.Amount) {
	total := s.of(asset)
	total.Add(total, amount.Big())
}

func (s sums) assets() []ledger.Denomination {
	return slices.SortedFunc(maps.Keys(s), func(a, b ledger.Denomination) int { return cmp.Compare(a.Asset, b.Asset) })
}

// Format returns a total in the major unit of its asset.
func Format(units *big.Int, asset ledger.Denomination) string {
	return ledger.FormatUnits(units.String(), asset.Scale)
}
