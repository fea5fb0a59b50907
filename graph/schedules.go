package graph

import (
	"context"

	"dompet/auth"
	"dompet/graph/generated"
	"dompet/graph/model"
	"dompet/ledger"
	"dompet/wallet"
)

func (q query) Schedule(ctx context.Context, id string) (*model.Schedule, error) {
	return q.batch(ctx).FindSchedule(ctx, id)
}

func (q query) Schedules(ctx context.Context, first int, after, walletID *string, status *ledger.ScheduleStatus) (*model.ScheduleConnection, error) {
	page, err := q.service.Schedules(ctx, auth.CallerOf(ctx), walletID, status, model.Paging(first, after))
	return model.Connect(page, q.batch(ctx).Schedule), err
}

func (m mutation) CreateSchedule(ctx context.Context, in generated.CreateScheduleInput) (*generated.SchedulePayload, error) {
	scheduled, err := m.service.CreateSchedule(ctx, auth.CallerOf(ctx), in.IdempotencyKey, ledger.Plan{
		Moves: moves(in.Legs), Start: in.Start, TimeZone: in.TimeZone, Repeat: in.Repeat,
		Backfill: in.Backfill, RetryHours: in.RetryHours, Note: note(in.Memo, in.Reference, nil),
	})
	return m.schedulePayload(ctx, scheduled, err)
}

func (m mutation) PauseSchedule(ctx context.Context, id string) (*generated.SchedulePayload, error) {
	schedule, err := m.service.PauseSchedule(ctx, auth.CallerOf(ctx), id)
	return m.schedulePayload(ctx, wallet.Scheduled{Schedule: schedule}, err)
}

func (m mutation) ResumeSchedule(ctx context.Context, id string) (*generated.SchedulePayload, error) {
	schedule, err := m.service.ResumeSchedule(ctx, auth.CallerOf(ctx), id)
	return m.schedulePayload(ctx, wallet.Scheduled{Schedule: schedule}, err)
}

func (m mutation) CancelSchedule(ctx context.Context, id string) (*generated.SchedulePayload, error) {
	schedule, err := m.service.CancelSchedule(ctx, auth.CallerOf(ctx), id)
	return m.schedulePayload(ctx, wallet.Scheduled{Schedule: schedule}, err)
}

func (m mutation) schedulePayload(ctx context.Context, scheduled wallet.Scheduled, err error) (*generated.SchedulePayload, error) {
	refusal, err := answer(err)
	return &generated.SchedulePayload{Schedule: m.batch(ctx).Schedule(scheduled.Schedule), Replayed: scheduled.Replayed, Error: refusal}, err
}
