package wallet

import (
	"cmp"
	"context"

	"dompet/auth"
	"dompet/ledger"
	"dompet/store"
)

// Scheduled is the answer to a request for a schedule. With a refusal only Replayed is set.
type Scheduled struct {
	Schedule *ledger.Schedule
	Replayed bool
}

// CreateSchedule stores a plan, for the jobs to run.
func (s *Service) CreateSchedule(ctx context.Context, caller auth.Caller, key string, plan ledger.Plan) (Scheduled, error) {
	err := cmp.Or(checkKey(key), plan.Resolve(), checkMoves(caller, plan.Moves))
	if err == nil && plan.Backfill {
		err = need(caller, auth.Write, "backfill")
	}
	if err != nil {
		return Scheduled{}, s.refused(caller, err)
	}
	intent := store.Intent{ReceiptID: originOf(caller, key).ReceiptID(), Request: plan.Fingerprint()}
	id := ledger.SchedulePrefix + intent.ReceiptID
	reads := decision{moves: plan.Moves, keys: appendCountKey([]store.Key{store.Schedules.Key(id)}, senderOf(caller))}

	var schedule ledger.Schedule
	answer, err := s.once(ctx, caller, intent, reads, func(b book, receipt *ledger.Receipt) error {
		receipt.Result = id
		return b.createSchedule(caller, plan, receipt)
	}, func(b book) { schedule, _ = store.Schedules.Get(b.Tx, id) })
	if err != nil {
		return Scheduled{Replayed: answer.Replayed}, err
	}
	return Scheduled{viewSchedule(caller, &schedule), answer.Replayed}, nil
}

func (b book) createSchedule(caller auth.Caller, plan ledger.Plan, receipt *ledger.Receipt) error {
	if err := b.authorizeAll(caller, plan.Moves); err != nil {
		return err
	}
	schedule, err := ledger.NewSchedule(b, receipt.Result, plan, caller.Subject, senderOf(caller))
	if err != nil {
		return err
	}
	if schedule.ByOwner && b.countSchedules(caller.Subject, +1) > ledger.MaxOwnerSchedules {
		return ledger.Refuse(ledger.CodeLimitExceeded, "an owner may have at most %d schedules active or paused", ledger.MaxOwnerSchedules)
	}
	schedule.Serial = receipt.Serial
	store.Schedules.Put(b.Tx, schedule)
	for topic := range topicsOf(&schedule) {
		store.ScheduleLinks.Insert(b.Tx, store.LinkOf(topic, &schedule))
	}
	return nil
}

// putSchedule stores a change to a schedule that had not ended.
func (b book) putSchedule(schedule ledger.Schedule) {
	if schedule.ByOwner && schedule.Ended() {
		b.countSchedules(schedule.Creator, -1)
	}
	store.Schedules.Put(b.Tx, schedule)
}

// countSchedules changes the count of an owner's open schedules, and returns it.
func (b book) countSchedules(owner string, by int) int {
	count, _ := store.ScheduleCounts.Get(b.Tx, owner)
	count.ID, count.Open = owner, count.Open+by
	return store.ScheduleCounts.Put(b.Tx, count).Open
}

func appendCountKey(keys []store.Key, owner string) []store.Key {
	if owner == "" {
		return keys
	}
	return append(keys, store.ScheduleCounts.Key(owner))
}

// PauseSchedule stops a schedule's runs until it is resumed.
func (s *Service) PauseSchedule(ctx context.Context, caller auth.Caller, id string) (*ledger.Schedule, error) {
	return s.changeSchedule(ctx, caller, id, func(b book, schedule *ledger.Schedule) error { return schedule.Pause(b.Now()) })
}

// ResumeSchedule goes on with a paused schedule, and skips what fell due meanwhile.
func (s *Service) ResumeSchedule(ctx context.Context, caller auth.Caller, id string) (*ledger.Schedule, error) {
	return s.changeSchedule(ctx, caller, id, func(b book, schedule *ledger.Schedule) error { return schedule.Resume(b.Now()) })
}

// CancelSchedule ends a schedule. Once it has returned, no gateway makes another run.
func (s *Service) CancelSchedule(ctx context.Context, caller auth.Caller, id string) (*ledger.Schedule, error) {
	return s.changeSchedule(ctx, caller, id, func(b book, schedule *ledger.Schedule) error {
		if schedule.Retrying {
			run, _ := store.Runs.Get(b.Tx, ledger.RunID(id, schedule.Next))
			run.Status = ledger.RunRefused
			b.putRun(run)
		}
		return schedule.Cancel()
	})
}

func (s *Service) changeSchedule(ctx context.Context, caller auth.Caller, id string, act func(book, *ledger.Schedule) error) (*ledger.Schedule, error) {
	if err := ledger.Invalid("id", ledger.CheckID(id)); err != nil {
		return nil, s.refused(caller, err)
	}
	return change(ctx, s, caller, func(b book) (ledger.Schedule, error) {
		schedule, found := store.Schedules.Get(b.Tx, id)
		switch {
		case !found || viewSchedule(caller, &schedule) == nil:
			return schedule, ledger.Refuse(ledger.CodeNotFound, "there is no schedule %s", id)
		case !caller.Has(auth.Write) && (!schedule.ByOwner || schedule.Creator != caller.Subject):
			return schedule, need(caller, auth.Write, "changing a schedule that another created")
		}
		before := schedule.Status
		if err := act(b, &schedule); err != nil {
			return schedule, err
		}
		if schedule.Status != before {
			b.putSchedule(schedule)
		}
		return schedule, nil
	}, store.Schedules.Key(id))
}
