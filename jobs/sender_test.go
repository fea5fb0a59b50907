package jobs

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dompet/ledger"
	"dompet/wallet"
)

var testSecrets = []string{"whsec_bmV3LW5ldy1uZXctbmV3LW5ldy1uZXct", "whsec_b2xkLW9sZC1vbGQtb2xkLW9sZC1vbGQt"}

// listen starts a receiver, and returns a claim for it and the count of requests that reach it.
func listen(t *testing.T, handle http.HandlerFunc) (wallet.Claim, *atomic.Int32) {
	var requests atomic.Int32
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		handle(w, r)
	}))
	t.Cleanup(receiver.Close)
	return wallet.Claim{ID: "msg_1", URL: receiver.URL, Body: `{"memo":"kopi ☕"}`, Secrets: testSecrets}, &requests
}

func accept(http.ResponseWriter, *http.Request) {}

func TestEitherSecretVerifiesARequest(t *testing.T) {
	m, _ := listen(t, func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		for _, secret := range testSecrets {
			verifier, _ := standardwebhooks.NewWebhook(secret)
			assert.NoError(t, verifier.Verify(body, r.Header))
		}
		assert.Equal(t, "msg_1", r.Header.Get("webhook-id"))
		assert.Equal(t, "application/json", r.Header.Get("Content-Type"))
	})
	assert.Equal(t, ledger.Attempt{Status: 200, Connected: true}, newSender(true).send(t.Context(), m))
}

func TestLoopbackIsRefusedByDefault(t *testing.T) {
	m, requests := listen(t, accept)
	for _, m.AtMostOnce = range []bool{false, true} {
		attempt := newSender(false).send(t.Context(), m)
		assert.False(t, attempt.Connected)
		assert.Contains(t, attempt.Error, "DOMPET_WEBHOOK_ALLOW_PRIVATE")
	}
	assert.Zero(t, requests.Load())
}

// The guard is called as a function: nothing is dialled.
func TestTheGuardPassesOnlyPublicAddresses(t *testing.T) {
	for _, address := range []string{
		"127.0.0.1:80", "10.1.2.3:443", "172.16.0.1:443", "192.168.1.1:443", "169.254.1.1:80", "100.64.0.1:80", "0.0.0.0:80",
		"[::1]:80", "[::]:80", "[fe80::1%eth0]:80", "[fd00::1]:80", "[::ffff:10.0.0.1]:80", "[64:ff9b::a00:1]:80",
	} {
		assert.Error(t, publicOnly("tcp6", address, nil), address)
	}
	for _, address := range []string{"11.1.2.3:443", "11.1.2.3:8443", "[2a00::1]:443"} {
		assert.NoError(t, publicOnly("tcp6", address, nil), address)
	}
}

func TestARedirectIsNotFollowed(t *testing.T) {
	m, requests := listen(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
	})
	assert.Equal(t, 307, newSender(true).send(t.Context(), m).Status)
	assert.EqualValues(t, 1, requests.Load())
}

func TestAFailedHandshakeSurelyDeliveredNothing(t *testing.T) {
	m, requests := listen(t, accept)
	m.URL = "https" + m.URL[len("http"):]
	attempt := newSender(true).send(t.Context(), m)
	assert.False(t, attempt.Connected)
	assert.NotEmpty(t, attempt.Error)
	assert.Zero(t, requests.Load())
}

func TestARequestCutOffMayHaveArrivedAndIsNotReplayed(t *testing.T) {
	for _, atMostOnce := range []bool{false, true} {
		var hangUp atomic.Bool
		m, requests := listen(t, func(http.ResponseWriter, *http.Request) {
			if hangUp.Load() {
				panic(http.ErrAbortHandler)
			}
		})
		m.AtMostOnce = atMostOnce
		sender := newSender(true)
		require.Equal(t, 200, sender.send(t.Context(), m).Status)

		hangUp.Store(true)
		attempt := sender.send(t.Context(), m)
		assert.True(t, attempt.Connected)
		assert.Zero(t, attempt.Status)
		assert.EqualValues(t, 2, requests.Load())
	}
}

func TestAHangingReceiverIsLeftWhenTimeIsUp(t *testing.T) {
	ctx, timeUp := context.WithCancel(t.Context())
	m, _ := listen(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		timeUp()
		<-r.Context().Done()
	})
	attempt := newSender(true).send(ctx, m)
	assert.True(t, attempt.Connected)
	assert.Zero(t, attempt.Status)
}
