package server

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dompet/auth"
)

const viewer = `{ viewer { subject } }`

func TestATokenNamesTheCaller(t *testing.T) {
	g := start(t)

	assert.JSONEq(t, `{"viewer": {"subject": "budi"}}`, string(g.post(budi, viewer, nil).Data))
	assert.Equal(t, codeOK, g.post(strings.Replace(budi, "Bearer", "bearer", 1), viewer, nil).code())
	assert.Equal(t, codeOK, g.post("", `{ __schema { queryType { name } } }`, nil).code())
	assert.Equal(t, codeUnauthenticated, g.post("", viewer, nil).code())
	for _, authorization := range []string{"Bearer", "Bearer nonsense", "Basic YTpi", bearerFor("budi", auth.Owner, -time.Second)} {
		answer := g.post(authorization, `{ __typename }`, nil)
		assert.Equal(t, http.StatusUnauthorized, answer.status, authorization)
		assert.Equal(t, codeUnauthenticated, answer.code(), authorization)
	}
}

func TestMalformedRequestsNameTheirCause(t *testing.T) {
	g := start(t)
	for body, cause := range map[string]string{
		``:                                    "it is empty",
		`{}`:                                  "no query",
		`[{"query": "{ __typename }"}]`:       "it cannot be a JSON array",
		`{"query": 7}`:                        "query cannot be a JSON number",
		`{"query": "{ __typename }"} {}`:      "more follows",
		"{\"query\": \"{ a(b: \\\"\xe9\\\")}": "not UTF-8",
	} {
		answer := g.send("POST", "/graphql", body)
		assert.Equal(t, http.StatusBadRequest, answer.status, body)
		assert.Contains(t, answer.message(), cause, body)
	}
}

func TestAVariableCannotBringNullWhereNoneIsAllowed(t *testing.T) {
	g := start(t)
	admin := bearerFor("root", auth.Admin, time.Hour)
	for _, query := range []string{
		`query ($v: Int) { wallets(first: $v) { nodes { id } } }`,
		`query ($v: Boolean = true) { ...F } fragment F on Query { __typename @include(if: $v) }`,
		`mutation ($v: DeliveryMode) { createWebhookEndpoint(input: {idempotencyKey: "k", url: "https://receiver.invalid", events: [HOLD_ENDED], mode: $v}) { secret } }`,
		`mutation ($v: WalletStatus = FROZEN) { setWalletStatus(input: {walletId: "w", status: $v}) { wallet { status } } }`,
	} {
		assert.Contains(t, g.post(admin, query, object{"v": nil}).message(), "$v cannot be null", query)
		assert.Equal(t, codeOK, g.post(admin, query, nil).code(), query)
	}
	assert.Equal(t, codeOK, g.post(admin, `query ($v: String) { wallets(after: $v) { nodes { id } } }`, object{"v": nil}).code())
}

func TestNoLinkOrFormCanMutate(t *testing.T) {
	g := start(t)
	const mutation = `mutation { openWallet(input: {asset: "USD"}) { created } }`

	assert.Equal(t, http.StatusMethodNotAllowed, g.send("GET", "/graphql?query="+url.QueryEscape(mutation), "", "Authorization", budi).status)
	for _, media := range []string{"", "text/plain", "application/x-www-form-urlencoded", "multipart/form-data; boundary=x", "text/plain; application/json"} {
		answer := g.send("POST", "/graphql", request(mutation, nil), "Authorization", budi, "Content-Type", media)
		assert.Equal(t, http.StatusUnsupportedMediaType, answer.status, media)
	}
	assert.JSONEq(t, `{"openWallet": {"created": true}}`, string(g.post(budi, mutation, nil).Data))
}

func TestOnlyListedOriginsMayCallFromABrowser(t *testing.T) {
	allowed := func(g *gateway, origin string) string {
		return g.send("OPTIONS", "/graphql", "", "Origin", origin, "Access-Control-Request-Method", "POST",
			"Access-Control-Request-Headers", "authorization,content-type").header.Get("Access-Control-Allow-Origin")
	}
	listed := start(t)
	byDefault := start(t, func(s *Server) { s.cors, _ = originPolicy([]string{""}) })

	assert.Equal(t, "https://app.example.com", allowed(listed, "https://app.example.com"))
	assert.Empty(t, allowed(listed, "http://app.example.com"))
	assert.Empty(t, allowed(listed, "https://app.example.com.other.example"))
	assert.Empty(t, allowed(byDefault, "https://app.example.com"))
	rejected := listed.send("POST", "/graphql", request(viewer, nil), "Origin", "https://app.example.com", "Authorization", "Bearer old")
	assert.Equal(t, "https://app.example.com", rejected.header.Get("Access-Control-Allow-Origin"), "a page must be able to read its 401")

	for _, origin := range []string{"app.example.com", "https://app.example.com/wallet", "https://*example.com"} {
		_, err := originPolicy([]string{origin})
		assert.ErrorContains(t, err, origin)
	}
}

func TestAPersistedQueryIsKnownOnceItWasSentAndValid(t *testing.T) {
	g := start(t)
	send := func(hashed, sent string) result {
		extensions := fmt.Sprintf(`{"persistedQuery": {"version": 1, "sha256Hash": "%x"}}`, sha256.Sum256([]byte(hashed)))
		return g.send("GET", "/graphql?"+url.Values{"extensions": {extensions}, "query": {sent}}.Encode(), "", "Authorization", budi)
	}

	assert.Equal(t, codeUnknownHash, send(viewer, "").code())
	assert.Contains(t, send(viewer, `{ __typename }`).message(), "not the hash")
	assert.Equal(t, codeOK, send(viewer, viewer).code())
	assert.JSONEq(t, `{"viewer": {"subject": "budi"}}`, string(send(viewer, "").Data))
	assert.Equal(t, "GRAPHQL_VALIDATION_FAILED", send(`{ nothing }`, `{ nothing }`).code())
	assert.Equal(t, codeUnknownHash, send(`{ nothing }`, "").code())
}

func TestDeferredFieldsComeWithTheRest(t *testing.T) {
	g := start(t)
	g.deposit("budi", 1, 1)

	answer := g.post(budi, `{ wallet(asset: "USD") { ... @defer { asset { code } entries { nodes { amount } } } } }`, nil)

	assert.JSONEq(t, `{"wallet": {"asset": {"code": "USD"}, "entries": {"nodes": [{"amount": "1.00"}]}}}`, string(answer.Data))
}

func TestAnInternalErrorShowsItsRequestIDAndLogsItsCause(t *testing.T) {
	var log bytes.Buffer
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
	g := start(t, intercept(func(context.Context, graphql.ResponseHandler) *graphql.Response { panic("the vault code is 1234") }))

	require.Equal(t, codeOK, g.post(budi, viewer, nil).code())
	answer := g.post(budi, `query Special { __typename }`, nil)
	require.NoError(t, g.shutdown())

	id := answer.header.Get(requestIDHeader)
	assert.Equal(t, "internal error", answer.message())
	assert.Equal(t, object{"code": codeInternal, "requestId": id}, answer.Errors[0].Extensions)
	assert.Regexp(t, `^[^\n]*request_id=`+id+`[^\n]*the vault code is 1234[^\n]*\n$`, log.String())
	assert.NotContains(t, log.String(), strings.TrimPrefix(budi, "Bearer "))
}

func TestOnlyAPlainRequestIDIsKept(t *testing.T) {
	g := start(t)
	idFor := func(sent string) string {
		return g.send("GET", "/healthz", "", requestIDHeader, sent).header.Get(requestIDHeader)
	}

	assert.Equal(t, "proxy-42", idFor("proxy-42"))
	assert.Regexp(t, `^[0-9a-f]{16}$`, idFor(`" level=ERROR`))
	assert.NotEqual(t, idFor(""), idFor(""))
}

func TestReadinessFollowsTheStore(t *testing.T) {
	g := start(t)
	assert.Equal(t, http.StatusOK, g.send("GET", "/readyz", "").status)

	require.NoError(t, g.store.Close())

	assert.Equal(t, http.StatusServiceUnavailable, g.send("GET", "/readyz", "").status)
	assert.Equal(t, http.StatusOK, g.send("GET", "/healthz", "").status)
}
