package uai

import (
	"io"
	"slices"
	"strconv"

	"github.com/juncture/juncture/format/internal/emit"
	"github.com/juncture/juncture/model"
)

// Write writes a Markov network, or a Bayesian network with compact variables
// as full tables. The notes say what was left out.
func Write(w io.Writer, n *model.Network) (notes []string, err error) {
	out, err := emit.New(w, n, "UAI", model.MarkovFactors)
	if err != nil {
		return nil, err
	}
	heading, factors := "MARKOV", n.Factors
	if !n.Markov {
		heading, factors = "BAYES", make([]model.Factor, len(n.Variables))
		for v := range factors {
			factors[v] = model.Factor{Scope: append(slices.Clip(n.Variables[v].Parents), v), Values: out.Table(v)}
		}
	}
	out.Print(heading, "\n", strconv.Itoa(len(n.Variables)))
	before := "\n"
	for v := range n.Variables {
		out.Print(before, strconv.Itoa(len(n.Variables[v].States)))
		before = " "
	}
	out.Print("\n", strconv.Itoa(len(factors)), "\n")
	for _, f := range factors {
		out.Print(strconv.Itoa(len(f.Scope)))
		for _, v := range f.Scope {
			out.Print(" ", strconv.Itoa(v))
		}
		out.Print("\n")
	}
	for _, f := range factors {
		writeTable(out, n, f)
	}
	if hasNames(n) {
		notes = append(notes, "variables and states are renamed by their index from 0: UAI has no place for names")
	}
	return out.Finish(notes...)
}

func writeTable(out *emit.Writer, n *model.Network, f model.Factor) {
	width := 1
	if len(f.Scope) > 0 {
		width = len(n.Variables[f.Scope[len(f.Scope)-1]].States)
	}
	out.Print("\n", strconv.Itoa(len(f.Values)), "\n")
	for row := range slices.Chunk(f.Values, width) {
		out.Print(" ")
		out.Numbers(row, " ")
		out.Print("\n")
	}
}

func hasNames(n *model.Network) bool {
	for v := range n.Variables {
		if n.Variables[v].Name != strconv.Itoa(v) {
			return true
		}
		for s, state := range n.Variables[v].States {
			if state != strconv.Itoa(s) {
				return true
			}
		}
	}
	return false
}
