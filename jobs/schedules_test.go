package jobs_test

import (
	"crypto/rand"
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dompet/auth"
	"dompet/internal/sample"
	"dompet/ledger"
	"dompet/store/storetest"
)

const (
	once  = `start: "2027-01-01T09:00", timeZone: "UTC"`
	daily = once + `, repeat: {unit: DAY}`
)

func transfer(from, to, amount string) string {
	return fmt.Sprintf(`{transfer: {from: {owner: %q}, to: {owner: %q}, asset: "USD", amount: %q}}`, from, to, amount)
}

func deposit(to, amount string) string {
	return fmt.Sprintf(`{deposit: {to: {owner: %q}, asset: "USD", amount: %q}}`, to, amount)
}

func (c client) createSchedule(key, legs, when string) tree {
	c.t.Helper()
	return c.do(`mutation { createSchedule(input: {idempotencyKey: %q, legs: [%s], %s}) {
		schedule { id } replayed error { code ... on InvalidInput { field } } } }`, key, legs, when)
}

func (c client) schedule(legs, when string) (id string) {
	c.t.Helper()
	created := c.createSchedule(rand.Text(), legs, when)
	require.Empty(c.t, created.text("error"))
	return created.text("schedule.id")
}

// change pauses, resumes or cancels, and returns the new status or the refusal's code.
func (c client) change(verb, id string) string {
	c.t.Helper()
	return c.do(`mutation { %sSchedule(id: %q) { schedule { status } error { code } } }`, verb, id).text("schedule.status", "error.code")
}

func (c client) inspect(id, fields string) tree {
	c.t.Helper()
	return c.do(`{ schedule(id: %q) { %s } }`, id, fields)
}

func (c client) runs(id string) []string {
	c.t.Helper()
	return c.inspect(id, `runs(first: 100) { nodes { number status error { code } } }`).at("runs.nodes").rows("number", "status", "error.code")
}

func TestABadScheduleIsRefusedWithItsField(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		rent := transfer("budi", "sari", "1")
		for _, c := range []struct{ legs, when, want string }{
			{rent, `start: "2027-01-01T09:00", timeZone: "Mars/Olympus"`, "INVALID_INPUT timeZone"},
			{rent, `start: "2027-01-01T09:00", timeZone: ""`, "INVALID_INPUT timeZone"},
			{rent, `start: "2026-12-31T23:54", timeZone: "UTC"`, "INVALID_INPUT start"},
			{rent, `start: "2027-01-01T06:00", timeZone: "Asia/Jakarta"`, "INVALID_INPUT start"},
			{rent, `start: "2027-02-30T09:00", timeZone: "UTC"`, "INVALID_INPUT start"},
			{rent, `start: "2027-02-01T09:00Z", timeZone: "UTC"`, "INVALID_INPUT start"},
			{rent, `start: "1970-01-01T00:00", timeZone: "UTC", backfill: true`, "INVALID_INPUT start"},
			{rent, `start: "2020-01-01T00:00", timeZone: "UTC", repeat: {unit: MINUTE}, backfill: true`, "INVALID_INPUT start"},
			{rent, once + `, repeat: {every: 0, unit: DAY}`, "INVALID_INPUT repeat.every"},
			{rent, once + `, repeat: {unit: DAY, times: 0}`, "INVALID_INPUT repeat.times"},
			{rent, once + `, repeat: {unit: DAY, until: "2027-01-01T08:00:00Z"}`, "INVALID_INPUT repeat.until"},
			{rent, once + `, retryHours: -1`, "INVALID_INPUT retryHours"},
			{"", once, "INVALID_INPUT legs"},
			{`{capture: {holdId: "hld_1"}}`, once, "INVALID_INPUT legs.0.capture"},
			{transfer("budi", "sari", "0.001"), once, "INVALID_INPUT legs.0.transfer.amount"},
			{transfer("budi", "mistyped", "1"), once, "NOT_FOUND"},
			{transfer("budi", "budi", "1"), once, "SAME_WALLET"},
		} {
			assert.Equal(t, c.want, s.createSchedule(rand.Text(), c.legs, c.when).text("error.code", "error.field"), c)
		}
		assert.Empty(t, s.do(`{ schedules { nodes { id } } }`).at("nodes").items())
	})
}

func TestAKeyMakesOneSchedule(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		id := s.createSchedule("rent", transfer("budi", "sari", "1.5"), once).text("schedule.id")
		s.runUntil("2027-06-01T00:00:00Z")

		again := s.createSchedule("rent", transfer("budi", "sari", "1.50"), `start: "2027-01-01T09:00:00", timeZone: "UTC"`)
		assert.Equal(t, id+" true", again.text("schedule.id", "replayed"), "though its start has passed")
		assert.Equal(t, "IDEMPOTENCY_KEY_REUSED", s.createSchedule("rent", transfer("budi", "sari", "1.5"), daily).text("error.code"))
		assert.Equal(t, id, s.do(`{ outcome(idempotencyKey: "rent") { result { id } } }`).text("result.id"))
		assert.Equal(t, "1.50", s.balance("sari"))
	})
}

func TestAnOwnerSchedulesOnlyWhatTheyMayPost(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		budi := s.as("budi", auth.Owner)
		byID := fmt.Sprintf(`{withdraw: {from: {id: %q}, asset: "USD", amount: "1"}}`, sample.WalletID("sari"))
		for legs, when := range map[string]string{
			transfer("sari", "budi", "1"): once, byID: once, deposit("budi", "1"): once, transfer("budi", "sari", "1"): once + ", backfill: true",
		} {
			assert.Equal(t, "FORBIDDEN", budi.createSchedule(rand.Text(), legs, when).text("error.code"), legs)
		}

		own, service := budi.schedule(transfer("budi", "sari", "1"), daily), s.schedule(transfer("budi", "sari", "1"), daily)
		s.runUntil("2027-01-01T09:00:00Z")
		s.do(`mutation { defineAsset(input: {code: "USD", scale: 2, ownersMayTransfer: false}) { error { code } } }`)
		s.runUntil("2027-01-02T09:00:00Z")
		assert.Equal(t, []string{"2 REFUSED FORBIDDEN", "1 POSTED"}, budi.runs(own))
		assert.Equal(t, []string{"2 POSTED", "1 POSTED"}, budi.runs(service))
	})
}

func TestOnlyItsCreatorOrAServiceChangesASchedule(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		budi := s.as("budi", auth.Owner)
		own, service := budi.schedule(transfer("budi", "sari", "1"), daily), s.as("budi", auth.Write).schedule(transfer("budi", "sari", "1"), daily)
		for _, verb := range []string{"pause", "resume", "cancel"} {
			assert.Equal(t, "NOT_FOUND", s.as("sari", auth.Owner).change(verb, own))
			assert.Equal(t, "FORBIDDEN", s.as("auditor", auth.Read).change(verb, own))
			assert.Equal(t, "FORBIDDEN", budi.change(verb, service))
		}
		assert.Equal(t, "PAUSED", budi.change("pause", own))
		assert.Equal(t, "CANCELLED", s.as("billing", auth.Write).change("cancel", own))
	})
}

func TestAnOwnerSeesOnlyTheirPartOfASchedule(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		s.deposit("tono", "7")
		id := s.schedule(transfer("budi", "sari", "1")+transfer("tono", "sari", "5"), daily)
		s.runUntil("2027-01-02T09:00:00Z")
		const fields = `legs { from { owner } amount } runs(first: 1) { nodes { error { __typename code message leg } } }`
		assert.JSONEq(t, `{
			"legs": [{"from": {"owner": "budi"}, "amount": "1.00"}],
			"runs": {"nodes": [{"error": {"__typename": "Refused", "code": "INSUFFICIENT_BALANCE", "message": "another party's leg was refused", "leg": null}}]}
		}`, s.as("budi", auth.Owner).inspect(id, fields).String())
		assert.Equal(t, "InsufficientBalance", s.as("tono", auth.Owner).inspect(id, fields).text("runs.nodes.0.error.__typename"))

		payee := s.as("sari", auth.Owner)
		assert.Nil(t, payee.do(`{ node(id: %q) { id } }`, id).value)
		assert.Empty(t, payee.do(`{ schedules(walletId: %q) { nodes { id } } }`, sample.WalletID("sari")).at("nodes").items())
		assert.JSONEq(t, `{"schedule": null}`,
			payee.do(`{ wallet(asset: "USD") { entries { nodes { transaction { schedule { id } } } } } }`).at("entries.nodes.0.transaction").String())
	})
}

func TestAnOwnersOpenSchedulesAreCapped(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		budi, rent := s.as("budi", auth.Owner), transfer("budi", "sari", "1")
		refusal := func() string { return budi.createSchedule(rand.Text(), rent, daily).text("error.code") }
		budi.schedule(rent, once)
		id := budi.schedule(rent, daily)
		var racing sync.WaitGroup
		accepted := make(chan bool, ledger.MaxOwnerSchedules)
		for range ledger.MaxOwnerSchedules {
			racing.Go(func() {
				if refusal() == "" {
					accepted <- true
				}
			})
		}
		racing.Wait()
		assert.Len(t, accepted, ledger.MaxOwnerSchedules-2)
		s.schedule(rent, daily)

		budi.change("cancel", id)
		budi.change("cancel", id)
		s.runUntil("2027-01-01T09:00:00Z")
		assert.Equal(t, []string{"", "", "LIMIT_EXCEEDED"}, []string{refusal(), refusal(), refusal()})
	})
}

func TestSchedulesArePagedNewestFirstUnderEachFilter(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		var id []string
		for _, legs := range []string{transfer("budi", "sari", "1"), deposit("sari", "1"), transfer("budi", "sari", "1"), deposit("budi", "1"), transfer("sari", "budi", "1")} {
			id = append(id, s.schedule(legs, daily))
		}
		s.change("pause", id[0])
		s.change("pause", id[3])
		list := func(c client, filter string) (ids []string) {
			for after := "null"; ; {
				page := c.do(`{ schedules(first: 1, after: %s, %s) { nodes { id } pageInfo { hasNextPage endCursor } } }`, after, filter)
				require.Len(t, page.at("nodes").items(), 1)
				ids, after = append(ids, page.text("nodes.0.id")), page.at("pageInfo.endCursor").String()
				if page.text("pageInfo.hasNextPage") == "false" {
					return ids
				}
			}
		}
		ofSari := fmt.Sprintf("walletId: %q", sample.WalletID("sari"))
		assert.Equal(t, []string{id[4], id[3], id[2], id[1], id[0]}, list(s.client, ""))
		assert.Equal(t, []string{id[3], id[0]}, list(s.client, "status: PAUSED"))
		assert.Equal(t, []string{id[4], id[2], id[1]}, list(s.client, ofSari+", status: ACTIVE"))
		assert.Equal(t, []string{id[2], id[0]}, list(s.as("budi", auth.Owner), ""))
		assert.Equal(t, []string{id[0]}, list(s.as("budi", auth.Owner), ofSari+", status: PAUSED"))
	})
}

func TestAScheduleIsListedOnceWhileItsStatusChanges(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		id := s.schedule(deposit("budi", "1"), daily)
		done := make(chan struct{})
		go func() {
			defer close(done)
			for range 50 {
				s.change("pause", id)
				s.change("resume", id)
			}
		}()
		for {
			assert.Equal(t, []string{id}, s.do(`{ schedules { nodes { id } } }`).at("nodes").rows("id"))
			select {
			case <-done:
				return
			default:
			}
		}
	})
}

func TestALongSearchStopsWithACursorToGoOnFrom(t *testing.T) {
	t.Parallel()
	s := openSite(t, storetest.SQLite(t))
	oldest := s.schedule(transfer("budi", "sari", "1"), daily)
	s.change("pause", oldest)
	var creating sync.WaitGroup
	for i := range 2_500 {
		creating.Go(func() {
			_, err := s.wallets.CreateSchedule(t.Context(), auth.Caller{Subject: "billing", Role: auth.Write}, fmt.Sprint(i), ledger.Plan{
				Moves: []ledger.Move{ledger.Movement(&ledger.WalletRef{Owner: "budi"}, nil, "USD", "1")}, Start: "2027-06-01T00:00", TimeZone: "UTC",
			})
			assert.NoError(t, err)
		})
	}
	creating.Wait()

	const paused = `{ schedules(status: PAUSED, after: %s) { nodes { id } pageInfo { hasNextPage endCursor } } }`
	budi := s.as("budi", auth.Owner)
	first := budi.do(paused, "null")
	assert.Equal(t, "true", first.text("nodes.0.id", "pageInfo.hasNextPage"))
	assert.Equal(t, oldest+" false", budi.do(paused, first.at("pageInfo.endCursor")).text("nodes.0.id", "pageInfo.hasNextPage"))
}
