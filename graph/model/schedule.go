package model

import (
	"context"

	"dompet/ledger"
	"dompet/store"
)

// Schedule is the GraphQL type of that name.
type Schedule struct {
	note
	schedule *ledger.Schedule
	batch    *Batch
}

// Schedule wraps a schedule, or nil.
func (b *Batch) Schedule(schedule *ledger.Schedule) *Schedule {
	if schedule == nil {
		return nil
	}
	for _, leg := range schedule.Legs {
		b.assets.want(leg.Asset)
	}
	return &Schedule{note{&schedule.Note}, schedule, b}
}

func (*Schedule) IsNode()                         {}
func (s *Schedule) ID() string                    { return s.schedule.ID }
func (s *Schedule) Status() ledger.ScheduleStatus { return s.schedule.Status }
func (s *Schedule) Start() string                 { return s.schedule.Start }
func (s *Schedule) TimeZone() string              { return s.schedule.TimeZone }
func (s *Schedule) Repeat() *ledger.Repeat        { return s.schedule.Repeat }
func (s *Schedule) CreatedAt() ledger.Instant     { return s.schedule.CreatedAt }

func (s *Schedule) Legs() []*ScheduledLeg {
	return All(s.schedule.Legs, func(leg ledger.ScheduledLeg) *ScheduledLeg { return &ScheduledLeg{leg, s.batch} })
}

func (s *Schedule) Upcoming(first int) ([]ledger.Instant, error) {
	if err := store.CheckPageSize(first); err != nil {
		return nil, err
	}
	return s.schedule.Upcoming(first)
}

func (s *Schedule) Runs(ctx context.Context, first int, after *string) (*ScheduleRunConnection, error) {
	page, err := s.batch.service.Runs(ctx, s.batch.caller, s.schedule, Paging(first, after))
	return Connect(page, s.batch.next().run), err
}

// ScheduledLeg is the GraphQL type of that name.
type ScheduledLeg struct {
	leg   ledger.ScheduledLeg
	batch *Batch
}

func (l *ScheduledLeg) From() *Party           { return newParty(l.leg.From) }
func (l *ScheduledLeg) To() *Party             { return newParty(l.leg.To) }
func (l *ScheduledLeg) Amount() ledger.Decimal { return show(l.leg.Amount, l.leg.Scale) }

func (l *ScheduledLeg) Asset(ctx context.Context) (*Asset, error) {
	return l.batch.asset(ctx, l.leg.Asset)
}

// ScheduleRun is the GraphQL type of that name.
type ScheduleRun struct {
	run   *ledger.Run
	batch *Batch
}

func (b *Batch) run(run *ledger.Run) *ScheduleRun {
	b.transactions.want(run.Transaction)
	return &ScheduleRun{run, b}
}

func (r *ScheduleRun) Number() int              { return r.run.Number }
func (r *ScheduleRun) DueAt() ledger.Instant    { return r.run.DueAt }
func (r *ScheduleRun) Status() ledger.RunStatus { return r.run.Status }
func (r *ScheduleRun) Error() Refusal           { return NewRefusal(r.run.Refusal) }

func (r *ScheduleRun) Transaction(ctx context.Context) (*Transaction, error) {
	return r.batch.transaction(ctx, r.run.Transaction)
}
