// Package importer posts a CSV file of movements, once, as spreadsheets really save it.
package importer

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"slices"
	"strings"
)

// Row is one movement. An empty From is a deposit, and an empty To a withdrawal.
type Row struct {
	Line      int
	From, To  string
	Asset     string
	Amount    string // a plain decimal, such as 1500.50
	Memo      string
	Reference string
	Key       string
}

// LineError is a fault on one line of the file.
type LineError struct {
	Line int
	Err  error
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }
func (e *LineError) Unwrap() error { return e.Err }

func lineErrorf(line int, format string, args ...any) error {
	return &LineError{line, fmt.Errorf(format, args...)}
}

// Format is what flags say about a file.
type Format struct {
	// Supplied holds, by name, the value on every row of a column that the file lacks.
	Supplied map[string]string
	// DecimalMark, when empty, is the one that the file's amounts prove.
	DecimalMark DecimalMark
}

// Sheet is a CSV file whose layout is known. It holds no rows: each pass reads the file again.
type Sheet struct {
	file   io.ReaderAt
	header header
	common Row // the supplied cells
	mark   DecimalMark
}

// NewSheet finds the header, delimiter and decimal mark of file.
func NewSheet(file io.ReaderAt, format Format) (*Sheet, error) {
	s := &Sheet{file: file, mark: format.DecimalMark}
	for column, value := range format.Supplied {
		s.common.set(column, value)
	}
	var err error
	if s.header, err = findHeader(bufio.NewReader(s.text()), format.Supplied); err != nil {
		return nil, err
	}
	if s.mark != "" {
		return s, nil
	}
	var evidence markEvidence
	for row, err := range s.typedRows() {
		if err == nil { // Rows reports the others.
			evidence.add(row)
		}
	}
	if s.mark, err = evidence.mark(); err != nil {
		return nil, err
	}
	return s, nil
}

// Keyed reports whether the file has a key column.
func (s *Sheet) Keyed() bool { return s.header.has(columnKey) }

// Ignored lists the columns that mean nothing to an import.
func (s *Sheet) Ignored() []string {
	return slices.DeleteFunc(slices.Clone(s.header.names), func(name string) bool {
		return name == "" || slices.Contains(knownColumns, name)
	})
}

// Rows yields each row in order. A malformed one yields a *LineError, and the rest follow.
func (s *Sheet) Rows() iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		for row, err := range s.typedRows() {
			if err == nil {
				err = s.complete(&row)
			}
			if !yield(row, err) {
				return
			}
		}
	}
}

func (s *Sheet) complete(row *Row) (err error) {
	switch {
	case row.From == "" && row.To == "":
		return lineErrorf(row.Line, "from and to are both empty")
	case row.Asset == "":
		return lineErrorf(row.Line, "the asset is empty")
	case row.Key == "" && s.Keyed():
		return lineErrorf(row.Line, "the key is empty")
	}
	if row.Amount, err = s.mark.normalize(row.Amount); err != nil {
		return &LineError{row.Line, err}
	}
	return nil
}

func (s *Sheet) text() *rowText {
	return newRowText(io.NewSectionReader(s.file, 0, math.MaxInt64))
}

// typedRows yields the rows that are not blank, with their amounts as typed.
func (s *Sheet) typedRows() iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		text := s.text()
		lines := bufio.NewReader(text)
		for range s.header.line {
			if _, err := readLine(lines); err != nil {
				yield(Row{}, err)
				return
			}
		}
		reader := newCSVReader(lines, s.header.delimiter)
		for line := s.header.line; ; {
			text.startRow()
			cells, err := reader.Read()
			if errors.Is(err, io.EOF) {
				return
			}
			if err != nil { // After a broken quote, nobody can tell where the next row starts.
				yield(Row{}, s.syntaxError(line+1, err))
				return
			}
			line, _ = reader.FieldPos(0)
			line += s.header.line
			if !trim(cells) {
				continue
			}
			if !yield(s.row(line, cells)) {
				return
			}
		}
	}
}

func (s *Sheet) syntaxError(line int, err error) error {
	if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
		return lineErrorf(s.header.line+syntax.StartLine, `%w: put the whole cell in quotes, and write "" for each quote inside it`, syntax.Err)
	}
	return &LineError{line, err}
}

// trim strips the padding from cells, and reports whether anything is left.
func trim(cells []string) (filled bool) {
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
		filled = filled || cells[i] != ""
	}
	return filled
}

func (s *Sheet) row(line int, cells []string) (Row, error) {
	row := s.common
	row.Line = line
	for i, cell := range cells[:min(len(cells), len(s.header.names))] {
		if err := checkText(line, cell); err != nil {
			return row, err
		}
		row.set(s.header.names[i], cell)
	}
	if err := s.header.fits(cells); err != nil {
		return row, &LineError{line, err}
	}
	return row, nil
}

func (r *Row) set(column, value string) {
	switch column {
	case columnFrom:
		r.From = value
	case columnTo:
		r.To = value
	case columnAsset:
		r.Asset = value
	case columnAmount:
		r.Amount = value
	case columnMemo:
		r.Memo = value
	case columnReference:
		r.Reference = value
	case columnKey:
		r.Key = value
	}
}
