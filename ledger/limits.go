package ledger

import (
	"cmp"
	"time"
)

// Limits bound what a wallet holds and spends. The zero value limits nothing and allows no overdraft.
type Limits struct {
	Overdraft            *Amount `json:"overdraft,omitempty" bson:"overdraft"`
	MaxBalance           *Amount `json:"maxBalance,omitempty" bson:"maxBalance"`
	PerTransaction       *Amount `json:"perTransaction,omitempty" bson:"perTransaction"`
	PerDay               *Amount `json:"perDay,omitempty" bson:"perDay"`
	PerMonth             *Amount `json:"perMonth,omitempty" bson:"perMonth"`
	TimeZone             string  `json:"timeZone,omitempty"`
	RefusesOwnerPayments bool    `json:"refusesOwnerPayments,omitempty"`
}

// Credit is how far below zero the balance may go.
func (l Limits) Credit() Amount {
	if l.Overdraft == nil {
		return Amount{}
	}
	return *l.Overdraft
}

// Zone names the zone in which days and months begin.
func (l Limits) Zone() string { return cmp.Or(l.TimeZone, "UTC") }

// LimitKind names one limit.
type LimitKind string

// The limits that a payment can exceed.
const (
	MaxBalance     LimitKind = "MAX_BALANCE"
	PerTransaction LimitKind = "PER_TRANSACTION"
	PerDay         LimitKind = "PER_DAY"
	PerMonth       LimitKind = "PER_MONTH"
)

var limitNames = map[LimitKind]string{
	MaxBalance:     "maximum balance",
	PerTransaction: "limit per transaction",
	PerDay:         "daily limit",
	PerMonth:       "monthly limit",
}

// Update leaves a setting alone unless Given. Then a nil Value removes it.
type Update[T any] struct {
	Given bool
	Value *T
}

// LimitsChange changes some limits and keeps the rest.
type LimitsChange struct {
	Overdraft, MaxBalance, PerTransaction, PerDay, PerMonth Update[Decimal]

	TimeZone             Update[string]
	AcceptsOwnerPayments Update[bool]
}

func (c LimitsChange) apply(l Limits, scale int, path string) (Limits, error) {
	set := func(limit **Amount, update Update[Decimal], field string) error {
		if update.Given {
			*limit = nil
		}
		if update.Value == nil {
			return nil
		}
		amount, err := update.Value.At(scale)
		*limit = &amount
		return Invalid(path+field, err)
	}
	if c.AcceptsOwnerPayments.Given {
		l.RefusesOwnerPayments = !*cmp.Or(c.AcceptsOwnerPayments.Value, new(true))
	}
	if c.TimeZone.Given {
		l.TimeZone = *cmp.Or(c.TimeZone.Value, new("UTC"))
		if _, err := loadZone(l.TimeZone); err != nil {
			return l, Invalid(path+"timeZone", err)
		}
	}
	err := cmp.Or(
		set(&l.Overdraft, c.Overdraft, "overdraft"),
		set(&l.MaxBalance, c.MaxBalance, "maxBalance"),
		set(&l.PerTransaction, c.PerTransaction, "perTransaction"),
		set(&l.PerDay, c.PerDay, "perDay"),
		set(&l.PerMonth, c.PerMonth, "perMonth"),
	)
	return l, err
}

// Spending is what a wallet has spent in its current day and month. It is counted
// with or without limits, so that a limit set at noon knows about the morning.
type Spending struct {
	SpentToday     Amount  `json:"spentToday"`
	SpentThisMonth Amount  `json:"spentThisMonth"`
	DayEnds        Instant `json:"dayEnds,omitempty"`
	MonthEnds      Instant `json:"monthEnds,omitempty"`
}

// rollForward starts the windows that are due. A slow clock never reopens an old one.
func (s *Spending) rollForward(now Instant, zone string) error {
	if now < s.DayEnds {
		return nil
	}
	s.SpentToday = Amount{}
	if now >= s.MonthEnds {
		s.SpentThisMonth = Amount{}
	}
	return s.endWindows(now, zone)
}

// endWindows makes the windows end when the day and month of now do.
func (s *Spending) endWindows(now Instant, zone string) error {
	location, err := loadZone(zone)
	if err != nil {
		return err
	}
	year, month, day := now.Time().In(location).Date()
	midnight := func(month time.Month, day int) Instant {
		return InstantOf(LocalTime{time.Date(year, month, day, 0, 0, 0, 0, time.UTC)}.In(location))
	}
	s.DayEnds, s.MonthEnds = midnight(month, day+1), midnight(month+1, 1)
	return nil
}

// countSpending adds amount to what the wallet has spent, unless a limit forbids it.
// The same transaction has already spent earlier.
func (w *Wallet) countSpending(amount, earlier Amount, now Instant) error {
	if err := w.rollForward(now, w.Limits.Zone()); err != nil {
		return err
	}
	if err := cmp.Or(
		w.checkLimit(PerTransaction, w.Limits.PerTransaction, earlier, amount),
		w.checkLimit(PerDay, w.Limits.PerDay, w.SpentToday, amount),
		w.checkLimit(PerMonth, w.Limits.PerMonth, w.SpentThisMonth, amount),
	); err != nil {
		return err
	}
	w.SpentToday = w.SpentToday.Add(amount).Min(MaxAmount)
	w.SpentThisMonth = w.SpentThisMonth.Add(amount).Min(MaxAmount)
	return nil
}

func (w *Wallet) checkLimit(kind LimitKind, limit *Amount, used, amount Amount) error {
	if limit == nil || !limit.Less(used.Add(amount)) {
		return nil
	}
	excess := &LimitExceededError{w.Party(), w.Denomination, kind, new(limit.Sub(used).Max(Amount{}))}
	return &Refusal{Code: CodeLimitExceeded, Message: excess.Error(), Excess: excess}
}
