// Command dompet is a GraphQL wallet gateway, and the tools that look after its store.
package main

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
)

// commands lists the subcommands. Each has a file of its own, and a Run method that may take a context.
type commands struct {
	Serve   serveCommand   `cmd:"" help:"Serve the GraphQL API and the console."`
	Token   tokenCommand   `cmd:"" help:"Print a token signed with the JWT secret."`
	Verify  verifyCommand  `cmd:"" help:"Audit the store, while it is in use or not."`
	Import  importCommand  `cmd:"" help:"Post a CSV file of movements, once."`
	Report  reportCommand  `cmd:"" help:"Print each asset's opening total, money in, money out and closing total."`
	Backup  backupCommand  `cmd:"" help:"Write one consistent snapshot of the store to a file."`
	Restore restoreCommand `cmd:"" help:"Make a new store from a backup."`
	Shard   shardCommand   `cmd:"" help:"Spread the store over the shards of a MongoDB cluster."`
	Version versionCommand `cmd:"" help:"Print the version."`
}

func main() {
	slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stderr, nil)))
	tuneCollector()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.

	command := kong.Parse(&commands{}, append(grammar, kong.BindTo(ctx, (*context.Context)(nil)))...)
	command.FatalIfErrorf(command.Run())
}

var grammar = []kong.Option{
	kong.Name("dompet"),
	kong.Description("A GraphQL wallet gateway that web frontends call directly."),
	kong.DefaultEnvars("DOMPET"),
	kong.ShortUsageOnError(),
}
