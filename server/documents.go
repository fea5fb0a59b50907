package server

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"math"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/99designs/gqlgen/graphql/errcode"
	"github.com/hashicorp/golang-lru/v2/simplelru"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"
)

const (
	documentCacheBytes = 16 << 20
	// syntaxBytesPerToken is about what the parser allocates.
	syntaxBytesPerToken = 128
)

type queryHash = [sha256.Size]byte

// document is a query that is valid and within the limits on its shape.
type document struct {
	*ast.QueryDocument
	text      string
	neverNull neverNull
	typenames int
	bytes     int
}

// documents keeps recent queries by their SHA-256, which makes it the store of automatic persisted queries too.
type documents struct {
	schema *ast.Schema

	mu     sync.Mutex
	recent *simplelru.LRU[queryHash, *document]
	bytes  int
}

func newDocuments(schema *ast.Schema) *documents {
	recent, _ := simplelru.NewLRU[queryHash, *document](math.MaxInt, nil) // add bounds it by bytes
	return &documents{schema: schema, recent: recent}
}

// find returns the document that params spells out or names by hash. The ticket pays for any parsing.
func (d *documents) find(params *params, ticket *ticket) (*document, *failure) {
	hash, failed := hashOf(params)
	if failed != nil {
		return nil, failed
	}
	d.mu.Lock()
	doc, ok := d.recent.Get(hash)
	d.mu.Unlock()
	if ok {
		return doc, nil
	}
	if params.Query == "" {
		// Clients look for this very message, in an answer that succeeded.
		return nil, fail(http.StatusOK, codeUnknownHash, "PersistedQueryNotFound")
	}
	if doc, failed = d.compile(strings.Clone(params.Query), ticket); failed == nil {
		d.add(hash, doc)
	}
	return doc, failed
}

func (d *documents) add(hash queryHash, doc *document) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.recent.Contains(hash) {
		return
	}
	d.recent.Add(hash, doc)
	for d.bytes += doc.bytes; d.bytes > documentCacheBytes; {
		_, oldest, _ := d.recent.RemoveOldest()
		d.bytes -= oldest.bytes
	}
}

func hashOf(params *params) (hash queryHash, _ *failure) {
	if len(params.Query) > maxQueryBytes {
		return hash, tooComplex("the query is longer than %d bytes: send large inputs as variables", maxQueryBytes)
	}
	hash = sha256.Sum256([]byte(params.Query))
	if params.Extensions["persistedQuery"] == nil {
		if params.Query == "" {
			return hash, malformed("the request has no query")
		}
		return hash, nil
	}
	persisted, _ := params.Extensions["persistedQuery"].(map[string]any)
	text, _ := persisted["sha256Hash"].(string)
	named, err := hex.DecodeString(text)
	switch {
	case persisted["version"] != json.Number("1") || err != nil || len(named) != len(hash):
		return hash, malformed("persistedQuery needs version 1 and a sha256Hash of 64 hex digits")
	case params.Query != "" && queryHash(named) != hash:
		return hash, malformed("sha256Hash is not the hash of the query")
	}
	return queryHash(named), nil
}

func (d *documents) compile(text string, ticket *ticket) (*document, *failure) {
	ticket.spend(len(text) / 2)
	source := &ast.Source{Input: text}
	tokens, failed := countTokens(source)
	if failed != nil {
		return nil, failed
	}
	doc, err := parser.ParseQuery(source)
	if err != nil {
		return nil, invalid(errcode.ParseFailed, gqlerror.WrapIfUnwrapped(err))
	}
	shape := measureShape(doc)
	ticket.spend(shape.expansion)
	if shape.failure != nil {
		return nil, shape.failure
	}
	neverNull, failed := validate(d.schema, doc)
	if failed != nil {
		return nil, failed
	}
	if strings.Contains(text, "defer") {
		ignoreDefer(d.schema, doc)
	}
	return &document{doc, text, neverNull, shape.typenames, len(text) + tokens*syntaxBytesPerToken}, nil
}

// ignoreDefer makes every field part of the one response. gqlgen would leave deferred fields for a second.
func ignoreDefer(schema *ast.Schema, doc *ast.QueryDocument) {
	isDefer := func(directive *ast.Directive) bool { return directive.Name == "defer" }
	var events validator.Events
	events.OnInlineFragment(func(_ *validator.Walker, fragment *ast.InlineFragment) {
		fragment.Directives = slices.DeleteFunc(fragment.Directives, isDefer)
	})
	events.OnFragmentSpread(func(_ *validator.Walker, spread *ast.FragmentSpread) {
		spread.Directives = slices.DeleteFunc(spread.Directives, isDefer)
	})
	validator.Walk(schema, doc, &events)
}
