package ledger

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
)

// Note is what a caller writes on a transaction or a hold.
type Note struct {
	Memo      string   `json:"memo,omitempty"`
	Reference string   `json:"reference,omitempty"`
	Metadata  Metadata `json:"metadata,omitempty"`
}

// Check refuses a note that is too long or cannot be stored.
func (n Note) Check() error {
	return cmp.Or(
		Invalid("memo", CheckText(n.Memo, maxMemoLength)),
		Invalid("reference", CheckText(n.Reference, maxReferenceLength)),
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
	if len(m) > maxMetadataBytes {
		return fmt.Errorf("must be at most %d bytes as JSON", maxMetadataBytes)
	}
	var pairs map[string]string
	if err := json.Unmarshal([]byte(m), &pairs); err != nil || len(pairs) > maxMetadataKeys {
		return fmt.Errorf("must be an object of at most %d strings", maxMetadataKeys)
	}
	for key, value := range pairs {
		if err := CheckText(key+value, maxMetadataBytes); err != nil {
			return err
		}
	}
	return nil
}
