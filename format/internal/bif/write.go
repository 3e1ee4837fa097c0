package bif

import (
	"cmp"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/juncture/juncture/format/internal/emit"
	"github.com/juncture/juncture/format/internal/lex"
	"github.com/juncture/juncture/format/internal/rename"
	"github.com/juncture/juncture/model"
)

// Write writes a Bayesian network in the layout of bnlearn, with compact variables as full
// tables. Every name is kept, in quotes if it needs them. The notes say what was left out.
func Write(w io.Writer, n *model.Network) (notes []string, err error) {
	return write(w, n, rename.Network(n, nil, nil))
}

// Export is [Write] for other programs. It changes the names that pyAgrum or bnlearn cannot read, and the notes say how.
func Export(w io.Writer, n *model.Network) (notes []string, err error) {
	return write(w, n, rename.Network(n, only(""), only(`|-?\d+|[A-Za-z_][\w.-]*`)))
}

// only is the rule that keeps words, unless they are keywords, and the names of some more patterns.
func only(more string) rename.Rule {
	const word = `[A-Za-z_]\w*|\d+[A-DF-Za-df-z_]\w*` // an e after digits would start an exponent
	legal := regexp.MustCompile(`^(` + word + more + `)$`)
	return func(name string) string {
		if !rename.IsIdentifier(name, "_") && !legal.MatchString(name) {
			name = rename.Identifier(name)
		}
		switch name {
		case "network", "variable", "probability", "property", "type", "discrete", "default", "table":
			return name + "_"
		}
		return name
	}
}

func write(w io.Writer, n *model.Network, fitted rename.Names) (notes []string, err error) {
	out, err := emit.New(w, n, "BIF", model.Labels|model.Comments|model.Positions)
	if err != nil {
		return nil, err
	}
	title := cmp.Or(n.Name, "unknown")
	if rename.Identifier(title) != title {
		title = quote(title)
	}
	out.Print("network ", title, " {\n")
	writeProperty(out, "comment", n.Comment)
	out.Print("}\n")

	names, states := make([]string, len(n.Variables)), make([][]string, len(n.Variables))
	for i := range n.Variables {
		v := &n.Variables[i]
		names[i] = token(fitted.Variables[i])
		states[i] = rename.Each(fitted.States[i], token)
		writeVariable(out, v, names[i], emit.Label(v, fitted.Variables[i]), states[i])
	}
	out.Probabilities(names, states, "", "  table ")
	return out.Finish(fitted.Notes...)
}

func writeVariable(out *emit.Writer, v *model.Variable, name, label string, states []string) {
	out.Print("variable ", name, " {\n  type discrete [ ", strconv.Itoa(len(states)), " ] { ", strings.Join(states, ", "), " };\n")
	writeProperty(out, "label", label)
	writeProperty(out, "comment", v.Comment)
	if p := v.Position; p != nil {
		out.Print("  property position = (")
		out.Numbers([]float64{p.X, p.Y}, ", ")
		out.Print(");\n")
	}
	out.Print("}\n")
}

func writeProperty(out *emit.Writer, key, text string) {
	if text != "" {
		out.Print("  property ", key, " = ", quote(text), ";\n")
	}
}

// token leaves a name bare if it can, because bnlearn and pyAgrum do not read quotes.
func token(name string) string {
	if rename.IsIdentifier(name, "_") {
		return name
	}
	splits := func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }
	if strings.ContainsAny(name, syntax.Punctuation+`"`) || strings.ContainsFunc(name, splits) ||
		strings.Contains(name, "//") || strings.Contains(name, "/*") {
		return quote(name)
	}
	return name
}

// quote also escapes what ends a property in bnlearn and pyAgrum, even inside a string.
func quote(text string) string { return propertyEnds.Replace(lex.Quote(text)) }

var propertyEnds = strings.NewReplacer(";", `\073`, "//", `\057\057`)
