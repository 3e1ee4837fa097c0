package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/juncture/juncture"
	"github.com/juncture/juncture/decision"
	"github.com/juncture/juncture/decision/tree"
	"github.com/juncture/juncture/draw"
	"github.com/juncture/juncture/format"
	"github.com/juncture/juncture/model"
)

const (
	networkView      = "network"
	moralView        = "moral"
	triangulatedView = "triangulated"
	junctionTreeView = "junction-tree"
	decisionTreeView = "decision-tree"
)

// Views lists what a [DrawRequest] can show. The first is the default.
var Views = []string{networkView, moralView, triangulatedView, junctionTreeView, decisionTreeView}

// A DrawRequest asks for a picture of a model.
type DrawRequest struct {
	Evidence
	View    string         `json:"view,omitempty"`    // one of [Views]
	To      string         `json:"to,omitempty"`      // svg, which is the default, or dot
	Bars    bool           `json:"bars,omitempty"`    // evidence and targets imply them
	Targets []string       `json:"targets,omitempty"` // the only variables that get bars
	Utility decision.Curve `json:"utility,omitzero"`  // for a decision tree
	// Marginals are the bars, if an earlier result has them already.
	Marginals map[string][]float64 `json:"marginals,omitempty"`
}

// Settle fills in what the request implies, and refuses options that do not go together.
func (r *DrawRequest) Settle() error {
	r.To, r.View = cmp.Or(strings.ToLower(r.To), "svg"), cmp.Or(strings.ToLower(r.View), networkView)
	r.Bars = r.Bars || !r.Empty() || len(r.Jeffrey)+len(r.Interventions)+len(r.Targets)+len(r.Marginals) > 0
	switch {
	case !slices.Contains([]string{"svg", "dot", "gv"}, r.To):
		return fmt.Errorf("a drawing is written as svg or dot, not %q", r.To)
	case !slices.Contains(Views, r.View):
		return fmt.Errorf("unknown view %q: choose one of %s", r.View, strings.Join(Views, ", "))
	case r.Bars && r.View != networkView && r.View != decisionTreeView:
		return errors.New("evidence and bars are shown only in the network view")
	}
	return nil
}

// Suits fails if a settled request asks for what the document's kind does not have.
func (r *DrawRequest) Suits(doc *format.Document) error {
	switch asTree := doc.Tree != nil || r.View == decisionTreeView; {
	case asTree && (len(r.Targets) > 0 || r.View != networkView && r.View != decisionTreeView):
		return errors.New("a decision tree has no bars, and no view but decision-tree")
	case !asTree && !r.Utility.Neutral():
		return errors.New("a utility of money applies only to a decision tree")
	}
	return nil
}

// Draw works out what a request that suits the document shows, and returns the function that lays it out and writes it.
// It calls compile only if it needs the engine.
func (r *DrawRequest) Draw(ctx context.Context, doc *format.Document, compile func() (*juncture.Model, error), opt tree.Options) (func(io.Writer) error, error) {
	p, err := r.picture(ctx, doc, compile, opt)
	if err != nil {
		return nil, err
	}
	if r.To == "svg" {
		return func(w io.Writer) error { return p.WriteSVG(ctx, w) }, nil
	}
	return p.WriteDOT, nil
}

type picture interface {
	WriteSVG(ctx context.Context, w io.Writer) error
	WriteDOT(w io.Writer) error
}

func (r *DrawRequest) picture(ctx context.Context, doc *format.Document, compile func() (*juncture.Model, error), opt tree.Options) (picture, error) {
	if doc.Tree != nil || r.View == decisionTreeView {
		result, err := (&DecideRequest{Evidence: r.Evidence, Utility: r.Utility}).AnswerTree(ctx, doc, opt)
		if err != nil {
			return nil, err
		}
		return draw.DecisionTree(doc.Name, result.Solution)
	}
	n, err := doc.AsNetwork()
	switch {
	case err != nil:
		return nil, err
	case r.Bars:
		return r.withBars(ctx, n, compile)
	case r.View == networkView:
		return draw.Network(n, draw.Options{})
	case r.View == moralView:
		return draw.Moral(n)
	}
	m, err := compile()
	if err != nil {
		return nil, err
	}
	cliques, err := m.Tree().JunctionTree(ctx)
	switch {
	case err != nil:
		return nil, err
	case r.View == triangulatedView:
		return draw.Triangulated(n, cliques)
	}
	return draw.JunctionTree(n, cliques), nil
}

func (r *DrawRequest) withBars(ctx context.Context, n *model.Network, compile func() (*juncture.Model, error)) (picture, error) {
	marginals := r.Marginals
	if marginals == nil {
		m, err := compile()
		if err != nil {
			return nil, err
		}
		posterior, err := m.Infer(ctx, r.Observed(), r.Targets...)
		if err != nil {
			return nil, adviseOnWidth(err)
		}
		marginals = map[string][]float64{}
		for _, marginal := range posterior.Marginals {
			marginals[marginal.Variable] = marginal.Probabilities
		}
	}
	opt := draw.Options{Evidence: r.Observed(), Marginals: make([][]float64, len(n.Variables))}
	for name, marginal := range marginals {
		v, err := n.Find(name)
		if err != nil {
			return nil, err
		}
		opt.Marginals[v] = marginal
	}
	return draw.Network(n, opt)
}
