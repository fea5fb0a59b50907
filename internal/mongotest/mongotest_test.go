package mongotest

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWithDatabaseKeepsHostsAndOptions(t *testing.T) {
	for uri, want := range map[string]string{
		"mongodb://a:1":                   "mongodb://a:1/db",
		"mongodb://a:1/":                  "mongodb://a:1/db",
		"mongodb://a:1,b:2/?replicaSet=r": "mongodb://a:1,b:2/db?replicaSet=r",
	} {
		assert.Equal(t, want, WithDatabase(uri, "db"))
	}
}
