package ledger

import "cmp"

// Posting asks for a transaction. Whoever makes one has resolved and authorised its moves.
type Posting struct {
	ID    string
	Moves []Move
	Note
	Origin
	Schedule string
	// Sender is the owner who asks with their own token, or empty for a service.
	Sender string
	// Trial says that nothing will be stored, so other owners' maximum balances must not be tested.
	Trial bool
}

// Post applies the moves in order, each of which must be affordable when its turn comes.
// It puts everything but the transaction itself, which belongs in its receipt.
func Post(book Book, p Posting) (*Transaction, error) {
	post := poster{
		draft:       draft{book: book, sender: p.Sender},
		transaction: &Transaction{ID: p.ID, Note: p.Note, Origin: p.Origin, Schedule: p.Schedule},
		trial:       p.Trial,
	}
	for i := range p.Moves {
		post.move = i
		if err := post.apply(&p.Moves[i], len(p.Moves) == 1); err != nil {
			return nil, AtLeg(i, err)
		}
	}
	if err := post.strangersVerdict(); err != nil {
		return nil, err
	}
	post.seal()
	return post.transaction, nil
}

type poster struct {
	draft
	transaction *Transaction
	entries     []Entry
	move        int
	trial       bool

	// What other owners' wallets say waits until every leg has passed.
	strangersPaid        int
	unaccepted, overfull error
}

func (p *poster) apply(m *Move, alone bool) error {
	switch m.Kind {
	case LegCapture:
		return p.capture(m, alone)
	case LegRefund:
		return p.refund(m)
	}
	from, to, amount, err := p.terms(m)
	if err == nil && from != nil {
		err = p.spend(from, amount)
	}
	if err != nil {
		return err
	}
	return p.pay(Leg{Kind: m.Kind, Amount: amount}, from, to)
}

// terms finds the wallets and amount of a move that names them. A nil wallet is the outside.
func (d *draft) terms(m *Move) (from, to *draftWallet, amount Amount, err error) {
	asset, err := FindAsset(d.book, m.Asset)
	if err == nil {
		amount, err = m.AmountAt(asset.Scale, Amount{})
	}
	if err == nil && m.From != nil {
		from, err = d.find(m.From, asset)
	}
	if err == nil && m.To != nil {
		to, err = d.find(m.To, asset)
	}
	if err == nil && from != nil {
		err = cmp.Or(from.checkVersion(m.ExpectedVersion), from.checkActive())
	}
	return from, to, amount, err
}

func (p *poster) capture(m *Move, alone bool) error {
	hold, err := pendingHold(p.book, m.Hold)
	if err != nil {
		return err
	}
	amount, err := m.AmountAt(hold.Scale, hold.Remaining())
	if err != nil {
		return err
	}
	if hold.Remaining().Less(amount) {
		return Refuse(CodeExceedsHold, "only %s remains on hold", hold.Show(hold.Remaining()))
	}
	from, to := p.take(hold.From.Wallet), p.takeParty(hold.To)
	// A service may still settle what was promised before a freeze.
	if err := from.checkActive(); err != nil && p.sender != "" {
		return err
	}
	hold.Captured = hold.Captured.Add(amount)
	from.Held = from.Held.Sub(amount)
	if m.KeepRemainder && !hold.Remaining().IsZero() {
		p.book.PutHold(hold)
	} else {
		p.endHold(hold, HoldCaptured)
	}
	if note := &p.transaction.Note; alone {
		note.Memo, note.Reference = cmp.Or(note.Memo, hold.Memo), cmp.Or(note.Reference, hold.Reference)
	}
	return p.pay(Leg{Kind: LegCapture, Amount: amount, Hold: hold.ID}, from, to)
}

// pay moves money that the payer has been found to have.
func (p *poster) pay(leg Leg, from, to *draftWallet) error {
	if from != nil {
		leg.From, leg.Denomination = p.enter(from, leg.Amount.Neg()), from.Denomination
	}
	if to != nil {
		if err := p.admit(to, leg.Amount); err != nil {
			return err
		}
		leg.To, leg.Denomination = p.enter(to, leg.Amount), to.Denomination
	}
	p.transaction.Legs = append(p.transaction.Legs, leg)
	return nil
}

// admit refuses a credit that the receiving wallet does not allow. Another owner's
// limits are told last, so that a request that is refused anyway cannot probe them.
func (p *poster) admit(to *draftWallet, amount Amount) error {
	if err := to.checkOpen(); err != nil {
		return err
	}
	unaccepted, overfull := p.checkAccepts(&to.Wallet), to.checkRoom(amount)
	if p.sender == "" || p.sender == to.Owner {
		return cmp.Or(unaccepted, overfull)
	}
	p.strangersPaid++
	p.unaccepted = cmp.Or(p.unaccepted, AtLeg(p.move, unaccepted))
	p.overfull = cmp.Or(p.overfull, AtLeg(p.move, overfull))
	return nil
}

func (p *poster) strangersVerdict() error {
	switch {
	case p.unaccepted != nil || p.overfull == nil || p.trial:
		return p.unaccepted
	case p.strangersPaid > 1:
		// Naming the leg would let one that is sure to fail shield a probe in another.
		return Refuse(CodeLimitExceeded, "this would exceed the maximum balance of a receiving wallet")
	}
	return p.overfull
}

func (p *poster) enter(w *draftWallet, amount Amount) *Side {
	w.Balance = w.Balance.Add(amount)
	w.Sequence++
	p.entries = append(p.entries, Entry{
		Head:         Head{ID: EntryID(w.ID, w.Sequence)},
		Transaction:  p.transaction.ID,
		Leg:          len(p.transaction.Legs),
		Amount:       amount,
		BalanceAfter: w.Balance,
	})
	return &Side{w.Party(), w.Sequence}
}

// seal dates the finished transaction, chains its entries to their wallets, and puts it all.
func (p *poster) seal() {
	t := p.transaction
	t.CreatedAt = p.time()
	digest := t.Digest()
	for i := range p.entries {
		entry := &p.entries[i]
		w := p.take(entry.Wallet())
		entry.CreatedAt = t.CreatedAt
		entry.Hash = entry.Chain(w.Hash, digest)
		w.Hash = entry.Hash
		p.book.PutEntry(*entry)
	}
	for i := range t.Legs {
		if leg := &t.Legs[i]; leg.Kind == LegRefund {
			p.linkRefund(leg)
		}
	}
	p.save()
	p.book.Announce(Event{Type: TransactionPosted, At: t.CreatedAt, Transaction: t, Entries: p.entries})
}
