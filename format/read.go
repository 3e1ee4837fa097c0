package format

import (
	"cmp"
	"context"
	"io"
	"math"
	"os"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/format/internal/tabular"
	"github.com/juncture/juncture/format/internal/uai"
	"github.com/juncture/juncture/model"
)

// ReadOptions tune [ReadDocumentFile]. The zero value is ready to use.
type ReadOptions struct {
	// Format names the format. "" leaves it to the extension, in any letter case and before any .gz.
	Format string
	// Tables takes a table of data, such as a CSV file, for the transitions of an MDP.
	Tables bool
	// MaxImplied lowers the limit on the entries that a decision process may imply without listing them.
	MaxImplied int
}

// ReadFile reads a network and returns it with any warnings. The path "-" is standard input.
// If formatName is "", the extension gives the format. A fault in the file is a [*model.SourceError].
func ReadFile(path, formatName string) (*model.Network, []string, error) {
	return networkOf(ReadDocumentFile(context.Background(), path, ReadOptions{Format: formatName}))
}

// Read is [ReadFile] for a stream, which may be gzipped. The file's name is for
// messages and, if formatName is "", gives the format. No other file is opened.
func Read(r io.Reader, file, formatName string) (*model.Network, []string, error) {
	return networkOf(ReadDocument(context.Background(), r, file, ReadOptions{Format: formatName}))
}

func networkOf(d *Document, err error) (*model.Network, []string, error) {
	if err != nil {
		return nil, nil, err
	}
	n, err := d.AsNetwork()
	return n, d.Warnings, err
}

// ReadDocumentFile is [ReadFile] for a model of any kind.
func ReadDocumentFile(ctx context.Context, path string, opt ReadOptions) (*Document, error) {
	if path == "-" {
		return ReadDocument(ctx, os.Stdin, "standard input", opt)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return read(ctx, file, path, true, opt)
}

// ReadDocument is [Read] for a model of any kind.
func ReadDocument(ctx context.Context, r io.Reader, file string, opt ReadOptions) (*Document, error) {
	return read(ctx, r, file, false, opt)
}

// read may open the files beside one that is on disk.
func read(ctx context.Context, r io.Reader, file string, onDisk bool, opt ReadOptions) (*Document, error) {
	d := &Document{File: file}
	c, err := find(file, opt.Format)
	if table := dataset.FormatOf("." + key(file, opt.Format)); err != nil && table != "" && opt.Tables {
		d.MDP, d.Warnings, err = tabular.ReadModel(ctx, r, file, dataset.Options{Format: table})
	} else if err == nil {
		err = c.readInto(d, r, onDisk, cmp.Or(opt.MaxImplied, math.MaxInt))
	}
	switch err = cmp.Or(err, ctx.Err()); {
	case err != nil:
		return nil, err
	case d.Network != nil:
		d.Name = d.Network.Name
	case d.MDP != nil:
		d.Name = d.MDP.Name
	}
	return d, nil
}

func (c *codec) readInto(d *Document, r io.Reader, onDisk bool, maxImplied int) error {
	data, err := load(r)
	switch {
	case err != nil:
		return &model.SourceError{File: d.File, Err: err}
	case c.readAny != nil:
		own, err := c.readAny(d.File, data)
		if err != nil {
			return err
		}
		*d = Document(*own)
	case c.readProcess != nil:
		d.MDP, d.POMDP, d.Warnings, err = c.readProcess(d.File, data, maxImplied)
	case c.name == "uai" && onDisk && uai.IsDiagram(data):
		d.Network, d.Warnings, err = readTriple(d.File, data)
	default:
		d.Network, d.Warnings, err = c.read(d.File, data)
	}
	return err
}

// ReadEvidence parses a UAI .evid file, which names variables and states by their index from 0.
// The file's name is for messages.
func ReadEvidence(file string, data []byte) (model.Evidence, error) {
	return uai.ReadEvidence(file, data)
}
