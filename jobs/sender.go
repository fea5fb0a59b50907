package jobs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"code.dny.dev/ssrf"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"dompet/ledger"
	"dompet/wallet"
)

const (
	connectTimeout = 5 * time.Second
	maxAnswerBytes = 64 << 10
	maxConnections = 32 // to one endpoint from one gateway
)

// publicOnly judges the address being dialled, not the URL, since a name can resolve to anything.
var publicOnly = ssrf.New(ssrf.WithAnyPort()).Safe

// sender makes webhook requests. It uses bare transports, which follow no redirect and use no proxy.
type sender struct {
	pooled *http.Transport
	// A pooled connection may have been closed by the other side, which looks the same as a request
	// that arrived and got no answer. A request that cannot be repeated therefore gets its own.
	fresh *http.Transport
}

func newSender(allowPrivate bool) *sender {
	dialer := &net.Dialer{Timeout: connectTimeout}
	if !allowPrivate {
		dialer.Control = publicOnly
	}
	transport := func(keepAlive bool) *http.Transport {
		// Only HTTP/1 is spoken: net/http replays a POST that an HTTP/2 server resets.
		var protocols http.Protocols
		protocols.SetHTTP1(true)
		return &http.Transport{
			Protocols:              &protocols,
			DialContext:            dialer.DialContext,
			TLSHandshakeTimeout:    connectTimeout,
			DisableKeepAlives:      !keepAlive,
			DisableCompression:     true,
			MaxConnsPerHost:        maxConnections,
			MaxIdleConnsPerHost:    maxConnections,
			IdleConnTimeout:        30 * time.Second,
			MaxResponseHeaderBytes: maxAnswerBytes,
		}
	}
	return &sender{pooled: transport(true), fresh: transport(false)}
}

func (s *sender) close() { s.pooled.CloseIdleConnections() }

// send makes one request, which ends when ctx does.
func (s *sender) send(ctx context.Context, claim wallet.Claim) ledger.Attempt {
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	})
	request, err := signedRequest(ctx, claim, time.Now())
	if err != nil {
		return ledger.Attempt{Error: err.Error()}
	}
	transport := s.pooled
	if claim.AtMostOnce {
		transport = s.fresh
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return ledger.Attempt{Connected: connected.Load(), Error: explain(err)}
	}
	defer response.Body.Close()
	// Reading frees the connection for the next request. The status stands whatever follows it.
	_, _ = io.CopyN(io.Discard, response.Body, maxAnswerBytes)
	return ledger.Attempt{Status: response.StatusCode, Connected: true}
}

func signedRequest(ctx context.Context, claim wallet.Claim, now time.Time) (*http.Request, error) {
	signatures := make([]string, len(claim.Secrets))
	for i, secret := range claim.Secrets {
		signer, err := standardwebhooks.NewWebhook(secret)
		if err == nil {
			signatures[i], err = signer.Sign(claim.ID, now, []byte(claim.Body))
		}
		if err != nil {
			return nil, fmt.Errorf("sign: %w", err)
		}
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, claim.URL, strings.NewReader(claim.Body))
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{
		"Content-Type":      {"application/json"},
		"User-Agent":        {"Dompet"},
		"Webhook-Id":        {claim.ID},
		"Webhook-Timestamp": {strconv.FormatInt(now.Unix(), 10)},
		"Webhook-Signature": {strings.Join(signatures, " ")},
	}
	return request, nil
}

func explain(err error) string {
	switch {
	case errors.Is(err, ssrf.ErrProhibitedIP):
		return "the address is not public; DOMPET_WEBHOOK_ALLOW_PRIVATE would allow it"
	case errors.Is(err, context.DeadlineExceeded):
		return "no answer in time"
	case errors.Is(err, io.EOF):
		return "the connection was closed with no answer"
	default:
		// The error may quote whatever bytes the receiver sent.
		return fmt.Sprintf("%.300s", strings.ToValidUTF8(err.Error(), "?"))
	}
}
