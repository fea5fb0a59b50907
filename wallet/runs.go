package wallet

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"dompet/auth"
	"dompet/ledger"
	"dompet/store"
)

const (
	// schedulesSpace is the key space of runs, which no caller can write to.
	schedulesSpace = "schedules"
	runsCaller     = "schedule runs"
	// runBatch bounds the legs of the runs in one commit.
	runBatch = 500
	// faultDelay puts off a run that fails with no refusal, so that it cannot hold up the others.
	faultDelay = time.Minute
)

// Round is what one call of [Service.RunSchedules] found.
type Round struct {
	// Oldest is when the earliest owed run fell due, or zero if none was owed.
	Oldest ledger.Instant
	// Overtaken says that another gateway made some of the runs first.
	Overtaken bool
}

// RunSchedules makes the earliest owed runs. Any number of gateways may call it at once.
func (s *Service) RunSchedules(ctx context.Context) (Round, error) {
	now := s.store.Now()
	due, err := poll(ctx, s, store.Schedules, store.SchedulesByDue.Due("", now, runBatch))
	if len(due) == 0 {
		return Round{}, err
	}
	round := Round{Oldest: due[0].NextAt}
	var requests []store.Request
	for _, o := range ledger.OwedRuns(due, now, runBatch) {
		run := func(b book) error {
			schedule, _ := store.Schedules.Get(b.Tx, o.Schedule.ID)
			if schedule.Next == o.Number && schedule.IsDue(b.Now()) {
				return b.runOrPostpone(schedule)
			}
			round.Overtaken = round.Overtaken || schedule.Next > o.Number
			return nil
		}
		requests = append(requests, store.Request{
			Caller: runsCaller, Background: true, Weight: len(o.Schedule.Legs), Keys: runKeys(o), Decide: inBook(run),
		})
	}
	err = s.write(ctx, requests...)
	return round, err
}

func runOrigin(schedule *ledger.Schedule, number int) ledger.Origin {
	return ledger.Origin{Space: schedulesSpace, Key: ledger.RunID(schedule.ID, number), Subject: schedule.Creator}
}

// creatorOf returns whom a schedule acts as, so that an owner's is authorised again at each run.
func creatorOf(schedule *ledger.Schedule) auth.Caller {
	if schedule.ByOwner {
		return auth.Caller{Subject: schedule.Creator}
	}
	return auth.Caller{Subject: schedule.Creator, Role: auth.Write}
}

func runKeys(o ledger.Owed) []store.Key {
	origin := runOrigin(o.Schedule, o.Number)
	keys := []store.Key{store.Schedules.Key(o.Schedule.ID), store.Receipts.Key(origin.ReceiptID())}
	if o.Schedule.Retrying {
		keys = append(keys, store.Runs.Key(origin.Key))
	}
	for _, leg := range o.Schedule.Legs {
		keys = appendParties(append(keys, store.Assets.Key(leg.Asset)), leg.From, leg.To)
	}
	return appendCountKey(keys, senderOf(creatorOf(o.Schedule)))
}

func (b book) runOrPostpone(schedule ledger.Schedule) error {
	err := b.Try(func() error { return b.run(schedule) })
	if _, backlog := errors.AsType[*ledger.BacklogError](err); err == nil || backlog {
		return err
	}
	slog.Error("putting off a run", "schedule", schedule.ID, "number", schedule.Next, "error", err)
	schedule.NextAt = b.Now().Add(faultDelay)
	b.putSchedule(schedule)
	return nil
}

// run tries a schedule's next run. The money, the run's record and the schedule's advance are one commit.
func (b book) run(schedule ledger.Schedule) error {
	recurrence, err := schedule.Recurrence()
	if err != nil {
		return err
	}
	origin := runOrigin(&schedule, schedule.Next)
	intent := store.Intent{ReceiptID: origin.ReceiptID(), Request: ledger.DigestOf("run", origin.Key), RetryRefused: true}
	answer, err := b.once(intent, func(receipt *ledger.Receipt) (err error) {
		receipt.Transaction, err = b.post(creatorOf(&schedule), ledger.Posting{
			ID: ledger.TransactionPrefix + intent.ReceiptID, Moves: schedule.Moves(), Note: schedule.Note, Origin: origin, Schedule: schedule.ID,
		})
		return err
	})
	if err != nil {
		return err
	}
	again := schedule.Retrying
	if run := schedule.Settle(recurrence, answer.Receipt, b.Now()); again {
		b.putRun(run)
	} else {
		store.Runs.Insert(b.Tx, run)
		b.announceRefusal(run)
	}
	b.putSchedule(schedule)
	return nil
}

// putRun replaces the record of a run that was being retried. Only its last refusal is announced again.
func (b book) putRun(run ledger.Run) {
	if store.Runs.Put(b.Tx, run); run.Status != ledger.RunRetrying {
		b.announceRefusal(run)
	}
}

func (b book) announceRefusal(run ledger.Run) {
	if run.Refusal != nil {
		b.Announce(ledger.Event{Type: ledger.ScheduleRunRefused, At: b.Now(), Run: &run})
	}
}
