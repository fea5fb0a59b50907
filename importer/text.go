package importer

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxRowBytes bounds the memory that one unclosed quote can take.
const maxRowBytes = 1 << 20

var errRowTooLong = fmt.Errorf("the row is longer than %d bytes: is a quote left open?", maxRowBytes)

// rowText is a file's text with every kind of line ending as "\n". It fails once a row outgrows maxRowBytes.
type rowText struct {
	text     io.Reader
	afterCR  bool
	rowBytes int
}

func newRowText(file io.Reader) *rowText {
	return &rowText{text: transform.NewReader(file, unicode.BOMOverride(transform.Nop))}
}

func (t *rowText) startRow() { t.rowBytes = 0 }

func (t *rowText) Read(p []byte) (int, error) {
	if t.rowBytes > maxRowBytes {
		return 0, errRowTooLong
	}
	n, err := t.text.Read(p)
	t.rowBytes += n
	kept := 0
	for _, b := range p[:n] {
		secondHalf := t.afterCR && b == '\n'
		if t.afterCR = b == '\r'; t.afterCR {
			b = '\n'
		}
		if !secondHalf {
			p[kept] = b
			kept++
		}
	}
	return kept, err
}

// readLine returns the next line, or io.EOF when none is left.
func readLine(text *bufio.Reader) (string, error) {
	line, err := text.ReadString('\n')
	if err == io.EOF && line != "" {
		return line, nil
	}
	return line, err
}

func checkText(line int, text string) error {
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return lineErrorf(line, `this is not UTF-8 text: save the file as "CSV UTF-8"`)
	}
	return nil
}
