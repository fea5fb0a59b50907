package store

import (
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
)

const (
	cachedRecords = 50_000
	// Wrong guesses come in runs: a burst of retried requests, or another process at work on the same wallets.
	doubtLasts = 5 * time.Second
)

// cache guesses what the database holds, to save reading it. A wrong guess costs a conflict
// and a retry, so after one it makes no more for that kind until its guesses would be right again.
type cache struct {
	records      *lru.Cache[Key, Record]
	doubtedUntil map[*Kind]*atomic.Int64 // Unix nanoseconds
}

func newCache() *cache {
	records, _ := lru.New[Key, Record](cachedRecords) // It fails only for a size below one.
	c := &cache{records: records, doubtedUntil: map[*Kind]*atomic.Int64{}}
	for _, kind := range Kinds {
		c.doubtedUntil[kind] = new(atomic.Int64)
	}
	return c
}

// guess returns a record, or nil for an absent one, if it has an opinion that it trusts.
func (c *cache) guess(key Key) (record Record, ok bool) {
	if time.Now().UnixNano() < c.doubtedUntil[key.Kind].Load() {
		return nil, false
	}
	return c.opinion(key)
}

func (c *cache) opinion(key Key) (record Record, ok bool) {
	if key.Kind.Cached {
		return c.records.Get(key)
	}
	return nil, key.Kind == Receipts.Kind // Most idempotency keys are new.
}

// loaded takes in what a read found.
func (c *cache) loaded(key Key, record Record) {
	if opinion, ok := c.opinion(key); ok && versionOf(opinion) != versionOf(record) {
		c.moved(key)
	}
	c.committed(key, record)
}

// committed takes in a durable record. Of absent ones, only settings are worth remembering.
func (c *cache) committed(key Key, record Record) {
	if key.Kind.Cached && (record != nil || key.Kind.Shared) {
		c.records.Add(key, record)
	}
}

// moved drops an opinion that has proved wrong.
func (c *cache) moved(key Key) {
	c.records.Remove(key)
	if !key.Kind.Shared {
		c.doubtedUntil[key.Kind].Store(time.Now().Add(doubtLasts).UnixNano())
	}
}
