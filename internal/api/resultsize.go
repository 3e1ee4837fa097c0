package api

import (
	"github.com/juncture/juncture/jtree"
	"github.com/juncture/juncture/model"
)

// A Sized request can be short and still have a huge result, so a server asks before it answers.
type Sized interface {
	// ResultBytes estimates the memory of the result and its JSON, leaving out what grows only as the model does.
	ResultBytes(n *model.Network) float64
}

// The bytes of a result's parts, apart from names.
const (
	bytesPerCase     = 256
	bytesPerVariable = 80
	bytesPerNumber   = 64
)

// ResultBytes counts the joint.
func (r *InferRequest) ResultBytes(n *model.Network) float64 {
	if len(r.Joint) == 0 {
		return 0
	}
	cells := 1.0
	for _, v := range namedOrAll(n, r.Joint) {
		cells *= float64(len(v.States))
	}
	return bytesPerNumber * min(cells, jtree.MaxJointSize)
}

// ResultBytes counts the ranked states.
func (r *MapRequest) ResultBytes(n *model.Network) float64 {
	if r.Top <= 1 {
		return 0
	}
	bytes, states := bytesPerCase+8*len(n.Variables), 1.0
	for _, v := range namedOrAll(n, r.Over) {
		longest := 0
		for _, state := range v.States {
			longest = max(longest, len(state))
		}
		bytes, states = bytes+bytesPerVariable+2*(len(v.Name)+longest), states*float64(len(v.States))
	}
	return float64(bytes) * min(float64(r.Top), states)
}

// ResultBytes counts every case's marginals.
func (r *BatchRequest) ResultBytes(n *model.Network) float64 {
	bytes := bytesPerCase
	for _, v := range namedOrAll(n, r.Targets) {
		bytes += bytesPerVariable + 2*len(v.Name)
		for _, state := range v.States {
			bytes += bytesPerNumber + 2*len(state)
		}
	}
	return float64(bytes) * float64(len(r.Cases))
}

// ResultBytes counts the bars and the changes, each of which names all of its parameter's parents.
func (r *ExplainRequest) ResultBytes(n *model.Network) float64 {
	const bytesPerBar = 1024
	cells, widest, lists := 0, 0, 0.0
	for i := range n.Variables {
		v := &n.Variables[i]
		cells, widest = cells+len(v.Table), max(widest, len(v.Parents))
		for p := 0; v.NoisyMax != nil && p < len(v.Parents); p++ {
			cells += len(v.NoisyMax.Effects[p])
		}
	}
	for _, f := range n.Factors {
		cells, widest = cells+len(f.Values), max(widest, len(f.Scope))
	}
	if !r.All {
		cells = min(cells, r.Top)
	}
	if r.Asks(SensitivityPart) {
		lists++
	}
	if r.Wanted != nil {
		lists++
	}
	return lists * float64(cells) * float64(bytesPerBar+2*bytesPerVariable*widest)
}

// namedOrAll returns nothing if a name is unknown, which answering reports.
func namedOrAll(n *model.Network, names []string) (variables []model.Variable) {
	if len(names) == 0 {
		return n.Variables
	}
	named, _ := n.FindAll(names)
	for _, v := range named {
		variables = append(variables, n.Variables[v])
	}
	return variables
}
