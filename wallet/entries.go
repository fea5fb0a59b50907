package wallet

import (
	"context"
	"fmt"
	"strconv"

	"dompet/auth"
	"dompet/ledger"
	"dompet/store"
)

// Entry is an entry with its wallet's denomination.
type Entry struct {
	*ledger.Entry
	ledger.Denomination
}

// Period selects a list's items by time: from Since, and before Until. Nil is no bound.
type Period struct {
	Since, Until *ledger.Instant
	NewestFirst  bool
}

// Entry returns an entry by id, or nil.
func (s *Service) Entry(ctx context.Context, caller auth.Caller, id string) (*Entry, error) {
	named := ledger.Entry{Head: ledger.Head{ID: id}}
	w, err := s.Wallet(ctx, caller, named.Wallet())
	sequence := named.Sequence()
	if w == nil || sequence < 1 || sequence > w.Sequence || id != ledger.EntryID(w.ID, sequence) {
		return nil, err
	}
	entries, err := s.entriesAt(ctx, w, []int64{sequence})
	if err != nil {
		return nil, err
	}
	return &entries[0], nil
}

// Entries lists the entries of a wallet from this service, up to the state in which it was read.
// Sequences have no gaps, so a page is a set of known ids, however deep it lies.
func (s *Service) Entries(ctx context.Context, w *ledger.Wallet, period Period, paging store.Paging) (page store.Page[Entry], err error) {
	cursors := store.CursorsOf("entries", w.ID, strconv.FormatBool(period.NewestFirst))
	position, err := cursors.Position(paging)
	if err != nil {
		return page, err
	}
	first, last, err := s.sequencesIn(ctx, w, period)
	if err != nil {
		return page, err
	}
	if page.Resumed = position != ""; page.Resumed {
		switch after, err := strconv.ParseUint(position, 10, 53); {
		case err != nil:
			return page, ledger.Invalid("after", store.ErrForeignCursor)
		case period.NewestFirst:
			last = min(last, int64(after)-1)
		default:
			first = max(first, int64(after)+1)
		}
	}
	page.More = last-first >= int64(paging.First)
	var sequences []int64
	for i := range min(int64(paging.First), last-first+1) {
		sequence := first + i
		if period.NewestFirst {
			sequence = last - i
		}
		sequences = append(sequences, sequence)
		page.Cursors = append(page.Cursors, cursors.At(strconv.FormatInt(sequence, 10)))
	}
	page.Items, err = s.entriesAt(ctx, w, sequences)
	return page, err
}

// BalanceAt returns the balance of a wallet from this service just before an instant.
func (s *Service) BalanceAt(ctx context.Context, w *ledger.Wallet, at ledger.Instant) (ledger.Amount, error) {
	count, err := s.countBefore(ctx, w, at)
	if err != nil {
		return ledger.Amount{}, err
	}
	return s.balanceAfter(ctx, w, count)
}

// balanceAfter returns what a wallet held after that many entries.
func (s *Service) balanceAfter(ctx context.Context, w *ledger.Wallet, count int64) (ledger.Amount, error) {
	switch count {
	case 0:
		return ledger.Amount{}, nil
	case w.Sequence:
		return w.Balance, nil
	}
	entries, err := s.entriesAt(ctx, w, []int64{count})
	if err != nil {
		return ledger.Amount{}, err
	}
	return entries[0].BalanceAfter, nil
}

// sequencesIn returns the first and last of a wallet's sequences in a period. If there are none, last is below first.
func (s *Service) sequencesIn(ctx context.Context, w *ledger.Wallet, period Period) (first, last int64, err error) {
	last = w.Sequence
	if period.Since != nil {
		first, err = s.countBefore(ctx, w, *period.Since)
	}
	if period.Until != nil && err == nil {
		last, err = s.countBefore(ctx, w, *period.Until)
	}
	return first + 1, last, err
}

// countBefore counts a wallet's entries before an instant. Their times never fall,
// so a few rounds of probes find it, and no write has to pay for an index on time.
func (s *Service) countBefore(ctx context.Context, w *ledger.Wallet, at ledger.Instant) (int64, error) {
	const probesPerRound = 16
	atLeast, atMost := int64(0), w.Sequence
	if at > w.UpdatedAt {
		atLeast = atMost
	}
	for atLeast < atMost && at > w.CreatedAt {
		var sequences []int64
		stride := max(1, (atMost-atLeast)/probesPerRound)
		for sequence := atLeast + stride; sequence <= atMost; sequence += stride {
			sequences = append(sequences, sequence)
		}
		probes, err := s.entriesAt(ctx, w, sequences)
		if err != nil {
			return 0, err
		}
		for i, probe := range probes {
			if probe.CreatedAt >= at {
				atMost = sequences[i] - 1
				break
			}
			atLeast = sequences[i]
		}
	}
	return atLeast, nil
}

// entriesBetween is entriesAt for the sequences from first to last.
func (s *Service) entriesBetween(ctx context.Context, w *ledger.Wallet, first, last int64) ([]Entry, error) {
	var sequences []int64
	for sequence := first; sequence <= last; sequence++ {
		sequences = append(sequences, sequence)
	}
	return s.entriesAt(ctx, w, sequences)
}

// entriesAt reads entries that the wallet is known to have, in the order asked.
func (s *Service) entriesAt(ctx context.Context, w *ledger.Wallet, sequences []int64) ([]Entry, error) {
	ids := make([]string, len(sequences))
	for i, sequence := range sequences {
		ids[i] = ledger.EntryID(w.ID, sequence)
	}
	found, err := store.Entries.FindAll(ctx, s.store, ids)
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, len(ids))
	for i, id := range ids {
		if entries[i] = (Entry{found[id], w.Denomination}); found[id] == nil {
			return nil, fmt.Errorf("entry %s is missing: run dompet verify", id)
		}
	}
	return entries, nil
}
