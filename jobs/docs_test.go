package jobs_test

import (
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dompet/store/storetest"
)

var (
	example = regexp.MustCompile("(?s)```graphql\n(.*?)```\n\n(sends:\n\n)?```json\n(.*?)```")
	opaque  = regexp.MustCompile(`"(txn|wal|whsec)_[^"]+"`)
)

// No job runs here, so the pages' URLs are not called.
func TestTheDocsExamplesGiveWhatTheyShow(t *testing.T) {
	t.Parallel()
	s := openSite(t, storetest.SQLite(t))
	for _, page := range []string{"schedules", "webhooks"} {
		text, err := os.ReadFile("../docs/" + page + ".md")
		require.NoError(t, err)
		examples := example.FindAllStringSubmatch(string(text), -1)
		require.NotEmpty(t, examples)
		for _, parts := range examples {
			operation, sends, want := parts[1], parts[2] != "", parts[3]
			got := s.do("%s", operation).String()
			if sends {
				got = s.do(`{ webhookEndpoints { deliveries { nodes { body } } } }`).text("0.deliveries.nodes.0.body")
			}
			assert.JSONEq(t, want, opaque.ReplaceAllString(got, `"${1}_…"`))
		}
	}
}
