// Package store is the one way to change anything: it groups requests, decides them
// in memory, and commits them to an [Engine] under a version guard, with bounded retries.
package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"dompet/ledger"
)

// ErrUnavailable is no definite answer: the database is away or the gateway is overloaded.
// A write may or may not have happened, so it should be sent again under the same key.
var ErrUnavailable = errors.New("the store is unavailable")

// RetriesExhaustedError is a request that kept losing races. It wrote nothing.
type RetriesExhaustedError struct{ Tries int }

func (e *RetriesExhaustedError) Error() string {
	return fmt.Sprintf("other commits came first %d times", e.Tries)
}

const (
	defaultMaxTries = 100
	// patience bounds a request's wait for its turn, and each call to the database.
	patience = 10 * time.Second
)

// Options tune a store. The zero value suits production.
type Options struct {
	// MaxGroup bounds the requests in one commit. Zero leaves only the bound on their weight.
	MaxGroup int
	// MaxTries bounds the commits that one request takes part in.
	MaxTries int
	// Now is the clock.
	Now func() time.Time
	// OnCommit hears of each attempt to commit a group. Err may be a [*ConflictError].
	OnCommit func(requests int, took time.Duration, err error)
}

// Store is safe for concurrent use, and any number of them may share a database.
// As a [Reader], it sees every commit that was acknowledged before the read began.
type Store struct {
	engine  Engine
	options Options
	cache   *cache
	queue   *queue
	reads   map[*Kind]*sharedReads
	feed    feed
}

// Open prepares the engine's database and takes charge of the engine, which it closes if it fails.
func Open(ctx context.Context, engine Engine, options Options) (*Store, error) {
	if err := prepare(ctx, engine); err != nil {
		return nil, errors.Join(err, engine.Close())
	}
	options.MaxTries = cmp.Or(options.MaxTries, defaultMaxTries)
	if options.Now == nil {
		options.Now = time.Now
	}
	s := &Store{engine: engine, options: options, cache: newCache(), reads: map[*Kind]*sharedReads{}}
	s.queue = newQueue(options.MaxGroup, s.run)
	s.feed.engine = engine
	for _, kind := range Kinds {
		s.reads[kind] = &sharedReads{reader: engine.Current(), kind: kind}
	}
	return s, nil
}

// Engine gives direct access to the database, past the shared reads.
func (s *Store) Engine() Engine { return s.engine }

// Now reads the store's clock.
func (s *Store) Now() ledger.Instant { return ledger.InstantOf(s.options.Now()) }

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error {
	_, err := Formats.Find(ctx, s, FormatID)
	return err
}

// QueueDepth is the number of requests that wait for a group.
func (s *Store) QueueDepth() int { return s.queue.depth() }

// Close answers the requests that it has accepted, and closes the engine.
func (s *Store) Close() error {
	s.queue.drain()
	s.feed.close()
	return s.engine.Close()
}

// Unavailable marks an engine's error as passing, unless a record is at fault.
func Unavailable(err error) error {
	if err == nil || isRecordError(err) {
		return err
	}
	return fmt.Errorf("%w: %w", ErrUnavailable, err)
}

func isRecordError(err error) bool {
	_, is := errors.AsType[*RecordError](err)
	return is
}
