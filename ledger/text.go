package ledger

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Bounds on callers' text, in characters, and on metadata.
const (
	maxKeyLength       = 255
	MaxOwnerLength     = 255
	maxNameLength      = 64
	maxMemoLength      = 1000
	maxReferenceLength = 255
	maxMetadataKeys    = 50
	maxMetadataBytes   = 8 << 10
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
	return CheckText(key, maxKeyLength)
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
