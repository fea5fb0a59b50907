package graph_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"dompet/store"
)

// pages follows a connection to its end, and returns one field of each node. The query
// has a %s for the paging arguments and another for the selection, and between is called after each page.
func (c caller) pages(query, path, field string, between func()) (values []string) {
	selection := "{ edges { cursor node { " + field + " } } pageInfo { hasNextPage hasPreviousPage endCursor } }"
	for i, after := 0, "null"; ; i++ {
		page := c.via(i).query(query, "first: 3, after: "+after, selection)
		if path != "" {
			page = page.at(path)
		}
		page.shows(in{"pageInfo.hasPreviousPage": i > 0})
		for _, edge := range page.items("edges") {
			values = append(values, edge.text("node."+field))
		}
		if page.at("pageInfo.hasNextPage").data == false {
			return values
		}
		after = strconv.Quote(page.text("pageInfo.endCursor"))
		between()
	}
}

func counting(from, to int) (numbers []string) {
	for n := from; n <= to; n++ {
		numbers = append(numbers, strconv.Itoa(n))
	}
	return numbers
}

func TestEntriesPageWithNoGapOrRepeatWhileMoreArrive(t *testing.T) {
	onEachEngine(t, func(t *testing.T, w *world) {
		w.bank.post(slices.Repeat([]in{depositLeg(w.budi, "1")}, 10)).succeeds()
		write := func() {
			require.Equal(t, tally{ok: 2}, race(2, func(i int) answer { return w.bank.via(i).deposit(w.budi, "1") }))
		}

		newest := w.budi.pages(`wallet(asset: "JPY") { entries(%s) %s }`, "entries", "sequence", write)
		oldest := w.budi.pages(`wallet(asset: "JPY") { entries(%s, order: OLDEST_FIRST) %s }`, "entries", "balanceAfter", write)

		slices.Reverse(newest)
		require.Equal(t, counting(1, 10), newest)
		total, _ := strconv.Atoi(w.budi.balance())
		require.Equal(t, counting(1, total), oldest)
	})
}

func TestTransactionsPageWithNoGapOrRepeatAndKeepTheirFilter(t *testing.T) {
	onEachEngine(t, func(t *testing.T, w *world) {
		var wanted []in
		for _, n := range counting(1, 10) {
			wanted = append(wanted, merge(posting(depositLeg(w.budi, "1")), []in{{"reference": w.id, "memo": n}}))
		}
		w.bank.postMany(wanted...).succeeds()
		write := func() {
			require.Equal(t, tally{ok: 3}, race(3, func(i int) answer {
				return w.bank.via(i).deposit(w.budi, "1", in{"reference": w.id + []string{"", "|", "0"}[i], "memo": "later"})
			}))
		}

		newest := w.auditor.pages(`transactions(%s, reference: "`+w.id+`") %s`, "", "memo", write)
		oldest := w.auditor.pages(`transactions(%s, reference: "`+w.id+`", order: OLDEST_FIRST) %s`, "", "memo", func() {})

		slices.Reverse(newest)
		require.Equal(t, counting(1, 10), newest)
		require.Equal(t, append(counting(1, 10), "later", "later", "later"), oldest)
	})
}

func TestWalletsAndHoldsPage(t *testing.T) {
	onFreshDatabases(t, func(t *testing.T, w *world) {
		points := w.define("POINTS", 0)
		// The longest owner and names, in the characters that take most room in a cursor.
		owner := w.tono
		owner.Subject = strings.Repeat("%", 255)
		var names, holds []string
		for _, n := range counting(1, 7) {
			names = append(names, strings.Repeat("|", 63)+n)
			w.bank.deposit(in{"owner": owner.Subject, "name": names[len(names)-1]}, "1", points).succeeds()
		}
		w.fund(w.budi, "10")
		w.fund(w.sari, "10")
		for range 4 {
			holds = append(holds, w.budi.hold(w.budi, w.sari, "1").id(), w.sari.hold(w.sari, w.budi, "1").id())
		}

		require.Equal(t, names, owner.pages("wallets(%s) %s", "", "name", func() {}))
		require.Equal(t, append(names, "main", "main"), w.auditor.pages("wallets(%s) %s", "", "name", func() {}))
		require.ElementsMatch(t, names, w.auditor.pages(fmt.Sprintf("wallets(%%s, asset: %q) %%s", points["asset"]), "", "name", func() {}))
		require.ElementsMatch(t, holds, w.budi.pages(`wallet(asset: "JPY") { holds(%s) %s }`, "holds", "id", func() {}))
	})
}

func TestACursorFromElsewhereIsRefused(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, w *world) {
		w.bank.post([]in{depositLeg(w.budi, "1"), depositLeg(w.sari, "1")}, in{"reference": w.id}).succeeds()
		ofEntries := w.budi.query(`wallet(asset: "JPY") { entries { pageInfo { endCursor } } }`).text("entries.pageInfo.endCursor")
		ofReference := w.auditor.query("transactions(reference: %q) { pageInfo { endCursor } }", w.id).text("pageInfo.endCursor")

		for _, foreign := range []answer{
			w.sari.query(`wallet(asset: "JPY") { entries(after: %q) { nodes { id } } }`, ofEntries),
			w.budi.query(`wallet(asset: "JPY") { entries(after: %q, order: OLDEST_FIRST) { nodes { id } } }`, ofEntries),
			w.budi.query(`wallet(asset: "JPY") { holds(after: %q) { nodes { id } } }`, ofEntries),
			w.budi.query("wallets(after: %q) { nodes { id } }", ofEntries),
			w.budi.query(`wallets(after: "nonsense!") { nodes { id } }`),
			w.auditor.query("transactions(after: %q) { nodes { id } }", ofReference),
			w.auditor.query(`transactions(after: %q, reference: "another") { nodes { id } }`, ofReference),
		} {
			foreign.fails("BAD_USER_INPUT", "after is not a cursor of this list")
		}
		w.budi.query("wallets(first: 101) { nodes { id } }").fails("BAD_USER_INPUT", "first must be 0 to 100")
		w.budi.query("wallets(first: -1) { nodes { id } }").fails("BAD_USER_INPUT", "first must be 0 to 100")
		w.budi.query("wallets(first: 0) { nodes { id } pageInfo { hasNextPage } }").shows(in{"nodes": list(), "pageInfo.hasNextPage": true})
	})
}

func TestAPeriodIsTheSameAtAnyOffset(t *testing.T) {
	onEachEngine(t, func(t *testing.T, w *world) {
		w, clocks := w.withClocks(t, noon)
		for i, at := range []string{"11:09:12.999", "11:09:13", "11:09:13", "11:09:14"} {
			clocks[0].set("2100-01-01T" + at + "Z")
			w.bank.deposit(w.budi, "1", in{"reference": w.id, "memo": strconv.Itoa(i + 1)}).succeeds()
		}

		for period, want := range map[string][]any{
			`since: "2100-01-01T11:09:13Z"`:                                          list("4", "3", "2"),
			`since: "2100-01-01T15:09:13+04:00"`:                                     list("4", "3", "2"),
			`until: "2100-01-01T11:09:13Z"`:                                          list("1"),
			`until: "2100-01-01T15:09:13+04:00"`:                                     list("1"),
			`until: "2100-01-01T11:09:13.0001Z"`:                                     list("3", "2", "1"),
			`since: "2100-01-01T11:09:12.9991Z"`:                                     list("4", "3", "2"),
			`since: "2100-01-01T11:09:13Z", until: "2100-01-01T11:09:14Z"`:           list("3", "2"),
			`since: "2100-01-01T11:09:14Z", until: "2100-01-01T11:09:13Z"`:           list(),
			`since: "0000-01-01T00:00:00+07:00", until: "9999-12-31T23:59:59-07:00"`: list("4", "3", "2", "1"),
		} {
			w.budi.query(`wallet(asset: "JPY") { entries(%s) { nodes { balanceAfter } } }`, period).shows(in{"entries.nodes.*.balanceAfter": want})
			w.auditor.query("transactions(reference: %q, %s) { nodes { memo } }", w.id, period).shows(in{"nodes.*.memo": want})
		}
		w.auditor.query(`transactions(since: "2100-01-01T11:09:13") { nodes { id } }`).fails("BAD_USER_INPUT", "with an offset")
	})
}

func TestBalanceAtIsTheBalanceJustBeforeAnInstant(t *testing.T) {
	onEachEngine(t, func(t *testing.T, w *world) {
		w, clocks := w.withClocks(t, noon)
		balance, before := 0, map[string]int{"2101-01-01T00:00:00Z": 209}
		for day, entries := range []int{1, 100, 7, 100, 1} {
			at := fmt.Sprintf("2100-01-%02dT00:00:00Z", day+1)
			clocks[0].set(at)
			w.bank.post(slices.Repeat([]in{depositLeg(w.budi, "1")}, entries)).succeeds()
			before[at], balance = balance, balance+entries
		}

		for at, want := range before {
			w.budi.query(`wallet(asset: "JPY") { balanceAt(time: %q) }`, at).shows(in{"balanceAt": strconv.Itoa(want)})
		}
	})
}

func TestASlowClockNeverDatesAnEntryBeforeTheLast(t *testing.T) {
	onEachEngine(t, func(t *testing.T, w *world) {
		w, _ = w.withClocks(t, noon, aMinutePast)
		w.fund(w.budi, "1")
		w.bank.via(1).deposit(w.sari, "1").succeeds()

		w.budi.via(0).pay(w.sari, "1").shows(in{"transaction.createdAt": "2100-01-01T12:01:00.000Z"})
	})
}

func TestAPageOfEntriesCostsAFixedNumberOfStoreCalls(t *testing.T) {
	onEachEngine(t, func(t *testing.T, w *world) {
		engine, tap := w.withTap(t, store.Options{})
		w.fund(w.budi, "1000")
		w.open(w.sari)
		var captures, refunds []in
		require.Equal(t, tally{ok: 50}, race(50, func(int) answer { return w.budi.hold(w.budi, w.sari, "2") }))
		for _, hold := range w.budi.query(`wallet(asset: "JPY") { holds(first: 50) { nodes { id } } }`).items("holds.nodes") {
			captures = append(captures, posting(in{"capture": in{"holdId": hold.text("id")}}))
		}
		for _, captured := range w.sari.postMany(captures...).items("*") {
			refunds = append(refunds, posting(in{"refund": in{"transactionId": captured.id(), "leg": 0}}))
		}
		w.sari.postMany(refunds...).succeeds()
		engine.reads.Store(0)

		page := w.budi.via(tap).query(`wallet(asset: "JPY") { entries(first: 100) { nodes {
			counterparty { owner } leg { kind }
			transaction { memo schedule { id } legs { asset { code } hold { status } refundOf { id } } }
		} } }`)

		require.Len(t, page.items("entries.nodes"), 100)
		page.shows(in{"entries.nodes.99.transaction.legs.0.hold.status": "CAPTURED", "entries.nodes.0.leg.kind": "REFUND"})
		require.EqualValues(t, 6, engine.reads.Load(), "one each for the wallet, entries, transactions, assets, holds and refunded transactions")
	})
}
