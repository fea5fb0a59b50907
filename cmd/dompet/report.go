package main

import (
	"context"
	"encoding/csv"
	"os"

	"dompet/audit"
	"dompet/internal/spreadsheet"
	"dompet/wallet"
)

type reportCommand struct {
	storeFlags
	Since  string `placeholder:"TIME" help:"The start of the period: an RFC 3339 time, or a date for its midnight in UTC. By default, the first transaction."`
	Until  string `placeholder:"TIME" help:"The end of the period, which is not part of it. By default, now."`
	Format string `default:"table" enum:"table,csv" help:"One of ${enum}."`
}

func (c *reportCommand) Run(ctx context.Context) error {
	period, err := wallet.ParsePeriod(c.Since, c.Until)
	if err != nil {
		return err
	}
	engine, err := c.openExisting(ctx)
	if err != nil {
		return err
	}
	defer engine.Close()
	flows, err := audit.Report(ctx, engine.Current(), period)
	if err != nil {
		return err
	}
	rows := [][]string{{"asset", "opening", "in", "out", "closing"}}
	for _, flow := range flows {
		asset := flow.Denomination
		rows = append(rows, []string{spreadsheet.Text(asset.Asset),
			audit.Format(flow.Opening, asset), audit.Format(flow.In, asset), audit.Format(flow.Out, asset), audit.Format(flow.Closing, asset)})
	}
	if c.Format == "csv" {
		return csv.NewWriter(os.Stdout).WriteAll(rows)
	}
	return printTable(rows)
}
