package store

import (
	"strings"

	"dompet/ledger"
)

// Record is a pointer to a struct that embeds [ledger.Head] and has JSON tags.
type Record interface{ Header() *ledger.Head }

// Kind is a sort of record: a table in SQLite, a collection in MongoDB.
type Kind struct {
	Name string
	// Cached records are kept between commits. The version guard finds the stale ones.
	// They are never deleted, so one version always means one content.
	Cached bool
	// Shared records are settings that most commits compare and few write.
	// Groups that have only these in common run side by side.
	Shared bool
	// Watched records are reported by [Engine.Watch].
	Watched bool
	// Floor, if set, is enforced by the database itself.
	Floor *Floor

	// New returns an empty record to decode into.
	New func() Record
	// ByID orders the records by id. Indexes holds the other orders.
	ByID    *Index
	Indexes []*Index
}

// Floor says that one amount field is never below another, which is zero or less.
type Floor struct{ Field, Bound string }

// Index orders some of a kind's records by a text key, which the engines store beside each.
type Index struct {
	Kind *Kind
	Name string
	// Key is unique within the index, or empty for a record that is not in it.
	Key func(Record) string
}

// Kinds lists every kind of record.
var Kinds []*Kind

// Table is a kind with its Go type.
type Table[T any] struct{ *Kind }

func declare[T any](kind Kind) Table[T] {
	kind.New = func() Record { return any(new(T)).(Record) }
	kind.ByID = &Index{Kind: &kind, Name: "id", Key: func(r Record) string { return r.Header().ID }}
	Kinds = append(Kinds, &kind)
	return Table[T]{&kind}
}

// index declares an order. Key returns the parts to sort by, before the id, or nil to leave a record out.
func (t Table[T]) index(name string, key func(*T) []string) *Index {
	index := &Index{Kind: t.Kind, Name: name, Key: func(r Record) string {
		parts := key(t.Of(r))
		if parts == nil {
			return ""
		}
		return Prefix(parts...) + r.Header().ID
	}}
	t.Indexes = append(t.Indexes, index)
	return index
}

// Key names the record with that id.
func (t Table[T]) Key(id string) Key { return Key{t.Kind, id} }

// Of returns a record of this kind as its own type, or nil for nil.
func (Table[T]) Of(record Record) *T {
	typed, _ := any(record).(*T)
	return typed
}

var separatorEscaper = strings.NewReplacer("%", "%25", "|", "%7C")

// Prefix returns how the index keys that begin with these parts begin.
func Prefix(parts ...string) string {
	prefix := make([]byte, 0, 128)
	for _, part := range parts {
		prefix = append(append(prefix, separatorEscaper.Replace(part)...), '|')
	}
	return string(prefix)
}

// Under returns the range of the keys that begin with prefix, whose last character must be ASCII.
func (index *Index) Under(prefix string, limit int) Range {
	r := Range{Index: index, From: prefix, Limit: limit}
	if last := len(prefix) - 1; last >= 0 {
		r.To = prefix[:last] + string(prefix[last]+1)
	}
	return r
}

// Due returns the range of the keys in which prefix is followed by now or an earlier time.
func (index *Index) Due(prefix string, now ledger.Instant, limit int) Range {
	return Range{Index: index, From: prefix, To: prefix + (now + 1).String(), Limit: limit}
}

// After returns what is left of r beyond the record with that key.
func (r Range) After(key string) Range {
	if !r.Descending {
		r.From = max(r.From, key+"\x01") // Keys hold no NUL, so none lies between.
	} else if r.To == "" || key < r.To {
		r.To = key
	}
	return r
}
