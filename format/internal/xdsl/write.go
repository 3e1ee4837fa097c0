package xdsl

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/juncture/juncture/format/internal/emit"
	"github.com/juncture/juncture/format/internal/rename"
	"github.com/juncture/juncture/format/internal/xmltree"
	"github.com/juncture/juncture/model"
)

type writer struct {
	*xmltree.Writer
	n        *model.Network
	names    rename.Names
	reversed []bool // by variable: its states are written last to first
}

// Write writes a Bayesian network or an influence diagram, with each node after its
// parents. The notes say what was renamed, reordered or left out.
func Write(out io.Writer, n *model.Network) (notes []string, err error) {
	const handles = model.Decisions | model.UtilitySums | model.Labels | model.Comments | model.Positions
	if notes, err = emit.Check(n, "XDSL", handles, func(v *model.Variable) bool { return elementOf(v) != "cpt" }); err != nil {
		return nil, err
	}
	w := writer{n: n, names: rename.Network(n, identifier, identifier), reversed: make([]bool, len(n.Variables))}
	for i := range n.Variables {
		switch v := &n.Variables[i]; {
		case len(v.States) == 1:
			return nil, fmt.Errorf("variable %q has one state, and XDSL needs at least two", v.Name)
		case v.NoisyMax == nil:
		case !staysCompact(v):
			notes = append(notes, fmt.Sprintf("%q is written as a full table: a noisy-MAX in XDSL needs a state without effect in each parent", v.Name))
		case !v.NoisyMax.FirstStrongest:
			w.reversed[i] = true
			notes = append(notes, fmt.Sprintf("states of %q are listed in reverse: a noisy-MAX in XDSL starts with the strongest", v.Name))
		}
	}
	w.Writer = xmltree.NewWriter(out)
	w.Open("smile", "version", "1.0", "id", identifier(cmp.Or(n.Name, unnamed)))
	w.Open("nodes")
	for _, v := range n.TopologicalOrder() {
		if err := w.node(v); err != nil {
			return nil, err
		}
	}
	w.Close()
	if err := w.extensions(); err != nil {
		return nil, err
	}
	return append(notes, w.names.Notes...), w.Finish()
}

func (w *writer) node(index int) error {
	v := &w.n.Variables[index]
	element := elementOf(v)
	w.Open(element, "id", w.names.Variables[index])
	for _, state := range arrange(w, w.names.States[index], index) {
		w.Empty("state", "id", state)
	}
	if len(v.Parents) > 0 {
		w.Text("parents", pick(w.names.Variables, v.Parents))
	}
	switch element {
	case "cpt":
		table, err := w.n.FullTable(index)
		if err != nil {
			return err
		}
		w.Floats("probabilities", arrange(w, table, append(slices.Clip(v.Parents), index)...))
	case "deterministic":
		w.Text("resultingstates", pick(w.names.States[index], arrange(w, v.Function, v.Parents...)))
	case "noisymax":
		w.noisyMax(index)
	case "utility":
		w.Floats("utilities", arrange(w, v.Table, v.Parents...))
	case "mau":
		weights := v.Combination.Weights
		if weights == nil {
			weights = slices.Repeat([]float64{1}, len(v.Parents))
		}
		w.Floats("weights", weights)
	}
	w.Close()
	return nil
}

func elementOf(v *model.Variable) string {
	switch {
	case v.Kind == model.Decision:
		return "decision"
	case v.Combination != nil:
		return "mau"
	case v.Kind == model.Utility:
		return "utility"
	case v.Function != nil:
		return "deterministic"
	case staysCompact(v):
		return "noisymax"
	}
	return "cpt"
}

// pick lists some of the names, with spaces between them.
func pick(names []string, indices []int) string {
	picked := make([]string, len(indices))
	for i, index := range indices {
		picked[i] = names[index]
	}
	return strings.Join(picked, " ")
}

// place returns where a state of v stands in the file.
func (w *writer) place(v, state int) int {
	if w.reversed[v] {
		return len(w.n.Variables[v].States) - 1 - state
	}
	return state
}

// arrange returns a table over scope in the file's order of states.
func arrange[T any](w *writer, table []T, scope ...int) []T {
	stride := 1
	for _, v := range slices.Backward(scope) {
		card := len(w.n.Variables[v].States)
		if w.reversed[v] {
			before := table
			table = make([]T, len(before))
			for i := range table {
				state := i / stride % card
				table[i+(w.place(v, state)-state)*stride] = before[i]
			}
		}
		stride *= card
	}
	return table
}

// identifier is the rule for SMILE's identifiers: a letter, then letters, digits
// and underscores, where all characters beyond ASCII count as letters.
func identifier(name string) string {
	letter := func(r rune) bool {
		return unicode.IsLetter(r) || r >= utf8.RuneSelf && unicode.IsPrint(r)
	}
	name = strings.Map(func(r rune) rune {
		if letter(r) || unicode.IsDigit(r) {
			return r
		}
		return '_'
	}, name)
	if first, _ := utf8.DecodeRuneInString(name); !letter(first) {
		return "x" + name
	}
	return name
}
