// Package format reads and writes model files, choosing the format by the file's extension.
// [ReadFile] and [WriteFile] serve networks; [ReadDocumentFile] and [ExportFile] serve models of any kind.
// docs/formats.md is its manual.
package format

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/juncture/juncture/format/internal/bif"
	"github.com/juncture/juncture/format/internal/cassandra"
	"github.com/juncture/juncture/format/internal/dne"
	"github.com/juncture/juncture/format/internal/dsc"
	"github.com/juncture/juncture/format/internal/elvira"
	"github.com/juncture/juncture/format/internal/limid"
	"github.com/juncture/juncture/format/internal/native"
	"github.com/juncture/juncture/format/internal/net"
	"github.com/juncture/juncture/format/internal/pgmx"
	"github.com/juncture/juncture/format/internal/pomdpx"
	"github.com/juncture/juncture/format/internal/uai"
	"github.com/juncture/juncture/format/internal/xdsl"
	"github.com/juncture/juncture/format/internal/xmlbif"
	"github.com/juncture/juncture/mdp"
	"github.com/juncture/juncture/model"
	"github.com/juncture/juncture/pomdp"
)

// A codec is one file format. It has one way to read, and a way to write each kind of model that it can.
type codec struct {
	name       string
	extensions []string

	read        func(file string, data []byte) (*model.Network, []string, error)
	readProcess func(file string, data []byte, maxImplied int) (*mdp.Model, *pomdp.Model, []string, error)
	readAny     func(file string, data []byte) (*native.Document, error)

	write        func(io.Writer, *model.Network) ([]string, error)
	writeProcess func(io.Writer, *mdp.Model, *pomdp.Model) ([]string, error)
}

var codecs = []codec{
	{name: "bif", read: bif.Read, write: bif.Write},
	{name: "net", extensions: []string{"hugin", "oobn"}, read: net.Read, write: net.Write},
	{name: "uai", read: uai.Read, write: uai.Write},
	{name: "dsc", read: dsc.Read, write: dsc.Write},
	{name: "dne", extensions: []string{"dnet"}, read: dne.Read},
	{name: "xdsl", read: xdsl.Read, write: xdsl.Write},
	{name: "xmlbif", extensions: []string{"bifxml", "xml"}, read: xmlbif.Read, write: xmlbif.Write},
	{name: "pgmx", read: pgmx.Read},
	{name: "elvira", extensions: []string{"elv"}, read: elvira.Read},
	{name: "limid", read: limid.Read},
	{name: "yaml", extensions: []string{"yml"}, readAny: native.ParseYAML, write: native.WriteYAML, writeProcess: native.WriteProcessYAML},
	{name: "json", readAny: native.ParseJSON, write: native.WriteJSON, writeProcess: native.WriteProcessJSON},
	{name: "cassandra", extensions: []string{"mdp", "pomdp"}, readProcess: cassandra.Read, writeProcess: cassandra.Write},
	{name: "pomdpx", readProcess: pomdpx.Read, writeProcess: pomdpx.Write},
}

// ErrUnknown is the cause of an error that says that a name or an extension selects no usable format.
var ErrUnknown = errors.New("unknown format")

// Names lists the formats of models.
func Names() []string { return namesOf(func(*codec) bool { return true }) }

func namesOf(chosen func(*codec) bool) (names []string) {
	for i := range codecs {
		if chosen(&codecs[i]) {
			names = append(names, codecs[i].name)
		}
	}
	return names
}

// key returns the name of a format or, if that is "", the file's extension, in lower case and without a dot.
func key(file, name string) string {
	if name == "" {
		name = filepath.Ext(strings.TrimSuffix(strings.ToLower(file), ".gz"))
	}
	return strings.TrimPrefix(strings.ToLower(name), ".")
}

// find returns the named format or, if name is "", the one that the file's extension stands for.
func find(file, name string) (*codec, error) {
	key := key(file, name)
	for i, c := range codecs {
		if c.name == key || slices.Contains(c.extensions, key) {
			return &codecs[i], nil
		}
	}
	choices := strings.Join(Names(), ", ")
	if name != "" {
		return nil, fmt.Errorf("%w %q: choose one of %s", ErrUnknown, name, choices)
	}
	return nil, &model.SourceError{File: file, Err: fmt.Errorf("%w: no extension tells it, so name one of %s", ErrUnknown, choices)}
}
