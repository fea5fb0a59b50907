package mongodb

import (
	"bytes"
	"fmt"
	"reflect"
	"sync"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/x/bsonx/bsoncore"

	"dompet/ledger"
	"dompet/store"
)

// registry stores amounts as Decimal128, which the server adds exactly, and instants as dates.
var registry = bson.NewRegistry()

func init() {
	register(
		func(w bson.ValueWriter, amount ledger.Amount) error {
			if !amount.Fits() {
				return fmt.Errorf("%v has too many digits", amount)
			}
			return w.WriteDecimal128(decimalOf(amount))
		},
		func(r bson.ValueReader) (ledger.Amount, error) {
			decimal, err := r.ReadDecimal128()
			if err != nil {
				return ledger.Amount{}, err
			}
			return amountOf(decimal)
		})
	register(
		func(w bson.ValueWriter, instant ledger.Instant) error { return w.WriteDateTime(int64(instant)) },
		func(r bson.ValueReader) (ledger.Instant, error) {
			milliseconds, err := r.ReadDateTime()
			return ledger.Instant(milliseconds), err
		})
}

func register[T any](write func(bson.ValueWriter, T) error, read func(bson.ValueReader) (T, error)) {
	registry.RegisterTypeEncoder(reflect.TypeFor[T](), bson.ValueEncoderFunc(
		func(_ bson.EncodeContext, w bson.ValueWriter, field reflect.Value) error {
			value, _ := reflect.TypeAssert[T](field)
			return write(w, value)
		}))
	registry.RegisterTypeDecoder(reflect.TypeFor[T](), bson.ValueDecoderFunc(
		func(_ bson.DecodeContext, r bson.ValueReader, field reflect.Value) error {
			value, err := read(r)
			field.Set(reflect.ValueOf(value))
			return err
		}))
}

// The upper half of a Decimal128 is a sign, a biased exponent and the top 49 bits of the coefficient.
const (
	signBit         = 1 << 63
	zeroExponent    = 6176 << 49
	coefficientMask = 1<<49 - 1
)

func decimalOf(amount ledger.Amount) bson.Decimal128 {
	magnitude, lo := amount.Abs().Bits()
	hi := zeroExponent | uint64(magnitude)
	if amount.IsNegative() {
		hi |= signBit
	}
	return bson.NewDecimal128(hi, lo)
}

func amountOf(decimal bson.Decimal128) (ledger.Amount, error) {
	hi, lo := decimal.GetBytes()
	if hi&^(signBit|coefficientMask) != zeroExponent {
		return ledger.Amount{}, fmt.Errorf("%v is not a whole number of smallest units", decimal)
	}
	amount := ledger.AmountFromBits(int64(hi&coefficientMask), lo)
	if hi&signBit != 0 {
		amount = amount.Neg()
	}
	return amount, nil
}

// codec is kept between documents, since the driver's buffers cost more to make than to fill.
type codec struct {
	buffer  bytes.Buffer
	encoder *bson.Encoder
	decoder *bson.Decoder
}

// A codec that has failed is not put back: it may be in the middle of a document.
var codecs = sync.Pool{New: func() any {
	c := new(codec)
	c.encoder, c.decoder = bson.NewEncoder(bson.NewDocumentWriter(&c.buffer)), bson.NewDecoder(bson.NewDocumentReader(&c.buffer))
	c.encoder.SetRegistry(registry)
	c.decoder.SetRegistry(registry)
	c.encoder.UseJSONStructTags()
	c.decoder.UseJSONStructTags()
	return c
}}

// encode returns a record's fields, followed by its index keys.
func encode(kind *store.Kind, record store.Record) (bsoncore.Document, error) {
	c := codecs.Get().(*codec)
	if err := c.encoder.Encode(record); err != nil {
		return nil, err
	}
	defer codecs.Put(c)
	defer c.buffer.Reset()
	document := c.buffer.Bytes()[:c.buffer.Len()-1]
	for _, index := range kind.Indexes {
		if key := index.Key(record); key != "" {
			document = bsoncore.AppendStringElement(document, index.Name, key)
		}
	}
	document, err := bsoncore.AppendDocumentEnd(document, 0)
	return bytes.Clone(document), err
}

func decode(document bson.Raw, record store.Record) error {
	c := codecs.Get().(*codec)
	c.buffer.Write(document)
	if err := c.decoder.Decode(record); err != nil {
		return err
	}
	codecs.Put(c)
	return nil
}
