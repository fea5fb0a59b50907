package wallet

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"dompet/auth"
	"dompet/ledger"
	"dompet/store"
)

// HoldRequest asks to reserve what a transfer would move, or for a payout a withdrawal.
type HoldRequest struct {
	Key          string
	RetryRefused bool
	Move         ledger.Move
	// Life is nil for the default.
	Life *time.Duration
	ledger.Note
}

// Held is the answer to a change of a hold. With a refusal only Replayed is set.
type Held struct {
	Hold     *ledger.Hold
	Wallets  []*ledger.Wallet
	Replayed bool
}

// PlaceHold reserves money.
func (s *Service) PlaceHold(ctx context.Context, caller auth.Caller, r HoldRequest) (Held, error) {
	if err := r.check(caller); err != nil {
		return Held{}, s.refused(caller, err)
	}
	origin := originOf(caller, r.Key)
	reservation := ledger.Reservation{
		ID: ledger.HoldPrefix + origin.ReceiptID(), Move: r.Move, Life: *cmp.Or(r.Life, new(time.Duration)),
		Note: r.Note, Origin: origin, Sender: senderOf(caller),
	}
	intent := store.Intent{
		ReceiptID: origin.ReceiptID(), RetryRefused: r.RetryRefused,
		Request: ledger.Fingerprint("placeHold", []ledger.Move{r.Move}, r.Note, reservation.Life.String()),
	}
	return s.changeHold(ctx, caller, intent, reservation.ID, r.Move, func(b book) error {
		if err := b.authorize(caller, &r.Move); err != nil {
			return err
		}
		return ledger.PlaceHold(b, reservation)
	})
}

func (r *HoldRequest) check(caller auth.Caller) error {
	switch err := cmp.Or(checkKey(r.Key), r.Move.Resolve(), r.Check(), checkRole(caller, &r.Move)); {
	case err != nil:
		return err
	case r.Life != nil && *r.Life < time.Second:
		return ledger.Invalid("expiresInSeconds", errors.New("must be at least 1"))
	case r.Move.To == nil:
		return need(caller, auth.Write, "a payout hold")
	}
	return nil
}

// ReleaseHold gives what remains of a hold back to its payer.
func (s *Service) ReleaseHold(ctx context.Context, caller auth.Caller, key, holdID string) (Held, error) {
	touches := ledger.Move{Kind: ledger.LegCapture, Hold: holdID}
	if err := cmp.Or(checkKey(key), touches.Resolve()); err != nil {
		return Held{}, s.refused(caller, err)
	}
	intent := store.Intent{ReceiptID: originOf(caller, key).ReceiptID(), Request: ledger.DigestOf("releaseHold", holdID)}
	return s.changeHold(ctx, caller, intent, holdID, touches, func(b book) error {
		if err := b.authorizeRelease(caller, holdID); err != nil {
			return err
		}
		return ledger.ReleaseHold(b, holdID)
	})
}

// changeHold does act once for its key. It reads the hold, and what the move touches.
func (s *Service) changeHold(ctx context.Context, caller auth.Caller, intent store.Intent, holdID string, touches ledger.Move, act func(book) error) (Held, error) {
	var held Held
	reads := decision{moves: []ledger.Move{touches}, keys: []store.Key{store.Holds.Key(holdID)}}
	answer, err := s.once(ctx, caller, intent, reads, func(b book, receipt *ledger.Receipt) error {
		receipt.Result = holdID
		return act(b)
	}, func(b book) {
		hold := ledger.ExpireHold(b, holdID) // A replay may come after it has lapsed.
		held.Hold, held.Wallets = viewHold(caller, &hold), b.readable(caller, &hold.From)
	})
	if held.Replayed = answer.Replayed; err != nil {
		return Held{Replayed: answer.Replayed}, err
	}
	return held, s.settleAll(ctx, held.Wallets)
}

// FindHolds returns holds by id.
func (s *Service) FindHolds(ctx context.Context, caller auth.Caller, ids ...string) (map[string]*ledger.Hold, error) {
	found, err := findVisible(ctx, s, store.Holds, ids, holdViewer(caller))
	if err != nil {
		return nil, err
	}
	holds := slices.Collect(maps.Values(found))
	if err := s.settleHolds(ctx, holds); err != nil {
		return nil, err
	}
	for _, hold := range holds {
		found[hold.ID] = viewHold(caller, hold)
	}
	return found, nil
}

// Holds lists every hold, or those with a reference, newest first.
func (s *Service) Holds(ctx context.Context, caller auth.Caller, reference *string, status *ledger.HoldStatus, paging store.Paging) (store.Page[*ledger.Hold], error) {
	if err := cmp.Or(need(caller, auth.Read, "listing all holds"), checkReference(reference)); err != nil {
		return store.Page[*ledger.Hold]{}, err
	}
	if reference != nil {
		return s.listHolds(ctx, caller, *reference, status, paging, store.HoldsByReference)
	}
	return s.listHolds(ctx, caller, store.AllHolds, status, paging, store.HoldsByTime)
}

// HoldsOf lists the holds that a wallet from this service pays or receives, newest first.
func (s *Service) HoldsOf(ctx context.Context, caller auth.Caller, w *ledger.Wallet, status *ledger.HoldStatus, paging store.Paging) (store.Page[*ledger.Hold], error) {
	return s.listHolds(ctx, caller, w.ID, status, paging, store.HoldsByPayer, store.HoldsByPayee)
}

func (s *Service) listHolds(ctx context.Context, caller auth.Caller, common string, status *ledger.HoldStatus, paging store.Paging, orders ...store.HoldOrder) (store.Page[*ledger.Hold], error) {
	listing := store.Listing{Descending: true}
	for _, order := range orders {
		section := store.Section{Index: order.Any, Prefix: store.Prefix(common)}
		if status != nil {
			section = store.Section{Index: order.ByStatus, Prefix: store.Prefix(common, string(*status))}
		}
		listing.Sections = append(listing.Sections, section)
	}
	// The indexes know a hold's stored status, which lags when it lapses.
	if status != nil && (*status == ledger.HoldPending || *status == ledger.HoldExpired) {
		if err := s.ExpireHolds(ctx); err != nil {
			return store.Page[*ledger.Hold]{}, err
		}
	}
	page, err := store.Holds.Page(ctx, s.store, listing, paging)
	if err == nil {
		err = s.settleHolds(ctx, page.Items)
	}
	return store.MapPage(page, holdViewer(caller)), err
}

func holdViewer(caller auth.Caller) func(*ledger.Hold) *ledger.Hold {
	return func(hold *ledger.Hold) *ledger.Hold { return viewHold(caller, hold) }
}
