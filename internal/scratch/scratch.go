// Package scratch makes files that only their owner can read, and that nobody sees half written.
package scratch

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// File is a temporary file that is gone once it is closed.
type File struct{ *os.File }

// New returns an empty temporary file.
func New() (*File, error) {
	file, err := os.CreateTemp("", "dompet-")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(file.Name()) // Where an open file can lose its name, not even a crash leaves it behind.
	return &File{file}, nil
}

// Close closes and removes the file.
func (f *File) Close() error {
	err := f.File.Close()
	_ = os.Remove(f.Name())
	return err
}

// Replace makes path hold all that write writes, durably. If anything fails, path stays as it was.
func Replace(path string, write func(io.Writer) error) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", path)
	}
	folder := filepath.Dir(path)
	file, err := os.CreateTemp(folder, filepath.Base(path)+".partial-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := write(file); err != nil {
		return errors.Join(err, file.Close())
	}
	if err := cmp.Or(file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return err
	}
	if names, err := os.Open(folder); err == nil {
		_ = names.Sync() // Windows cannot sync a folder.
		return names.Close()
	}
	return nil
}
