package store

import (
	"context"
	"iter"
	"slices"
	"sync"
)

// Get implements [Reader]. Reads that wait at the same time share one query.
func (s *Store) Get(ctx context.Context, kind *Kind, ids []string) ([]Record, error) {
	records, err := s.reads[kind].get(ctx, ids)
	return records, Unavailable(err)
}

// Scan implements [Reader].
func (s *Store) Scan(ctx context.Context, r Range) (records []Record, err error) {
	err = s.read(ctx, false, func(ctx context.Context, reader Reader) (err error) {
		records, err = reader.Scan(ctx, r)
		return err
	})
	return records, err
}

// read runs some scans of the current state, if need be at one moment.
func (s *Store) read(ctx context.Context, atOneMoment bool, scans func(context.Context, Reader) error) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if atOneMoment {
		return Unavailable(s.engine.Snapshot(ctx, func(snapshot Reader) error { return scans(ctx, snapshot) }))
	}
	return Unavailable(scans(ctx, s.engine.Current()))
}

// Find returns a record, which must not be changed, or nil if there is none.
func (t Table[T]) Find(ctx context.Context, reader Reader, id string) (*T, error) {
	records, err := reader.Get(ctx, t.Kind, []string{id})
	if len(records) == 0 {
		return nil, err
	}
	return t.Of(records[0]), err
}

// FindAll returns those of the records that exist, by id.
func (t Table[T]) FindAll(ctx context.Context, reader Reader, ids []string) (map[string]*T, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	records, err := reader.Get(ctx, t.Kind, slices.Compact(slices.Sorted(slices.Values(ids))))
	found := make(map[string]*T, len(records))
	for _, record := range records {
		found[record.Header().ID] = t.Of(record)
	}
	return found, err
}

// Walk yields every record of a range, reading r.Limit of them at a time. It ends after an error.
func Walk(ctx context.Context, reader Reader, r Range) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		for rest := r; ; {
			records, err := reader.Scan(ctx, rest)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, record := range records {
				if !yield(record, nil) {
					return
				}
			}
			if len(records) < r.Limit {
				return
			}
			rest = rest.After(r.Index.Key(records[len(records)-1]))
		}
	}
}

const (
	maxSharedIDs     = 1_000
	maxSharedQueries = 2
)

// sharedReads merges the reads of one kind. A read joins only a query
// that has not begun, so sharing never makes its answer older.
type sharedReads struct {
	reader Reader
	kind   *Kind

	mu      sync.Mutex
	waiting []*sharedQuery
	running int
}

type sharedQuery struct {
	ids     []string
	readers int
	found   map[string]Record
	err     error
	done    chan struct{}
}

func (r *sharedReads) get(ctx context.Context, ids []string) ([]Record, error) {
	query := r.join(ids)
	select {
	case <-query.done:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if isRecordError(query.err) && query.readers > 1 {
		return r.reader.Get(ctx, r.kind, ids) // The damaged record may be another reader's.
	}
	records := make([]Record, 0, len(ids))
	for _, id := range ids {
		if record := query.found[id]; record != nil {
			records = append(records, record)
		}
	}
	return records, query.err
}

func (r *sharedReads) join(ids []string) *sharedQuery {
	r.mu.Lock()
	defer r.mu.Unlock()
	if n := len(r.waiting); n == 0 || len(r.waiting[n-1].ids) >= maxSharedIDs {
		r.waiting = append(r.waiting, &sharedQuery{done: make(chan struct{})})
	}
	query := r.waiting[len(r.waiting)-1]
	query.ids = append(query.ids, ids...)
	query.readers++
	if r.running == 0 || r.running < maxSharedQueries && len(query.ids) >= worthOverlap {
		r.running++
		go r.serve()
	}
	return query
}

func (r *sharedReads) serve() {
	for query := r.next(); query != nil; query = r.next() {
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		records, err := r.reader.Get(ctx, r.kind, query.ids)
		cancel()
		query.found, query.err = make(map[string]Record, len(records)), err
		for _, record := range records {
			query.found[record.Header().ID] = record
		}
		close(query.done)
	}
}

func (r *sharedReads) next() *sharedQuery {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.waiting) == 0 {
		r.running--
		return nil
	}
	query := r.waiting[0]
	r.waiting = slices.Delete(r.waiting, 0, 1)
	return query
}
