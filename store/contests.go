package store

import (
	"math/rand/v2"
	"slices"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
)

const (
	maxPause    = 5 * time.Millisecond
	maxCourtesy = 25 * time.Millisecond
	// A record stays contested this long after another process beat this one to it.
	contestedFor  = time.Second
	contestedKeys = 1_000
)

// jitter is the pause after losing a race. One that grew with each try would starve whoever has waited longest.
func jitter() time.Duration { return 1 + rand.N(maxPause) }

// contests are the records that this process is racing others for, each with when it stops counting as such.
type contests struct{ until *lru.Cache[Key, time.Time] }

func newContests() contests {
	until, _ := lru.New[Key, time.Time](contestedKeys) // It fails only for a size below one.
	return contests{until}
}

func (c contests) add(key Key) {
	if !key.Kind.Shared {
		c.until.Add(key, time.Now().Add(contestedFor))
	}
}

// addCommon is for a race over an unknown record. The likeliest are those that several requests need.
func (c contests) addCommon(group []*ticket) {
	needed := map[Key]int{}
	for _, t := range group {
		for key := range t.claims {
			if needed[key]++; needed[key] == 2 {
				c.add(key)
			}
		}
	}
}

func (c contests) involve(t *ticket, now time.Time) bool {
	return c.until.Len() > 0 && slices.ContainsFunc(t.Keys, func(key Key) bool {
		until, _ := c.until.Peek(key)
		return now.Before(until)
	})
}

// courtesy is the pause after winning a contested record. It is long
// enough for another process's commit, so that they come to take turns.
func (c contests) courtesy(group []*ticket, took time.Duration) time.Duration {
	if !c.involve(group[0], time.Now()) {
		return 0
	}
	return min(took*3/2, maxCourtesy) + jitter()
}
