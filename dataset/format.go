package dataset

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/juncture/juncture/dataset/internal/header"
	"github.com/juncture/juncture/model"
)

// The names of the formats.
const (
	CSV       = "csv"
	TSV       = "tsv"
	JSONLines = "jsonl"
	Parquet   = "parquet"
	XLSX      = "xlsx"
)

// Limits on what is read. Input past one is refused with [model.ErrLimit].
const (
	MaxColumns  = 1 << 20
	MaxCellSize = 16 << 20 // bytes
	// MaxUnpacked bounds what must be held in memory to read a Parquet or xlsx file:
	// the file itself if it is piped or gzipped, a Parquet page, and a workbook's shared text.
	MaxUnpacked = 1 << 30 // bytes
)

// The errors for input past a limit.
var (
	ErrTooManyColumns = fmt.Errorf("%w: a table may have at most %d columns", model.ErrLimit, MaxColumns)
	ErrCellTooLarge   = fmt.Errorf("%w: a cell may have at most %d MiB", model.ErrLimit, MaxCellSize>>20)
	ErrTooMuchToHold  = fmt.Errorf("%w: at most %d GiB of a file may be unpacked into memory", model.ErrLimit, MaxUnpacked>>30)
)

// FormatOf returns the format that a file's extension stands for, or "".
func FormatOf(path string) string {
	switch filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz")) {
	case ".csv":
		return CSV
	case ".tsv", ".tab":
		return TSV
	case ".jsonl", ".ndjson", ".json":
		return JSONLines
	case ".parquet", ".pq":
		return Parquet
	case ".xlsx", ".xlsm":
		return XLSX
	}
	return ""
}

// A Codec adds one of this module's binary formats. Its package calls [Register] when it is imported.
type Codec struct {
	// Open starts to read a file. It is nil for a format that is only written.
	Open func(file *io.SectionReader, want header.Request) (Source, error)
	// Create starts to write a file. It is nil for a format that is only read.
	Create func(w io.Writer, fields []Field) (Sink, error)
}

// A Source yields the rows of a file for a [Codec]. It may also have the method of [Reader.Types].
type Source interface {
	Columns() []string
	// Row returns the next row, a cell for each column, valid until the next call.
	// The line is also that of an error. It ends with [io.EOF].
	Row() (cells [][]byte, line int, err error)
	// Notes tell what was passed over.
	Notes() []string
}

var codecs = map[string]Codec{}

// Register makes a format available. It must be called during initialisation.
func Register(format string, codec Codec) { codecs[format] = codec }

func codecFor(format string) (Codec, error) {
	codec, ok := codecs[format]
	switch {
	case ok:
		return codec, nil
	case format == Parquet || format == XLSX:
		return codec, fmt.Errorf("this program cannot handle %s: it must import the package dataset/%[1]s", format)
	}
	return codec, fmt.Errorf("no table format is named %q: use csv, tsv, jsonl, parquet or xlsx", format)
}

// CheckReadable returns an error unless tables can be read in the named format.
func CheckReadable(format string) error {
	if format = strings.ToLower(format); isText(format) {
		return nil
	}
	codec, err := codecFor(format)
	if err == nil && codec.Open == nil {
		return fmt.Errorf("%s is written but not read", format)
	}
	return err
}

// CheckWritable returns an error unless tables can be written in the named format.
func CheckWritable(format string) error {
	if format = strings.ToLower(format); isText(format) {
		return nil
	}
	codec, err := codecFor(format)
	if format == XLSX || err == nil && codec.Create == nil {
		return fmt.Errorf("%s is read but not written: use csv, tsv, jsonl or parquet", format)
	}
	return err
}

func isText(format string) bool { return format == CSV || format == TSV || format == JSONLines }
