package server

import (
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"dompet/store"
)

// usualListLength is the guess for a list that no argument sizes, such as legs. The meter counts the truth.
const usualListLength = 2

// estimateCost returns the points that a valid operation may take, or any number above limit.
// It visits each selection of the expanded operation once at most, which is far less than running it does.
func estimateCost(operation *ast.OperationDefinition, variables map[string]any, limit int) int64 {
	e := estimate{variables: variables, limit: int64(limit)}
	e.walk(operation.SelectionSet, 1, usualListLength)
	return e.points
}

type estimate struct {
	variables     map[string]any
	points, limit int64
}

// walk prices selections for that many objects, whose lists have the given length.
func (e *estimate) walk(selections ast.SelectionSet, objects int64, listLength int) {
	for _, selection := range selections {
		if e.points > e.limit {
			return
		}
		switch selection := selection.(type) {
		case *ast.Field:
			e.field(selection, objects, listLength)
		case *ast.InlineFragment:
			e.walk(selection.SelectionSet, objects, listLength)
		case *ast.FragmentSpread:
			e.walk(selection.Definition.SelectionSet, objects, listLength)
		}
	}
}

func (e *estimate) field(field *ast.Field, objects int64, listLength int) {
	e.points += objects * int64(fieldCost(field, e.variables))
	if e.points > e.limit || len(field.SelectionSet) == 0 {
		return
	}
	if field.Definition.Type.Elem != nil {
		if inputs, ok := inputCount(field, e.variables); ok {
			listLength = inputs
		}
		objects *= int64(listLength)
		e.points += objects
	}
	listLength = usualListLength
	if size, ok := pageSize(field, e.variables); ok {
		listLength = size
	}
	e.walk(field.SelectionSet, objects, listLength)
}

// fieldCost is the price of resolving field once. A field that takes arguments goes to the store.
func fieldCost(field *ast.Field, variables map[string]any) int {
	if len(field.Definition.Arguments) == 0 || strings.HasPrefix(field.ObjectDefinition.Name, "__") {
		return 1
	}
	rows, _ := pageSize(field, variables)
	points := lookupPoints + rows*pageRowPoints
	for _, argument := range field.Arguments {
		points += literalSize(argument.Value, variables) * inputValuePoints
	}
	return points
}

// pageSize returns the value of the argument first, if field has one. Refusing one out of range is left to the resolver.
func pageSize(field *ast.Field, variables map[string]any) (int, bool) {
	definition := field.Definition.Arguments.ForName("first")
	if definition == nil {
		return 0, false
	}
	var first any
	if argument := field.Arguments.ForName("first"); argument != nil {
		first = argument.Value.Raw
		if argument.Value.Kind == ast.Variable {
			first = variables[argument.Value.Raw]
		}
	}
	if first == nil && definition.DefaultValue != nil {
		first = definition.DefaultValue.Raw
	}
	size, err := graphql.UnmarshalInt(first)
	if err != nil {
		return store.MaxPage, true
	}
	return min(max(size, 1), store.MaxPage), true
}

// inputCount returns the length of field's list argument: such a field answers once for each input.
func inputCount(field *ast.Field, variables map[string]any) (int, bool) {
	for _, argument := range field.Arguments {
		if argument.Value.Kind == ast.ListValue {
			return max(len(argument.Value.Children), 1), true
		}
		if inputs, ok := variables[argument.Value.Raw].([]any); ok && argument.Value.Kind == ast.Variable {
			return max(len(inputs), 1), true
		}
	}
	return 0, false
}

// literalSize counts the values in an argument, those of its variables included. Long text counts as several.
func literalSize(value *ast.Value, variables map[string]any) int {
	if value.Kind == ast.Variable {
		return variableSize(variables[value.Raw])
	}
	size := 1 + len(value.Raw)/bytesPerPoint
	for _, child := range value.Children {
		// A list can name one large variable thousands of times.
		if size += literalSize(child.Value, variables); size > maxRoleCost {
			break
		}
	}
	return size
}

func variableSize(value any) int {
	size := 1
	switch value := value.(type) {
	case string:
		size += len(value) / bytesPerPoint
	case []any:
		for _, item := range value {
			size += variableSize(item)
		}
	case map[string]any:
		for key, item := range value {
			size += len(key)/bytesPerPoint + variableSize(item)
		}
	}
	return size
}
