package server

import (
	"github.com/99designs/gqlgen/graphql/errcode"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/validator"
	"github.com/vektah/gqlparser/v2/validator/rules"
)

// neverNull names each operation's variables that may be left out, for a default, but stand where null may not.
// gqlgen would turn such a null into 0, false or an enum with no name.
type neverNull map[*ast.OperationDefinition][]string

// validate applies the rules of GraphQL. It suggests no spellings: each costs a comparison with every name that could be meant.
func validate(schema *ast.Schema, doc *ast.QueryDocument) (neverNull, *failure) {
	all := rules.NewDefaultRules()
	all.ReplaceRule(rules.FieldsOnCorrectTypeRule.Name, rules.FieldsOnCorrectTypeRuleWithoutSuggestions.RuleFunc)
	all.ReplaceRule(rules.KnownArgumentNamesRule.Name, rules.KnownArgumentNamesRuleWithoutSuggestions.RuleFunc)
	all.ReplaceRule(rules.KnownTypeNamesRule.Name, rules.KnownTypeNamesRuleWithoutSuggestions.RuleFunc)
	all.ReplaceRule(rules.ValuesOfCorrectTypeRule.Name, rules.ValuesOfCorrectTypeRuleWithoutSuggestions.RuleFunc)
	found := neverNull{}
	all.AddRule("NeverNull", func(events *validator.Events, _ validator.AddErrFunc) { events.OnValue(found.note) })
	if errs := validator.ValidateWithRules(schema, doc, all); len(errs) > 0 {
		return nil, invalid(errcode.ValidationFailed, errs...)
	}
	return found, nil
}

func (n neverNull) note(walker *validator.Walker, value *ast.Value) {
	operation, variable := walker.CurrentOperation, value.VariableDefinition
	if operation != nil && variable != nil && !variable.Type.NonNull && value.ExpectedType != nil && value.ExpectedType.NonNull {
		n[operation] = append(n[operation], variable.Variable)
	}
}

func (n neverNull) check(operation *ast.OperationDefinition, variables map[string]any) *failure {
	for _, name := range n[operation] {
		if value, given := variables[name]; given && value == nil {
			return invalid(errcode.ValidationFailed, gqlerror.Errorf("$%s cannot be null where it is used: give it a value, or leave it out", name))
		}
	}
	return nil
}
