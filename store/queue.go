package store

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"
)

const (
	// lanes is how many groups run at once. One is decided while the other commits.
	lanes = 2
	// A small group waits for the running one to end, and so grows, unless that one is slow.
	worthOverlap = 24
	slowGroup    = 10 * time.Millisecond
	// Weights count legs.
	maxGroupWeight  = 1_000
	maxQueueWeight  = 20_000
	maxCallerWeight = maxQueueWeight / 2
)

// ticket is a request in the queue.
type ticket struct {
	Request
	abandoned       func() error
	deadline        time.Time
	tries, maxTries int
	verdict         error
	answer          chan error
}

// claims yields the keys that no other running group may have.
func (t *ticket) claims(yield func(Key) bool) {
	for _, key := range t.Keys {
		if !key.Kind.Shared && !yield(key) {
			return
		}
	}
}

func (t *ticket) touches(keys map[Key]bool) bool {
	return slices.ContainsFunc(t.Keys, func(key Key) bool { return keys[key] })
}

// overdue returns the answer for a request that should wait no longer.
func (t *ticket) overdue(now time.Time) error {
	switch {
	case now.Before(t.deadline):
		return Unavailable(t.abandoned())
	case t.tries > 0:
		return &RetriesExhaustedError{Tries: t.tries}
	}
	return fmt.Errorf("%w: the request waited %v for its turn", ErrUnavailable, patience)
}

// queue forms groups from whatever is waiting, and never waits for more.
// It only saves work: correctness rests on the version guard alone.
type queue struct {
	maxGroup  int
	run       func([]*ticket)
	contested contests
	accepted  sync.WaitGroup

	mu       sync.Mutex
	waiting  []*ticket
	weight   int
	byCaller map[string]int // waiting weight
	claimed  map[Key]bool
	running  int
	started  time.Time // the latest group
	reminder *time.Timer
	closed   bool
}

func newQueue(maxGroup int, run func([]*ticket)) *queue {
	q := &queue{
		maxGroup: cmp.Or(maxGroup, math.MaxInt), run: run, contested: newContests(),
		byCaller: map[string]int{}, claimed: map[Key]bool{},
	}
	q.reminder = time.AfterFunc(math.MaxInt64, func() { q.then(func() {}) })
	return q
}

// add queues a request. If the queue is idle it returns a group for the caller to run, which is quicker than waking another thread.
func (q *queue) add(t *ticket) (own []*ticket, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case q.closed:
		return nil, fmt.Errorf("%w: it is closing", ErrUnavailable)
	case q.weight >= maxQueueWeight || q.byCaller[t.Caller] >= maxCallerWeight:
		return nil, fmt.Errorf("%w: too many requests are waiting", ErrUnavailable)
	}
	q.accepted.Add(1)
	q.waiting = append(q.waiting, t)
	q.weigh(t, +1)
	switch {
	case t.touches(q.claimed):
	case q.running == 0 && len(q.waiting) == 1:
		own = q.start()
	default:
		q.dispatch()
	}
	return own, nil
}

func (q *queue) weigh(t *ticket, sign int) {
	q.weight += sign * t.Weight
	if q.byCaller[t.Caller] += sign * t.Weight; q.byCaller[t.Caller] == 0 {
		delete(q.byCaller, t.Caller)
	}
}

func (q *queue) dispatch() {
	for q.running < lanes && len(q.waiting) > 0 {
		if wait := slowGroup - time.Since(q.started); q.running > 0 && q.weight < worthOverlap && wait > 0 {
			q.reminder.Reset(wait)
			return
		}
		group := q.start()
		if group == nil {
			return
		}
		go q.run(group)
	}
}

// start gives the next group, if there is one, a lane and its keys.
func (q *queue) start() []*ticket {
	group := q.take()
	if group == nil {
		return nil
	}
	for _, t := range group {
		for key := range t.claims {
			q.claimed[key] = true
		}
	}
	q.running++
	q.started = time.Now()
	return group
}

// take removes the next group from the queue, in order of arrival. Each caller gets an equal
// share of it, and requests for contested records do not drag the others into their fight.
func (q *queue) take() (group []*ticket) {
	var (
		now       = time.Now()
		share     = max(1, maxGroupWeight/len(q.byCaller))
		taken     = map[string]int{}
		awaited   = map[Key]bool{} // by requests that a running group blocks, so that later ones cannot starve them
		room      = maxGroupWeight
		contested bool
	)
	fits := func(t *ticket) bool {
		if len(group) == 0 {
			// Over many records, a smaller group stands a better chance. Over one, size costs nothing.
			if contested = q.contested.involve(t, now); !contested {
				room >>= t.tries
			}
			return true
		}
		return len(group) < q.maxGroup && room > 0 && taken[t.Caller] < share &&
			!t.Alone && !group[0].Alone && t.Background == group[0].Background && q.contested.involve(t, now) == contested
	}
	q.waiting = slices.DeleteFunc(q.waiting, func(t *ticket) bool {
		switch err := t.overdue(now); {
		case err != nil:
			t.answer <- err
			q.accepted.Done()
		case t.touches(q.claimed) || t.touches(awaited):
			for key := range t.claims {
				awaited[key] = true
			}
			return false
		case !fits(t):
			return false
		default:
			group = append(group, t)
			room -= t.Weight
			taken[t.Caller] += t.Weight
		}
		q.weigh(t, -1)
		return true
	})
	return group
}

// finish frees a group's lane at once. After pause it frees the group's keys,
// and puts those that must go again at the front.
func (q *queue) finish(group, again []*ticket, pause time.Duration) {
	release := func() {
		for _, t := range group {
			for key := range t.claims {
				delete(q.claimed, key)
			}
		}
		for _, t := range again {
			q.weigh(t, +1)
		}
		q.waiting = slices.Insert(q.waiting, 0, again...)
		q.accepted.Add(len(again) - len(group))
	}
	q.then(func() {
		q.running--
		if pause == 0 {
			release()
		} else {
			time.AfterFunc(pause, func() { q.then(release) })
		}
	})
}

// then makes a change to the queue, and starts whatever can run after it.
func (q *queue) then(change func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	change()
	q.dispatch()
}

func (q *queue) depth() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.waiting)
}

// drain refuses new requests and waits until the others are answered.
func (q *queue) drain() {
	q.then(func() { q.closed = true })
	q.accepted.Wait()
}
