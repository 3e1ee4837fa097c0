package api

import (
	"context"
	"math"

	"github.com/juncture/juncture"
	"github.com/juncture/juncture/jtree"
	"github.com/juncture/juncture/model"
)

// An InfoRequest asks for a model's size and the cost of inference in it.
type InfoRequest struct{}

// An InfoResult describes a model. The costs are those of all marginals with no evidence.
type InfoResult struct {
	Name       string `json:"name"`
	Kind       string `json:"kind"`
	Variables  int    `json:"variables"`
	Arcs       int    `json:"arcs"`
	Factors    int    `json:"factors"`    // of a Markov network
	Parameters int    `json:"parameters"` // the free ones, or all entries of a Markov network's factors

	Width          int     `json:"width"`
	Cliques        int     `json:"cliques"`
	TotalTableSize float64 `json:"total_table_size"`
	MultiplyAdds   float64 `json:"multiply_adds"`
	MemoryBytes    float64 `json:"memory_bytes"`
	// Methods compares the architectures, with no help from barren variables or zeros.
	Methods []jtree.Cost `json:"methods"`
}

// Answer plans the propagation without running it.
func (*InfoRequest) Answer(ctx context.Context, m *juncture.Model) (*InfoResult, error) {
	stats, err := m.Tree().Stats(ctx)
	if err != nil {
		return nil, err
	}
	n := m.Network()
	info := &InfoResult{
		Name: n.Name, Kind: Bayesian, Variables: len(n.Variables), Factors: len(n.Factors),
		Width: stats.Width, Cliques: stats.Cliques,
		// JSON has no infinity, which the costs of a hopeless model reach.
		TotalTableSize: min(stats.TotalTableSize, math.MaxFloat64),
		MultiplyAdds:   min(stats.MultiplyAdds, math.MaxFloat64),
		MemoryBytes:    min(stats.MemoryBytes, math.MaxFloat64),
	}
	if info.Methods, err = m.Tree().Costs(ctx); err != nil {
		return nil, err
	}
	if n.Markov {
		info.Kind = Markov
	}
	for _, factor := range n.Factors {
		info.Parameters += len(factor.Values)
	}
	for v := range n.Variables {
		info.Arcs += len(n.Variables[v].Parents)
		info.Parameters += freeParameters(&n.Variables[v])
	}
	return info, nil
}

// freeParameters counts the probabilities that v stores, less one in each row, or its utilities.
func freeParameters(v *model.Variable) int {
	entries := len(v.Table)
	if v.Kind == model.Utility {
		return entries
	}
	if v.NoisyMax != nil {
		entries = len(v.NoisyMax.Leak)
		for _, effect := range v.NoisyMax.Effects {
			entries += len(effect)
		}
	}
	return entries - entries/len(v.States)
}
