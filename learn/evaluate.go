package learn

import (
	"context"
	"fmt"
	"math"

	"github.com/juncture/juncture/fit"
	"github.com/juncture/juncture/graph"
	"github.com/juncture/juncture/internal/count"
	"github.com/juncture/juncture/learn/internal/score"
	"github.com/juncture/juncture/model"
)

// An Evaluation holds every score of one graph on some data.
type Evaluation struct {
	LogLikelihood float64 `json:"loglik"`
	AIC           float64 `json:"aic"`
	BIC           float64 `json:"bic"`
	BDeu          float64 `json:"bdeu"`
	K2            float64 `json:"k2"`
	// MDLBits is the description length of the data and the parameters: -BIC, in bits. Lower is better.
	MDLBits float64 `json:"mdl_bits"`

	// Parameters counts the free probabilities in full tables.
	Parameters float64 `json:"parameters"`
	Cases      float64 `json:"cases"`
	// Complete says that no cell is missing and no variable hidden.
	Complete bool `json:"complete"`
}

// Evaluate scores a graph, with the tables of greatest likelihood. Of the options,
// it uses SampleSize, Threads and MaxBytes.
//
// If cells are missing, EM finds the tables, at a local optimum, and BDeu and K2 are Cheeseman and Stutz's estimates.
func Evaluate(ctx context.Context, d *Data, parents graph.Directed, opt Options) (*Evaluation, error) {
	if err := opt.Check(); err != nil {
		return nil, err
	}
	rows, err := d.rows()
	if err == nil {
		err = d.checkGraph(parents)
	}
	if err != nil {
		return nil, err
	}
	opt.setDefaults()
	t := count.New(rows)
	if t.Gaps {
		n, err := d.uniform(parents)
		if err != nil {
			return nil, err
		}
		return evaluateByEM(ctx, d, n, opt)
	}
	e := &Evaluation{Cases: t.Cases, Complete: true}
	if e.Parameters, err = freeParameters(d.Variables, parents); err != nil {
		return nil, err
	}
	for kind, total := range []*float64{score.BIC: &e.BIC, score.AIC: &e.AIC, score.BDeu: &e.BDeu, score.K2: &e.K2, score.LogLikelihood: &e.LogLikelihood} {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		*total = score.New(t, score.Kind(kind), opt.SampleSize, opt.Threads).Total(sorted(parents))
	}
	e.MDLBits = (0 - e.BIC) / math.Ln2
	return e, nil
}

func freeParameters(variables []model.Variable, parents graph.Directed) (free float64, err error) {
	for v, own := range parents {
		rows := 1.0
		for _, parent := range own {
			rows *= float64(len(variables[parent].States))
		}
		if rows > 1e100 {
			return 0, fmt.Errorf("%w: %q has too many parents to score", model.ErrLimit, variables[v].Name)
		}
		free += rows * float64(len(variables[v].States)-1)
	}
	return free, nil
}

// EvaluateNetwork is like [Evaluate], for the arcs of a network that has all the data's variables. With asGiven, the
// log-likelihood, AIC, BIC and description length take the network's own tables.
// A row of probability zero is then an error.
//
// A variable that the data lacks is hidden. EM then starts from the network's own tables.
func EvaluateNetwork(ctx context.Context, d *Data, n *model.Network, asGiven bool, opt Options) (e *Evaluation, err error) {
	if err := opt.Check(); err != nil {
		return nil, err
	}
	cases, err := d.within(n)
	if err != nil {
		return nil, err
	}
	if len(d.Variables) == len(n.Variables) {
		e, err = Evaluate(ctx, cases, parentsOf(n), opt)
	} else {
		e, err = evaluateByEM(ctx, cases, n, opt)
	}
	if err == nil && asGiven {
		err = e.takeTables(ctx, &cases.Data, n, opt)
	}
	return e, err
}

func evaluateByEM(ctx context.Context, cases *Data, n *model.Network, opt Options) (*Evaluation, error) {
	opt.setDefaults()
	r := &refiner{ctx: ctx, opt: opt}
	tables := r.scoring()
	tables.Tolerance, tables.MaxIterations = 0, 0
	fitted, counts, err := cases.refit(ctx, n, tables, true)
	if err != nil {
		return nil, err
	}
	e := &Evaluation{Cases: fitted.Cases}
	if e.Parameters, err = freeParameters(n.Variables, parentsOf(n)); err != nil {
		return nil, err
	}
	for name, total := range map[Score]*float64{BDeu: &e.BDeu, K2: &e.K2} {
		r.opt.Score = name
		*total = fitted.LogLikelihood + r.occam(fitted.Network, counts)
	}
	e.setLogLikelihood(fitted.LogLikelihood)
	return e, nil
}

// within returns the cases with a column for each of n's variables, which is nil if the data lacks it.
func (d *Data) within(n *model.Network) (*Data, error) {
	if _, err := d.rows(); err != nil {
		return nil, err
	}
	cases := Data{Variables: n.Variables, Data: d.Data}
	cases.Columns, cases.Forced = make([][]int32, len(n.Variables)), make([][]bool, len(n.Variables))
	for own, variable := range d.Variables {
		v, err := n.Find(variable.Name)
		if err != nil {
			return nil, err
		}
		if cases.Columns[v] = d.Columns[own]; d.Forced != nil {
			cases.Forced[v] = d.Forced[own]
		}
	}
	return &cases, nil
}

// takeTables sets the scores that rest on the log-likelihood by n's own tables.
func (e *Evaluation) takeTables(ctx context.Context, d *fit.Data, n *model.Network, opt Options) error {
	all := make([]int, len(n.Variables))
	for v := range all {
		all[v] = v
	}
	given, err := fit.Tables(ctx, n, d, fit.Options{Fixed: all, Threads: opt.Threads, MaxBytes: opt.MaxBytes})
	if err == nil {
		e.setLogLikelihood(given.LogLikelihood)
	}
	return err
}

func (e *Evaluation) setLogLikelihood(x float64) {
	e.LogLikelihood, e.AIC, e.BIC = x, x-e.Parameters, x-e.Parameters*max(0, math.Log(e.Cases))/2
	e.MDLBits = (0 - e.BIC) / math.Ln2
}

func parentsOf(n *model.Network) graph.Directed {
	g := make(graph.Directed, len(n.Variables))
	for v := range g {
		g[v] = n.Variables[v].Parents
	}
	return g
}
