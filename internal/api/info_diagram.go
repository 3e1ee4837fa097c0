package api

import (
	"context"
	"slices"

	"github.com/juncture/juncture/graph"
	"github.com/juncture/juncture/model"
)

// A DiagramInfo describes an influence diagram.
type DiagramInfo struct {
	Name       string         `json:"name"`
	Kind       string         `json:"kind"`
	Variables  int            `json:"variables"`
	Arcs       int            `json:"arcs"`
	Parameters int            `json:"parameters"` // the free probabilities, and all utilities
	Chance     int            `json:"chance"`
	Utilities  int            `json:"utilities"`
	Decisions  []DecisionInfo `json:"decisions"` // in an order that the diagram allows

	// LimitedMemory says that each decision knows only what it observes.
	LimitedMemory bool `json:"limited_memory"`

	// The tree has a probability and a utility in each cell. It is a strong one, unless memory is limited.
	TreeSize
}

// A DecisionInfo describes one decision.
type DecisionInfo struct {
	Name     string   `json:"name"`
	Options  []string `json:"options"`
	Observes []string `json:"observes"`
}

func describeDiagram(ctx context.Context, n *model.Network, opt graph.Options) (*DiagramInfo, error) {
	info := &DiagramInfo{Name: n.Name, Kind: InfluenceDiagram, Variables: len(n.Variables), Decisions: []DecisionInfo{}}
	info.LimitedMemory = n.LimitedMemory
	var scopes [][]int
	for i := range n.Variables {
		v := &n.Variables[i]
		info.Arcs, info.Parameters = info.Arcs+len(v.Parents), info.Parameters+freeParameters(v)
		switch v.Kind {
		case model.Chance:
			info.Chance++
		case model.Utility:
			info.Utilities++
		}
		if v.Kind != model.Decision || v.Allowed != nil || n.LimitedMemory { // a policy is then a table like any other
			scopes = append(scopes, append(slices.Clip(v.Parents), i))
		}
	}
	order := n.DecisionOrder
	if order == nil {
		order = slices.DeleteFunc(slices.Clone(n.TopologicalOrder()), func(v int) bool { return n.Variables[v].Kind != model.Decision })
	}
	opt.Stages = make([]int, len(n.Variables)) // the latest is removed first
	for i, d := range order {
		decision := DecisionInfo{Name: n.Variables[d].Name, Options: n.Variables[d].States, Observes: []string{}}
		opt.Stages[d] = 2*(len(order)-i) - 1
		for _, seen := range n.Variables[d].Parents {
			opt.Stages[seen] = max(opt.Stages[seen], opt.Stages[d]+1)
			decision.Observes = append(decision.Observes, n.Variables[seen].Name)
		}
		info.Decisions = append(info.Decisions, decision)
	}
	if n.LimitedMemory {
		opt.Stages = nil
	}
	return info, info.measure(ctx, n, scopes, 16, opt)
}
