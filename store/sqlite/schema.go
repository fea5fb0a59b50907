package sqlite

import (
	"context"
	"fmt"
	"strings"

	"dompet/store"
)

// table holds the statements for one kind.
type table struct {
	schema                          []string
	get, version                    string
	insert, update, reindex, delete string
}

var tables = map[*store.Kind]table{}

func init() {
	for _, kind := range store.Kinds {
		tables[kind] = tableOf(kind)
	}
}

func tableOf(kind *store.Kind) table {
	var columns, assignments string
	var indexes []string
	for _, index := range kind.Indexes {
		columns += fmt.Sprintf(", %s TEXT", index.Name)
		assignments += fmt.Sprintf(", %s = ?", index.Name)
		indexes = append(indexes, fmt.Sprintf(
			"CREATE INDEX IF NOT EXISTS %[1]s_%[2]s ON %[1]s (%[2]s) WHERE %[2]s IS NOT NULL", kind.Name, index.Name))
	}
	create := fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s (id TEXT NOT NULL UNIQUE, version INTEGER NOT NULL, record TEXT NOT NULL%s%s) STRICT",
		kind.Name, columns, floorCheck(kind.Floor))
	const guard = " WHERE id = ? AND version = ?"
	return table{
		schema:  append([]string{create}, indexes...),
		get:     "SELECT asked.value, record FROM json_each(?) AS asked CROSS JOIN " + kind.Name + " ON " + kind.Name + ".id = asked.value",
		version: "SELECT version FROM " + kind.Name + " WHERE id = ?",
		insert:  "INSERT INTO " + kind.Name + " VALUES (?, ?, ?" + strings.Repeat(", ?", len(kind.Indexes)) + ") ON CONFLICT DO NOTHING",
		update:  "UPDATE " + kind.Name + " SET version = ?, record = ?" + guard,
		reindex: "UPDATE " + kind.Name + " SET version = ?, record = ?" + assignments + guard,
		delete:  "DELETE FROM " + kind.Name + guard,
	}
}

// floorCheck compares amounts as text, since they can outgrow SQLite's numbers.
// Of two negative amounts the lower is the longer, or at equal length the later in the alphabet.
// A record with no negative amount at all is not parsed.
func floorCheck(floor *store.Floor) string {
	if floor == nil {
		return ""
	}
	return fmt.Sprintf(`, CONSTRAINT overdrawn CHECK (instr(record, '"-') = 0 OR %[1]s NOT GLOB '-*' OR (%[2]s GLOB '-*' AND (length(%[1]s), %[1]s) <= (length(%[2]s), %[2]s)))`,
		"(record ->> '"+floor.Field+"')", "(record ->> '"+floor.Bound+"')")
}

// Prepare implements [store.Engine].
func (e *Engine) Prepare(ctx context.Context, kinds ...*store.Kind) error {
	schema := []string{createChangeLog}
	for _, kind := range kinds {
		schema = append(schema, tables[kind].schema...)
	}
	e.writing.Lock()
	defer e.writing.Unlock()
	// Outside a transaction, a statement that finds nothing to do does not wait for other writers.
	_, err := e.writer.db.ExecContext(ctx, strings.Join(schema, ";"))
	return err
}
