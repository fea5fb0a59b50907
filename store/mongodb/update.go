package mongodb

import (
	"bytes"
	"errors"
	"iter"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/x/bsonx/bsoncore"

	"dompet/store"
)

// write adds the operation that turns a change's old record into its new one.
func write(writes *bulk, change store.Change, guard guard) error {
	if change.New == nil {
		writes.delete(change.Key, withID(change.ID))
		return nil
	}
	after, err := encode(change.Kind, change.New)
	switch {
	case err != nil:
		return err
	case change.Old == nil && change.Kind.Floor != nil:
		writes.upsert(change.Key, withID(change.ID), operator("$setOnInsert", after))
		return nil
	case change.Old == nil:
		writes.insert(change.Key, after)
		return nil
	}
	before, err := encode(change.Kind, change.Old)
	if err != nil {
		return err
	}
	if bytes.Equal(before, after) {
		return errors.New("its new content is the old") // The server would take an empty update for an empty record.
	}
	var condition []byte
	if guard == byFilter {
		condition = expectedVersion(change)
	}
	writes.update(change.Key, withID(change.ID, condition...), difference(before, after), counts{Matched: 1, Modified: 1})
	return nil
}

// probe adds an update that writes nothing and locks nothing if its record is as expected. One at another
// version counts as modified. One that should be absent fails, since one match too many could hide one too few.
func probe(writes *bulk, change store.Change) {
	version := bsoncore.BuildDocument(nil, expectedVersion(change))
	if change.Old == nil {
		writes.update(change.Key, withID(change.ID), operator("$push", version), counts{}) // to a number
	} else {
		writes.update(change.Key, withID(change.ID), operator("$set", version), counts{Matched: 1})
	}
}

// lock writes to a wallet that is only read by a commit that changes others, and leaves its version alone.
// A read locks nothing, so two such commits could each rest on what the other replaces.
func lock(writes *bulk, change store.Change) {
	id := withID(change.ID)
	if change.Old == nil {
		writes.insert(change.Key, id)
		writes.delete(change.Key, id)
		return
	}
	once := bsoncore.BuildDocument(nil, bsoncore.AppendInt64Element(nil, "locks", 1))
	writes.update(change.Key, id, operator("$inc", once), counts{Matched: 1, Modified: 1})
}

func withID(id string, more ...byte) []byte {
	return bsoncore.BuildDocument(nil, bsoncore.AppendStringElement(nil, "_id", id), more)
}

func expectedVersion(change store.Change) []byte {
	return bsoncore.AppendInt64Element(nil, "version", change.Expected())
}

func operator(name string, operands []byte) []byte {
	return bsoncore.BuildDocument(nil, bsoncore.AppendDocumentElement(nil, name, operands))
}

// difference returns the update from one document to another. The server does the adding of amounts.
func difference(before, after bsoncore.Document) []byte {
	gone := slices.AppendSeq(make([]bsoncore.Element, 0, 32), fieldsOf(before))
	var inc, set, unset []byte
	for field := range fieldsOf(after) {
		var old bsoncore.Element
		if i := slices.IndexFunc(gone, func(old bsoncore.Element) bool { return bytes.Equal(old.KeyBytes(), field.KeyBytes()) }); i >= 0 {
			old, gone[i], gone = gone[i], gone[0], gone[1:]
		}
		if bytes.Equal(old, field) {
			continue
		}
		if hi, lo, ok := increment(old, field); ok {
			inc = bsoncore.AppendDecimal128Element(inc, field.Key(), hi, lo)
		} else {
			set = append(set, field...)
		}
	}
	for _, field := range gone {
		unset = bsoncore.AppendBooleanElement(unset, field.Key(), true)
	}
	update := make([]byte, 4, 64+len(inc)+len(set)+len(unset))
	for i, operands := range [][]byte{inc, set, unset} {
		if operands != nil {
			update = bsoncore.BuildDocumentElement(update, []string{"$inc", "$set", "$unset"}[i], operands)
		}
	}
	update, _ = bsoncore.AppendDocumentEnd(update, 0) // It fails only for an index out of range.
	return update
}

func fieldsOf(document bsoncore.Document) iter.Seq[bsoncore.Element] {
	return func(yield func(bsoncore.Element) bool) {
		for field, rest, ok := bsoncore.ReadElement(document[4:]); ok && yield(field); {
			field, rest, ok = bsoncore.ReadElement(rest)
		}
	}
}

// increment returns after - before, if both are amounts and a Decimal128 can hold it.
func increment(before, after bsoncore.Element) (hi, lo uint64, ok bool) {
	if before == nil || before.Value().Type != bsoncore.TypeDecimal128 || after.Value().Type != bsoncore.TypeDecimal128 {
		return 0, 0, false
	}
	// These were encoded a moment ago, so they decode.
	from, _ := amountOf(bson.NewDecimal128(before.Value().Decimal128()))
	to, _ := amountOf(bson.NewDecimal128(after.Value().Decimal128()))
	hi, lo = decimalOf(to.Sub(from)).GetBytes()
	return hi, lo, to.Sub(from).Fits()
}
