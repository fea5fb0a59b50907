package store

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"
)

// Request is one change to make.
type Request struct {
	// Caller shares each group fairly with the other callers.
	Caller string
	// Weight is about how many legs the request writes. It bounds groups and the queue.
	Weight int
	// Keys are loaded beforehand, with the whole group's, and keep groups that would conflict apart.
	// Decide may read other records, at the cost of a round trip each.
	Keys []Key
	// Alone keeps other requests out of the group.
	Alone bool
	// Background work is grouped only with its like, so that the races between gateways for it cost callers nothing.
	Background bool
	// Decide runs again after each conflict, so it must have no effect but on tx and on its own results.
	// If it returns an error, what it put is discarded.
	Decide func(tx *Tx) error
}

// Write returns Decide's error once all that it put is durable and all that it read is
// known to have been current. Without a definite answer it returns [ErrUnavailable]
// or a [*RetriesExhaustedError]. A request whose ctx ends is dropped only while it waits.
func (s *Store) Write(ctx context.Context, request Request) error {
	return s.write(ctx, request, s.options.MaxTries)
}

func (s *Store) write(ctx context.Context, request Request, maxTries int) error {
	request.Weight = max(request.Weight, 1)
	t := &ticket{Request: request, maxTries: maxTries, abandoned: ctx.Err, deadline: time.Now().Add(patience), answer: make(chan error, 1)}
	own, err := s.queue.add(t)
	if err != nil {
		return err
	}
	if own != nil {
		defer crashOnPanic()
		s.run(own)
	}
	return <-t.answer
}

// crashOnPanic keeps a caller from recovering, which would leave a lane and its keys taken for ever.
func crashOnPanic() {
	if cause := recover(); cause != nil {
		go panic(fmt.Sprintf("%v\n%s", cause, debug.Stack()))
		select {}
	}
}

// run makes one attempt at a group, and tells the queue how it went.
func (s *Store) run(group []*ticket) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	began := time.Now()
	tx := newTx(ctx, s, len(group))
	err := s.attempt(ctx, tx, group)
	took := time.Since(began)
	if s.options.OnCommit != nil {
		s.options.OnCommit(len(group), took, err)
	}

	if conflict, ok := errors.AsType[*ConflictError](err); ok {
		s.retry(tx, group, conflict)
		return
	}
	if isRecordError(err) && len(group) > 1 {
		for _, t := range group {
			t.Alone = true // so that only the request at fault fails
		}
		s.queue.finish(group, group, 0)
		return
	}
	for _, t := range group {
		if err != nil {
			t.verdict = Unavailable(err)
		}
		t.answer <- t.verdict
	}
	s.queue.finish(group, nil, s.queue.contested.courtesy(group, took))
}

// attempt loads what a group needs, decides each request in turn, and commits the result.
func (s *Store) attempt(ctx context.Context, tx *Tx, group []*ticket) error {
	var keys []Key
	for _, t := range group {
		keys = append(keys, t.Keys...)
	}
	tx.Load(keys...)
	for _, t := range group {
		t.verdict = tx.Try(func() error { return decide(t.Decide, tx) })
		if tx.failure != nil {
			return tx.failure
		}
	}
	changes := tx.changes()
	if err := s.engine.Commit(ctx, changes); err != nil {
		return err
	}
	for _, change := range changes {
		if change.Writes() {
			s.cache.committed(change.Key, change.New)
		}
	}
	return nil
}

// decide keeps one request's panic from its neighbours.
func decide(decision func(*Tx) error, tx *Tx) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a decision panicked: %v\n%s", cause, debug.Stack())
		}
	}()
	return decision(tx)
}

// retry sends a group back to the queue: at once if the cache guessed wrong, else after a pause.
func (s *Store) retry(tx *Tx, group []*ticket, conflict *ConflictError) {
	pause := jitter()
	for _, key := range conflict.Moved {
		s.cache.moved(key)
		if tx.slots[key].guessed {
			pause = 0
		} else {
			s.queue.contested.add(key)
		}
	}
	if len(conflict.Moved) == 0 {
		s.queue.contested.addCommon(group)
	}
	var again []*ticket
	for _, t := range group {
		if t.tries++; t.tries < t.maxTries {
			again = append(again, t)
		} else {
			t.answer <- &RetriesExhaustedError{Tries: t.tries}
		}
	}
	s.queue.finish(group, again, pause)
}
