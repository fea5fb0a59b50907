package graph_test

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/stretchr/testify/require"
)

// The verdicts that are not refusal codes.
const (
	ok       = "OK"
	replayed = "REPLAYED"
)

// answer is some part of a response.
type answer struct {
	t      tester
	data   any
	errors []failure
}

// failure is a top-level error.
type failure struct {
	Message    string
	Extensions struct{ Code string }
}

// at follows a path such as transaction.legs.0.amount. A * stands for every item of a list.
// Past a null the value is null, but a field that was not asked for is a mistake in the test.
func (a answer) at(path string) answer {
	a.data = follow(a.data, strings.Split(path, "."))
	return a
}

func follow(value any, path []string) any {
	if len(path) == 0 || value == nil {
		return value
	}
	list, isList := value.([]any)
	if !isList {
		field, asked := value.(map[string]any)[path[0]]
		if !asked {
			panic(fmt.Sprintf("no field %s in %v", path[0], value))
		}
		return follow(field, path[1:])
	}
	if i, err := strconv.Atoi(path[0]); err == nil {
		return follow(list[i], path[1:])
	}
	values := []any{}
	for _, item := range list {
		values = append(values, follow(item, path[1:]))
	}
	return values
}

func (a answer) String() string {
	text, _ := json.Marshal(a.data)
	return fmt.Sprintf("%s %v", text, a.errors)
}

func (a answer) text(path string) string {
	a.t.Helper()
	require.Empty(a.t, a.errors)
	require.NotNil(a.t, a.at(path).data, "%s in %v", path, a)
	return fmt.Sprint(a.at(path).data)
}

func (a answer) items(path string) (items []answer) {
	a.t.Helper()
	require.Empty(a.t, a.errors)
	for _, item := range a.at(path).data.([]any) {
		items = append(items, answer{t: a.t, data: item})
	}
	return items
}

// verdict sums up a payload: OK, REPLAYED, the code of its refusal, or that of a top-level error.
func (a answer) verdict() string {
	payload, _ := a.data.(map[string]any)
	switch {
	case a.errors != nil:
		return "error " + a.errors[0].Extensions.Code
	case payload["error"] != nil:
		return a.text("error.code")
	case payload["replayed"] == true:
		return replayed
	}
	return ok
}

func (a answer) gets(verdict string) answer {
	a.t.Helper()
	require.Equal(a.t, verdict, a.verdict(), "%v", a)
	return a
}

func (a answer) succeeds() answer {
	a.t.Helper()
	return a.gets(ok)
}

// fails requires a top-level error, whose message names its cause.
func (a answer) fails(code, cause string) {
	a.t.Helper()
	require.Contains(a.t, a.gets("error " + code).errors[0].Message, cause)
}

// isInvalid requires a refusal of one input field, whose message names the field and the cause.
func (a answer) isInvalid(field, cause string) answer {
	a.t.Helper()
	a.gets("INVALID_INPUT").shows(in{"error.__typename": "InvalidInput", "error.field": field})
	require.Contains(a.t, a.text("error.message"), field)
	require.Contains(a.t, a.text("error.message"), cause)
	return a
}

// shows requires the values at some paths.
func (a answer) shows(want in) answer {
	a.t.Helper()
	require.Empty(a.t, a.errors)
	got := in{}
	for path := range want {
		got[path] = a.at(path).data
	}
	require.JSONEq(a.t, jsonOf(want), jsonOf(got), "%v", a)
	return a
}

func (a answer) isNull() {
	a.t.Helper()
	require.Empty(a.t, a.errors)
	require.Nil(a.t, a.data)
}

// id requires success, and returns the id of the transaction or hold.
func (a answer) id() string {
	a.t.Helper()
	if _, isHold := a.succeeds().data.(map[string]any)["hold"]; isHold {
		return a.text("hold.id")
	}
	return a.text("transaction.id")
}

func list(items ...any) []any { return append([]any{}, items...) }

func jsonOf(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}
