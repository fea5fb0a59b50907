package store

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"dompet/ledger"
)

// MaxPage bounds the items of one page.
const MaxPage = 100

// CheckPageSize refuses a number of items that one page cannot have.
func CheckPageSize(first int) error {
	if first < 0 || first > MaxPage {
		return ledger.Invalid("first", fmt.Errorf("must be 0 to %d", MaxPage))
	}
	return nil
}

// Paging asks for the First items After a cursor, or from the start if that is empty.
type Paging struct {
	First int
	After string
}

// Page is some items of a list, each with the cursor that resumes after it.
type Page[T any] struct {
	Items   []T
	Cursors []string
	// Resumed and More say whether the list has anything before and after the page.
	Resumed, More bool
	// End is set when a filtered search stopped before the page was full. It is the cursor to go on from.
	End string
}

// Cursors makes and reads the cursors of one list, and no other's.
type Cursors string

// CursorsOf returns the cursors of the list that these fields identify.
func CursorsOf(list ...string) Cursors { return Cursors(ledger.DeriveID(8, "cursor", list...)) }

// At returns the cursor for a position.
func (c Cursors) At(position string) string {
	return base64.RawURLEncoding.EncodeToString([]byte(string(c) + position))
}

// ErrForeignCursor is the problem with a cursor that its list did not make.
var ErrForeignCursor = errors.New("is not a cursor of this list, with this filter and order")

// maxPositionLength is above the longest key of any index, with its separators escaped.
const maxPositionLength = 2_000

// Position checks paging, and returns the position in its cursor: empty if it has none.
func (c Cursors) Position(paging Paging) (string, error) {
	if err := CheckPageSize(paging.First); err != nil {
		return "", err
	}
	if paging.After == "" {
		return "", nil
	}
	text, err := base64.RawURLEncoding.DecodeString(paging.After)
	position, ours := strings.CutPrefix(string(text), string(c))
	if err != nil || !ours || position == "" || ledger.CheckText(position, maxPositionLength) != nil {
		return "", ledger.Invalid("after", ErrForeignCursor)
	}
	return position, nil
}

// Section is the keys of an index that begin with a prefix.
type Section struct {
	Index  *Index
	Prefix string
}

// Listing is a list of records: some sections, merged in the order of what follows their prefixes.
type Listing struct {
	Sections []Section
	// Shifting says that a record can move from one section to another, so they must be read at one moment.
	Shifting bool
	// Since (inclusive) and Until (exclusive) are for keys that go on with a time.
	Since, Until *ledger.Instant
	Descending   bool
}

// List returns the listing of the keys that begin with parts.
func (index *Index) List(parts ...string) Listing {
	return Listing{Sections: []Section{{index, Prefix(parts...)}}}
}

// Page reads one page of a listing. A cursor holds a key, not a count, so writes cause no gap or repeat.
func (t Table[T]) Page(ctx context.Context, s *Store, listing Listing, paging Paging) (Page[*T], error) {
	cursors := listing.cursors()
	after, err := cursors.Position(paging)
	if err != nil {
		return Page[*T]{}, err
	}
	found := map[string]*T{}
	err = s.read(ctx, listing.Shifting, func(ctx context.Context, reader Reader) error {
		for _, section := range listing.Sections {
			records, err := reader.Scan(ctx, listing.rangeOf(section, after, paging.First+1))
			if err != nil {
				return err
			}
			for _, record := range records {
				found[strings.TrimPrefix(section.Index.Key(record), section.Prefix)] = t.Of(record)
			}
		}
		return nil
	})
	if err != nil {
		return Page[*T]{}, err
	}
	positions := slices.Sorted(maps.Keys(found))
	if listing.Descending {
		slices.Reverse(positions)
	}
	page := Page[*T]{Resumed: after != "", More: len(positions) > paging.First}
	for _, position := range positions[:min(len(positions), paging.First)] {
		page.Items = append(page.Items, found[position])
		page.Cursors = append(page.Cursors, cursors.At(position))
	}
	return page, nil
}

func (l Listing) cursors() Cursors {
	identity := []string{strconv.FormatBool(l.Descending)}
	for _, section := range l.Sections {
		identity = append(identity, section.Index.Kind.Name, section.Index.Name, section.Prefix)
	}
	return CursorsOf(identity...)
}

func (l Listing) rangeOf(section Section, after string, limit int) Range {
	r := section.Index.Under(section.Prefix, limit)
	r.Descending = l.Descending
	if l.Since != nil {
		r.From = section.Prefix + l.Since.String()
	}
	if l.Until != nil {
		r.To = section.Prefix + l.Until.String()
	}
	if after != "" {
		r = r.After(section.Prefix + after)
	}
	return r
}

// MapPage returns a page with each item converted.
func MapPage[A, B any](page Page[A], convert func(A) B) Page[B] {
	items := make([]B, len(page.Items))
	for i, item := range page.Items {
		items[i] = convert(item)
	}
	return Page[B]{Items: items, Cursors: page.Cursors, Resumed: page.Resumed, More: page.More, End: page.End}
}
