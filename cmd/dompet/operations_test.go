package main

import (
	"database/sql"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dompet/internal/gateway"
	"dompet/internal/sample"
)

// shell runs commands on a store, from a folder of its own.
type shell struct {
	t             *testing.T
	store, folder string
}

func newShell(t *testing.T, store string) shell { return shell{t, store, t.TempDir()} }

func (sh shell) try(args ...string) (string, error) {
	command, err := gateway.Command(sh.t.Context(), sh.store, args...)
	require.NoError(sh.t, err)
	command.Dir = sh.folder
	output, err := command.CombinedOutput()
	return string(output), err
}

func (sh shell) run(args ...string) string {
	sh.t.Helper()
	output, err := sh.try(args...)
	require.NoError(sh.t, err, output)
	return output
}

func (sh shell) fails(says string, args ...string) {
	sh.t.Helper()
	output, err := sh.try(args...)
	assert.EqualError(sh.t, err, "exit status 1", args)
	assert.Contains(sh.t, output, says)
}

func (sh shell) path(name string) string { return filepath.Join(sh.folder, name) }

func (sh shell) save(name, content string) {
	require.NoError(sh.t, os.WriteFile(sh.path(name), []byte(content), 0o600))
}

func contentOf(t *testing.T, path string) string {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

func TestTheDocsOnImportAndOperationsShowWhatHappens(t *testing.T) {
	docs := contentOf(t, "../../docs/import.md") + contentOf(t, "../../docs/operations.md")
	file := regexp.MustCompile("(?s)`(\\w+\\.csv)`:\n\n```csv\n(.*?)```").FindStringSubmatch(docs)
	examples := regexp.MustCompile("(?m)^\\$ dompet (.*)\n([^$`]*)").FindAllStringSubmatch(docs, -1)
	require.NotEmpty(t, examples)
	gateway.EachEngine(t, func(t *testing.T, store string) {
		sh := newShell(t, store)
		sh.save(file[1], file[2])
		for _, example := range examples {
			assert.Equal(t, example[2], sh.run(strings.Fields(example[1])...), example[1])
		}
	})
}

func TestCommandsThatFailOrOnlyReadMakeNoStore(t *testing.T) {
	gateway.EachEngine(t, func(t *testing.T, store string) {
		sh := newShell(t, store)
		sh.save("good.csv", "to,amount\nbudi,1\n")
		sh.save("bad.csv", "from,to,asset,amount\n,budi,USD,1\n,siti,USD,one\n")

		sh.run("import", "good.csv", "--from=", "--asset=USD", "--dry-run")
		sh.fails("--batch must not be empty", "import", "good.csv")
		sh.fails(`no "from" column`, "import", "good.csv", "--batch=b")
		sh.fails(`line 3: the amount "one"`, "import", "bad.csv", "--batch=b")
		sh.fails("not a Dompet backup", "restore", "good.csv")
		sh.fails("there is no store", "backup", "out.backup")
		sh.fails("there is no store", "report")
		sh.fails("there is no store", "verify", "--checkpoint=heads.txt")

		left, err := os.ReadDir(sh.folder)
		require.NoError(t, err)
		assert.Len(t, left, 2)
		assert.NoFileExists(t, store)
	})
}

func TestCommandsSayWhatWentWrongAndSpareOtherFiles(t *testing.T) {
	sh := newShell(t, newSQLitePath(t))
	sh.save("rows.csv", "from,to,asset,amount\n,budi,USD,5\nbudi,,USD,9\n")
	sh.fails("line 3: INSUFFICIENT_BALANCE", "import", "rows.csv", "--batch=b")
	sh.fails("exists and is not a backup", "backup", sh.store)
	sh.fails("not one that dompet verify wrote", "verify", "--checkpoint=rows.csv")
	assert.Contains(t, contentOf(t, sh.path("rows.csv")), "budi")

	sh.run("backup", "out.backup")
	sh.run("backup", "out.backup")
	if info, err := os.Stat(sh.path("out.backup")); assert.NoError(t, err) && runtime.GOOS != "windows" {
		assert.Equal(t, os.FileMode(0o600), info.Mode())
	}
	sh.fails("a store exists here already", "restore", "out.backup")

	sh.run("verify", "--checkpoint=heads.txt")
	heads := contentOf(t, sh.path("heads.txt"))
	db, err := sql.Open("sqlite", sh.store)
	require.NoError(t, err)
	defer db.Close()
	_, err = db.Exec("UPDATE wallets SET record = json_set(record, '$.balance', '900', '$.hash', 'new')")
	require.NoError(t, err)
	sh.fails("wallet "+sample.WalletID("budi")+` (owner "budi"): its balance is 9.00 USD`, "verify", "--checkpoint=heads.txt")
	assert.Equal(t, heads, contentOf(t, sh.path("heads.txt")))
}
