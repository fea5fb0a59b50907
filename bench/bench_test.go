package main

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
)

func tiny(scenarios ...string) options {
	return options{
		Scenarios: scenarios, Engine: []string{"sqlite"}, Only: regexp.MustCompile("."),
		Duration: 10 * time.Millisecond, Wallets: 200, Scale: 0.001,
	}
}

func onTinyRig(t *testing.T, test func(context.Context, *rig) error) error {
	return onRig(test)(t.Context(), &bench{options: tiny(), engine: "sqlite", out: t.Output()})
}

// This keeps the scenarios in step with the API. It says nothing about speed.
func TestScenariosRunWithNoFailedRequest(t *testing.T) {
	for _, name := range []string{"hot", "read", "bulk", "heavy", "webhooks", "live", "commands", "width"} {
		t.Run(name, func(t *testing.T) {
			var out strings.Builder
			require.NoError(t, run(t.Context(), tiny(name), &out), out.String())
			assert.Contains(t, out.String(), "/s")
		})
	}
}

func TestAuditNoticesATransferThatWasNotAcknowledged(t *testing.T) {
	err := onTinyRig(t, func(_ context.Context, r *rig) error {
		return r.audited(func(*book) error { return r.client(0).transfer(r.randomTransfer(0)) })
	})
	assert.EqualError(t, err, "the balances of 2 wallets differ from what was acknowledged")
}

func TestARefusalCountsAsAFailure(t *testing.T) {
	require.NoError(t, onTinyRig(t, func(ctx context.Context, r *rig) error {
		res, err := r.measure(ctx, load{clients: 1, step: func(c *client) error {
			return c.transfer(movement{key: freshKey(), from: 0, to: 1, cents: 2 * funding})
		}})
		assert.Zero(t, res.rate)
		assert.ErrorContains(t, res.firstFailure, "INSUFFICIENT_BALANCE")
		return err
	}))
}

func TestAKeptStoreIsFilledOnce(t *testing.T) {
	o := tiny("single", "single")
	o.Keep = filepath.Join(t.TempDir(), "kept")
	var out strings.Builder
	require.NoError(t, run(t.Context(), o, &out))
	assert.Equal(t, 1, strings.Count(out.String(), "single/fill"))
}

func TestWidthHasARowForEveryRootField(t *testing.T) {
	type root struct{ Fields []struct{ Name string } }
	var data struct {
		Schema struct{ QueryType, MutationType, SubscriptionType root } `json:"__schema"`
	}
	require.NoError(t, onTinyRig(t, func(_ context.Context, r *rig) error {
		return r.ask(`{__schema{queryType{fields{name}} mutationType{fields{name}} subscriptionType{fields{name}}}}`, nil, &data)
	}))
	var timed []string
	for _, row := range catalogue {
		for _, o := range row.operations {
			document, err := parser.ParseQuery(&ast.Source{Input: o.document})
			require.NoError(t, err)
			timed = append(timed, document.Operations[0].SelectionSet[0].(*ast.Field).Name)
		}
	}
	require.NotEmpty(t, data.Schema.QueryType.Fields)
	for _, field := range slices.Concat(data.Schema.QueryType.Fields, data.Schema.MutationType.Fields, data.Schema.SubscriptionType.Fields) {
		assert.Contains(t, timed, field.Name)
	}
}
