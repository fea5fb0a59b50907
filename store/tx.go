package store

import (
	"context"
	"slices"

	"dompet/ledger"
)

// Tx is a group's view of the store: what it has read, overlaid with what it has decided.
// Every record that it reads, present or absent, is checked by the commit.
// A read that fails looks like an absent record, and fails the whole attempt.
type Tx struct {
	ctx   context.Context // of the attempt, which is as long as a Tx lives
	store *Store
	now   ledger.Instant

	slots   map[Key]*slot
	read    []*slot // in the order of first use
	scans   map[Range][]Record
	undo    []undo
	step    int
	failure error
}

type slot struct {
	Change
	guessed bool // Old came from the cache
	used    bool
	step    int // that last raised New's version
}

type undo struct {
	slot   *slot
	record Record
	step   int
}

func newTx(ctx context.Context, store *Store, requests int) *Tx {
	return &Tx{ctx: ctx, store: store, now: store.Now(), slots: make(map[Key]*slot, 5*requests), scans: map[Range][]Record{}}
}

// Now is the gateway's time, the same for the whole group.
func (tx *Tx) Now() ledger.Instant { return tx.now }

// Try runs one step, and discards what it put if it returns an error.
func (tx *Tx) Try(step func() error) error {
	mark := len(tx.undo)
	tx.step++
	err := step()
	tx.step++
	if err != nil {
		for _, u := range slices.Backward(tx.undo[mark:]) {
			u.slot.New, u.slot.step = u.record, u.step
		}
		tx.undo = tx.undo[:mark]
	}
	return err
}

// Load reads the records that are not yet at hand, with one call for each kind.
func (tx *Tx) Load(keys ...Key) {
	missing := map[*Kind][]string{}
	for _, key := range keys {
		if tx.slots[key] != nil {
			continue
		}
		s := &slot{Change: Change{Key: key}}
		tx.slots[key] = s
		s.Old, s.guessed = tx.store.cache.guess(key)
		if s.New = s.Old; !s.guessed {
			missing[key.Kind] = append(missing[key.Kind], key.ID)
		}
	}
	for kind, ids := range missing {
		if tx.failure == nil {
			tx.failure = tx.fetch(kind, ids)
		}
	}
}

func (tx *Tx) fetch(kind *Kind, ids []string) error {
	records, err := tx.store.engine.Recent().Get(tx.ctx, kind, ids)
	if err != nil {
		return err
	}
	for _, record := range records {
		s := tx.slots[Key{kind, record.Header().ID}]
		s.Old, s.New = record, record
	}
	for _, id := range ids {
		key := Key{kind, id}
		tx.store.cache.loaded(key, tx.slots[key].Old)
	}
	return nil
}

// Scan returns a range as it is stored, without what the group has decided. The commit checks none
// of it: read each record again with [Table.Get], and guard the range by a record that changes with it.
func (tx *Tx) Scan(r Range) []Record {
	records, known := tx.scans[r]
	if known || tx.failure != nil {
		return records
	}
	records, tx.failure = tx.store.engine.Recent().Scan(tx.ctx, r)
	tx.scans[r] = records
	for _, record := range records {
		if key := (Key{r.Index.Kind, record.Header().ID}); tx.slots[key] == nil {
			tx.slots[key] = &slot{Change: Change{Key: key, Old: record, New: record}}
		}
	}
	return records
}

// use returns a record's slot, and has the commit check it.
func (tx *Tx) use(key Key) *slot {
	s := tx.slots[key]
	if s == nil {
		tx.Load(key)
		s = tx.slots[key]
	}
	if !s.used {
		s.used = true
		tx.read = append(tx.read, s)
	}
	return s
}

// set replaces a record, whose version rises once in each step that changes it.
func (tx *Tx) set(key Key, record Record) {
	s := tx.use(key)
	tx.undo = append(tx.undo, undo{s, s.New, s.step})
	if record != nil {
		version := s.Expected()
		if s.New != nil {
			version = s.New.Header().Version
		}
		if s.step != tx.step || s.New == nil {
			version++
		}
		record.Header().Version = version
	}
	s.New, s.step = record, tx.step
}

// changes returns one change for each record, however often the group wrote it.
func (tx *Tx) changes() []Change {
	changes := make([]Change, 0, len(tx.read))
	for _, s := range tx.read {
		changes = append(changes, s.Change)
	}
	return changes
}

// Get returns a copy of a record. Its slices and pointers are shared: clone before changing them.
func (t Table[T]) Get(tx *Tx, id string) (value T, found bool) {
	if record := tx.use(t.Key(id)).New; record != nil {
		return *t.Of(record), true
	}
	return value, false
}

// Put stores a record, and returns it with its new version.
func (t Table[T]) Put(tx *Tx, value T) T {
	record := any(&value).(Record)
	tx.set(t.Key(record.Header().ID), record)
	return value
}

// Insert is Put for a record that cannot exist yet. It saves a read: the commit conflicts if it does.
func (t Table[T]) Insert(tx *Tx, value T) {
	record := any(&value).(Record)
	key := t.Key(record.Header().ID)
	if tx.slots[key] == nil {
		tx.slots[key] = &slot{Change: Change{Key: key}}
	}
	tx.set(key, record)
}

// Delete removes a record, if it exists.
func (t Table[T]) Delete(tx *Tx, id string) { tx.set(t.Key(id), nil) }
