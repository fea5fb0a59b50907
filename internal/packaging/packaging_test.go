//go:build packaging

// Package packaging checks what users install. It builds twice from a fresh clone, so only `make test-packages` runs it.
package packaging

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dompet/auth"
	"dompet/internal/gateway"
	"dompet/internal/process"
)

func TestPackagesServeATransferFromAnEmptyFolder(t *testing.T) {
	checkout, err := filepath.Abs("../..")
	require.NoError(t, err)
	clone, prefix, unpacked := t.TempDir(), t.TempDir(), t.TempDir()
	run(t, clone, "git", "clone", "--quiet", "file://"+checkout, ".")

	run(t, clone, "make", "install", "VERSION=v0", "PREFIX="+prefix)
	run(t, clone, "make", "dist", "VERSION=v0", "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH)
	name := "dompet_v0_" + runtime.GOOS + "_" + runtime.GOARCH
	run(t, filepath.Join(clone, "dist"), "shasum", "--check", "SHA256SUMS")
	run(t, unpacked, "tar", "-xzf", filepath.Join(clone, "dist", name+".tar.gz"))
	require.NoError(t, os.RemoveAll(clone))

	t.Run("make install", func(t *testing.T) { servesATransfer(t, filepath.Join(prefix, "bin", "dompet")) })
	t.Run("archive", func(t *testing.T) { servesATransfer(t, filepath.Join(unpacked, name, "dompet")) })
}

func servesATransfer(t *testing.T, dompet string) {
	empty := t.TempDir()
	assert.Contains(t, run(t, empty, dompet, "version"), "v0")

	address, err := process.FreeAddress()
	require.NoError(t, err)
	client := gateway.Client{Address: address, Token: gateway.Token("shop", auth.Write)}
	server := process.Process{
		Program: dompet, Args: []string{"serve"}, Dir: empty, Log: filepath.Join(t.TempDir(), "log"),
		Env:   []string{"DOMPET_LISTEN=" + address, "DOMPET_JWT_SECRET=" + gateway.Secret},
		Ready: func(context.Context) error { return client.Do(`{__typename}`, nil, nil) },
	}
	require.NoError(t, server.Start(t.Context()))
	defer server.Kill()

	require.NoError(t, client.Do(`mutation {
		deposit(input: {idempotencyKey: "1", to: {owner: "ani"}, asset: "USD", amount: "10"}) { replayed }
		transfer(input: {idempotencyKey: "2", from: {owner: "ani"}, to: {owner: "budi", openIfMissing: true}, asset: "USD", amount: "2.50"}) { replayed }
	}`, nil, nil))
	var balances map[string]struct{ Balance string }
	require.NoError(t, client.Do(`{
		ani: wallet(asset: "USD", owner: "ani") { balance }
		budi: wallet(asset: "USD", owner: "budi") { balance }
	}`, nil, &balances))
	assert.Equal(t, "7.50", balances["ani"].Balance)
	assert.Equal(t, "2.50", balances["budi"].Balance)
	require.NoError(t, server.Stop())
	assert.FileExists(t, filepath.Join(empty, "dompet.db"))
}

func run(t *testing.T, dir string, command ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s:\n%s", strings.Join(command, " "), output)
	return string(output)
}
