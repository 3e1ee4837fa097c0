package cli

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/juncture/juncture"
	"github.com/juncture/juncture/decision"
	"github.com/juncture/juncture/draw"
	"github.com/juncture/juncture/graph"
	"github.com/juncture/juncture/internal/api"
	"github.com/juncture/juncture/internal/atomicfile"
	"github.com/juncture/juncture/model"
)

// What draw can show.
const (
	networkView      = "network"
	moralView        = "moral"
	triangulatedView = "triangulated"
	treeView         = "junction-tree"
	decisionTreeView = "decision-tree"
)

type drawFlags struct {
	output, to, view string
	bars             bool
	targets          []string
	evidence         *evidenceFlags
	utility          string
	curve            decision.Curve
}

func (a *app) drawCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "draw MODEL",
		Short: "Draw a network, its posteriors or its junction tree as SVG or DOT",
		Example: `  juncture draw examples/asia.bif -o asia.svg
  juncture draw examples/asia.bif -e smoke=yes -e xray=yes -o posterior.svg
  juncture draw examples/asia.bif --view junction-tree -o tree.dot`,
		Args: arguments("MODEL"),
	}
	f, flags := &drawFlags{evidence: a.evidenceFlags(cmd)}, cmd.Flags()
	flags.StringVarP(&f.output, "output", "o", "-", "write to this `FILE`: .svg or .dot")
	flags.StringVar(&f.to, "to", "", "write this `format`, svg or dot, whatever the extension")
	flags.StringVar(&f.view, "view", networkView, "draw this `graph`: network, moral, triangulated, junction-tree or decision-tree")
	flags.StringVar(&f.utility, "utility", "", "value a decision tree by this utility of money: a `CURVE` as for decide")
	flags.BoolVar(&f.bars, "bars", false, "show probability bars, even with no evidence")
	a.targetFlag(cmd, &f.targets, "show bars only on `VAR` (repeatable)")
	a.orderFlags(cmd)
	completeFlag(cmd, "to", oneOf("svg", "dot"))
	completeFlag(cmd, "view", oneOf(networkView, moralView, triangulatedView, treeView, decisionTreeView))

	cmd.RunE = func(cmd *cobra.Command, args []string) error { return a.draw(cmd.Context(), args[0], f) }
	return cmd
}

// settle fills in what the flags imply, and refuses those that do not go together.
func (f *drawFlags) settle() error {
	extension := filepath.Ext(strings.TrimSuffix(strings.ToLower(f.output), ".gz"))
	f.to = cmp.Or(strings.ToLower(f.to), strings.TrimPrefix(extension, "."), "svg")
	f.view = strings.ToLower(f.view)
	f.bars = f.bars || len(f.targets) > 0 || f.evidence.given()
	switch {
	case !slices.Contains([]string{"svg", "dot", "gv"}, f.to):
		return usagef("a drawing is written as svg or dot, not %q", f.to)
	case !slices.Contains([]string{networkView, moralView, triangulatedView, treeView, decisionTreeView}, f.view):
		return usagef("unknown view %q: choose network, moral, triangulated, junction-tree or decision-tree", f.view)
	case f.bars && f.view != networkView && f.view != decisionTreeView:
		return usagef("evidence and bars are shown only in the network view")
	}
	if f.utility != "" {
		if err := f.curve.UnmarshalText([]byte(f.utility)); err != nil {
			return usagef("--utility: %w", err)
		}
	}
	return nil
}

func (a *app) draw(ctx context.Context, path string, f *drawFlags) error {
	if err := cmp.Or(f.settle(), a.checkOutput(f.output)); err != nil {
		return err
	}
	request := new(api.InferRequest)
	doc, err := a.loadAnyCase(ctx, path, f.evidence, &request.Evidence)
	switch {
	case err != nil:
		return err
	case doc.Tree != nil || f.view == decisionTreeView:
		return a.drawTree(ctx, doc, f, request.Evidence)
	case f.utility != "":
		return usagef("--utility applies only to a decision tree")
	}
	n, err := doc.AsNetwork()
	if err != nil {
		return err
	}
	var drawing *draw.Drawing
	if f.bars {
		request.Targets = splitNames(n, f.targets)
		drawing, err = a.drawPosterior(ctx, n, request)
	} else {
		drawing, err = a.drawGraph(ctx, n, f.view)
	}
	if err != nil {
		return err
	}
	return a.writeDrawing(ctx, drawing, f)
}

type picture interface {
	WriteSVG(ctx context.Context, w io.Writer) error
	WriteDOT(w io.Writer) error
}

func (a *app) writeDrawing(ctx context.Context, drawing picture, f *drawFlags) error {
	p := a.progress("drawing")
	err := atomicfile.Write(f.output, func(w io.Writer) error {
		if f.to == "svg" {
			return drawing.WriteSVG(ctx, w)
		}
		return drawing.WriteDOT(w)
	})
	p.finish()
	if err != nil {
		return err
	}
	return a.reportWritten(f.output, nil)
}

func (a *app) drawPosterior(ctx context.Context, n *model.Network, request *api.InferRequest) (*draw.Drawing, error) {
	result, err := answer(ctx, a, n, "propagating", request)
	if err != nil {
		return nil, err
	}
	opt := draw.Options{Marginals: make([][]float64, len(n.Variables)), Evidence: request.Observed()}
	for _, marginal := range result.Marginals {
		v, err := n.Find(marginal.Variable)
		if err != nil {
			return nil, err
		}
		opt.Marginals[v] = marginal.Probabilities
	}
	return draw.Network(n, opt)
}

func (a *app) drawGraph(ctx context.Context, n *model.Network, view string) (*draw.Drawing, error) {
	switch view {
	case networkView:
		return draw.Network(n, draw.Options{})
	case moralView:
		return draw.Moral(n)
	}
	var tree *graph.JunctionTree
	err := a.withModel(ctx, n, "planning", func(m *juncture.Model) (err error) {
		tree, err = m.Tree().JunctionTree(ctx)
		return err
	})
	switch {
	case err != nil:
		return nil, err
	case view == triangulatedView:
		return draw.Triangulated(n, tree)
	}
	return draw.JunctionTree(n, tree), nil
}
