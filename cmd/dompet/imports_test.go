package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// layers runs from the top. A package may import only from layers below its own.
var layers = [][]string{
	{"cmd/dompet"},
	{"server", "web", "graph", "jobs", "importer", "audit", "backup", "store/sqlite", "store/mongodb"},
	{"graph/generated"},
	{"graph/model"},
	{"wallet"},
	{"auth", "store"},
	{"ledger", "internal/scratch", "internal/spreadsheet"},
}

func TestImportsPointOneWay(t *testing.T) {
	layerOf := func(path string) int {
		layer := slices.IndexFunc(layers, func(names []string) bool { return slices.Contains(names, strings.TrimPrefix(path, "dompet/")) })
		require.NotEqual(t, -1, layer, "%s has no layer", path)
		return layer
	}
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", `{{.ImportPath}} {{join .Imports " "}}`).Output()
	require.NoError(t, err)
	require.Contains(t, string(listing), "\ndompet/ledger ")

	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		if !strings.HasPrefix(paths[0], "dompet/") {
			continue
		}
		for _, imported := range paths[1:] {
			if strings.HasPrefix(imported, "dompet/") {
				require.Less(t, layerOf(paths[0]), layerOf(imported), "%s imports %s", paths[0], imported)
			}
			if paths[0] == "dompet/ledger" {
				require.NotRegexp(t, `^(os|net|net/http|log|log/slog|context|database/sql)$|/rand\b`, imported, "the ledger is pure")
			}
		}
	}
}
