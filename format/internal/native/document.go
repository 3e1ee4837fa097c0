package native

import (
	"github.com/juncture/juncture/belief"
	"github.com/juncture/juncture/decision/tree"
	"github.com/juncture/juncture/format/internal/yamltree"
	"github.com/juncture/juncture/mdp"
	"github.com/juncture/juncture/model"
	"github.com/juncture/juncture/pomdp"
)

// A Document is a file of any kind, field for field as package format exports it.
type Document struct {
	File, Name string
	Network    *model.Network
	Beliefs    *belief.Model
	Tree       *tree.Node
	MDP        *mdp.Model
	POMDP      *pomdp.Model
	Warnings   []string
}

// ParseYAML parses a file of any kind. The file's name is for messages.
func ParseYAML(file string, data []byte) (*Document, error) {
	return parse(file, yamltree.ParseYAML(file, data))
}

// ParseJSON is [ParseYAML] for JSON.
func ParseJSON(file string, data []byte) (*Document, error) {
	return parse(file, yamltree.ParseJSON(file, data))
}

func parse(file string, d *yamltree.Document) (doc *Document, err error) {
	k := readKind(d)
	h, top := readHeader(d, k, topKeys[k]...)
	doc = &Document{File: file, Name: h.name}
	r := reader{Document: d, kind: k, b: model.Builder{File: file, Name: h.name, Comment: h.comment, Markov: k != directedNetwork}}
	r.declared, r.states = r.b.Declared(), map[int]map[string]int{}
	switch k {
	case beliefFunctions:
		doc.Beliefs, err = r.beliefs(top)
	case decisionTree:
		doc.Tree, err = r.tree(top)
	case decisionProcess, hiddenProcess:
		err = readProcess(doc, d, h, top)
	default:
		doc.Network, doc.Warnings, err = r.network(top)
	}
	if err != nil {
		return nil, err
	}
	return doc, nil
}
