package store

import (
	"fmt"

	"dompet/ledger"
)

// The records of the ledger. Entries need no index: their ids are in statement order.
var (
	Assets   = declare[ledger.Asset](Kind{Name: "assets", Cached: true, Shared: true})
	Wallets  = declare[ledger.Wallet](Kind{Name: "wallets", Cached: true, Watched: true, Floor: &Floor{"balance", "floor"}})
	Receipts = declare[ledger.Receipt](Kind{Name: "receipts"})
	Entries  = declare[ledger.Entry](Kind{Name: "entries"})
	Refunds  = declare[ledger.Refund](Kind{Name: "refunds"})
	Holds    = declare[ledger.Hold](Kind{Name: "holds"})
)

// The orders of wallets.
var (
	WalletsByOwner = Wallets.index("byOwner", func(w *ledger.Wallet) []string { return []string{w.Owner, w.Asset, w.Name} })
	WalletsByAsset = Wallets.index("byAsset", func(w *ledger.Wallet) []string { return []string{w.Asset} })
)

// The orders of transactions, which live in receipts.
var (
	TransactionsByTime      = Receipts.index("byTime", postedAt)
	TransactionsByReference = Receipts.index("byReference", func(r *ledger.Receipt) []string {
		if r.Transaction == nil || r.Transaction.Reference == "" {
			return nil
		}
		return append([]string{r.Transaction.Reference}, postedAt(r)...)
	})
	RefundsByOriginal = Refunds.index("byOriginal", func(r *ledger.Refund) []string {
		return []string{r.Of, r.Owner, r.CreatedAt.String()}
	})
)

func postedAt(r *ledger.Receipt) []string {
	if r.Transaction == nil {
		return nil
	}
	return []string{r.Transaction.CreatedAt.String(), fmt.Sprintf("%010x", r.Serial)}
}

// HoldOrder lists the holds that have something in common by age: all of them, or those of one status.
type HoldOrder struct{ Any, ByStatus *Index }

// The orders of holds.
var (
	HoldsByTime      = holdOrder("byTime", func(*ledger.Hold) string { return AllHolds })
	HoldsByReference = holdOrder("byReference", func(h *ledger.Hold) string { return h.Reference })
	// HoldsByPayer and HoldsByPayee begin with a wallet's id.
	HoldsByPayer = holdOrder("byPayer", func(h *ledger.Hold) string { return h.From.Wallet })
	HoldsByPayee = holdOrder("byPayee", func(h *ledger.Hold) string {
		if h.To == nil {
			return ""
		}
		return h.To.Wallet
	})

	HoldsByExpiry      = Holds.index("byExpiry", func(h *ledger.Hold) []string { return expiring(h) })
	HoldsByPayerExpiry = Holds.index("byPayerExpiry", func(h *ledger.Hold) []string { return expiring(h, h.From.Wallet) })
)

// AllHolds is what every hold has in common in [HoldsByTime].
const AllHolds = "all"

func holdOrder(name string, common func(*ledger.Hold) string) HoldOrder {
	key := func(h *ledger.Hold, status ...string) []string {
		if common(h) == "" {
			return nil
		}
		return append(append([]string{common(h)}, status...), h.CreatedAt.String())
	}
	return HoldOrder{
		Any:      Holds.index(name, func(h *ledger.Hold) []string { return key(h) }),
		ByStatus: Holds.index(name+"Status", func(h *ledger.Hold) []string { return key(h, string(h.Status)) }),
	}
}

func expiring(h *ledger.Hold, first ...string) []string {
	if h.Status != ledger.HoldPending || h.ExpiresAt == 0 {
		return nil
	}
	return append(first, h.ExpiresAt.String())
}
