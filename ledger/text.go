package ledger

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Bounds on callers' text, in characters, and on metadata.
const (
	MaxKeyLength       = 255
	MaxOwnerLength     = 255
	MaxNameLength      = 64
	MaxMemoLength      = 1000
	MaxReferenceLength = 255
	MaxMetadataKeys    = 50
	MaxMetadataBytes   = 8 << 10
	maxIDLength        = 100
)

// CheckText says why text cannot be stored and returned intact, if it cannot.
func CheckText(text string, maxLength int) error {
	switch {
	case utf8.RuneCountInString(text) > maxLength:
		return fmt.Errorf("must have at most %d characters", maxLength)
	case !utf8.ValidString(text):
		return errors.New("must be valid UTF-8")
	case strings.ContainsRune(text, 0):
		return errors.New("must not contain a NUL character")
	}
	return nil
}

// CheckKey says why key is no idempotency key, if it is not.
func CheckKey(key string) error {
	if key == "" {
		return errEmpty
	}
	return CheckText(key, MaxKeyLength)
}

// CheckName is [CheckText] for text that identifies something: one line, and not empty.
func CheckName(name string, maxLength int) error {
	switch {
	case name == "":
		return errEmpty
	case strings.ContainsFunc(name, unicode.IsControl):
		return errors.New("must not contain a control character, such as NUL or a line break")
	}
	return CheckText(name, maxLength)
}

// CheckID says why id could not be any record's id, if it could not.
func CheckID(id string) error { return CheckName(id, maxIDLength) }

var errEmpty = errors.New("must not be empty")

// Note is what a caller writes on a transaction or a hold.
type Note struct {
	Memo      string   `json:"memo,omitempty"`
	Reference string   `json:"reference,omitempty"`
	Metadata  Metadata `json:"metadata,omitempty"`
}

// Check refuses a note that is too long or cannot be stored.
func (n Note) Check() error {
	return cmp.Or(
		Invalid("memo", CheckText(n.Memo, MaxMemoLength)),
		Invalid("reference", CheckText(n.Reference, MaxReferenceLength)),
		Invalid("metadata", n.Metadata.check()),
	)
}

// Metadata is a JSON object of strings with its keys in order, or empty for none.
// It stays text, so that no database reads meaning into a key.
type Metadata string

// MetadataOf returns the one spelling of pairs.
func MetadataOf(pairs map[string]string) Metadata {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(pairs) // Strings always encode.
	return Metadata(strings.TrimSpace(text.String()))
}

func (m Metadata) check() error {
	if m == "" {
		return nil
	}
	if len(m) > MaxMetadataBytes {
		return fmt.Errorf("must be at most %d bytes as JSON", MaxMetadataBytes)
	}
	var pairs map[string]string
	if err := json.Unmarshal([]byte(m), &pairs); err != nil || len(pairs) > MaxMetadataKeys {
		return fmt.Errorf("must be an object of at most %d strings", MaxMetadataKeys)
	}
	for key, value := range pairs {
		if err := CheckText(key+value, MaxMetadataBytes); err != nil {
			return err
		}
	}
	return nil
}
