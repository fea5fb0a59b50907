package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"

	"dompet/audit"
	"dompet/importer"
	"dompet/internal/scratch"
	"dompet/ledger"
	"dompet/store"
	"dompet/wallet"
)

type importCommand struct {
	storeFlags
	File        string `arg:"" help:"A CSV file with the columns from, to, asset and amount, and optionally memo, reference and key."`
	Batch       string `placeholder:"NAME" help:"Names the file, so that running it again posts only what is missing. Required unless --dry-run is given."`
	DryRun      bool   `help:"Check the file and print its totals, but post nothing."`
	OpenWallets bool   `help:"Open the wallets that transfers pay, if need be. Deposits always do."`
	DecimalMark string `enum:",point,comma" default:"" placeholder:"point|comma" help:"How to read amounts, where the file does not show it."`

	From   *string `group:"For a column that the file lacks" placeholder:"OWNER" help:"Who pays every row. Empty for deposits."`
	To     *string `group:"For a column that the file lacks" placeholder:"OWNER" help:"Who receives every row. Empty for withdrawals."`
	Asset  *string `group:"For a column that the file lacks" placeholder:"CODE" help:"The asset of every row."`
	Amount *string `group:"For a column that the file lacks" help:"The amount of every row."`
}

func (c *importCommand) Run(ctx context.Context) error {
	if err := importer.CheckBatchName(c.Batch); err != nil && !c.DryRun {
		return err
	}
	file, err := privateCopy(c.File)
	if err != nil {
		return err
	}
	defer file.Close()
	assets, err := c.definedAssets(ctx)
	isNew := errors.Is(err, errNoStore)
	if err != nil && !isNew {
		return err
	}
	plan, err := c.check(file, assets)
	if err != nil {
		return fmt.Errorf("nothing was posted from %s:\n%w", c.File, err)
	}
	if c.DryRun {
		return printTotals(plan)
	}
	if isNew {
		fmt.Println("DOMPET_STORE names no store yet, so this makes a new one.")
	}
	return c.post(ctx, plan)
}

// privateCopy makes sure that what is posted is what was checked, even if someone saves the file meanwhile.
func privateCopy(path string) (*scratch.File, error) {
	original, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer original.Close()
	file, err := scratch.New()
	if err != nil {
		return nil, err
	}
	if _, err := io.Copy(file, original); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func (c *importCommand) definedAssets(ctx context.Context) ([]*ledger.Asset, error) {
	engine, err := c.openExisting(ctx)
	if err != nil {
		return nil, err
	}
	records, err := store.Open(ctx, engine, store.Options{})
	if err != nil {
		return nil, err
	}
	defer records.Close()
	return wallet.New(records, wallet.Options{}).Assets(ctx)
}

func (c *importCommand) check(file io.ReaderAt, assets []*ledger.Asset) (*importer.Plan, error) {
	format := importer.Format{Supplied: map[string]string{}, DecimalMark: importer.DecimalMark(c.DecimalMark)}
	for column, value := range map[string]*string{"from": c.From, "to": c.To, "asset": c.Asset, "amount": c.Amount} {
		if value != nil {
			format.Supplied[column] = *value
		}
	}
	sheet, err := importer.NewSheet(file, format)
	if err != nil {
		return nil, err
	}
	if ignored := sheet.Ignored(); len(ignored) > 0 {
		fmt.Fprintf(os.Stderr, "Ignoring the columns %q.\n", ignored)
	}
	return importer.Check(sheet, assets)
}

func printTotals(plan *importer.Plan) error {
	rows := [][]string{{"asset", "rows", "deposits", "withdrawals", "transfers"}}
	for _, total := range plan.Totals() {
		asset := total.Denomination
		rows = append(rows, []string{asset.Asset, strconv.Itoa(total.Rows),
			audit.Format(&total.Deposits, asset), audit.Format(&total.Withdrawals, asset), audit.Format(&total.Transfers, asset)})
	}
	return printTable(rows)
}

func (c *importCommand) post(ctx context.Context, plan *importer.Plan) (err error) {
	records, err := c.openStore(ctx, store.Options{})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, records.Close()) }()

	tally, err := plan.Post(ctx, wallet.New(records, wallet.Options{}), importer.Options{
		Batch: c.Batch, OpenWallets: c.OpenWallets,
		OnProgress: func(tally importer.Tally) { showStatus(fmt.Sprintf("%d of %d rows", tally.Rows(), plan.Rows)) },
		OnRefusal: func(row importer.Row, refusal *ledger.Refusal) {
			showStatus("")
			fmt.Printf("line %d: %s: %s\n", row.Line, refusal.Code, refusal.Message)
		},
	})
	showStatus("")
	fmt.Printf("%s: %d posted, %d already posted, %d refused.\n", count(plan.Rows, "row", "rows"), tally.Posted, tally.AlreadyPosted, tally.Refused)
	if tally.ByOtherBatches > 0 {
		fmt.Printf("Other batches posted %d of them, under the same keys.\n", tally.ByOtherBatches)
	}
	if err == nil && tally.Refused > 0 {
		err = fmt.Errorf("%s refused: the same command tries only those again", count(tally.Refused, "row was", "rows were"))
	}
	return err
}
