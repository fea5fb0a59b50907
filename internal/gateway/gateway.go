// Package gateway runs real `dompet serve` processes on loopback, for tests and benchmarks.
package gateway

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"dompet/auth"
	"dompet/internal/process"
	"dompet/store/storetest"
)

// Secret signs the tokens that every gateway started by this process accepts.
var Secret = rand.Text() + rand.Text()

// Gateway is one `dompet serve`. It keeps its address across restarts.
type Gateway struct {
	process.Process

	Address string
}

// Start runs a gateway on store, with its log in dir, and waits until it is ready. Each setting is NAME=value.
func Start(ctx context.Context, dir, store string, settings ...string) (*Gateway, error) {
	path, err := binary()
	if err != nil {
		return nil, err
	}
	address, err := process.FreeAddress()
	if err != nil {
		return nil, err
	}
	gateway := &Gateway{Address: address}
	gateway.Process = process.Process{
		Program: path,
		Args:    []string{"serve"},
		Env:     append(append(environment(store), "DOMPET_LISTEN="+address), settings...),
		Log:     filepath.Join(dir, "gateway-"+rand.Text()+".log"),
		Ready:   gateway.ready,
	}
	return gateway, gateway.Start(ctx)
}

// Serve runs a gateway until the test ends, and shows its log if the test failed.
func Serve(t testing.TB, store string, settings ...string) *Gateway {
	t.Helper()
	gateway, err := Start(t.Context(), t.TempDir(), store, settings...)
	require.NoError(t, err)
	t.Cleanup(func() {
		gateway.Kill()
		if t.Failed() {
			t.Logf("the gateway on %s logged:\n%s", gateway.Address, gateway.Output())
		}
	})
	return gateway
}

// EachEngine runs test on an empty store of each engine.
func EachEngine(t *testing.T, test func(t *testing.T, store string)) {
	t.Helper()
	storetest.Each(t, func(t *testing.T, db storetest.Database) { test(t, db.Location) })
}

// Token signs a token that lasts a day.
func Token(subject string, role auth.Role) string {
	token, err := auth.Sign(Secret, subject, role, 24*time.Hour)
	if err != nil {
		panic(err) // only an empty subject, which is a mistake in the test
	}
	return token
}

// URL returns the address of a path such as /graphql.
func (g *Gateway) URL(path string) string { return "http://" + g.Address + path }

// Client returns a new connection that acts as subject.
func (g *Gateway) Client(subject string, role auth.Role) *Client {
	return &Client{Address: g.Address, Token: Token(subject, role)}
}

func (g *Gateway) ready(ctx context.Context) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, g.URL("/readyz"), nil)
	if err != nil {
		return err
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return errors.New("/readyz: " + response.Status)
	}
	return nil
}
