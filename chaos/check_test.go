//go:build linux

package chaos

import (
	"fmt"
	"maps"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/require"

	"dompet/ledger"
	"dompet/store"
	"dompet/store/mongodb"
	"dompet/store/sqlite"
)

const pageSize = 5_000

// movement is one side of one leg.
type movement struct {
	transaction, wallet string
	amount              int64
}

// claimed is what the clients were told, less what has been found in the store. All of it must come to zero.
type claimed struct {
	movements map[movement]int64
	balances  map[string]int64 // by wallet
	totals    map[string]int64 // by asset
	floors    map[string]int64 // by wallet
}

// check compares the clients' records with the model, and then with the store.
func (r *run) check() {
	told := claimed{map[movement]int64{}, map[string]int64{}, map[string]int64{}, map[string]int64{}}
	var unexplained []*circle
	for _, c := range r.played {
		if !porcupine.CheckOperations(model(c.asset.overdraft), c.history) {
			unexplained = append(unexplained, c)
		}
		r.addUp(c, told)
	}
	if len(unexplained) > 0 {
		r.t.Errorf("%d of %d histories are not linearizable; -artifacts keeps %s", len(unexplained), len(r.played), r.draw(unexplained[0]))
	}
	r.checkStore(told)
	dompet(r.t, r.stores[0], "verify")
}

func (r *run) draw(c *circle) string {
	m, path := model(c.asset.overdraft), filepath.Join(r.t.ArtifactDir(), "history.html")
	_, attempts := porcupine.CheckOperationsVerbose(m, c.history, 0)
	require.NoError(r.t, porcupine.VisualizePath(m, attempts, path))
	return path
}

// addUp adds a circle's acknowledged postings to what the clients were told.
func (r *run) addUp(c *circle, told claimed) {
	wallets := map[int]string{}
	enter := func(transaction string, wallet int, amount int64) {
		if wallet == outside {
			told.totals[c.asset.code] -= amount
			return
		}
		if wallets[wallet] == "" {
			wallets[wallet] = ledger.WalletID(c.owner(wallet), c.asset.code, ledger.MainWallet)
			told.floors[wallets[wallet]] = -c.asset.overdraft
		}
		told.movements[movement{transaction, wallets[wallet], amount}]++
		told.balances[wallets[wallet]] += amount
	}
	postings := c.runs
	for _, operation := range c.history {
		asked, _ := operation.Input.([]posting)
		postings = append(postings, asked...)
	}
	for _, p := range postings {
		if p.refusal != "" {
			r.count("refusals", 1)
			continue
		}
		for _, l := range p.legs {
			if l.movesMoney() {
				enter(p.id, l.from, -l.amount)
				enter(p.id, l.to, l.amount)
			}
		}
	}
}

func (r *run) checkStore(told claimed) {
	engine := r.openEngine()
	defer engine.Close()
	overdrawn := map[string]int64{}
	for record, err := range store.Walk(r.t.Context(), engine.Current(), store.Entries.ByID.Under("", pageSize)) {
		require.NoError(r.t, err)
		entry := store.Entries.Of(record)
		told.movements[movement{entry.Transaction, entry.Wallet(), r.units(entry.Amount)}]--
		if balance := r.units(entry.BalanceAfter); balance < told.floors[entry.Wallet()] {
			overdrawn[entry.ID] = balance
		}
	}
	for record, err := range store.Walk(r.t.Context(), engine.Current(), store.Wallets.ByID.Under("", pageSize)) {
		require.NoError(r.t, err)
		wallet := store.Wallets.Of(record)
		told.balances[wallet.ID] -= r.units(wallet.Balance)
		told.totals[wallet.Asset] -= r.units(wallet.Balance)
	}
	expectZeros(r, told.movements, "movements are lost (+), or doubled or unacknowledged (-)")
	expectZeros(r, told.balances, "balances are not what the clients were told")
	expectZeros(r, told.totals, "assets are not conserved")
	expectZeros(r, overdrawn, "entries are below their wallet's floor")
}

func expectZeros[K comparable](r *run, differences map[K]int64, fault string) {
	if maps.DeleteFunc(differences, func(_ K, n int64) bool { return n == 0 }); len(differences) > 0 {
		r.t.Errorf("%d %s: %.500s", len(differences), fault, fmt.Sprint(differences))
	}
}

func (r *run) units(amount ledger.Amount) int64 {
	units, err := strconv.ParseInt(amount.String(), 10, 64)
	require.NoError(r.t, err)
	return units
}

func (r *run) openEngine() (engine store.Engine) {
	var err error
	if strings.HasPrefix(r.stores[0], "mongodb://") {
		engine, err = mongodb.Open(r.t.Context(), r.stores[0])
	} else {
		engine, err = sqlite.Open(r.t.Context(), r.stores[0])
	}
	require.NoError(r.t, err)
	return engine
}
