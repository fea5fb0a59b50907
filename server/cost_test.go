package server

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/99designs/gqlgen/graphql/introspection"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2/validator"

	"dompet/graph"
	"dompet/store"
)

var schema = graph.NewSchema(nil).Schema()

func TestCostsAreAsTheDocsSay(t *testing.T) {
	const page = 25 + 2 // the field and its argument
	for _, c := range []struct {
		query     string
		variables object
		points    int
	}{
		{`{ viewer { subject } }`, nil, 2},
		{`{ wallet(asset: "USD") { id } }`, nil, 25 + 2 + 1},
		{`{ wallets { nodes { id } } }`, nil, 25 + 20*4 + 1 + 20*2},
		{`{ wallets(first: 7) { nodes { id } pageInfo { endCursor } } }`, nil, page + 7*4 + 1 + 7*2 + 2},
		{`{ wallets(first: 7) { ...F } } fragment F on WalletConnection { nodes { id } }`, nil, page + 7*4 + 1 + 7*2},
		{`query ($n: Int!) { wallets(first: $n) { nodes { id } } }`, object{"n": 7}, page + 7*4 + 1 + 7*2},
		{`query ($n: Int!) { wallets(first: $n) { nodes { id } } }`, object{"n": "7"}, page + 7*4 + 1 + 7*2},
		{`query ($n: Int = 7) { wallets(first: $n) { nodes { id } } }`, nil, page + 7*4 + 1 + 7*2},
		{`query ($n: Int) { wallets(first: $n) { nodes { id } } }`, nil, page + 20*4 + 1 + 20*2},
		{`{ wallets(first: -5) { nodes { id } } }`, nil, page + 4 + 1 + 2},
		{`{ wallets(first: 3) { nodes { entries(first: 5) { nodes { id } } } } }`, nil, page + 3*4 + 1 + 3*(1+page+5*4+1+5*2)},
		{`mutation ($inputs: [PostInput!]!) { postMany(inputs: $inputs) { replayed } }`, deposits("budi", 10, 1), 25 + 2*(1+10*9) + 10*2},
	} {
		doc, failed := newDocuments(schema).compile(c.query, &ticket{})
		require.Nil(t, failed, c.query)
		variables, err := validator.VariableValues(schema, doc.Operations[0], c.variables)
		require.NoError(t, err)

		assert.EqualValues(t, c.points, estimateCost(doc.Operations[0], variables, maxOwnerCost), c.query)
	}
}

func TestAnEstimateDoesNotMeasureALargeVariableAtEachUse(t *testing.T) {
	doc, failed := newDocuments(schema).compile(`query ($leg: LegInput!) { check(legs: [`+strings.Repeat("$leg", 2000)+`]) { code } }`, &ticket{})
	require.Nil(t, failed)

	points := estimateCost(doc.Operations[0], object{"leg": make([]any, 10_000)}, maxRoleCost)

	assert.Greater(t, points, int64(maxRoleCost))
	assert.Less(t, points, int64(3*maxRoleCost), "it stopped soon after the limit")
}

func TestTheDocumentCacheKeepsRecentQueriesWithinItsBytes(t *testing.T) {
	cache := newDocuments(schema)
	query := func(i int) string { return fmt.Sprintf("{ __typename } # %d %s", i, strings.Repeat("x", 60<<10)) }

	for i := range 300 {
		_, failed := cache.find(&params{Query: query(i)}, &ticket{})
		require.Nil(t, failed)
	}

	assert.InDelta(t, documentCacheBytes-maxQueryBytes, cache.bytes, maxQueryBytes)
	assert.False(t, cache.recent.Contains(sha256.Sum256([]byte(query(0)))))
	assert.True(t, cache.recent.Contains(sha256.Sum256([]byte(query(299)))))
}

// Whatever the query, stopping early gives the verdict that the whole sum gives, and a larger page never costs less.
func FuzzCost(f *testing.F) {
	for _, query := range []string{viewer, nestedPages, statementPage, introspection.Query, doublingFragments(5), doublingFragments(30)} {
		f.Add(query, 100, uint16(5000))
	}
	cache := newDocuments(schema)
	f.Fuzz(func(t *testing.T, query string, first int, limit uint16) {
		doc, failed := cache.compile(query, &ticket{})
		if failed != nil {
			assert.NotEmpty(t, failed.errors)
			return
		}
		for _, operation := range doc.Operations {
			cost := func(first, limit int) int64 { return estimateCost(operation, object{"n": first}, limit) }
			const far = 1 << 30
			whole := cost(first, far)

			assert.Positive(t, whole)
			assert.Equal(t, whole > int64(limit), cost(first, int(limit)) > int64(limit))
			assert.GreaterOrEqual(t, cost(store.MaxPage, far), min(whole, far))
		}
	})
}
