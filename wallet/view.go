package wallet

import (
	"slices"

	"dompet/auth"
	"dompet/ledger"
)

// Transaction is what one caller may see of a transaction.
type Transaction struct {
	ID   string
	Legs []Leg
	ledger.Note
	ledger.Origin
	Schedule  string
	CreatedAt ledger.Instant
}

// Leg is a leg with its place among all of the transaction's legs, seen or not.
type Leg struct {
	Index int
	*ledger.Leg
}

func mayReadLeg(caller auth.Caller, leg *ledger.Leg) bool {
	return caller.Has(auth.Read) || owns(caller, leg.From.Who()) || owns(caller, leg.To.Who())
}

func mayReadHold(caller auth.Caller, hold *ledger.Hold) bool {
	return mayRead(caller, hold.From.Owner) || owns(caller, hold.To)
}

// hidePrivate blanks what only its author and the read role may see.
func hidePrivate(caller auth.Caller, note *ledger.Note, origin *ledger.Origin) {
	if !caller.Has(auth.Read) && origin.Space != ownerSpace(caller.Subject) {
		note.Metadata, *origin = "", ledger.Origin{}
	}
}

// viewTransaction returns nil if there is no transaction, or the caller may see none of it.
func viewTransaction(caller auth.Caller, t *ledger.Transaction) *Transaction {
	if t == nil {
		return nil
	}
	view := &Transaction{ID: t.ID, Note: t.Note, Origin: t.Origin, Schedule: t.Schedule, CreatedAt: t.CreatedAt}
	for i := range t.Legs {
		if leg := &t.Legs[i]; mayReadLeg(caller, leg) {
			view.Legs = append(view.Legs, Leg{i, leg})
		}
	}
	if view.Legs == nil {
		return nil
	}
	hidePrivate(caller, &view.Note, &view.Origin)
	return view
}

// viewHold returns nil if the caller may not see the hold.
func viewHold(caller auth.Caller, hold *ledger.Hold) *ledger.Hold {
	if !mayReadHold(caller, hold) {
		return nil
	}
	view := *hold
	hidePrivate(caller, &view.Note, &view.Origin)
	return &view
}

// viewRefusal leaves out the figures of a wallet that the caller may not read.
func viewRefusal(caller auth.Caller, refusal *ledger.Refusal) *ledger.Refusal {
	if refusal == nil {
		return nil
	}
	view := *refusal
	switch {
	case view.Shortfall != nil && !mayRead(caller, view.Shortfall.Owner):
		view.Shortfall, view.Message = nil, "the paying wallet does not have enough available"
	case view.Mismatch != nil && !mayRead(caller, view.Mismatch.Owner):
		view.Mismatch, view.Message = nil, "the wallet has changed"
	case view.Excess != nil && !mayRead(caller, view.Excess.Owner):
		view.Excess = new(*view.Excess)
		view.Excess.Remaining = nil
		view.Message = view.Excess.Error()
	}
	return &view
}

// viewSchedule returns nil unless the caller may see the schedule: an owner must pay in it, and sees only their legs.
func viewSchedule(caller auth.Caller, schedule *ledger.Schedule) *ledger.Schedule {
	if caller.Has(auth.Read) {
		return schedule
	}
	if !slices.ContainsFunc(schedule.Legs, func(leg ledger.ScheduledLeg) bool { return owns(caller, leg.From) }) {
		return nil
	}
	view := *schedule
	view.Legs = slices.DeleteFunc(slices.Clone(view.Legs), func(leg ledger.ScheduledLeg) bool {
		return !owns(caller, leg.From) && !owns(caller, leg.To)
	})
	return &view
}

// viewRun keeps from an owner why another's leg of a service's schedule was refused.
func viewRun(caller auth.Caller, of *ledger.Schedule, run *ledger.Run) *ledger.Run {
	view := *run
	view.Refusal = viewRefusal(caller, run.Refusal)
	if r := run.Refusal; r != nil && r.Leg != nil && !slices.ContainsFunc(of.Legs, func(leg ledger.ScheduledLeg) bool { return leg.Index == *r.Leg }) {
		view.Refusal = ledger.Refuse(r.Code, "another party's leg was refused")
	}
	return &view
}
