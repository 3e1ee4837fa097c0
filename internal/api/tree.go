package api

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/juncture/juncture"
	"github.com/juncture/juncture/decision"
	"github.com/juncture/juncture/decision/tree"
	"github.com/juncture/juncture/format"
)

// A TreeResult is a decision tree that has been rolled back.
type TreeResult struct {
	ExpectedUtility     float64             `json:"expected_utility"`
	CertaintyEquivalent *float64            `json:"certainty_equivalent,omitempty"` // under a utility of money
	Memory              string              `json:"memory"`
	Exact               bool                `json:"exact"`
	Next                juncture.Assignment `json:"next,omitempty"`
	Policies            []TreePolicy        `json:"policies"`
	RiskProfile         []decision.Outcome  `json:"risk_profile,omitempty"`
	Tree                TreeNode            `json:"tree"`
	SolveSeconds        float64             `json:"solve_seconds"`

	Solution *tree.Solution `json:"-"`
}

// A TreePolicy is the choice at one decision that the strategy can lead to.
type TreePolicy struct {
	Decision string   `json:"decision"`
	After    []string `json:"after"` // the branches from the root
	Choose   string   `json:"choose"`
}

// A TreeNode is a [tree.Valued].
type TreeNode struct {
	Branch      string     `json:"branch,omitempty"`
	Probability *float64   `json:"probability,omitempty"`
	Payoff      float64    `json:"payoff,omitempty"`
	Value       *float64   `json:"value"` // nil for ruin
	Best        bool       `json:"best,omitempty"`
	Decision    string     `json:"decision,omitempty"`
	Chance      string     `json:"chance,omitempty"`
	Branches    []TreeNode `json:"branches,omitempty"`
}

// AnswerTree rolls back a document's tree, or the one that its diagram expands to, from where the
// findings lead. Of the rest of the request it uses the order, the utility and the risk profile.
func (r *DecideRequest) AnswerTree(ctx context.Context, doc *format.Document, opt tree.Options) (*TreeResult, error) {
	started := time.Now()
	if len(r.Likelihoods)+len(r.Jeffrey)+len(r.Interventions) > 0 {
		return nil, errors.New("a decision tree takes only findings, which give a path from its root")
	}
	root, err := r.tree(ctx, doc, opt)
	if err != nil {
		return nil, err
	}
	if root, err = root.After(r.Findings); err != nil {
		return nil, err
	}
	solution, err := tree.RollBack(root, r.Utility)
	if err != nil {
		return nil, err
	}
	result := &TreeResult{ExpectedUtility: solution.ExpectedUtility, Memory: "no-forgetting", Exact: true, Policies: []TreePolicy{}, Solution: solution}
	if !r.Utility.Neutral() {
		result.CertaintyEquivalent = &solution.CertaintyEquivalent
	}
	if r.RiskProfile {
		result.RiskProfile = solution.RiskProfile()
	}
	if result.Tree = result.describe(&solution.Root, []string{}); root.Decision && len(root.Branches) > 0 {
		result.Next = juncture.Assignment{{Variable: root.Name, State: result.Policies[0].Choose}}
	}
	result.SolveSeconds = time.Since(started).Seconds()
	return result, nil
}

func (r *DecideRequest) tree(ctx context.Context, doc *format.Document, opt tree.Options) (*tree.Node, error) {
	switch {
	case r.Forgets(doc.Network):
		return nil, errors.New("a decision tree forgets nothing, so it cannot stand for a diagram with limited memory")
	case doc.Tree != nil && r.Order != nil:
		return nil, errors.New("a decision tree has its own order")
	case doc.Tree != nil:
		return doc.Tree, nil
	}
	n, err := doc.AsNetwork()
	if err != nil {
		return nil, err
	}
	if n.LimitedMemory { // which the request sets aside
		remembering := *n
		remembering.LimitedMemory, n = false, &remembering
	}
	opt.Order, opt.Curve = r.Order, r.Utility
	root, err := tree.Expand(ctx, n, opt)
	if open, ok := errors.AsType[*decision.OrderError](err); ok {
		return nil, fmt.Errorf("no path orders the decisions %q and %q, and a tree needs to know which comes first: give an order", open.Decision, open.Other)
	}
	return root, err
}

// describe returns the node at the end of a path, and adds the policies from there on.
func (r *TreeResult) describe(v *tree.Valued, path []string) TreeNode {
	node := TreeNode{Branch: v.Branch, Payoff: v.Payoff, Best: v.Best, Chance: v.Name, Branches: make([]TreeNode, len(v.Next))}
	if !math.IsInf(v.Value, 0) {
		node.Value = &v.Value
	}
	if v.Decision {
		node.Decision, node.Chance = v.Name, ""
	}
	if i := slices.IndexFunc(v.Next, func(option tree.Valued) bool { return option.Chosen }); i >= 0 && v.Followed {
		r.Policies = append(r.Policies, TreePolicy{v.Name, slices.Clone(path), v.Next[i].Branch})
	}
	for i := range v.Next {
		if node.Branches[i] = r.describe(&v.Next[i], append(path, v.Next[i].Branch)); !v.Decision {
			node.Branches[i].Probability = &v.Next[i].Chance
		}
	}
	return node
}
