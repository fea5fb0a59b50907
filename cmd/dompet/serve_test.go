package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dompet/auth"
	"dompet/internal/gateway"
	"dompet/internal/process"
	"dompet/store/storetest"
)

func newSQLitePath(t *testing.T) string { return storetest.SQLite(t).Location }

func fetchText(t *testing.T, url string) (int, string) {
	response, err := http.Get(url)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(body)
}

func TestServeRefusesBadSettingsWithTheirCause(t *testing.T) {
	for settings, cause := range map[string]string{
		"DOMPET_JWT_SECRET=":                         "set DOMPET_JWT_SECRET or DOMPET_JWKS_URL",
		"DOMPET_JWT_SECRET=short":                    "at least 32",
		"DOMPET_STORE=postgres://user:pw@db/wallets": "or start with mongodb://",
		"DOMPET_LISTEN=":                             "DOMPET_LISTEN is empty",
		"DOMPET_ALLOWED_ORIGINS=app.example.com":     "a scheme and a host",
		"DOMPET_DEV=true DOMPET_LISTEN=:0":           "only on a loopback address",
		"OTEL_TRACES_EXPORTER=zipkin":                "only by otlp",
	} {
		serve, err := gateway.Command(t.Context(), newSQLitePath(t), "serve")
		require.NoError(t, err)
		serve.Env = append(append(serve.Env, "DOMPET_LISTEN=127.0.0.1:0"), strings.Fields(settings)...)

		output, err := serve.CombinedOutput()

		assert.Error(t, err, settings)
		assert.Contains(t, string(output), cause, settings)
		assert.NotContains(t, string(output), "user:pw")
	}
}

func TestTokenPrintsATokenAndNothingElse(t *testing.T) {
	command, err := gateway.Command(t.Context(), "", "token", "--sub", "billing", "--role", "write", "--ttl", "1h")
	require.NoError(t, err)
	output, err := command.CombinedOutput()
	require.NoError(t, err)
	verifier, err := auth.NewVerifier(t.Context(), auth.Config{Secret: gateway.Secret})
	require.NoError(t, err)

	caller, err := verifier.Verify(t.Context(), strings.TrimSuffix(string(output), "\n"))

	require.NoError(t, err)
	assert.Equal(t, "billing", caller.Subject)
	assert.Equal(t, auth.Write, caller.Role)
}

func TestMetricsAndTracesTellWhatHappened(t *testing.T) {
	var spans sync.Map
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		spans.Store(r.URL.Path, string(body))
	}))
	defer collector.Close()
	address, err := process.FreeAddress()
	require.NoError(t, err)
	g := gateway.Serve(t, newSQLitePath(t), "DOMPET_METRICS_LISTEN="+address, "OTEL_EXPORTER_OTLP_ENDPOINT="+collector.URL, "OTEL_SERVICE_NAME=tills")
	budi := g.Client("budi", auth.Owner)

	require.NoError(t, budi.Do(`mutation Overspend {
		openWallet(input: {asset: "USD"}) { created }
		withdraw(input: {idempotencyKey: "1", from: {owner: "budi"}, asset: "USD", amount: "1"}) { replayed }
	}`, nil, nil))
	require.Error(t, budi.Do(`{ nothing }`, nil, nil))

	_, metrics := fetchText(t, "http://"+address+"/metrics")
	for _, line := range []string{
		`dompet_requests_total{code="OK",operation="mutation"} 1`,
		`dompet_requests_total{code="GRAPHQL_VALIDATION_FAILED",operation="none"} 1`,
		`dompet_refusals_total{code="INSUFFICIENT_BALANCE"} 1`,
		`dompet_commit_group_size_sum 2`,
		`dompet_commit_conflicts_total 0`,
		`dompet_queue_depth 0`,
	} {
		assert.Contains(t, metrics, line+"\n")
	}
	status, _ := fetchText(t, g.URL("/metrics"))
	assert.Equal(t, http.StatusNotFound, status, "metrics stay off the public address")

	require.NoError(t, g.Stop())
	sent, _ := spans.Load("/v1/traces")
	assert.Contains(t, sent, "mutation Overspend")
	assert.Contains(t, sent, "tills")
	assert.NotContains(t, sent, "budi")
}

func TestTheDocsNameEverySettingOfServe(t *testing.T) {
	docs, err := os.ReadFile("../../docs/settings.md")
	require.NoError(t, err)
	parsed, err := kong.Must(&commands{}, grammar...).Parse([]string{"serve"})
	require.NoError(t, err)

	for _, flag := range parsed.Selected().Flags {
		assert.Equal(t, !flag.Hidden, strings.Contains(string(docs), "`"+flag.Envs[0]+"`"), flag.Name)
	}
}
