package graph_test

import (
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestConcurrentDepositsLoseNoUpdate(t *testing.T) {
	onEachTopology(t, func(t *testing.T, w *world) {
		w.fund(w.budi, "100000")

		answers := race(2, func(i int) answer { return w.bank.via(i).deposit(w.budi, "10000") })

		require.Equal(t, tally{ok: 2}, answers)
		w.budi.has("120000")
	})
}

func TestConcurrentWithdrawalsNeverOverdraw(t *testing.T) {
	onEachTopology(t, func(t *testing.T, w *world) {
		w.fund(w.budi, "40000")

		answers := race(20, func(i int) answer { return w.budi.via(i).withdraw(w.budi, "25000") })

		require.Equal(t, tally{ok: 1, "INSUFFICIENT_BALANCE": 19}, answers)
		w.budi.has("15000")
		w.budi.withdraw(w.budi, "25000").shows(in{
			"error.__typename": "InsufficientBalance", "error.available": "15000", "error.requested": "25000",
			"error.walletId": w.budi.walletID(), "transaction": nil, "wallets": list(),
		})
	})
}

func TestConcurrentFirstCreditsMakeOneWallet(t *testing.T) {
	onEachTopology(t, func(t *testing.T, w *world) {
		answers := race(100, func(i int) answer { return w.bank.via(i).deposit(w.budi, "1") })

		require.Equal(t, tally{ok: 100}, answers)
		w.budi.query("wallets { nodes { balance } }").shows(in{"nodes.*.balance": list("100")})
	})
}

func TestConcurrentOpeningsCreateOneWallet(t *testing.T) {
	onEachTopology(t, func(t *testing.T, w *world) {
		var created atomic.Int32

		answers := race(20, func(i int) answer {
			opened := w.budi.via(i).mutate("openWallet", in{"asset": "jpy"})
			if opened.at("created").data == true {
				created.Add(1)
			}
			return opened
		})

		require.Equal(t, tally{ok: 20}, answers)
		require.EqualValues(t, 1, created.Load())
	})
}

func TestConcurrentRequestsWithOneKeyMoveMoneyOnce(t *testing.T) {
	onEachTopology(t, func(t *testing.T, w *world) {
		w.fund(w.budi, "1000")
		w.open(w.sari)
		key := newKey()

		answers := race(100, func(i int) answer { return w.budi.via(i).pay(w.sari, "10", key) })

		require.Equal(t, tally{ok: 1, replayed: 99}, answers)
		w.budi.has("990")
		w.sari.has("10")
	})
}

func TestOfDifferentRequestsRacingUnderOneKeyOneWins(t *testing.T) {
	onEachTopology(t, func(t *testing.T, w *world) {
		key := newKey()

		answers := race(20, func(i int) answer {
			return w.bank.via(i).deposit(in{"owner": w.budi.Subject, "name": strconv.Itoa(i)}, "10", key)
		})

		require.Equal(t, tally{ok: 1, "IDEMPOTENCY_KEY_REUSED": 19}, answers)
		w.budi.query("wallets { nodes { balance } }").shows(in{"nodes.*.balance": list("10")})
	})
}

func TestTransfersRacingInARingAllArrive(t *testing.T) {
	onEachTopology(t, func(t *testing.T, w *world) {
		ring := []caller{w.budi, w.sari, w.tono}
		for _, owner := range ring {
			w.fund(owner, "100")
		}

		answers := race(60, func(i int) answer { return ring[i%3].via(i).pay(ring[(i+1)%3], strconv.Itoa(1+i%3)) })

		require.Equal(t, tally{ok: 60}, answers)
		w.budi.has("140")
		w.sari.has("80")
		w.tono.has("80")
	})
}

func TestOneOfTheWritersExpectingAVersionWins(t *testing.T) {
	onEachTopology(t, func(t *testing.T, w *world) {
		w.fund(w.budi, "100")
		expected := in{"expectedVersion": w.budi.wallet().at("version").data}

		answers := race(10, func(i int) answer { return w.budi.via(i).withdraw(w.budi, "1", expected) })

		require.Equal(t, tally{ok: 1, "VERSION_MISMATCH": 9}, answers)
		w.budi.withdraw(w.budi, "1", expected).shows(in{
			"error.__typename": "VersionMismatch", "error.currentVersion": w.budi.wallet().at("version").data,
		})
		w.budi.has("99")
	})
}

func TestAFirstUseRacingADefinitionAgreesOnTheScale(t *testing.T) {
	onFreshDatabases(t, func(_ *testing.T, w *world) {
		for _, code := range []string{"EUR", "GBP", "CHF", "SGD", "AUD"} {
			asset := in{"asset": code}

			answers := race(2, func(i int) answer {
				if i == 0 {
					return w.bank.via(0).deposit(w.budi, "1", asset)
				}
				return w.admin.via(1).mutate("defineAsset", in{"code": code, "scale": 4})
			})

			if answers["SCALE_FIXED"] == 1 {
				w.budi.query("wallet(asset: %q) { balance asset { scale } }", code).shows(in{"balance": "1.00", "asset.scale": 2})
			} else {
				w.budi.query("wallet(asset: %q) { balance asset { scale } }", code).shows(in{"balance": "1.0000", "asset.scale": 4})
			}
		}
	})
}
