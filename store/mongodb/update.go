package mongodb

import (
	"bytes"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/x/bsonx/bsoncore"

	"dompet/store"
)

// modelOf returns the write that turns a change's old record into its new one.
func modelOf(change store.Change) (mongo.ClientWriteModel, error) {
	filter := bson.Raw(bsoncore.BuildDocument(nil, bsoncore.AppendStringElement(nil, "_id", change.ID)))
	if !change.Writes() {
		// A probe. If the record is as expected it writes nothing and locks nothing; if not, the counts show it.
		return &mongo.ClientUpdateOneModel{Filter: filter, Update: bson.D{{Key: "$set", Value: bson.D{{Key: "version", Value: change.Expected()}}}}}, nil
	}
	if change.New == nil {
		return &mongo.ClientDeleteOneModel{Filter: filter}, nil
	}
	after, err := documentOf(change.Kind, change.New)
	switch {
	case err != nil:
		return nil, err
	case upserts(change):
		return &mongo.ClientUpdateOneModel{Filter: filter, Update: bson.D{{Key: "$setOnInsert", Value: bson.Raw(after)}}, Upsert: new(true)}, nil
	case change.Old == nil:
		return &mongo.ClientInsertOneModel{Document: bson.Raw(after)}, nil
	}
	before, err := documentOf(change.Kind, change.Old)
	if err != nil {
		return nil, err
	}
	update, err := difference(before, after)
	return &mongo.ClientUpdateOneModel{Filter: filter, Update: update}, err
}

// upserts reports whether a change opens a record that holds a balance.
func upserts(change store.Change) bool { return change.Old == nil && change.Kind.Floor != nil }

// documentOf returns a record's fields, followed by its index keys.
func documentOf(kind *store.Kind, record store.Record) (bsoncore.Document, error) {
	document, err := encode(record)
	if err != nil {
		return nil, err
	}
	document = document[:len(document)-1]
	for _, index := range kind.Indexes {
		if key := index.Key(record); key != "" {
			document = bsoncore.AppendStringElement(document, index.Name, key)
		}
	}
	return bsoncore.AppendDocumentEnd(document, 0)
}

// difference returns the update from one document to another. The server does the adding of amounts.
func difference(before, after bsoncore.Document) (bson.Raw, error) {
	gone, err := before.Elements()
	if err != nil {
		return nil, err
	}
	fields, err := after.Elements()
	if err != nil {
		return nil, err
	}
	var inc, set, unset []byte
	for _, field := range fields {
		i := slices.IndexFunc(gone, func(old bsoncore.Element) bool { return bytes.Equal(old.KeyBytes(), field.KeyBytes()) })
		if i < 0 {
			set = append(set, field...)
			continue
		}
		if old := gone[i]; !bytes.Equal(old, field) {
			if hi, lo, ok := increment(old.Value(), field.Value()); ok {
				inc = bsoncore.AppendDecimal128Element(inc, field.Key(), hi, lo)
			} else {
				set = append(set, field...)
			}
		}
		gone[i], gone = gone[0], gone[1:]
	}
	for _, field := range gone {
		unset = bsoncore.AppendBooleanElement(unset, field.Key(), true)
	}
	var update []byte
	for operator, operands := range map[string][]byte{"$inc": inc, "$set": set, "$unset": unset} {
		if operands != nil {
			update = bsoncore.AppendDocumentElement(update, operator, bsoncore.BuildDocument(nil, operands))
		}
	}
	return bsoncore.BuildDocument(nil, update), nil
}

// increment returns after - before, if both are amounts and a Decimal128 can hold it.
func increment(before, after bsoncore.Value) (hi, lo uint64, ok bool) {
	if before.Type != bsoncore.TypeDecimal128 || after.Type != bsoncore.TypeDecimal128 {
		return 0, 0, false
	}
	// These were encoded a moment ago, so they decode.
	from, _ := amountOf(bson.NewDecimal128(before.Decimal128()))
	to, _ := amountOf(bson.NewDecimal128(after.Decimal128()))
	hi, lo = decimalOf(to.Sub(from)).GetBytes()
	return hi, lo, to.Sub(from).Fits()
}
