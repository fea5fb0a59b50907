package wallet

import (
	"cmp"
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
	// room bounds the legs of the next round, after one that kept conflicting.
	room int
}

// RunSchedules makes the earliest owed runs, in one commit. Any number of gateways may call it at once.
// Pass the previous round, if there was one.
func (s *Service) RunSchedules(ctx context.Context, previous Round) (Round, error) {
	now, room := s.store.Now(), cmp.Or(previous.room, runBatch)
	due, err := poll(ctx, s, store.Schedules, store.SchedulesByDue.Due("", now, room))
	if len(due) == 0 {
		return Round{}, err
	}
	owed := ledger.OwedRuns(due, now, room)
	request := store.Request{Caller: runsCaller, Background: true}
	for _, o := range owed {
		request.Weight += len(o.Schedule.Legs)
		request.Keys = appendRunKeys(request.Keys, o)
	}
	round, tries := Round{Oldest: due[0].NextAt, room: min(2*room, runBatch)}, 0
	request.Decide = func(tx *store.Tx) error {
		// A large commit would lose to other gateways' payments for ever. The first conflict is usually just the cache.
		if tries++; tries > 2 {
			owed = owed[:(len(owed)+3)/4]
			round.room = 2 * len(owed)
		}
		for _, o := range owed {
			schedule, _ := store.Schedules.Get(tx, o.Schedule.ID)
			if schedule.Next != o.Number || !schedule.IsDue(tx.Now()) {
				round.Overtaken = round.Overtaken || schedule.Next > o.Number
			} else if err := (book{tx}).runOrPostpone(schedule); err != nil {
				return err
			}
		}
		return nil
	}
	err = s.write(ctx, request)
	return round, err
}

// poll looks for work. A stale answer does no harm, since the commit checks each record that is acted on.
func poll[T any](ctx context.Context, s *Service, table store.Table[T], r store.Range) ([]*T, error) {
	records, err := s.store.Engine().Recent().Scan(ctx, r)
	if err != nil {
		return nil, store.Unavailable(err)
	}
	found := make([]*T, len(records))
	for i, record := range records {
		found[i] = table.Of(record)
	}
	return found, nil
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

func appendRunKeys(keys []store.Key, o ledger.Owed) []store.Key {
	origin := runOrigin(o.Schedule, o.Number)
	keys = append(keys, store.Schedules.Key(o.Schedule.ID), store.Receipts.Key(origin.ReceiptID()))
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
