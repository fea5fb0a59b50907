package store

import (
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
)

const (
	cachedRecords = 50_000
	// After one receipt turns out to exist, all are looked up for this long, since retries come in bursts.
	repeatsLast = 5 * time.Second
)

// cache guesses what the database holds, to save reading it. A wrong guess costs a conflict and a retry.
type cache struct {
	records    *lru.Cache[Key, Record]
	lastRepeat atomic.Pointer[time.Time]
}

func newCache() *cache {
	records, _ := lru.New[Key, Record](cachedRecords) // It fails only for a size below one.
	c := &cache{records: records}
	c.lastRepeat.Store(&time.Time{})
	return c
}

// guess returns a record, or nil for an absent one, if it has an opinion. Most idempotency keys are new.
func (c *cache) guess(key Key) (record Record, ok bool) {
	if key.Kind.Cached {
		return c.records.Get(key)
	}
	return nil, key.Kind == Receipts.Kind && time.Since(*c.lastRepeat.Load()) > repeatsLast
}

// loaded takes in what a read found.
func (c *cache) loaded(key Key, record Record) {
	if record != nil {
		c.noteRepeat(key)
	}
	c.committed(key, record)
}

// committed takes in a durable record. Of absent ones, only settings are worth remembering.
func (c *cache) committed(key Key, record Record) {
	if key.Kind.Cached && (record != nil || key.Kind.Shared) {
		c.records.Add(key, record)
	}
}

// moved drops a guess that a commit proved wrong.
func (c *cache) moved(key Key) {
	c.records.Remove(key)
	c.noteRepeat(key)
}

func (c *cache) noteRepeat(key Key) {
	if key.Kind == Receipts.Kind {
		c.lastRepeat.Store(new(time.Now()))
	}
}
