package explain

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/juncture/juncture/internal/engine"
	"github.com/juncture/juncture/internal/program"
	"github.com/juncture/juncture/model"
)

// ErrJeffrey says that sensitivity was asked of a case with Jeffrey evidence on several variables.
var ErrJeffrey = errors.New("sensitivity takes Jeffrey evidence on at most one variable: give the others as likelihoods")

// revisions returns the Jeffrey evidence, in the order of the variables.
func (c *Case) revisions() (all []engine.Revision) {
	for name, given := range c.evidence.Jeffrey {
		v, _ := c.network.Find(name) // the session has checked it
		sum, distribution := 0.0, slices.Clone(given)
		for _, p := range given {
			sum += p
		}
		for i := range distribution {
			distribution[i] /= sum
		}
		all = append(all, engine.Revision{Var: v, Distribution: distribution})
	}
	slices.SortFunc(all, func(a, b engine.Revision) int { return a.Var - b.Var })
	return all
}

// revise returns e with the likelihoods that meet the revisions, and the factor that restores its total weight.
func (x *expansion) revise(ctx context.Context, e *engine.Evidence, revisions []engine.Revision) (*engine.Evidence, number, error) {
	if len(revisions) == 0 {
		return e, program.NumberOf(1), nil
	}
	revised := x.solver.Model().NewEvidence()
	scale, err := x.solver.Revise(ctx, e, revisions, &revised)
	return &revised, scale, err
}

// settled returns evidence with the same posterior, and likelihoods in place of Jeffrey evidence,
// so that supposing one more finding conditions that posterior.
func (c *Case) settled(ctx context.Context) (model.Evidence, error) {
	settled := c.evidence
	if len(settled.Jeffrey) == 0 {
		return settled, nil
	}
	x, e, err := c.prepare()
	if err != nil {
		return settled, err
	}
	revisions := c.revisions()
	revised, _, err := x.revise(ctx, &e, revisions)
	if err != nil {
		return settled, err
	}
	settled.Jeffrey, settled.Likelihoods = nil, map[string][]float64{}
	maps.Copy(settled.Likelihoods, c.evidence.Likelihoods)
	for _, r := range revisions {
		settled.Likelihoods[c.network.Variables[r.Var].Name] = revised.Weights[r.Var]
	}
	return settled, nil
}
