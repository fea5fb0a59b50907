package store

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"dompet/ledger"
)

const feedRestartDelay = 250 * time.Millisecond

// Watcher hears which of some wallets have changed, whichever process changed them.
// It keeps a set of ids, not a queue, so a slow reader delays no one and grows nothing.
type Watcher struct {
	feed  *feed
	topic string
	wake  chan struct{}
	// The feed's mutex guards these.
	changed map[string]bool
	missed  bool
}

// WatchWallets watches the wallet with that id, or all whose ids begin with that [ledger.OwnerTag].
// Whatever changes after it returns is reported. Call Stop when done.
func (s *Store) WatchWallets(topic string) *Watcher {
	w := &Watcher{feed: &s.feed, topic: topic, wake: make(chan struct{}, 1), changed: map[string]bool{}}
	s.feed.add(w)
	return w
}

// Next waits for changes. It returns nil ids when any of the wallets may have changed.
func (w *Watcher) Next(ctx context.Context) (ids []string, err error) {
	select {
	case <-w.wake:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	w.feed.mu.Lock()
	defer w.feed.mu.Unlock()
	if !w.missed {
		ids = make([]string, 0, len(w.changed))
		for id := range w.changed {
			ids = append(ids, id)
		}
	}
	clear(w.changed)
	w.missed = false
	return ids, nil
}

// Stop ends the watch.
func (w *Watcher) Stop() { w.feed.remove(w) }

func (w *Watcher) signal() {
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

// feed shares one [Engine.Watch] among all watchers, and runs it only while there are some.
type feed struct {
	engine  Engine
	running sync.WaitGroup

	mu     sync.Mutex
	topics map[string]map[*Watcher]bool
	stop   context.CancelFunc
}

func (f *feed) add(w *Watcher) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.topics) == 0 {
		ctx, stop := context.WithCancel(context.Background())
		f.topics, f.stop = map[string]map[*Watcher]bool{}, stop
		f.running.Go(func() { f.follow(ctx) })
	}
	if f.topics[w.topic] == nil {
		f.topics[w.topic] = map[*Watcher]bool{}
	}
	f.topics[w.topic][w] = true
}

func (f *feed) remove(w *Watcher) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if delete(f.topics[w.topic], w); len(f.topics[w.topic]) == 0 {
		delete(f.topics, w.topic)
	}
	if len(f.topics) == 0 {
		f.stop()
	}
}

func (f *feed) follow(ctx context.Context) {
	for {
		err := f.engine.Watch(ctx, Wallets.Kind, f.publish)
		select {
		case <-ctx.Done():
			return
		case <-time.After(feedRestartDelay):
			slog.Warn("restarting the feed of changes", "error", err)
		}
	}
}

func (f *feed) publish(ids []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if ids == nil {
		for _, watchers := range f.topics {
			for w := range watchers {
				w.missed = true
				w.signal()
			}
		}
	}
	for _, id := range ids {
		for _, topic := range []string{id, ledger.OwnerTagOf(id)} {
			for w := range f.topics[topic] {
				w.changed[id] = true
				w.signal()
			}
		}
	}
}

func (f *feed) close() {
	f.mu.Lock()
	if f.stop != nil {
		f.stop()
	}
	f.mu.Unlock()
	f.running.Wait()
}
