package model

import (
	"errors"
	"io"
	"math"

	"github.com/99designs/gqlgen/graphql"

	"dompet/ledger"
)

// MarshalAmount writes an Amount.
func MarshalAmount(amount ledger.Decimal) graphql.Marshaler {
	return graphql.MarshalString(string(amount))
}

// UnmarshalAmount takes any string. The ledger reads it, and refuses a bad one with its field.
func UnmarshalAmount(value any) (ledger.Decimal, error) {
	text, ok := value.(string)
	if !ok {
		return "", errors.New(`an Amount must be a string, such as "25000.50", because numbers lose digits`)
	}
	return ledger.Decimal(text), nil
}

// MarshalDateTime writes a DateTime.
func MarshalDateTime(at ledger.Instant) graphql.Marshaler { return graphql.MarshalString(at.String()) }

// UnmarshalDateTime rounds up to a millisecond, which keeps both "since" and "before" exact.
func UnmarshalDateTime(value any) (ledger.Instant, error) {
	text, _ := value.(string)
	at, err := ledger.ParseInstant(text)
	if err != nil {
		return 0, errors.New(`a DateTime must be an RFC 3339 string with an offset, such as "2027-01-31T09:00:00Z"`)
	}
	return at, nil
}

// MarshalInt writes an Int.
func MarshalInt(n int) graphql.Marshaler { return graphql.MarshalInt(n) }

// UnmarshalInt takes the 32 bits that GraphQL allows.
func UnmarshalInt(value any) (int, error) {
	n, err := graphql.UnmarshalInt64(value)
	if err != nil || n < math.MinInt32 || n > math.MaxInt32 {
		return 0, errors.New("an Int must be a whole number that fits in 32 bits")
	}
	return int(n), nil
}

// MarshalLong writes a Long.
func MarshalLong(n int64) graphql.Marshaler { return graphql.MarshalInt64(n) }

// UnmarshalLong takes the whole numbers that JavaScript holds exactly.
func UnmarshalLong(value any) (int64, error) {
	n, err := graphql.UnmarshalInt64(value)
	if err != nil || n < 0 || n >= 1<<53 {
		return 0, errors.New("a Long must be a whole number from 0 to 2^53 - 1")
	}
	return n, nil
}

// MarshalMetadata writes Metadata, which is JSON already.
func MarshalMetadata(metadata ledger.Metadata) graphql.Marshaler {
	return graphql.WriterFunc(func(w io.Writer) { _, _ = io.WriteString(w, string(metadata)) })
}

// UnmarshalMetadata checks the shape. The ledger checks the size.
func UnmarshalMetadata(value any) (ledger.Metadata, error) {
	object, ok := value.(map[string]any)
	pairs := make(map[string]string, len(object))
	for key, value := range object {
		if pairs[key], ok = value.(string); !ok {
			break
		}
	}
	if !ok {
		return "", errors.New("a Metadata must be an object whose values are all strings")
	}
	return ledger.MetadataOf(pairs), nil
}

func show(amount ledger.Amount, scale int) ledger.Decimal {
	return ledger.Decimal(amount.Format(scale))
}

func showOptional(amount *ledger.Amount, scale int) *ledger.Decimal {
	if amount == nil {
		return nil
	}
	return new(show(*amount, scale))
}

// optional turns a zero value into null.
func optional[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

// OrZero turns null into a zero value.
func OrZero[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}
