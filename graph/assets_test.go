package graph_test

import (
	"strings"
	"testing"
)

func TestAmountsAreExactAtTheirAssetsScale(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, w *world) {
		usd, dinar, wei := in{"asset": "USD"}, in{"asset": "KWD"}, w.define("ETH", 18)

		w.bank.post([]in{
			depositLeg(w.budi, "0.1", usd), depositLeg(w.budi, "0.2", usd),
			depositLeg(w.budi, "25.000", dinar),
			depositLeg(w.budi, "1234567890123456.123456789012345678", wei),
		}).succeeds()
		w.bank.via(1).deposit(w.budi, "0.000000000000000001", wei).succeeds()

		w.budi.has("0.30", usd)
		w.budi.has("25.000", dinar)
		w.budi.has("1234567890123456.123456789012345679", wei)
	})
}

func TestAnAssetsScaleIsFixedByItsDefinitionOrFirstUse(t *testing.T) {
	onFreshDatabases(t, func(_ *testing.T, w *world) {
		define := func(code string, scale int) answer {
			return w.admin.mutate("defineAsset", in{"code": code, "scale": scale})
		}
		w.budi.query(`asset(code: "eur") { code scale }`).shows(in{"code": "EUR", "scale": 2})
		w.budi.query(`asset(code: "GEM") { code }`).isNull()

		define("gem", 0).shows(in{"asset.code": "GEM", "asset.name": "GEM", "asset.ownersMayTransfer": false})
		define("EUR", 4).shows(in{"asset.scale": 4, "asset.ownersMayTransfer": true})
		w.bank.deposit(w.budi, "1", in{"asset": "USD"}).succeeds()
		w.bank.withdraw(w.budi, "1", in{"asset": "GBP"}).gets("NOT_FOUND")

		define("GEM", 1).gets("SCALE_FIXED")
		define("USD", 4).gets("SCALE_FIXED")
		define("ORE", 19).isInvalid("scale", "0 to 18")
		define(strings.Repeat("A", 33), 0).isInvalid("code", "1 to 32")
		w.budi.send("{ assets { code } }").shows(in{"assets.*.code": list("EUR", "GEM", "USD")})
	})
}

func TestDefaultLimitsAreCopiedToEachNewWallet(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, w *world) {
		points := w.define("POINTS", 0, in{"defaultLimits": in{"maxBalance": "10"}})
		w.bank.deposit(w.budi, "11", points).gets("LIMIT_EXCEEDED")
		w.bank.deposit(w.budi, "10", points).succeeds()

		w.define("POINTS", 0, in{"defaultLimits": in{"maxBalance": nil}})

		w.bank.deposit(w.sari, "11", points).succeeds()
		w.bank.deposit(w.budi, "1", points).gets("LIMIT_EXCEEDED")
	})
}

func TestOwnersMoveAnAssetOnlyAsItAllows(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, w *world) {
		gems, pouch := w.define("GEMS", 0), in{"owner": w.budi.Subject, "name": "pouch"}
		w.bank.post([]in{depositLeg(w.budi, "10", gems), depositLeg(w.sari, "10", gems), depositLeg(pouch, "1", gems)}).succeeds()
		gift := w.bank.transfer(w.sari, w.budi, "1", gems).id()

		w.budi.pay(w.sari, "1", gems).gets("FORBIDDEN")
		w.budi.hold(w.budi, w.sari, "1", gems).gets("FORBIDDEN")
		w.budi.withdraw(w.budi, "1", gems).gets("FORBIDDEN")
		w.budi.refund(gift).gets("FORBIDDEN")
		w.budi.pay(pouch, "1", gems).succeeds()

		w.admin.via(1).mutate("defineAsset", in{"code": gems["asset"], "scale": 0, "ownersMayTransfer": true}).succeeds()
		w.budi.pay(w.sari, "1", gems).succeeds()
		w.budi.withdraw(w.budi, "1", gems).gets("FORBIDDEN")

		w.admin.via(1).mutate("defineAsset", in{"code": gems["asset"], "scale": 0, "ownersMayTransfer": false}).succeeds()
		w.budi.pay(w.sari, "1", gems).gets("FORBIDDEN")
	})
}
