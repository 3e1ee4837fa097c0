package approx

import (
	"errors"
	"math"
	"slices"

	"github.com/juncture/juncture/internal/kernel"
	"github.com/juncture/juncture/internal/program"
	"github.com/juncture/juncture/internal/support"
	"github.com/juncture/juncture/model"
)

// errImpossible says that the evidence is proved to have probability zero.
var errImpossible = errors.New("the evidence is impossible")

var minusInf = math.Inf(-1)

// A problem is what the evidence leaves of a model: the variables that still
// have a choice, numbered from 0, and tables over their live states.
type problem struct {
	sizes   []int // by variable: its live states, two or more
	origins []int // by variable: its index in the model
	summed  []bool
	// The first variables are barren: no evidence lies on or below them. Each is in
	// its own conditional table, and otherwise only in those of earlier variables.
	barren   int
	factors  []factor
	constant float64 // the logarithm of the tables that have no variable left

	// In the model's terms, the states that the evidence leaves. Only a whole query's problem has them.
	domains *support.Domains
	live    [][]int32
}

// A table holds logarithms, with the last variable of its scope running fastest.
type table struct {
	scope []int
	logs  []float64
}

// A factor is one of the model's own tables.
type factor struct {
	table
	values []float64
}

func (f *factor) hasZero() bool { return slices.Contains(f.values, 0) }

// newProblem makes the problem of the given variables, in that order, under
// the given tables. A variable that is not listed must have one live state.
func newProblem(cards []int, live [][]int32, variables []int, tables []model.Factor) *problem {
	p := &problem{origins: variables, sizes: make([]int, len(variables)), summed: make([]bool, len(variables))}
	place, held := make([]int, len(cards)), make([]bool, len(variables))
	for i, v := range variables {
		place[v], p.sizes[i] = i, len(live[v])
	}
	for _, t := range tables {
		f := restrict(t, cards, live, place)
		if len(f.Scope) == 0 {
			p.constant += program.NumberOf(f.Values[0]).Log()
			continue
		}
		for _, v := range f.Scope {
			held[v] = true
		}
		p.add(f)
	}
	for v, size := range p.sizes {
		if !held[v] {
			p.add(model.Factor{Scope: []int{v}, Values: slices.Repeat([]float64{1}, size)})
		}
	}
	return p
}

func (p *problem) add(f model.Factor) {
	logs := make([]float64, len(f.Values))
	for i, value := range f.Values {
		logs[i] = program.NumberOf(value).Log()
	}
	p.factors = append(p.factors, factor{table{f.Scope, logs}, f.Values})
}

// restrict returns the part of f in which each variable takes its live states.
// Those that have several are renamed by place, and the others left out.
func restrict(f model.Factor, cards []int, live [][]int32, place []int) model.Factor {
	part, cells := model.Factor{Values: f.Values}, 1
	for _, v := range f.Scope {
		if cells *= len(live[v]); len(live[v]) > 1 {
			part.Scope = append(part.Scope, place[v])
		}
	}
	if cells < len(f.Values) {
		source := program.Source{Scope: f.Scope, Strides: strides(f.Scope, cards)}
		part.Values = make([]float64, cells)
		for i, at := range source.Offsets(f.Scope, live) {
			part.Values[i] = f.Values[at]
		}
	}
	return part
}

func strides(scope, sizes []int) []int {
	out, stride := make([]int, len(scope)), 1
	for i, v := range slices.Backward(scope) {
		out[i] = stride
		stride *= sizes[v]
	}
	return out
}

// allStates lists every state of every variable.
func (p *problem) allStates() [][]int32 {
	live := make([][]int32, len(p.sizes))
	var states []int32
	for v, size := range p.sizes {
		for len(states) < size {
			states = append(states, int32(len(states)))
		}
		live[v] = states[:size]
	}
	return live
}

// whole returns p with its barren variables treated like any other.
func (p *problem) whole() *problem {
	q := *p
	q.barren = 0
	return &q
}

// isCore reports whether no variable of the scope is barren.
func (p *problem) isCore(scope []int) bool { return slices.Min(scope) >= p.barren }

// holders lists, for each variable that is not barren, the factors that have it and no barren variable.
func (p *problem) holders() [][]int {
	holders := make([][]int, len(p.sizes))
	for i, f := range p.factors {
		if p.isCore(f.scope) {
			for _, v := range f.scope {
				holders[v] = append(holders[v], i)
			}
		}
	}
	return holders
}

// starts says where each variable's states begin in a list of all states, and ends with their number.
func (p *problem) starts() []int {
	first := make([]int, len(p.sizes)+1)
	for v, size := range p.sizes {
		first[v+1] = first[v] + size
	}
	return first
}

// cells counts the entries of the factors.
func (p *problem) cells() (cells float64) {
	for _, f := range p.factors {
		cells += float64(len(f.logs))
	}
	return cells
}

// at returns the table's entry at a state of all variables.
func (t *table) at(sizes []int, state []uint16) float64 {
	at := 0
	for _, v := range t.scope {
		at = at*sizes[v] + int(state[v])
	}
	return t.logs[at]
}

// logWeight returns the logarithm of the product of all tables at a state.
func (p *problem) logWeight(state []uint16) float64 {
	total := p.constant
	for i := range p.factors {
		total += p.factors[i].at(p.sizes, state)
	}
	return total
}

// tolerance is how far rounding may have moved a sum of the problem's logarithms that comes to about total.
func (p *problem) tolerance(total float64) float64 {
	return 1e-12 * (math.Abs(total) + math.Abs(p.constant) + float64(len(p.factors)))
}

// exponentials sets out to the exponentials of the logarithms, scaled to sum to 1, unless all
// are -Inf. Before that they summed to sum times e^top.
func exponentials(out, logs []float64) (top, sum float64) {
	top = minusInf
	for _, log := range logs {
		if log > top {
			top = log
		}
	}
	if top == minusInf {
		return top, 1
	}
	for i, log := range logs {
		out[i] = log - top
	}
	kernel.Exp(out, out, 1, 1)
	for _, x := range out {
		sum += x
	}
	scale := 1 / sum
	for i := range out {
		out[i] *= scale
	}
	return top, sum
}

// logSum returns the logarithm of the sum of the exponentials.
func logSum(logs []float64) float64 {
	top, sum := exponentials(make([]float64, len(logs)), logs)
	return top + math.Log(sum)
}
