package server

import (
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/lexer"
)

// countTokens stops at the first token past a limit, or at one that the parser will object to.
func countTokens(source *ast.Source) (int, *failure) {
	tokens := lexer.New(source)
	for count := range maxTokens + 1 {
		switch token, err := tokens.ReadToken(); {
		case err != nil || token.Kind == lexer.EOF:
			return count, nil
		case token.Kind == lexer.Name && len(token.Value) > maxNameBytes: // An error quotes it each time that it is reached.
			return 0, tooComplex("a name is longer than %d bytes", maxNameBytes)
		}
	}
	return 0, tooComplex("the query has more than %d tokens: send large inputs as variables", maxTokens)
}

// shape measures a document that is not yet validated, with its fragments expanded.
// It stops at the first limit that is passed, so it and the validator after it do bounded work.
type shape struct {
	fragments map[string]*ast.FragmentDefinition
	expanding map[string]bool
	aliases   int // in the definition at hand
	failure   *failure

	expansion int // selections and argument values
	typenames int // aliases of __typename, which gqlgen answers without telling the meter
}

func measureShape(doc *ast.QueryDocument) *shape {
	s := &shape{fragments: map[string]*ast.FragmentDefinition{}, expanding: map[string]bool{}}
	var definitions []ast.SelectionSet
	for _, operation := range doc.Operations {
		definitions = append(definitions, operation.SelectionSet)
	}
	for _, fragment := range doc.Fragments {
		definitions = append(definitions, fragment.SelectionSet)
		if s.fragments[fragment.Name] == nil {
			s.fragments[fragment.Name] = fragment
		}
	}
	typenames := map[string]bool{}
	for _, selections := range definitions {
		s.aliases = 0
		s.walk(selections, 1, typenames)
	}
	s.typenames = len(typenames)
	return s
}

func (s *shape) walk(selections ast.SelectionSet, depth int, typenames map[string]bool) {
	for _, selection := range selections {
		if s.grow(1); s.failure != nil {
			return
		}
		switch selection := selection.(type) {
		case *ast.Field:
			s.field(selection, depth)
			if selection.Name == "__typename" && selection.Alias != selection.Name {
				typenames[selection.Alias] = true
			}
			s.walk(selection.SelectionSet, depth+1, typenames)
		case *ast.InlineFragment:
			s.directives(selection.Directives)
			s.walk(selection.SelectionSet, depth, typenames)
		case *ast.FragmentSpread:
			s.directives(selection.Directives)
			// Unknown fragments and cycles are the validator's to report.
			if fragment := s.fragments[selection.Name]; fragment != nil && !s.expanding[fragment.Name] {
				s.expanding[fragment.Name] = true
				s.directives(fragment.Directives)
				s.walk(fragment.SelectionSet, depth, typenames)
				s.expanding[fragment.Name] = false
			}
		}
	}
}

func (s *shape) field(field *ast.Field, depth int) {
	s.arguments(field.Arguments)
	s.directives(field.Directives)
	aliased := field.Alias != field.Name
	if aliased {
		s.aliases++
	}
	switch {
	case depth > maxDepth:
		s.failure = tooComplex("the query is more than %d fields deep", maxDepth)
	case s.aliases > maxAliases:
		s.failure = tooComplex("the query has more than %d aliases", maxAliases)
	case aliased && len(field.Alias) > maxAliasBytes:
		s.failure = tooComplex("an alias is longer than %d bytes", maxAliasBytes)
	}
}

func (s *shape) directives(directives ast.DirectiveList) {
	for _, directive := range directives {
		s.grow(1)
		s.arguments(directive.Arguments)
	}
}

func (s *shape) arguments(arguments ast.ArgumentList) {
	for _, argument := range arguments {
		s.grow(literalSize(argument.Value, nil))
	}
}

func (s *shape) grow(by int) {
	if s.expansion += by; s.expansion > maxExpansion && s.failure == nil {
		s.failure = tooComplex("with its fragments expanded, the query has more than %d selections and arguments", maxExpansion)
	}
}
