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
	return []string{r.Transaction.CreatedAt.String(), sortable(r.Serial)}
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

// The records of schedules and webhooks. Runs and links need no index: their ids are in order.
var (
	Schedules      = declare[ledger.Schedule](Kind{Name: "schedules"})
	Runs           = declare[ledger.Run](Kind{Name: "runs"})
	ScheduleLinks  = declare[ScheduleLink](Kind{Name: "scheduleLinks"})
	ScheduleCounts = declare[ScheduleCount](Kind{Name: "scheduleCounts"})
	Webhooks       = declare[ledger.Webhooks](Kind{Name: "webhooks", Cached: true, Shared: true})
	Deliveries     = declare[ledger.Delivery](Kind{Name: "deliveries"})
)

// ScheduleLink lists a schedule under a wallet or an owner. It never changes, so a run does not pay for it.
type ScheduleLink struct {
	ledger.Head `bson:",inline"`
	Schedule    string `json:"schedule"`
}

// LinkOf returns the link that lists a schedule under topic, by age.
func LinkOf(topic string, s *ledger.Schedule) ScheduleLink {
	return ScheduleLink{Head: ledger.Head{ID: Prefix(append([]string{topic}, age(s)...)...) + s.ID}, Schedule: s.ID}
}

// ScheduleCount is how many of the schedules that an owner created have not ended. Its id is the owner.
type ScheduleCount struct {
	ledger.Head `bson:",inline"`
	Open        int `json:"open"`
}

// The orders of schedules.
var (
	SchedulesByStatus = Schedules.index("byStatus", func(s *ledger.Schedule) []string { return append([]string{string(s.Status)}, age(s)...) })
	SchedulesByDue    = Schedules.index("byDue", func(s *ledger.Schedule) []string {
		if s.Status != ledger.ScheduleActive {
			return nil
		}
		return []string{s.NextAt.String(), sortable(s.Serial)}
	})
)

func age(s *ledger.Schedule) []string {
	return []string{s.CreatedAt.String(), sortable(s.Serial)}
}

// The orders of deliveries, whose ids are in order of age. The first two begin with the id of an endpoint.
var (
	DeliveriesByStatus = Deliveries.index("byStatus", func(d *ledger.Delivery) []string { return []string{d.Endpoint, string(d.Status)} })
	DeliveriesByDue    = Deliveries.index("byDue", func(d *ledger.Delivery) []string {
		if d.Status != ledger.DeliveryPending {
			return nil
		}
		return []string{d.Endpoint, d.NextAt.String()}
	})
	DeliveriesByFinish = Deliveries.index("byFinish", func(d *ledger.Delivery) []string {
		if d.Status == ledger.DeliveryPending {
			return nil
		}
		return []string{d.FinishedAt.String()}
	})
)

// sortable gives a serial a fixed width, so that its text sorts as its number does.
func sortable(serial int64) string { return fmt.Sprintf("%014x", serial) }
