package native

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/juncture/juncture/format/internal/lex"
	"github.com/juncture/juncture/format/internal/yamltree"
	"github.com/juncture/juncture/model"
)

type writer struct {
	*yamltree.Writer
	n         *model.Network
	qualified [][]string // by variable: the keys of its states among several parents
	omitZeros bool       // there are too few to pass the limit on what a file implies
}

// WriteYAML writes all of a model, so there are never any notes. It fails
// with [model.ErrLimit] if the file would be too big to read again.
func WriteYAML(out io.Writer, n *model.Network) (notes []string, err error) {
	return nil, write(out, yamltree.NewYAML(), n)
}

// WriteJSON is [WriteYAML] for JSON.
func WriteJSON(out io.Writer, n *model.Network) (notes []string, err error) {
	return nil, write(out, yamltree.NewJSON(), n)
}

func write(out io.Writer, tree *yamltree.Writer, n *model.Network) error {
	cells := countCells(n)
	tooBig := fmt.Errorf("%w: the model's %d entries are too many for YAML or JSON; XMLBIF and UAI hold more", model.ErrLimit, cells)
	if cells > yamltree.MaxMarks+lex.MaxImplied {
		return tooBig
	}
	w := writer{Writer: tree, n: n, qualified: make([][]string, len(n.Variables)), omitZeros: cells <= lex.MaxImplied}
	h := header{directedNetwork, n.Name, n.Comment}
	if n.Markov {
		h.kind = markovNetwork
	}
	h.write(tree)
	if len(n.DecisionOrder) > 0 {
		w.Texts("decision_order", w.names(n.DecisionOrder))
	}
	if n.LimitedMemory {
		w.Text("memory", "limited")
	}
	if len(n.Temporal) > 0 {
		w.Open("previous")
		for _, pair := range n.Temporal {
			w.Text(n.Variables[pair.Current].Name, n.Variables[pair.Previous].Name)
		}
		w.Close()
	}
	w.Open("variables")
	for v := range n.Variables {
		w.variable(&n.Variables[v])
	}
	w.Close()
	if n.Markov {
		w.OpenList("factors")
		for _, f := range n.Factors {
			w.factor(f)
		}
	}
	if cells > w.Len()+lex.MaxImplied {
		return tooBig
	}
	return w.Finish(out)
}

func countCells(n *model.Network) (cells int) {
	for i := range n.Variables {
		v := &n.Variables[i]
		cells += len(v.Table) + len(v.Function) + len(v.Allowed) + len(v.Counts)
		if v.NoisyMax != nil {
			for _, effects := range v.NoisyMax.Effects {
				cells += len(effects)
			}
		}
	}
	for _, f := range n.Factors {
		cells += len(f.Values)
	}
	return cells
}

func (w *writer) variable(v *model.Variable) {
	w.Open(v.Name)
	if v.Kind != model.Chance {
		w.Text("kind", v.Kind.String())
	}
	writeText(w.Writer, "label", v.Label)
	writeText(w.Writer, "comment", v.Comment)
	if v.Position != nil {
		w.Numbers("position", []float64{v.Position.X, v.Position.Y})
	}
	if v.Kind != model.Utility {
		w.Texts("states", v.States)
	}
	if len(v.Cuts) > 0 {
		w.Numbers("cuts", v.Cuts)
	}
	switch c := v.Combination; {
	case v.NoisyMax != nil:
		w.noisyMax(v)
	case c == nil:
		w.tables(v)
	case c.Product:
		w.Texts("product", w.names(v.Parents))
	case c.Weights == nil:
		w.Texts("sum", w.names(v.Parents))
	default:
		w.NamedNumbers("sum", w.names(v.Parents), c.Weights)
	}
	w.Close()
}

// tables writes the parents of v and all that has a row for each of their configurations.
func (w *writer) tables(v *model.Variable) {
	if len(v.Parents) > 0 {
		w.Texts("parents", w.names(v.Parents))
	}
	width := len(v.States)
	switch {
	case v.Kind == model.Utility:
		w.rows("table", v.Parents, func(key string, row int) { w.Number(key, v.Table[row]) })
	case v.Table != nil:
		w.rows("table", v.Parents, func(key string, row int) { w.distribution(key, v.States, v.Table[row*width:][:width]) })
	case v.Function != nil:
		w.rows("function", v.Parents, func(key string, row int) { w.Text(key, v.States[v.Function[row]]) })
	case v.Allowed != nil:
		w.rows("allowed", v.Parents, func(key string, row int) {
			var options []string
			for s, option := range v.States {
				if v.Allowed[row*width+s] {
					options = append(options, option)
				}
			}
			w.Texts(key, options)
		})
	}
	if v.Counts != nil {
		w.rows("counts", v.Parents, func(key string, row int) { w.Number(key, v.Counts[row]) })
	}
}

func (w *writer) noisyMax(v *model.Variable) {
	m, width := v.NoisyMax, len(v.States)
	none, strongest := noEffect(width, m.FirstStrongest), width-1
	if m.FirstStrongest {
		strongest = 0
	}
	effect := func(key string, row []float64) {
		switch {
		case slices.Equal(row, none):
		case width == 2 && row[1-strongest] == 1-row[strongest]:
			w.Number(key, row[strongest])
		default:
			w.distribution(key, v.States, row)
		}
	}
	w.Open("noisy_max")
	w.Text("strongest", v.States[strongest])
	effect("leak", m.Leak)
	w.Open("causes")
	for i, parent := range v.Parents {
		w.rows(w.n.Variables[parent].Name, []int{parent}, func(key string, row int) { effect(key, m.Effects[i][row*width:][:width]) })
	}
	w.Close()
	w.Close()
}

func (w *writer) factor(f model.Factor) {
	w.OpenItem()
	w.Texts("scope", w.names(f.Scope))
	if last := len(f.Scope) - 1; last < 0 {
		w.Number("table", f.Values[0])
	} else {
		width := len(w.n.Variables[f.Scope[last]].States)
		w.rows("table", f.Scope[:last], func(key string, row int) { w.Numbers(key, f.Values[row*width:][:width]) })
	}
	w.Close()
}

// distribution names the possible states of a row that is mostly zeros, and lists any other row.
func (w *writer) distribution(key string, states []string, row []float64) {
	const sparse = 5 // states for each possible one
	names, numbers := make([]string, 0, 16), make([]float64, 0, 16)
	for s, p := range row {
		if p == 0 {
			continue
		}
		if !w.omitZeros || (len(names)+1)*sparse > len(row) {
			w.Numbers(key, row)
			return
		}
		names, numbers = append(names, states[s]), append(numbers, p)
	}
	w.NamedNumbers(key, names, numbers)
}

// rows writes one level of keys for each parent, and calls write for each row.
func (w *writer) rows(key string, parents []int, write func(key string, row int)) {
	var descend func(key string, rest []int, row int)
	descend = func(key string, rest []int, row int) {
		if len(rest) == 0 {
			write(key, row)
			return
		}
		keys := w.n.Variables[rest[0]].States
		if len(parents) > 1 {
			keys = w.qualify(rest[0])
		}
		w.Open(key)
		for s, key := range keys {
			descend(key, rest[1:], row*len(keys)+s)
		}
		w.Close()
	}
	descend(key, parents, 0)
}

// qualify returns keys like "rain=yes", unless one could be taken for the name of a state.
func (w *writer) qualify(v int) []string {
	if w.qualified[v] == nil {
		prefix, states := w.n.Variables[v].Name+"=", w.n.Variables[v].States
		w.qualified[v] = slices.Clone(states)
		if !slices.ContainsFunc(states, func(state string) bool { return strings.HasPrefix(state, prefix) }) {
			for s, state := range states {
				w.qualified[v][s] = prefix + state
			}
		}
	}
	return w.qualified[v]
}

func (w *writer) names(variables []int) []string {
	names := make([]string, len(variables))
	for i, v := range variables {
		names[i] = w.n.Variables[v].Name
	}
	return names
}
