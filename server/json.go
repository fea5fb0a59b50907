package server

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/99designs/gqlgen/graphql"
)

// decodeJSON keeps numbers exact, and refuses the bytes that encoding/json would quietly replace.
func decodeJSON(data []byte, into any) error {
	if !utf8.Valid(data) {
		return errors.New("it is not UTF-8")
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	err := decoder.Decode(into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s cannot be a JSON %s", cmp.Or(mismatch.Field, "it"), mismatch.Value)
	}
	if errors.Is(err, io.EOF) {
		return errors.New("it is empty")
	}
	if err == nil && len(bytes.TrimSpace(data[decoder.InputOffset():])) > 0 {
		return errors.New("more follows the JSON value")
	}
	return err
}

// appendResponse encodes response without scanning its data again, and leaves out data that never came to be.
func appendResponse(out []byte, response *graphql.Response) []byte {
	out = append(out, '{')
	if len(response.Errors) > 0 {
		out = appendJSON(append(out, `"errors":`...), response.Errors)
		if len(response.Data) == 0 {
			return append(out, '}')
		}
		out = append(out, ',')
	}
	out = append(append(out, `"data":`...), response.Data...)
	return append(out, '}')
}

// appendJSON is for values that are built here and always encode.
func appendJSON(out []byte, value any) []byte {
	encoded, _ := json.Marshal(value)
	return append(out, encoded...)
}
