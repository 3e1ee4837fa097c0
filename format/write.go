package format

import (
	"fmt"
	"io"
	"strings"

	"github.com/juncture/juncture/format/internal/bif"
	"github.com/juncture/juncture/internal/atomicfile"
	"github.com/juncture/juncture/model"
)

// WriteFile writes a network whole or not at all. The path "-" is standard output, and one
// that ends in .gz is compressed. If formatName is "", the extension gives the format.
//
// The notes say which names the format could not hold and what it has no place for.
// A model whose meaning the format cannot hold is refused.
func WriteFile(path, formatName string, n *model.Network) (notes []string, err error) {
	return ExportFile(path, &Document{Network: n}, ExportOptions{Format: formatName, KeepNames: true})
}

// Write is [WriteFile] for a stream.
func Write(w io.Writer, formatName string, n *model.Network) (notes []string, err error) {
	return Export(w, &Document{Network: n}, ExportOptions{Format: formatName, KeepNames: true})
}

// CheckWritable returns the error that [WriteFile] would give for its format, so that long work need not precede it.
func CheckWritable(path, formatName string) error {
	_, err := writerOf(path, &Document{Network: new(model.Network)}, ExportOptions{Format: formatName})
	return err
}

// ExportOptions tune [ExportFile]. The zero value is ready to use.
type ExportOptions struct {
	// Format names the format. "" leaves it to the extension.
	Format string
	// KeepNames leaves alone the names that BIF can hold but pyAgrum or bnlearn cannot read.
	KeepNames bool
}

// ExportFile is [WriteFile] for a model of any kind, in a file that other programs will open.
func ExportFile(path string, d *Document, opt ExportOptions) (notes []string, err error) {
	write, err := writerOf(path, d, opt)
	if err != nil {
		return nil, err
	}
	err = atomicfile.Write(path, func(w io.Writer) error {
		notes, err = write(w)
		return err
	})
	return notes, err
}

// Export is [ExportFile] for a stream. If the model is refused, nothing has been written.
func Export(w io.Writer, d *Document, opt ExportOptions) (notes []string, err error) {
	write, err := writerOf("", d, opt)
	if err != nil {
		return nil, err
	}
	return write(w)
}

func writerOf(path string, d *Document, opt ExportOptions) (func(io.Writer) ([]string, error), error) {
	c, err := find(path, opt.Format)
	if err != nil {
		return nil, err
	}
	kind, holds := "a network", func(c *codec) bool { return c.write != nil }
	if d.MDP != nil {
		kind, holds = "a decision process", func(c *codec) bool { return c.writeProcess != nil }
	}
	write := c.write
	switch {
	case d.Network == nil && d.MDP == nil:
		return nil, d.isNo("a model that can be converted")
	case c.write == nil && c.writeProcess == nil:
		return nil, fmt.Errorf("%w for output: %s files are read but not written", ErrUnknown, c.name)
	case !holds(c):
		return nil, fmt.Errorf("%w for %s: %s cannot hold one, so choose one of %s", ErrUnknown, kind, c.name, strings.Join(namesOf(holds), ", "))
	case d.MDP != nil:
		return func(w io.Writer) ([]string, error) { return c.writeProcess(w, d.MDP, d.POMDP) }, nil
	case c.name == "bif" && !opt.KeepNames:
		write = bif.Export
	}
	return func(w io.Writer) ([]string, error) { return write(w, d.Network) }, nil
}
