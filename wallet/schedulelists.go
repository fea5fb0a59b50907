package wallet

import (
	"context"

	"dompet/auth"
	"dompet/ledger"
	"dompet/store"
)

// maxSearched bounds the schedules that one filtered page looks at.
const maxSearched = 2_000

// FindSchedules returns schedules by id.
func (s *Service) FindSchedules(ctx context.Context, caller auth.Caller, ids ...string) (map[string]*ledger.Schedule, error) {
	return findVisible(ctx, s, store.Schedules, ids, func(schedule *ledger.Schedule) *ledger.Schedule { return viewSchedule(caller, schedule) })
}

// Schedules lists the schedules that the caller may read, newest first:
// all of them, or those that pay from or to a wallet, or have a status.
func (s *Service) Schedules(ctx context.Context, caller auth.Caller, walletID *string, status *ledger.ScheduleStatus, paging store.Paging) (store.Page[*ledger.Schedule], error) {
	var wanted func(*ledger.Schedule) bool
	if walletID != nil {
		if err := ledger.Invalid("walletId", ledger.CheckID(*walletID)); err != nil {
			return store.Page[*ledger.Schedule]{}, err
		}
	}
	if walletID != nil || status != nil {
		wanted = func(schedule *ledger.Schedule) bool {
			return (status == nil || schedule.Status == *status) && (walletID == nil || topicsOf(schedule)[walletTopic(*walletID)])
		}
	}
	switch {
	case !caller.Has(auth.Read): // The links of another's wallet would show in the cursors.
		return s.searchSchedules(ctx, caller, payerTopic(caller.Subject), wanted, paging)
	case walletID != nil:
		return s.searchSchedules(ctx, caller, walletTopic(*walletID), wanted, paging)
	}
	listing := byStatus(store.SchedulesByStatus, nil, status,
		ledger.ScheduleActive, ledger.SchedulePaused, ledger.ScheduleCancelled, ledger.ScheduleCompleted)
	return store.Schedules.Page(ctx, s.store, listing, paging)
}

// searchSchedules fills a page with the wanted schedules under a topic. With a nil filter it takes all.
func (s *Service) searchSchedules(ctx context.Context, caller auth.Caller, topic string, wanted func(*ledger.Schedule) bool, paging store.Paging) (store.Page[*ledger.Schedule], error) {
	listing := store.ScheduleLinks.ByID.List(topic)
	listing.Descending = true
	page := store.Page[*ledger.Schedule]{Resumed: paging.After != ""}
	rest := paging
	for searched := 0; searched < maxSearched; rest.First = store.MaxPage {
		links, err := store.ScheduleLinks.Page(ctx, s.store, listing, rest)
		if err != nil {
			return page, err
		}
		ids := store.MapPage(links, func(link *store.ScheduleLink) string { return link.Schedule })
		schedules, err := s.FindSchedules(ctx, caller, ids.Items...)
		if err != nil || wanted == nil {
			return store.MapPage(ids, func(id string) *ledger.Schedule { return schedules[id] }), err
		}
		for i, id := range ids.Items {
			if rest.After = ids.Cursors[i]; !wanted(schedules[id]) {
				continue
			}
			if page.More = len(page.Items) == paging.First; page.More {
				return page, nil
			}
			page.Items, page.Cursors = append(page.Items, schedules[id]), append(page.Cursors, rest.After)
		}
		if searched += len(ids.Items); !ids.More {
			return page, nil
		}
	}
	page.More, page.End = true, rest.After
	return page, nil
}

func walletTopic(id string) string   { return "wallet:" + id }
func payerTopic(owner string) string { return "payer:" + owner }

// topicsOf returns what a schedule is listed under: each wallet that it touches, and each owner who pays.
func topicsOf(schedule *ledger.Schedule) map[string]bool {
	topics := map[string]bool{}
	for _, leg := range schedule.Legs {
		if leg.From != nil {
			topics[walletTopic(leg.From.Wallet)], topics[payerTopic(leg.From.Owner)] = true, true
		}
		if leg.To != nil {
			topics[walletTopic(leg.To.Wallet)] = true
		}
	}
	return topics
}

// Runs lists the runs of a schedule from this service, newest first.
func (s *Service) Runs(ctx context.Context, caller auth.Caller, of *ledger.Schedule, paging store.Paging) (store.Page[*ledger.Run], error) {
	listing := store.Listing{Sections: []store.Section{{Index: store.Runs.ByID, Prefix: of.ID + ":"}}, Descending: true}
	page, err := store.Runs.Page(ctx, s.store, listing, paging)
	return store.MapPage(page, func(run *ledger.Run) *ledger.Run { return viewRun(caller, of, run) }), err
}
