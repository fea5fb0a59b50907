package importer

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// DecimalMark is the character between an amount's whole part and its fraction.
type DecimalMark string

// The marks, as --decimal-mark spells them.
const (
	Point DecimalMark = "point"
	Comma DecimalMark = "comma"
)

// groupSeparators can never be a decimal mark: spaces of several widths, and the Swiss apostrophe.
const groupSeparators = " \u00a0\u202f\u2009'’"

// read returns text as a plain decimal, or false if nobody who uses this mark writes it so.
func (m DecimalMark) read(text string) (string, bool) {
	mark, separators := ".", ","+groupSeparators
	if m == Comma {
		mark, separators = ",", "."+groupSeparators
	}
	whole, fraction, marked := strings.Cut(text, mark)
	if marked && !digits(fraction) {
		return "", false
	}
	if marked && whole == "" {
		whole = "0"
	}
	whole, ok := ungroup(whole, separators)
	if !ok || !marked {
		return whole, ok
	}
	return whole + "." + fraction, true
}

// ungroup strips the grouping from a whole number: 1,500,000, or 15,00,000 as in India.
func ungroup(whole, separators string) (string, bool) {
	if digits(whole) {
		return whole, true
	}
	for _, separator := range separators {
		if groups := strings.Split(whole, string(separator)); len(groups) > 1 {
			return strings.Join(groups, ""), groupedBy(3, groups) || groupedBy(2, groups)
		}
	}
	return "", false
}

func groupedBy(size int, groups []string) bool {
	first, middle, last := groups[0], groups[1:len(groups)-1], groups[len(groups)-1]
	return digits(first) && first[0] != '0' && len(first) <= size &&
		!slices.ContainsFunc(middle, func(group string) bool { return !digits(group) || len(group) != size }) &&
		digits(last) && len(last) == 3
}

func digits(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}

// markEvidence gathers what a file's amounts say about its decimal mark: the first row of each sort.
type markEvidence struct {
	onlyPoint, onlyComma, either Row
}

func (e *markEvidence) add(row Row) {
	asPoint, point := Point.read(row.Amount)
	asComma, comma := Comma.read(row.Amount)
	switch {
	case point && !comma && e.onlyPoint.Line == 0:
		e.onlyPoint = row
	case comma && !point && e.onlyComma.Line == 0:
		e.onlyComma = row
	case point && comma && asPoint != asComma && e.either.Line == 0:
		e.either = row
	}
}

func (e *markEvidence) mark() (DecimalMark, error) {
	switch {
	case e.onlyPoint.Line != 0 && e.onlyComma.Line != 0:
		return "", fmt.Errorf("the amount %q on line %d needs a decimal point, but %q on line %d needs a decimal comma: write every amount the same way",
			e.onlyPoint.Amount, e.onlyPoint.Line, e.onlyComma.Amount, e.onlyComma.Line)
	case e.onlyComma.Line != 0:
		return Comma, nil
	case e.onlyPoint.Line == 0 && e.either.Line != 0:
		asPoint, _ := Point.read(e.either.Amount)
		asComma, _ := Comma.read(e.either.Amount)
		return "", lineErrorf(e.either.Line, "the amount %q is ambiguous: pass --decimal-mark=point to read it as %s, or --decimal-mark=comma to read it as %s",
			e.either.Amount, asPoint, asComma)
	}
	return Point, nil
}

// normalize returns text as a plain decimal, or says why it is not an amount.
func (m DecimalMark) normalize(text string) (string, error) {
	if plain, ok := m.read(text); ok {
		return plain, nil
	}
	_, point := Point.read(text)
	_, comma := Comma.read(text)
	switch {
	case text == "":
		return "", errors.New("the amount is empty")
	case point || comma:
		return "", fmt.Errorf("the amount %q is not written with a decimal %s", text, m)
	case strings.HasPrefix(text, "-") || strings.HasSuffix(text, "-") || strings.HasPrefix(text, "("):
		return "", fmt.Errorf("the amount %.40q is negative or blank: amounts are above zero, and from and to give the direction", text)
	}
	return "", fmt.Errorf("the amount %.40q is not a number such as 1500.50: leave out currency signs, units and exponents", text)
}
