// Bench measures the built binary over loopback HTTP, on both engines, and checks the balances afterwards.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
)

type options struct {
	Scenarios    []string       `arg:"" optional:"" help:"Those listed above, or all. Default: the first six."`
	Engine       []string       `default:"sqlite,mongodb" enum:"sqlite,mongodb" help:"Engines to measure: ${default}."`
	Duration     time.Duration  `short:"d" default:"15s" help:"How long each load is measured (${default}). A fifth as long warms it up."`
	Wallets      int            `default:"10000" help:"Funded wallets in the store (${default})."`
	Transactions int            `help:"Transfers in the store before each scenario."`
	Keep         string         `placeholder:"DIR" help:"Keep the store here and use it again, instead of a new one for each scenario."`
	Cold         bool           `help:"Start with an empty wallet cache. By default each wallet first gets a deposit."`
	MongodCache  string         `default:"2" placeholder:"GB" help:"The size of mongod's cache (${default})."`
	Scale        float64        `default:"1" help:"Multiplies the sizes in the list above."`
	Only         *regexp.Regexp `default:"." placeholder:"REGEXP" help:"The rows of width to run."`
	Profile      string         `placeholder:"FILE" help:"Write the gateway's CPU profile, over all loads."`
	Set          []string       `sep:"none" placeholder:"NAME=VALUE" help:"An environment variable for the gateway, such as GOGC=200."`
}

type scenario struct {
	name, about string
	run         func(context.Context, *bench) error
}

var scenarios = []scenario{
	{"uniform", "64 clients, one transfer between a random pair", onRig(uniform.run)},
	{"hot", "64 clients, one transfer, always from the same wallet", onRig(hot.run)},
	{"single", "as uniform, with one client", onRig(single.run)},
	{"read", "64 clients, one random wallet's balance", onRig(read)},
	{"bulk", "4 clients, 100 transfers a request", onRig(bulk.run)},
	{"baseline", "uniform and hot, with groups of one", onRig(baseline, "DOMPET_MAX_GROUP=1")},
	{"gateways", "uniform and hot, over three gateways", onRig(threeGateways)},
	{"heavy", "paying from a new wallet, one with 100,000 holds, one with 1,000,000 entries", onRig(heavyWallets)},
	{"schedules", "100,000 not due, the start lag, then 100,000 due at once", onRig(schedules)},
	{"webhooks", "uniform, with a fast receiver", onRig(webhooks, allowLoopbackWebhooks)},
	{"live", "5,000 subscriptions, on the writing gateway and on another", onRig(live)},
	{"flood", "one owner's latency while another sends the costliest requests allowed", onRig(flood)},
	{"commands", "import, verify, report, statement, backup and restore, at 100,000 and 1,000,000", commands},
	{"width", "every query, mutation and subscription; 10,000 RS256 tokens", width},
}

// bench is one scenario's run on one engine.
type bench struct {
	options

	engine, scenario string
	out              io.Writer
	profiler         *profiler
	failed           int // requests, over all its loads
}

func main() {
	var o options
	kong.Parse(&o, kong.Name("bench"), kong.Description(description()))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, o, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func description() string {
	var text strings.Builder
	text.WriteString("Measures bin/dompet. Scenarios:\n\n")
	for _, s := range scenarios {
		fmt.Fprintf(&text, "    %-10s %s\n", s.name, s.about)
	}
	return text.String()
}

// run goes on after a scenario fails, so that a long run loses no other figure.
func run(ctx context.Context, o options, out io.Writer) error {
	chosen, err := choose(o.Scenarios)
	if err != nil {
		return err
	}
	if o.Wallets < 2 {
		return errors.New("a transfer needs at least 2 wallets")
	}
	var failures []error
	var profiler profiler
	for _, s := range chosen {
		for _, engine := range o.Engine {
			b := &bench{options: o, engine: engine, scenario: s.name, out: out, profiler: &profiler}
			err := s.run(ctx, b)
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			if err == nil && b.failed > 0 {
				err = fmt.Errorf("%d requests failed", b.failed)
			}
			if err != nil {
				failures = append(failures, fmt.Errorf("%s on %s: %w", s.name, engine, err))
			}
		}
	}
	if o.Profile != "" {
		failures = append(failures, profiler.save(o.Profile))
	}
	return errors.Join(failures...)
}

func choose(names []string) (chosen []scenario, err error) {
	if len(names) == 0 {
		return scenarios[:6], nil
	}
	if slices.Contains(names, "all") {
		return scenarios, nil
	}
	for _, name := range names {
		i := slices.IndexFunc(scenarios, func(s scenario) bool { return s.name == name })
		if i < 0 {
			return nil, fmt.Errorf("no scenario is called %q; -h lists them", name)
		}
		chosen = append(chosen, scenarios[i])
	}
	return chosen, nil
}

func (b *bench) scaled(size int) int { return max(1, int(float64(size)*b.Scale)) }

func (b *bench) report(name, format string, figures ...any) {
	if name != b.scenario {
		name = b.scenario + "/" + name
	}
	fmt.Fprintf(b.out, "%-7s %-32s %s\n", b.engine, name, fmt.Sprintf(format, figures...))
}

func megabytes(bytes uint64) string { return fmt.Sprintf("%.0f MB", float64(bytes)/1e6) }

func milliseconds(d time.Duration) string { return fmt.Sprintf("%.2f ms", d.Seconds()*1e3) }
