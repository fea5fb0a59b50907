package main

import (
	"fmt"
	"maps"
	"strconv"
	"strings"
	"sync"
)

// book is what every wallet must hold, in cents by owner, given the movements that were acknowledged.
type book struct {
	mu        sync.Mutex
	cents     map[string]int64
	movements int
}

func (b *book) record(movements ...movement) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, m := range movements {
		b.cents[owner(m.from)] -= m.cents
		b.cents[owner(m.to)] += m.cents
	}
	b.movements += len(movements)
}

// audited runs work, which records its transfers in the book, and fails unless the store agrees afterwards.
func (r *rig) audited(work func(*book) error) error {
	before, err := r.balances()
	if err != nil {
		return err
	}
	want := &book{cents: before}
	if err := work(want); err != nil {
		return err
	}
	got, err := r.balances()
	if err != nil || maps.Equal(got, want.cents) {
		return err
	}
	maps.DeleteFunc(want.cents, func(owner string, cents int64) bool { return got[owner] == cents })
	return fmt.Errorf("the balances of %d wallets differ from what was acknowledged", len(want.cents))
}

func (r *rig) balances() (map[string]int64, error) {
	const query = `query($after:String){wallets(first:100,after:$after){nodes{owner balance} pageInfo{hasNextPage endCursor}}}`
	c := r.client(0)
	defer c.Close()
	balances := map[string]int64{}
	for page := (pageInfo{HasNextPage: true}); page.HasNextPage; {
		var data struct {
			Wallets struct {
				Nodes    []struct{ Owner, Balance string }
				PageInfo pageInfo
			}
		}
		if err := c.Do(query, object{"after": page.EndCursor}, &data); err != nil {
			return nil, err
		}
		for _, wallet := range data.Wallets.Nodes {
			cents, err := strconv.ParseInt(strings.Replace(wallet.Balance, ".", "", 1), 10, 64)
			if err != nil {
				return nil, err
			}
			balances[wallet.Owner] += cents
		}
		page = data.Wallets.PageInfo
	}
	return balances, nil
}

type pageInfo struct {
	HasNextPage bool
	EndCursor   *string
}
