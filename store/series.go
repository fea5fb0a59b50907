package store

import (
	"context"
	"errors"
)

const (
	// triesBeforeSplit allows for a first conflict that is only the cache's.
	triesBeforeSplit = 3
	// A series over fewWallets is not split: each part would have to win the same race.
	fewWallets = 4
)

// WriteSeries makes one caller's requests in order, and returns how many it made before the first error.
// They are one commit if that can win. A large commit could lose to other processes' small ones
// for ever, so one that keeps conflicting gives way to smaller ones.
func (s *Store) WriteSeries(ctx context.Context, requests []Request) (made int, err error) {
	for size := len(requests); made < len(requests); {
		part := requests[made:min(made+size, len(requests))]
		request, maxTries := merge(part), s.options.MaxTries
		splits := len(part) > 1 && hasManyWallets(request)
		if splits {
			maxTries = triesBeforeSplit
		}
		err = s.write(ctx, request, maxTries)
		switch _, lost := errors.AsType[*RetriesExhaustedError](err); {
		case err == nil:
			made, size = made+len(part), 2*len(part)
		case lost && splits:
			size = (len(part) + 3) / 4
		default:
			return made, err
		}
	}
	return made, nil
}

func hasManyWallets(request Request) bool {
	wallets := map[string]bool{}
	for _, key := range request.Keys {
		if key.Kind == Wallets.Kind {
			if wallets[key.ID] = true; len(wallets) > fewWallets {
				return true
			}
		}
	}
	return false
}

func merge(requests []Request) Request {
	if len(requests) == 1 {
		return requests[0]
	}
	merged := Request{Caller: requests[0].Caller, Background: requests[0].Background, Decide: func(tx *Tx) error {
		for _, request := range requests {
			if err := tx.Try(func() error { return request.Decide(tx) }); err != nil {
				return err
			}
		}
		return nil
	}}
	for _, request := range requests {
		merged.Weight += max(request.Weight, 1)
		merged.Keys = append(merged.Keys, request.Keys...)
	}
	return merged
}
