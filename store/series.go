package store

import (
	"context"
	"errors"
)

// triesBeforeSplit allows for a first conflict that is only the cache's.
const triesBeforeSplit = 3

// WriteSeries makes one caller's requests in order, and returns how many it made before the first error.
// They are one commit if that can win. A large commit could lose to other processes' small ones
// for ever, so one that keeps conflicting gives way to smaller ones.
func (s *Store) WriteSeries(ctx context.Context, requests []Request) (made int, err error) {
	for size := len(requests); made < len(requests); {
		part := requests[made:min(made+size, len(requests))]
		if len(part) == 1 {
			err = s.Write(ctx, part[0])
		} else {
			err = s.write(ctx, merge(part), triesBeforeSplit)
		}
		switch _, lost := errors.AsType[*RetriesExhaustedError](err); {
		case err == nil:
			made, size = made+len(part), 2*len(part)
		case lost && len(part) > 1:
			size = (len(part) + 3) / 4
		default:
			return made, err
		}
	}
	return made, nil
}

func merge(requests []Request) Request {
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
