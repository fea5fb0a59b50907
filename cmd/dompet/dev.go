package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"slices"
	"time"

	"github.com/alecthomas/kong"

	"dompet/auth"
	"dompet/wallet"
)

const devStore = "dompet-dev.db"

// prepareDev keeps a gateway that prints admin tokens off the network, and its demo money out of the default store.
func (c *serveCommand) prepareDev(line *kong.Context) error {
	_, named := os.LookupEnv("DOMPET_STORE")
	if !named && !slices.ContainsFunc(line.Path, func(p *kong.Path) bool { return p.Flag != nil && p.Flag.Name == "store" }) {
		c.Store = devStore
	}
	for _, address := range []string{c.Listen, cmp.Or(c.MetricsListen, c.Listen)} {
		if host, _, _ := net.SplitHostPort(address); host != "localhost" && !net.ParseIP(host).IsLoopback() {
			return fmt.Errorf("--dev listens only on a loopback address such as 127.0.0.1:8080, not on %q", address)
		}
	}
	c.JWTSecret = cmp.Or(c.JWTSecret, rand.Text()+rand.Text())
	return nil
}

func (c *serveCommand) startDemo(ctx context.Context, wallets *wallet.Service, address net.Addr) error {
	if err := seed(ctx, wallets); err != nil {
		return fmt.Errorf("seed the demo wallets: %w", err)
	}
	links := []byte("\nDompet is running. These links are signed in for a day:\n")
	for _, link := range []struct {
		label, path string
		as          auth.Caller
	}{
		{"Budi's wallets", "/", budi},
		{"Siti's wallets", "/", auth.Caller{Subject: "siti"}},
		{"The operator's console", "/", operator},
		{"GraphiQL as Budi", "/playground", budi},
		{"GraphiQL as the operator", "/playground", operator},
	} {
		token, err := auth.Sign(c.JWTSecret, link.as.Subject, link.as.Role, 24*time.Hour)
		if err != nil {
			return err
		}
		links = fmt.Appendf(links, "\n%s\n  http://%s%s#token=%s\n", link.label, address, link.path, token)
	}
	_, err := fmt.Printf("%s\n", links)
	return err
}
