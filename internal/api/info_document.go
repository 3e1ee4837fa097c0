package api

import (
	"context"
	"math"
	"slices"

	"github.com/juncture/juncture"
	"github.com/juncture/juncture/decision/tree"
	"github.com/juncture/juncture/format"
	"github.com/juncture/juncture/graph"
	"github.com/juncture/juncture/mdp"
	"github.com/juncture/juncture/model"
)

// The kinds of model.
const (
	Bayesian         = "bayesian"
	Markov           = "markov"
	InfluenceDiagram = "influence-diagram"
	TwoSlice         = "two-slice"
	BeliefFunctions  = "belief-functions"
	DecisionTree     = "decision-tree"
	MDP              = "mdp"
	POMDP            = "pomdp"
)

// Kind returns the kind of model that a document holds.
func Kind(doc *format.Document) string {
	switch {
	case doc.POMDP != nil:
		return POMDP
	case doc.MDP != nil:
		return MDP
	case doc.Beliefs != nil:
		return BeliefFunctions
	case doc.Tree != nil:
		return DecisionTree
	case len(doc.Network.Temporal) > 0:
		return TwoSlice
	case doc.Network.IsDiagram():
		return InfluenceDiagram
	case doc.Network.Markov:
		return Markov
	}
	return Bayesian
}

// Describe measures a model of any kind without solving it. It gives an [*InfoResult], for which it calls
// compile, or a [*DiagramInfo], [*TwoSliceInfo], [*BeliefInfo], [*TreeInfo] or [*ProcessInfo].
func Describe(ctx context.Context, doc *format.Document, compile func() (*juncture.Model, error), opt graph.Options) (any, error) {
	switch Kind(doc) {
	case MDP, POMDP:
		return describeProcess(doc), nil
	case DecisionTree:
		info := &TreeInfo{Name: doc.Name, Kind: DecisionTree}
		info.add(doc.Tree, 0)
		return info, nil
	case BeliefFunctions:
		return describeBeliefs(ctx, doc, opt)
	case TwoSlice:
		return describeTwoSlices(ctx, doc.Network, opt)
	case InfluenceDiagram:
		return describeDiagram(ctx, doc.Network, opt)
	}
	m, err := compile()
	if err != nil {
		return nil, err
	}
	return new(InfoRequest).Answer(ctx, m)
}

// A TreeSize measures a junction tree. Solvers store no cliques, and usually need far less memory.
type TreeSize struct {
	Width          int     `json:"width"`
	Cliques        int     `json:"cliques"`
	TotalTableSize float64 `json:"total_table_size"`
	MemoryBytes    float64 `json:"memory_bytes"`
}

func (size *TreeSize) measure(ctx context.Context, n *model.Network, scopes [][]int, cellBytes float64, opt graph.Options) error {
	cards := make([]int, len(n.Variables))
	for v := range cards {
		cards[v] = max(len(n.Variables[v].States), 1)
	}
	order, _, err := new(graph.Searcher).Order(ctx, cards, scopes, opt)
	if err != nil {
		return err
	}
	tree := graph.NewJunctionTree(cards, scopes, order)
	for i, clique := range tree.Cliques {
		if cards[clique[0]] > 1 { // a utility is left in a clique of its own
			size.Cliques, size.Width = size.Cliques+1, max(size.Width, len(clique)-1)
			size.TotalTableSize = min(size.TotalTableSize+tree.TableSize(i), math.MaxFloat64/cellBytes)
		}
	}
	size.MemoryBytes = cellBytes * size.TotalTableSize
	return nil
}

// A TwoSliceInfo describes a model over time. Its tree is that of one step.
type TwoSliceInfo struct {
	Name       string `json:"name"`
	Kind       string `json:"kind"`
	Variables  int    `json:"variables"` // in both slices
	Carried    int    `json:"carried"`   // from one step to the next
	Decisions  int    `json:"decisions"`
	Arcs       int    `json:"arcs"`
	Parameters int    `json:"parameters"`
	TreeSize
}

func describeTwoSlices(ctx context.Context, n *model.Network, opt graph.Options) (*TwoSliceInfo, error) {
	info := &TwoSliceInfo{Name: n.Name, Kind: TwoSlice, Variables: len(n.Variables), Carried: len(n.Temporal)}
	scopes := make([][]int, 2) // the beliefs before and after a step
	for _, pair := range n.Temporal {
		scopes[0], scopes[1] = append(scopes[0], pair.Previous), append(scopes[1], pair.Current)
	}
	for i := range n.Variables {
		v := &n.Variables[i]
		info.Arcs, info.Parameters = info.Arcs+len(v.Parents), info.Parameters+freeParameters(v)
		if scopes = append(scopes, append(slices.Clip(v.Parents), i)); v.Kind == model.Decision {
			info.Decisions++
		}
	}
	return info, info.measure(ctx, n, scopes, 8, opt)
}

// A BeliefInfo describes belief functions. Each cell of its tree is one bit of a focal set.
type BeliefInfo struct {
	Name          string `json:"name"`
	Kind          string `json:"kind"`
	Variables     int    `json:"variables"`
	MassFunctions int    `json:"mass_functions"`
	FocalSets     int    `json:"focal_sets"`
	Parameters    int    `json:"parameters"`
	TreeSize
}

func describeBeliefs(ctx context.Context, doc *format.Document, opt graph.Options) (*BeliefInfo, error) {
	m := doc.Beliefs
	info := &BeliefInfo{Name: doc.Name, Kind: BeliefFunctions, Variables: len(m.Frame.Variables), MassFunctions: len(m.Masses)}
	var scopes [][]int
	for _, mass := range m.Masses {
		info.FocalSets, scopes = info.FocalSets+len(mass.Focal), append(scopes, mass.Scope)
	}
	info.Parameters = info.FocalSets - info.MassFunctions
	err := info.measure(ctx, m.Frame, scopes, 1, opt)
	info.MemoryBytes = math.Ceil(info.MemoryBytes / 8)
	return info, err
}

// A TreeInfo describes a decision tree by its forks.
type TreeInfo struct {
	Name      string `json:"name"`
	Kind      string `json:"kind"`
	Decisions int    `json:"decisions"`
	Chance    int    `json:"chance"`
	Leaves    int    `json:"leaves"`
	Depth     int    `json:"depth"`
}

func (info *TreeInfo) add(node *tree.Node, depth int) {
	switch {
	case len(node.Branches) == 0:
		info.Leaves, info.Depth = info.Leaves+1, max(info.Depth, depth)
	case node.Decision:
		info.Decisions++
	default:
		info.Chance++
	}
	for i := range node.Branches {
		info.add(&node.Branches[i], depth+1)
	}
}

// A ProcessInfo describes an MDP or a POMDP, as it is at the first step. A zero is something that it lacks.
type ProcessInfo struct {
	Name         string  `json:"name"`
	Kind         string  `json:"kind"`
	States       int     `json:"states"`
	Ends         int     `json:"ends"` // states in which nothing more can happen
	Actions      int     `json:"actions"`
	Observations int     `json:"observations"`
	Views        int     `json:"views"`
	Transitions  int     `json:"transitions"`
	Changes      int     `json:"changes"`
	Discount     float64 `json:"discount"`
	Horizon      int     `json:"horizon"`
	Costs        bool    `json:"costs"`
	MemoryBytes  float64 `json:"memory_bytes"` // of the model itself
}

func describeProcess(doc *format.Document) *ProcessInfo {
	m := doc.MDP
	info := &ProcessInfo{
		Name: m.Name, Kind: Kind(doc), States: m.States.Len(), Actions: m.Actions.Len(), Transitions: len(m.Next),
		Discount: m.Discount, Horizon: m.Horizon, Costs: m.Costs,
		MemoryBytes: float64(12*len(m.First) + 16*len(m.Action) + 12*len(m.Next) + 8*len(m.Paid)),
	}
	for s := range info.States {
		if m.Ended(s) {
			info.Ends++
		}
		if m.Action[m.First[s]] == mdp.Stop {
			info.Transitions--
		}
	}
	for range m.Changes {
		info.Changes++
	}
	if h := doc.POMDP; h != nil {
		info.Observations, info.Views = h.Observations.Len(), h.Views.Len()
		info.MemoryBytes += float64(4*len(h.SeenRow) + 12*len(h.Seen))
	}
	return info
}
