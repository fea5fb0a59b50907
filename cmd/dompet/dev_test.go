package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dompet/auth"
	"dompet/internal/gateway"
)

func TestDevSeedsOnceAndPrintsLinksThatSignIn(t *testing.T) {
	gateway.EachEngine(t, func(t *testing.T, store string) {
		for range 2 {
			g := gateway.Serve(t, store, "DOMPET_DEV=true", "DOMPET_JWT_SECRET=")
			link := regexp.MustCompile(`(http://\S+/playground)#token=(\S+)`).FindStringSubmatch(g.Output())
			require.NotNil(t, link)
			var data struct {
				Wallet struct{ Owner, Balance string }
			}

			status, _ := fetchText(t, link[1])
			err := (&gateway.Client{Address: g.Address, Token: link[2]}).Do(`{ wallet(asset: "IDR") { owner balance } }`, nil, &data)

			assert.Equal(t, http.StatusOK, status)
			require.NoError(t, err)
			assert.Equal(t, "budi", data.Wallet.Owner)
			assert.Equal(t, "2450000.00", data.Wallet.Balance)
			g.Kill()
		}
	})
}

func TestDevSeedsNothingBesideRealWallets(t *testing.T) {
	store := newSQLitePath(t)
	require.NoError(t, gateway.Serve(t, store).Client("ayu", auth.Owner).Do(`mutation { openWallet(input: {asset: "USD"}) { created } }`, nil, nil))
	var data struct {
		Wallets struct{ Nodes []struct{ Owner string } }
	}

	require.NoError(t, gateway.Serve(t, store, "DOMPET_DEV=true").Client("audit", auth.Read).Do(`{ wallets { nodes { owner } } }`, nil, &data))

	assert.Equal(t, []struct{ Owner string }{{"ayu"}}, data.Wallets.Nodes)
}

func TestDevLeavesTheDefaultStoreAloneUnlessItIsNamed(t *testing.T) {
	storeOf := func(args ...string) string {
		var c commands
		line, err := kong.Must(&c, grammar...).Parse(append([]string{"serve", "--dev"}, args...))
		require.NoError(t, err)
		require.NoError(t, c.Serve.prepareDev(line))
		return c.Serve.Store
	}
	t.Setenv("DOMPET_STORE", "dompet.db")
	assert.Equal(t, "dompet.db", storeOf())
	require.NoError(t, os.Unsetenv("DOMPET_STORE"))
	assert.Equal(t, "dompet.db", storeOf("--store", "dompet.db"))
	assert.Equal(t, "dompet-dev.db", storeOf())
}

func TestDevGivesBudiAHoldAndAStandingOrder(t *testing.T) {
	client := gateway.Serve(t, newSQLitePath(t), "DOMPET_DEV=true").Client("budi", auth.Owner)
	var data json.RawMessage

	require.NoError(t, client.Do(`{
		wallet(asset: "IDR") { available holds { nodes { status } } }
		schedules { nodes { status repeat { unit } runs { nodes { number } } } }
	}`, nil, &data))

	assert.JSONEq(t, `{
		"wallet": {"available": "2300000.00", "holds": {"nodes": [{"status": "PENDING"}]}},
		"schedules": {"nodes": [{"status": "ACTIVE", "repeat": {"unit": "MONTH"}, "runs": {"nodes": []}}]}
	}`, string(data))
}

func TestTheReadmesTransferPaysOnceInTheDemo(t *testing.T) {
	readme, err := os.ReadFile("../../README.md")
	require.NoError(t, err)
	example := regexp.MustCompile("(?s)```graphql\n(.*?)```").FindSubmatch(readme)
	require.NotNil(t, example)

	gateway.EachEngine(t, func(t *testing.T, store string) {
		client := gateway.Serve(t, store, "DOMPET_DEV=true").Client("budi", auth.Owner)
		for _, replayed := range []bool{false, true} {
			var data json.RawMessage
			require.NoError(t, client.Do(string(example[1]), nil, &data))
			assert.JSONEq(t, fmt.Sprintf(`{"transfer": {"wallets": [{"balance": "2425000.00"}], "replayed": %t, "error": null}}`, replayed), string(data))
		}
	})
}
