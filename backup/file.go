package backup

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"slices"

	"dompet/store"
)

// A backup is gzipped text: a title with the store's format, a line for each
// record with its kind and its JSON, and the SHA-256 of all the lines above.
const (
	titleLine    = "dompet backup %d"
	checksumLine = "sha256 %x"
	maxLineBytes = 16 << 20
)

var errNotABackup = errors.New("the file is not a Dompet backup")

func damaged(cause error) error { return fmt.Errorf("the backup is cut short or altered: %w", cause) }

type fileWriter struct {
	*bufio.Writer
	zipped *gzip.Writer
	sum    hash.Hash
}

func newFileWriter(file io.Writer) *fileWriter {
	zipped, _ := gzip.NewWriterLevel(file, gzip.BestSpeed) // It fails only for an unknown level.
	sum := sha256.New()
	w := &fileWriter{bufio.NewWriterSize(io.MultiWriter(zipped, sum), 1<<16), zipped, sum}
	fmt.Fprintf(w, titleLine+"\n", store.CurrentFormat)
	return w
}

func (w *fileWriter) finish() error {
	if err := w.Flush(); err != nil {
		return err
	}
	fmt.Fprintf(w, checksumLine+"\n", w.sum.Sum(nil))
	return cmp.Or(w.Flush(), w.zipped.Close())
}

type fileReader struct {
	lines  *bufio.Scanner
	format int
	sum    hash.Hash
}

func newFileReader(file io.Reader) (*fileReader, error) {
	text, err := gzip.NewReader(file)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errNotABackup, err)
	}
	r := &fileReader{lines: bufio.NewScanner(text), sum: sha256.New()}
	r.lines.Buffer(make([]byte, 1<<16), maxLineBytes)
	r.lines.Scan()
	if _, err := fmt.Sscanf(r.lines.Text(), titleLine, &r.format); err != nil {
		return nil, errors.Join(errNotABackup, r.lines.Err())
	}
	r.addToSum()
	return r, nil
}

func (r *fileReader) addToSum() {
	r.sum.Write(r.lines.Bytes())
	r.sum.Write([]byte{'\n'})
}

// readRecords calls visit with each record's JSON. It succeeds only if the file is whole.
func readRecords(file io.Reader, visit func(kind *store.Kind, text []byte) error) error {
	r, err := newFileReader(file)
	if err != nil {
		return err
	}
	if r.format > store.CurrentFormat {
		return fmt.Errorf("the backup has format %d, and this dompet knows only up to %d: upgrade dompet", r.format, store.CurrentFormat)
	}
	for r.lines.Scan() {
		name, text, _ := bytes.Cut(r.lines.Bytes(), []byte(" "))
		i := slices.IndexFunc(store.Kinds, func(kind *store.Kind) bool { return kind.Name == string(name) })
		if i < 0 {
			return r.checkEnd()
		}
		r.addToSum()
		if err := visit(store.Kinds[i], text); err != nil {
			return err
		}
	}
	return damaged(cmp.Or(r.lines.Err(), io.ErrUnexpectedEOF))
}

func (r *fileReader) checkEnd() error {
	if r.lines.Text() != fmt.Sprintf(checksumLine, r.sum.Sum(nil)) || r.lines.Scan() || r.lines.Err() != nil {
		return damaged(cmp.Or(r.lines.Err(), errors.New("its checksum does not match")))
	}
	return nil
}

// Recognize reports whether a file begins as a backup does.
func Recognize(file io.Reader) bool {
	_, err := newFileReader(file)
	return err == nil
}

// Check reads a backup to its end, and says why it cannot be restored, if it cannot.
func Check(file io.Reader) error {
	return readRecords(file, func(*store.Kind, []byte) error { return nil })
}
