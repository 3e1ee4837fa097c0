package xmlbif

import (
	"fmt"
	"io"
	"slices"
	"unicode"

	"github.com/juncture/juncture/format/internal/emit"
	"github.com/juncture/juncture/format/internal/rename"
	"github.com/juncture/juncture/format/internal/xmltree"
	"github.com/juncture/juncture/model"
)

// Write writes a Bayesian network or an influence diagram as XMLBIF 0.3, with compact
// variables as full tables and sums of utilities as scaled tables. The notes say
// what was renamed or left out.
func Write(w io.Writer, n *model.Network) (notes []string, err error) {
	lost, err := emit.Check(n, "XMLBIF", model.Decisions|model.UtilitySums|model.Labels|model.Comments|model.Positions, nil)
	if err == nil {
		n, notes, err = emit.WithoutSums(n, "XMLBIF")
	}
	if err != nil {
		return nil, err
	}
	names := rename.Network(n, legalName, legalName)
	out := xmltree.NewWriter(w)
	out.Open("BIF", "VERSION", "0.3")
	out.Open("NETWORK")
	out.Text("NAME", n.Name)
	writeProperty(out, "comment", n.Comment)
	for v := range n.Variables {
		writeVariable(out, &n.Variables[v], names.Variables[v], names.States[v])
	}
	for v := range n.Variables {
		out.Open("DEFINITION")
		out.Text("FOR", names.Variables[v])
		for _, parent := range n.Variables[v].Parents {
			out.Text("GIVEN", names.Variables[parent])
		}
		if n.Variables[v].Kind != model.Decision {
			table, err := n.FullTable(v)
			if err != nil {
				return nil, err
			}
			out.Floats("TABLE", table)
		}
		out.Close()
	}
	return slices.Concat(lost, notes, names.Notes), out.Finish()
}

func writeVariable(out *xmltree.Writer, v *model.Variable, name string, states []string) {
	out.Open("VARIABLE", "TYPE", typeNames[v.Kind])
	out.Text("NAME", name)
	if v.Kind == model.Utility {
		states = []string{"0"} // other readers need a placeholder
	}
	for _, state := range states {
		out.Text("OUTCOME", state)
	}
	writeProperty(out, "description", v.Label)
	writeProperty(out, "comment", v.Comment)
	if p := v.Position; p != nil {
		writeProperty(out, "position", fmt.Sprintf("(%g, %g)", p.X, p.Y))
	}
	out.Close()
}

func writeProperty(out *xmltree.Writer, key, value string) {
	if value != "" {
		out.Text("PROPERTY", key+" = "+value)
	}
}

// legalName replaces the characters that XML forbids, and the outer white space that readers drop.
func legalName(name string) string {
	if rename.IsIdentifier(name, "_") {
		return name
	}
	runes := []rune(name)
	for i, r := range runes {
		outer := i == 0 || i == len(runes)-1
		if r < ' ' || r == 0xfffe || r == 0xffff || outer && unicode.IsSpace(r) {
			runes[i] = '_'
		}
	}
	return string(runes)
}
