package server

import (
	"context"
	"errors"
	"reflect"
	"sync/atomic"

	"github.com/99designs/gqlgen/graphql"
)

var errOverBudget = errors.New("the operation is over its budget")

// meter counts the points that an operation really takes, and stops it at its limit.
// The estimate cannot know how many legs a transaction has, or how long a memo is.
type meter struct {
	variables map[string]any
	typenames int
	limit     int
	points    atomic.Int64
}

func (m *meter) exceeded() bool { return m.points.Load() > int64(m.limit) }

// resolve wraps the resolver of every field.
func (m *meter) resolve(ctx context.Context, next graphql.Resolver) (any, error) {
	if m.exceeded() {
		return nil, errOverBudget
	}
	result, err := next(ctx)
	field := graphql.GetFieldContext(ctx).Field.Field
	m.points.Add(int64(fieldCost(field, m.variables) + m.weigh(reflect.ValueOf(result))))
	if m.exceeded() {
		return nil, errOverBudget
	}
	return result, err
}

// weigh prices what a result adds to the response before any field of it is resolved.
func (m *meter) weigh(result reflect.Value) int {
	switch result.Kind() {
	case reflect.Pointer, reflect.Interface:
		return m.weigh(result.Elem())
	case reflect.String:
		return result.Len() / bytesPerPoint
	case reflect.Struct:
		return m.typenames
	case reflect.Slice:
		return result.Len() * (1 + m.typenames)
	case reflect.Map:
		points := result.Len()
		for key, value := range result.Seq2() {
			points += m.weigh(key) + m.weigh(value)
		}
		return points
	default:
		return 0
	}
}
