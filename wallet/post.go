package wallet

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"dompet/auth"
	"dompet/ledger"
	"dompet/store"
)

// MaxBatchLegs bounds the legs of all the postings in one [Service.PostMany].
const MaxBatchLegs = 1_000

// PostRequest asks for one transaction. The service resolves its moves in place.
type PostRequest struct {
	Key          string
	RetryRefused bool
	// Space gives a command with the write role a key space of its own. Empty is the caller's.
	Space string
	Moves []ledger.Move
	ledger.Note
}

// Posted is the answer to a [PostRequest]: a transaction, or a refusal.
type Posted struct {
	Transaction *Transaction
	// Wallets are those that it touched and the caller may read, as of its commit or later.
	Wallets  []*ledger.Wallet
	Replayed bool
	Refusal  *ledger.Refusal
}

// Post makes one transaction. It returns a refusal both in the answer and as the error.
func (s *Service) Post(ctx context.Context, caller auth.Caller, request PostRequest) (Posted, error) {
	posted, err := s.PostMany(ctx, caller, []PostRequest{request})
	switch {
	case err != nil:
		return Posted{}, err
	case posted[0].Refusal != nil:
		return posted[0], posted[0].Refusal
	}
	return posted[0], nil
}

// PostMany makes transactions in order. Each succeeds or is refused alone.
// None takes effect after one that has no definite answer.
func (s *Service) PostMany(ctx context.Context, caller auth.Caller, requests []PostRequest) ([]Posted, error) {
	return s.postMany(ctx, caller, requests, admit)
}

func (s *Service) postMany(ctx context.Context, caller auth.Caller, requests []PostRequest, admit func(auth.Caller, PostRequest) (admission, error)) ([]Posted, error) {
	if err := checkBatch(requests); err != nil {
		return nil, err
	}
	posted := make([]Posted, len(requests))
	decisions := make([]decision, 0, len(requests))
	for i, request := range requests {
		a, err := admit(caller, request)
		if posted[i].Refusal = ledger.RefusalOf(err); err == nil {
			decisions = append(decisions, decision{request.Moves, []store.Key{store.Receipts.Key(a.intent.ReceiptID)}, func(b book) (err error) {
				posted[i], err = a.decide(b, caller)
				return err
			}})
		}
	}
	if err := s.submit(ctx, caller, decisions...); err != nil {
		return nil, err
	}
	touched := make([][]*ledger.Wallet, len(posted))
	for i := range posted {
		if posted[i].Refusal != nil {
			posted[i].Refusal = ledger.RefusalOf(s.refused(caller, posted[i].Refusal))
		}
		touched[i] = posted[i].Wallets
	}
	return posted, s.settleAll(ctx, touched...)
}

func checkBatch(requests []PostRequest) error {
	legs := 0
	for _, request := range requests {
		legs += max(1, len(request.Moves))
	}
	if len(requests) > 1 && legs > MaxBatchLegs {
		return ledger.Invalid("inputs", fmt.Errorf("must have at most %d legs between them", MaxBatchLegs))
	}
	return nil
}

// admission is a request that is fit to be decided.
type admission struct {
	intent  store.Intent
	posting ledger.Posting
}

func admit(caller auth.Caller, r PostRequest) (admission, error) {
	if err := cmp.Or(checkKey(r.Key), checkMoves(caller, r.Moves), r.Check()); err != nil {
		return admission{}, err
	}
	origin := originOf(caller, r.Key)
	origin.Space = cmp.Or(r.Space, origin.Space)
	id := origin.ReceiptID()
	return admission{
		intent:  store.Intent{ReceiptID: id, Request: ledger.Fingerprint("post", r.Moves, r.Note), RetryRefused: r.RetryRefused},
		posting: ledger.Posting{ID: ledger.TransactionPrefix + id, Moves: r.Moves, Note: r.Note, Origin: origin},
	}, nil
}

func checkKey(key string) error { return ledger.Invalid("idempotencyKey", ledger.CheckKey(key)) }

func (a admission) decide(b book, caller auth.Caller) (Posted, error) {
	answer, err := b.once(a.intent, func(receipt *ledger.Receipt) (err error) {
		receipt.Transaction, err = b.post(caller, a.posting)
		return err
	})
	posted := Posted{Transaction: viewTransaction(caller, answer.Transaction), Replayed: answer.Replayed, Refusal: answer.Refusal}
	if answer.Transaction != nil {
		posted.Wallets = b.readable(caller, answer.Transaction.Parties()...)
	}
	return posted, err
}

// post authorises and applies a posting whose moves have passed [checkMoves].
func (b book) post(caller auth.Caller, posting ledger.Posting) (*ledger.Transaction, error) {
	if err := b.authorizeAll(caller, posting.Moves); err != nil {
		return nil, err
	}
	posting.Sender = senderOf(caller)
	return ledger.Post(b, posting)
}

var errTrialPassed = errors.New("the trial passed, and must leave nothing behind")

// Check returns why the moves would be refused right now, or nil. It changes nothing.
func (s *Service) Check(ctx context.Context, caller auth.Caller, moves []ledger.Move) (*ledger.Refusal, error) {
	err := checkMoves(caller, moves)
	if err == nil {
		err = s.submit(ctx, caller, decision{moves: moves, decide: func(b book) error {
			_, err := b.post(caller, ledger.Posting{Moves: moves, Trial: true})
			return cmp.Or(err, errTrialPassed)
		}})
	}
	if refusal := ledger.RefusalOf(err); refusal != nil || errors.Is(err, errTrialPassed) {
		return viewRefusal(caller, refusal), nil
	}
	return nil, err
}
