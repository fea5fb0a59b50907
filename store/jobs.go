package store

import (
	"fmt"

	"dompet/ledger"
)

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
		return []string{s.NextAt.String(), fmt.Sprintf("%010x", s.Serial)}
	})
)

func age(s *ledger.Schedule) []string {
	return []string{s.CreatedAt.String(), fmt.Sprintf("%010x", s.Serial)}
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
