package mongodb

import (
	"bytes"
	"iter"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/x/bsonx/bsoncore"

	"dompet/store"
)

// modelOf returns the write that turns a change's old record into its new one.
// If filtered, an update names the version that it expects.
func modelOf(change store.Change, filtered bool) (mongo.ClientWriteModel, error) {
	filter := bson.Raw(bsoncore.BuildDocument(nil, bsoncore.AppendStringElement(nil, "_id", change.ID)))
	if !change.Writes() {
		return &mongo.ClientUpdateOneModel{Filter: filter, Update: probe(change)}, nil
	}
	if change.New == nil {
		return &mongo.ClientDeleteOneModel{Filter: filter}, nil
	}
	after, err := encode(change.Kind, change.New)
	switch {
	case err != nil:
		return nil, err
	case upserts(change):
		return &mongo.ClientUpdateOneModel{Filter: filter, Update: bson.D{{Key: "$setOnInsert", Value: bson.Raw(after)}}, Upsert: new(true)}, nil
	case change.Old == nil:
		return &mongo.ClientInsertOneModel{Document: bson.Raw(after)}, nil
	}
	before, err := encode(change.Kind, change.Old)
	if err != nil {
		return nil, err
	}
	if filtered {
		filter = bsoncore.BuildDocument(nil, filter[4:len(filter)-1], bsoncore.AppendInt64Element(nil, "version", change.Expected()))
	}
	return &mongo.ClientUpdateOneModel{Filter: filter, Update: difference(before, after)}, nil
}

// probe is an update that writes nothing and locks nothing if its record is as expected. One at another
// version counts as modified. One that should be absent fails, since one match too many could hide one too few.
func probe(change store.Change) bson.D {
	operator := "$set"
	if change.Old == nil {
		operator = "$push" // to a number
	}
	return bson.D{{Key: operator, Value: bson.D{{Key: "version", Value: change.Expected()}}}}
}

// upserts reports whether a change opens a record that holds a balance.
func upserts(change store.Change) bool { return change.Old == nil && change.Kind.Floor != nil }

// difference returns the update from one document to another. The server does the adding of amounts.
func difference(before, after bsoncore.Document) bson.Raw {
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
