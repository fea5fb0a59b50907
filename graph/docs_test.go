package graph_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2"

	"dompet/auth"
	"dompet/store"
	"dompet/store/storetest"
)

var (
	// A graphql block, and the json block that comes right after it, if one does.
	examplePattern = regexp.MustCompile("(?s)```graphql\n(.*?)```(?:\\s*```json\n(.*?)```)?")
	senderPattern  = regexp.MustCompile(`^# As ([\w-]+)(?:, with the (read|write|admin) role)?\n`)
)

// Every example must fit the schema. Those that begin "# As budi" or "# As bank, with the write role" also run, in their page's
// order on an empty store. Each must give the data in the json block below it or, with none, no error and no refusal.
func TestTheExamplesInTheDocs(t *testing.T) {
	t.Parallel()
	pages, _ := filepath.Glob("../docs/*.md")
	readme, _ := filepath.Glob("../README.md")
	require.Subset(t, pages, []string{"../docs/api.md", "../docs/cookbook.md"})

	for _, page := range append(pages, readme...) {
		text, err := os.ReadFile(page)
		require.NoError(t, err)
		examples := examplePattern.FindAllStringSubmatch(string(text), -1)
		if examples == nil {
			continue
		}
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			db := storetest.SQLite(t)
			w := newWorld(t, db, newGateway(db.Open(t, store.Options{})))
			for _, example := range examples {
				runExample(t, w, example[1], example[2])
			}
		})
	}
}

func runExample(t *testing.T, w *world, document, want string) {
	_, errs := gqlparser.LoadQueryWithRules(w.gateways[0].schema.Schema(), document, nil)
	require.Empty(t, errs, document)
	sender := senderPattern.FindStringSubmatch(document)
	if sender == nil {
		require.False(t, strings.HasPrefix(document, "# As "), "the sender is misspelt in\n%s", document)
		return
	}
	c := w.budi
	c.Caller = auth.Caller{Subject: sender[1], Role: auth.Role(slices.Index([]string{"", "read", "write", "admin"}, sender[2]))}

	var got answer
	if strings.HasPrefix(document, sender[0]+"subscription") {
		got = c.stream(t.Context(), document)()
	} else {
		got = c.send(document)
	}

	require.Empty(t, got.errors, document)
	if want == "" {
		require.NotContains(t, got.String(), `"error":{`, document)
	} else {
		require.JSONEq(t, want, jsonOf(got.data), document)
	}
}
