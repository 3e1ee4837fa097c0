package api

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/format"
	"github.com/juncture/juncture/model"
)

// MaxEvidenceSize is the most bytes that an evidence file may have, once decompressed.
const MaxEvidenceSize = 64 << 20

// Read adds the evidence in a file: UAI's .evid, a JSON object, or a table with
// the columns "variable" and "state". The file's extension tells which or, if it
// has none of these, the text does.
func (e *Evidence) Read(n *model.Network, r io.Reader, file string) error {
	data, err := readEvidence(r, file)
	if err != nil {
		return &model.SourceError{File: file, Err: err}
	}
	var found Evidence
	switch evidenceExtension(file, data) {
	case ".json", ".jsonl":
		err = Decode(file, data, &found)
	case ".evid":
		found.Findings, err = readIndexed(n, file, data)
	default:
		found.Findings, err = dataset.ReadFindings(bytes.NewReader(data), file, n)
	}
	if err != nil {
		return err
	}
	if err := e.merge(n, found); err != nil {
		return &model.SourceError{File: file, Line: lineAt(data, memberOffset(data, err)), Err: err}
	}
	return nil
}

func readEvidence(r io.Reader, file string) (data []byte, err error) {
	if strings.EqualFold(filepath.Ext(file), ".gz") {
		if r, err = gzip.NewReader(r); err != nil {
			return nil, fmt.Errorf("decompressing: %w", err)
		}
	}
	data, err = io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), MaxEvidenceSize+1))
	if len(data) > MaxEvidenceSize {
		return nil, fmt.Errorf("%w: an evidence file may have at most %d MiB", model.ErrLimit, MaxEvidenceSize>>20)
	}
	return data, err
}

func evidenceExtension(file string, data []byte) string {
	extension := filepath.Ext(strings.TrimSuffix(strings.ToLower(file), ".gz"))
	if extension == ".json" || extension == ".evid" || dataset.FormatOf(file) != "" {
		return extension
	}
	const space = "\uFEFF \t\r\n"
	switch text := bytes.TrimLeft(data, space); {
	case bytes.HasPrefix(text, []byte("{")):
		return ".json"
	case len(text) > 0 && len(bytes.TrimLeft(text, space+"0123456789")) == 0:
		return ".evid"
	}
	return extension
}

// readIndexed reads a UAI evidence file, which counts variables and states from 0
// in declared order, whatever they are called.
func readIndexed(n *model.Network, file string, data []byte) (Findings, error) {
	indexed, err := format.ReadEvidence(file, data)
	if err != nil {
		return nil, err
	}
	findings := Findings{}
	for _, key := range slices.Sorted(maps.Keys(indexed.Findings)) {
		v, _ := strconv.Atoi(key) // the reader wrote both from numbers
		s, _ := strconv.Atoi(indexed.Findings[key])
		switch {
		case v >= len(n.Variables):
			err = fmt.Errorf("there is no variable %d: the model has %d, counted from 0", v, len(n.Variables))
		case s >= len(n.Variables[v].States):
			err = fmt.Errorf("variable %d has no state %d: it has %d, counted from 0", v, s, len(n.Variables[v].States))
		default:
			findings[n.Variables[v].Name] = n.Variables[v].States[s]
			continue
		}
		return nil, &model.SourceError{File: file, Err: err}
	}
	return findings, nil
}
