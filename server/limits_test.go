package server

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/introspection"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2/ast"

	"dompet/auth"
)

// transports sends one request in each of the ways there are.
func (g *gateway) transports(authorization string) map[string]func(query string, variables object) result {
	return map[string]func(string, object) result{
		"POST": func(query string, variables object) result { return g.post(authorization, query, variables) },
		"GET": func(query string, variables object) result {
			values := url.Values{"query": {query}, "variables": {string(appendJSON(nil, variables))}}
			return g.send("GET", "/graphql?"+values.Encode(), "", "Authorization", authorization)
		},
		"SSE": func(query string, variables object) result {
			return g.send("POST", "/graphql", request(query, variables), "Authorization", authorization, "Accept", mediaEvents)
		},
		"WebSocket": g.connect(authorization).run,
	}
}

func doublingFragments(count int) string {
	query := []byte("{ ...F0 } ")
	for i := range count {
		query = fmt.Appendf(query, "fragment F%d on Query { ...F%d ...F%[2]d } ", i, i+1)
	}
	return fmt.Sprintf("%s fragment F%d on Query { __typename }", query, count)
}

const nestedPages = `query ($n: Int!) {
	wallets(first: $n) { nodes { entries(first: $n) { nodes { transaction { refunds(first: $n) { nodes { id } } } } } } }
}`

func TestEveryTransportRefusesATooComplexQuery(t *testing.T) {
	for name, send := range start(t).transports(bank) {
		for cause, query := range map[string]string{
			"5000 tokens":        "{" + strings.Repeat(" a", maxTokens) + "}",
			"20 fields deep":     "{" + strings.Repeat("a {", maxDepth) + "a" + strings.Repeat("}", maxDepth+1),
			"100 aliases":        "{ ...F ...F } fragment F on Query {" + numbered(51, "a%d: __typename") + "}",
			"64 bytes":           "{" + strings.Repeat("a", 65) + ": __typename }",
			"255 bytes":          "{" + strings.Repeat("a", 256) + "}",
			"fragments expanded": doublingFragments(30),
			"250000 points":      nestedPages,
		} {
			answer := send(query, object{"n": 100})
			assert.Equal(t, codeTooComplex, answer.code(), name, cause)
			assert.Contains(t, answer.message(), cause, name)
		}
		assert.Equal(t, codeOK, send(nestedPages, object{"n": 5}).code(), name)
		assert.Equal(t, codeOK, send("{"+numbered(maxAliases, "a%d: __typename")+"}", nil).code(), name)
		assert.Contains(t, send("{ ...F } fragment F on Query { ...F }", nil).message(), "within itself", name)
	}
}

func TestOversizedBodiesAndQueriesAreRefused(t *testing.T) {
	g := start(t)
	padded := func(size int) string {
		body := request(viewer, nil)
		return body + strings.Repeat(" ", size-len(body))
	}

	assert.Equal(t, codeOK, g.send("POST", "/graphql", padded(maxBodyBytes), "Authorization", budi).code())
	assert.Equal(t, http.StatusRequestEntityTooLarge, g.send("POST", "/graphql", padded(maxBodyBytes+1), "Authorization", bank).status)
	assert.Contains(t, g.post(bank, viewer+strings.Repeat(" ", maxQueryBytes), nil).message(), "longer than 65536 bytes")
}

const statementPage = `{ wallet(asset: "USD") { entries(first: 100) {
	pageInfo { hasNextPage endCursor }
	edges { cursor node {
		id sequence amount balanceAfter createdAt counterparty { walletId owner }
		transaction { id memo reference metadata createdAt legs { index kind amount refunded asset { code scale } from { walletId owner } to { walletId owner } } }
	} }
} } }`

func TestRealUseFits(t *testing.T) {
	g := start(t)
	g.deposit("budi", 1000, 1)
	g.deposit("siti", 10, 100)
	payments := deposits("budi", 1000, 1)
	for _, input := range payments["inputs"].([]any) {
		input.(object)["legs"] = []any{object{"transfer": object{"from": object{"owner": "siti"}, "to": object{"owner": "budi"}, "asset": "USD", "amount": "1"}}}
	}

	for name, answer := range map[string]result{
		"introspection":              g.post("", introspection.Query, nil),
		"a full page of a statement": g.post(budi, statementPage, nil),
		"an owner's 1,000 legs":      g.post(siti, postMany, payments),
	} {
		assert.Equal(t, codeOK, answer.code(), name, answer.message())
	}
}

func TestAnOperationThatOutgrowsItsEstimateIsStoppedAndCharged(t *testing.T) {
	g := start(t)
	g.deposit("budi", 1, 100)
	g.deposit("siti", 1, 100)
	const legs = `{ wallet(asset: "USD") { entries(first: 100) { nodes { transaction { legs { %s } } } } } }`

	for owner, fields := range map[string]string{"budi": "index kind amount to { owner walletId }", "siti": numbered(50, "a%d: __typename")} {
		sent := time.Now()
		answer := g.post(bearerFor(owner, auth.Owner, time.Hour), fmt.Sprintf(legs, fields), nil)

		assert.Equal(t, codeTooComplex, answer.code())
		assert.Len(t, answer.Errors, 1)
		assert.Empty(t, answer.Data)
		refill := g.account(owner).until(burstRequests * requestPoints)
		assert.Greater(t, refill+time.Since(sent), burstTime, "it took a whole burst")
	}
}

func TestOnlyALargeMutationPaysExtra(t *testing.T) {
	assert.Equal(t, 100, price(ast.Mutation, 100))
	assert.Equal(t, 250+4*750, price(ast.Mutation, 1000))
	assert.Equal(t, 1000, price(ast.Query, 1000))
}

func TestAResponseListsBoundedErrors(t *testing.T) {
	assert.Len(t, start(t).post(bank, "{"+numbered(300, "a%d")+"}", nil).Errors, maxErrors)
}

func TestTheBucketAllowsABurstAndThenASteadyRate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		bucket := &account{}
		admitted := func() (count int) {
			for bucket.take(requestPoints) == 0 {
				count++
			}
			return count
		}

		assert.Equal(t, 200, admitted())
		time.Sleep(time.Second)
		assert.Equal(t, 50, admitted())
		bucket.charge(100 * requestPoints)
		time.Sleep(3 * time.Second)
		assert.Equal(t, 50, admitted(), "debt is paid off first")
		time.Sleep(time.Hour)
		assert.Equal(t, 200, admitted())
	})
}

func TestAnOwnerOverTheRateIsRefusedOnEveryTransportAndNobodyElseIs(t *testing.T) {
	g := start(t)
	transports := g.transports(budi)
	delete(transports, "WebSocket") // A socket in debt is not read at all.
	g.account("budi").charge(100 * maxOwnerCost)

	for name, send := range transports {
		answer := send(viewer, nil)
		assert.Equal(t, http.StatusTooManyRequests, answer.status, name)
		assert.Equal(t, codeRateLimited, answer.code(), name)
		assert.Regexp(t, `^[1-3]\d\d$`, answer.header.Get("Retry-After"), name)
	}
	for _, other := range []string{siti, bank, ""} {
		assert.Equal(t, codeOK, g.post(other, `{ __typename }`, nil).code())
	}

	socket := g.connect(siti)
	require.Eventually(t, func() bool {
		g.account("siti").charge(20 * requestPoints)
		return socket.run(viewer, nil).code() == codeRateLimited
	}, eventually, often)
}

func TestCallersWithNoTokenAreLimitedByAddress(t *testing.T) {
	g := start(t)
	g.account("").charge(100 * maxOwnerCost)

	assert.Equal(t, http.StatusTooManyRequests, g.post("", `{ __typename }`, nil).status)
	assert.Equal(t, http.StatusUnauthorized, g.post("Bearer nonsense", viewer, nil).status)
	assert.Equal(t, codeOK, g.post(budi, viewer, nil).code())
	assert.Equal(t, networkOf("[2001:db8::1]:1"), networkOf("[2001:db8::2]:2"))
	assert.Equal(t, networkOf("192.0.2.1:1"), networkOf("[::ffff:192.0.2.1]:2"))
	assert.NotEqual(t, networkOf("192.0.2.1:1"), networkOf("192.0.2.2:1"))
}

func TestAnOwnersRequestsWaitTheirTurn(t *testing.T) {
	for query, atOnce := range map[string]int32{"query Special " + viewer: requestsAtOnce, "query Special " + statementPage: 1} {
		var running atomic.Int32
		release := make(chan struct{})
		g := start(t, intercept(func(ctx context.Context, usual graphql.ResponseHandler) *graphql.Response {
			assert.LessOrEqual(t, running.Add(1), atOnce)
			defer running.Add(-1)
			<-release
			return usual(ctx)
		}))

		var callers sync.WaitGroup
		for range 30 {
			callers.Go(func() { assert.Equal(t, codeOK, g.post(budi, query, nil).code()) })
		}
		assert.Eventually(t, func() bool { return running.Load() == atOnce && len(g.account("budi").turns) == requestsAtOnce }, eventually, often)
		assert.Equal(t, codeOK, g.post(siti, statementPage, nil).code())
		close(release)
		callers.Wait()
	}
}
