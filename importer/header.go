package importer

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// The columns that a file may have.
const (
	columnFrom      = "from"
	columnTo        = "to"
	columnAsset     = "asset"
	columnAmount    = "amount"
	columnMemo      = "memo"
	columnReference = "reference"
	columnKey       = "key"
)

var (
	requiredColumns = []string{columnFrom, columnTo, columnAsset, columnAmount}
	knownColumns    = append([]string{columnMemo, columnReference, columnKey}, requiredColumns...)
)

// maxHeaderLine is how far down a file its header may be.
const maxHeaderLine = 100

// header is the line that names a file's columns.
type header struct {
	line      int
	delimiter rune
	names     []string // in lower case
	named     int      // how many columns there are up to the last one with a name
}

// findHeader returns the first line that names the most columns. Whatever is above it is a title.
func findHeader(text *bufio.Reader, supplied map[string]string) (header, error) {
	var best header
	for number := 1; number <= maxHeaderLine; number++ {
		line, err := readLine(text)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return header{}, &LineError{number, err}
		}
		if err := checkText(number, line); err != nil {
			return header{}, err
		}
		for _, delimiter := range ",;\t" {
			if candidate := parseHeader(number, line, delimiter); candidate.known() > best.known() {
				best = candidate
			}
		}
		if best.known() > 0 && best.missing(supplied) == "" {
			break
		}
	}
	return best, best.check(supplied)
}

func parseHeader(number int, line string, delimiter rune) header {
	names, err := newCSVReader(strings.NewReader(line), delimiter).Read()
	if err != nil {
		return header{}
	}
	h := header{line: number, delimiter: delimiter, names: names}
	for i, name := range names {
		if names[i] = strings.ToLower(strings.TrimSpace(name)); names[i] != "" {
			h.named = i + 1
		}
	}
	return h
}

func newCSVReader(text io.Reader, delimiter rune) *csv.Reader {
	reader := csv.NewReader(text)
	reader.Comma = delimiter
	reader.FieldsPerRecord = -1
	reader.ReuseRecord = true
	reader.TrimLeadingSpace = delimiter != '\t' // It would swallow the tab after an empty cell.
	return reader
}

func (h header) has(column string) bool { return slices.Contains(h.names, column) }

func (h header) known() int {
	count := 0
	for _, column := range knownColumns {
		if h.has(column) {
			count++
		}
	}
	return count
}

// missing returns a required column that neither the header nor a flag supplies.
func (h header) missing(supplied map[string]string) string {
	for _, column := range requiredColumns {
		if _, ok := supplied[column]; !ok && !h.has(column) {
			return column
		}
	}
	return ""
}

func (h header) check(supplied map[string]string) error {
	if h.known() == 0 {
		return fmt.Errorf("found no header: one of the first %d lines must name the columns from, to, asset and amount, separated by commas, semicolons or tabs", maxHeaderLine)
	}
	switch column := h.missing(supplied); column {
	case "":
	case columnFrom:
		return lineErrorf(h.line, `the header has no "from" column: add it, or pass --from=OWNER, or --from="" for deposits`)
	case columnTo:
		return lineErrorf(h.line, `the header has no "to" column: add it, or pass --to=OWNER, or --to="" for withdrawals`)
	default:
		return lineErrorf(h.line, "the header has no %q column: add it, or pass --%s", column, column)
	}
	for i, name := range h.names {
		if _, ok := supplied[name]; ok {
			return lineErrorf(h.line, "both the %q column and --%s are given: leave one out", name, name)
		}
		if slices.Contains(knownColumns, name) && slices.Contains(h.names[:i], name) {
			return lineErrorf(h.line, "the header has two %q columns", name)
		}
	}
	return nil
}

// fits says whether a row's cells line up with the header. Blank cells may be added or left out at the
// end, unless that could hide a missing owner, or an amount such as 1,500 cut in two at its comma.
func (h header) fits(cells []string) error {
	for _, cell := range cells[min(h.named, len(cells)):] {
		if cell != "" {
			return fmt.Errorf("the cell %.40q is beyond the header's last column: quote any cell that contains %q", cell, h.delimiter)
		}
	}
	if len(cells) == len(h.names) {
		return nil
	}
	for _, name := range h.names[min(len(cells), len(h.names)):] {
		if slices.Contains(requiredColumns, name) {
			return fmt.Errorf("the row ends before its %q cell", name)
		}
	}
	if i := slices.Index(h.names, columnAmount); i >= 0 && h.delimiter == ',' && i+1 < len(cells) && cells[i+1] != "" && digits(cells[i+1][:1]) {
		return fmt.Errorf("the row has %d cells and the header %d: if the amount is \"%s,%s\", put it in quotes", len(cells), len(h.names), cells[i], cells[i+1])
	}
	return nil
}
