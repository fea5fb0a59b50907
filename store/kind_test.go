package store_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"dompet/store"
)

// MongoDB keeps index keys among a record's fields, so a shared name would make the record unreadable.
func TestNoIndexIsNamedLikeAField(t *testing.T) {
	for _, kind := range store.Kinds {
		for _, field := range reflect.VisibleFields(reflect.TypeOf(kind.New()).Elem()) {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			for _, index := range kind.Indexes {
				assert.NotEqual(t, name, index.Name, kind.Name)
			}
		}
	}
}
