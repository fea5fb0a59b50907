package main

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

// operation is a GraphQL document whose $variables are declared and filled in by name.
type operation struct {
	document string
	values   values // these override the rig's
	times    int    // how often the answer must hold want; 0 means once
	want     string // text that the answer must hold; by default, an id
}

// object is a JSON object.
type object = map[string]any

// values make a variable's value anew for each request.
type values map[string]func() any

var (
	variable = regexp.MustCompile(`\$(\w+)`)
	firstID  = regexp.MustCompile(`"id":"([^"]+)"`)

	// Any other variable is an ID if its name ends so, or else a String.
	variableTypes = map[string]string{
		"time": "DateTime", "start": "LocalDateTime", "legs": "[LegInput!]", "inputs": "[PostInput!]",
	}
)

func query(selection string) operation { return operation{document: "query{" + selection + "}"} }

func mutation(field, selection string) operation {
	return operation{document: "mutation{" + field + "{" + selection + " error{code message}}}", want: `"error":null`}
}

func (o operation) with(v values) operation { o.values = v; return o }

func (o operation) wanting(text string) operation { o.want = text; return o }

func constant(value any) func() any { return func() any { return value } }

func oneOf(pool []string) func() any { return func() any { return pool[rand.IntN(len(pool))] } }

// sender sends an operation, with newID as $newID, and returns the first id in the answer.
type sender func(c *client, newID string) (string, error)

func (r *rig) prepare(o operation) sender {
	half := r.Wallets / 2
	known := values{
		"key":   func() any { return freshKey() },
		"payer": func() any { return owner(rand.IntN(half)) },
		"payee": func() any { return owner(half + rand.IntN(half)) },
	}
	maps.Copy(known, r.fixtures)
	maps.Copy(known, o.values)

	var names, declarations []string
	for _, match := range variable.FindAllStringSubmatch(o.document, -1) {
		if name := match[1]; !slices.Contains(names, name) {
			names = append(names, name)
			declarations = append(declarations, "$"+name+":"+typeOf(name)+"!")
		}
	}
	document := o.document
	if len(names) > 0 {
		document = strings.Replace(document, "{", "("+strings.Join(declarations, ",")+"){", 1)
	}

	return func(c *client, newID string) (id string, err error) {
		variables := make(object, len(names))
		for _, name := range names {
			if variables[name] = newID; name != "newID" {
				variables[name] = known[name]()
			}
		}
		if c.body, err = json.Marshal(object{"query": document, "variables": variables}); err != nil {
			return "", err
		}
		answer, err := c.send(cmp.Or(o.want, `"id":`), max(1, o.times))
		if match := firstID.FindSubmatch(answer); match != nil {
			id = string(match[1])
		}
		return id, err
	}
}

func typeOf(name string) string {
	if strings.HasSuffix(name, "ID") {
		return "ID"
	}
	return cmp.Or(variableTypes[name], "String")
}

// chain is a step that sends each operation in turn. Later ones may name what the first one made as $newID.
func (r *rig) chain(operations ...operation) func(*client) error {
	var senders []sender
	for _, o := range operations {
		senders = append(senders, r.prepare(o))
	}
	return func(c *client) error {
		var newID string
		for _, send := range senders {
			id, err := send(c, newID)
			if err != nil {
				return err
			}
			newID = cmp.Or(newID, id)
		}
		return nil
	}
}

// repeat sends an operation count times, unmeasured, and returns the first id of each answer.
func (r *rig) repeat(ctx context.Context, count int, o operation) ([]string, error) {
	send, ids := r.prepare(o), make([]string, count)
	return ids, r.each(ctx, min(64, count), count, func(c *client, i int) (err error) {
		ids[i], err = send(c, "")
		return err
	})
}
