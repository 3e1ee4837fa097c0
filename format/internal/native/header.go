// Package native reads and writes juncture's own format, which holds all of a model and
// is meant for writing by hand and keeping in git. YAML and JSON share format/schema.json.
// docs/model-format.md is its manual.
package native

import (
	"strings"

	"github.com/juncture/juncture/format/internal/yamltree"
)

// Version is the value of the format key in the files that this package reads and writes.
const Version = 1

// A kind is a sort of document. All kinds share the keys of the header.
type kind int

const (
	directedNetwork kind = iota
	markovNetwork
	beliefFunctions
	decisionTree
	decisionProcess
	hiddenProcess
)

// kindNames follows the order of the constants. The first is the default.
var kindNames = []string{"network", "markov-network", "belief-functions", "decision-tree", "mdp", "pomdp"}

// A header is what every document starts with.
type header struct {
	kind          kind
	name, comment string
}

// readKind checks the version and returns the kind, on which the other keys depend.
func readKind(d *yamltree.Document) kind {
	var version, named, implied *yamltree.Node
	for key, value := range d.Pairs(d.Root, `keys such as "format" and "variables"`) {
		switch {
		case yamltree.IsWord(key, "format"):
			version = value
		case yamltree.IsWord(key, "kind"):
			named = value
		case implied == nil && (yamltree.IsWord(key, "states") || yamltree.IsWord(key, "factors") || yamltree.IsWord(key, "masses") || yamltree.IsWord(key, "tree")):
			implied = key
		}
	}
	if version == nil {
		d.FailAt(0, `"format" is missing: a model starts with "format: %d"`, Version)
	} else if d.Number(version) != Version {
		d.Fail(version, "the file is in format %.20s, and this version of juncture reads format %d", version.Value, Version)
	}
	if named == nil && implied != nil {
		d.Fail(implied, `%q is not for a network: give a "kind", one of %s`, implied.Value, strings.Join(kindNames[1:], ", "))
	}
	return kind(d.Choice(named, "kind", kindNames...))
}

// readHeader returns the header and the fields of a document whose kind has the given keys.
func readHeader(d *yamltree.Document, k kind, keys ...string) (header, yamltree.Fields) {
	fields := d.Fields(d.Root, append([]string{"format", "kind", "name", "comment", "$schema"}, keys...)...)
	return header{k, d.Text(fields.Get("name"), "text"), d.Text(fields.Get("comment"), "text")}, fields
}

func (h header) write(out *yamltree.Writer) {
	out.Number("format", Version)
	out.Text("kind", kindNames[h.kind])
	writeText(out, "name", h.name)
	writeText(out, "comment", h.comment)
}

// writeText leaves out text that is empty.
func writeText(out *yamltree.Writer, key, text string) {
	if text != "" {
		out.Text(key, text)
	}
}
