package auth

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/MicahParks/jwkset"
	"github.com/MicahParks/keyfunc/v3"
	"github.com/golang-jwt/jwt/v5"
)

const (
	refreshEvery = 5 * time.Minute
	// refreshPause keeps tokens with made-up key ids from hammering the provider.
	refreshPause = 2 * time.Second
	fetchTimeout = 10 * time.Second
)

// keySet is one download of a provider's keys.
type keySet struct{ keyfunc.Keyfunc }

// provider holds the current keys of an outside identity provider.
type provider struct {
	url  string
	keys atomic.Pointer[keySet]

	mu      sync.Mutex // held during a refresh, so that all who need a new key wait for one download
	fetched time.Time
}

// followProvider downloads the keys at url and keeps them fresh until ctx ends.
func followProvider(ctx context.Context, url string) (*provider, error) {
	p := &provider{url: url}
	if err := p.fetch(ctx); err != nil {
		return nil, fmt.Errorf("fetch the keys at the JWKS URL: %w", err)
	}
	go func() {
		for tick := time.Tick(refreshEvery); ; {
			select {
			case <-ctx.Done():
				return
			case <-tick:
				p.refresh(ctx)
			}
		}
	}()
	return p, nil
}

// keyFor finds the key that token names, asking the provider again if that key is new.
func (p *provider) keyFor(ctx context.Context, token *jwt.Token) (any, error) {
	key, err := p.keys.Load().Keyfunc.Keyfunc(token)
	if errors.Is(err, jwkset.ErrKeyNotFound) {
		p.refresh(context.WithoutCancel(ctx))
		key, err = p.keys.Load().Keyfunc.Keyfunc(token)
	}
	if err != nil {
		return nil, errors.New("the provider has no such signing key")
	}
	return key, nil
}

// refresh keeps the old keys when it fails: a provider's outage must not sign everyone out.
func (p *provider) refresh(ctx context.Context) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.fetched) < refreshPause {
		return
	}
	if err := p.fetch(ctx); err != nil {
		slog.WarnContext(ctx, "could not refresh the identity provider's keys", "error", err)
	}
	p.fetched = time.Now()
}

func (p *provider) fetch(ctx context.Context) error {
	storage, err := jwkset.NewStorageFromHTTP(p.url, jwkset.HTTPClientStorageOptions{
		Ctx:         ctx,
		HTTPTimeout: fetchTimeout,
		// Trust comes from the URL. The certificates and thumbprints beside a key add nothing.
		ValidateOptions: jwkset.JWKValidateOptions{SkipAll: true},
	})
	if err != nil {
		return err
	}
	if all, _ := storage.KeyReadAll(ctx); len(all) == 0 {
		return errors.New("the document lists no keys")
	}
	keys, err := keyfunc.New(keyfunc.Options{Storage: storage, UseWhitelist: []jwkset.USE{jwkset.UseSig, ""}})
	if err != nil {
		return err
	}
	p.keys.Store(&keySet{keys})
	return nil
}
