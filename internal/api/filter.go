package api

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/juncture/juncture/internal/steps"
	"github.com/juncture/juncture/model"
	"github.com/juncture/juncture/temporal"
)

// A FilterRequest asks for a result at each step of some sequences: by default the belief given the steps so far.
// In a model with decisions and utilities, that comes with an agent's actions.
type FilterRequest struct {
	Targets []string `json:"targets,omitempty"`
	// At most one of these asks for something else: the belief so many steps ahead, that given the whole sequence, or the likeliest path.
	Ahead  int  `json:"ahead,omitempty"`
	Smooth bool `json:"smooth,omitempty"`
	Path   bool `json:"path,omitempty"`

	// Horizon and Sense are those of [temporal.AgentOptions].
	Horizon int      `json:"horizon,omitempty"`
	Sense   []string `json:"sense,omitempty"`
}

// A Filtering is a request that is ready for sequences.
type Filtering struct {
	request *FilterRequest
	model   *temporal.Model
	targets []int

	// One of these is set.
	filter   *temporal.Filter
	agent    *temporal.Agent
	smoother *temporal.Smoother
	decoder  *temporal.Decoder
}

// Prepare applies the request to a model.
func (r *FilterRequest) Prepare(m *temporal.Model) (f *Filtering, err error) {
	n := m.Network()
	f = &Filtering{request: r, model: m}
	if f.targets, err = n.FindAll(r.Targets); err != nil {
		return nil, err
	}
	if f.targets == nil {
		f.targets = m.Carried()
	}
	has := func(kind model.Kind) bool {
		return slices.ContainsFunc(n.Variables, func(v model.Variable) bool { return v.Kind == kind })
	}
	switch {
	case r.Smooth:
		f.smoother, err = m.NewSmoother(f.targets...)
	case r.Path:
		f.decoder, err = m.NewDecoder(f.targets...)
	case r.Ahead > 0 && has(model.Decision):
		err = errors.New("the model has decisions, so a prediction would depend on what is chosen")
	case r.Horizon != 0 || r.Sense != nil || has(model.Decision) && has(model.Utility):
		opt := temporal.AgentOptions{Horizon: r.Horizon, Targets: f.targets}
		if opt.Sense, err = n.FindAll(r.Sense); err == nil {
			f.agent, err = m.NewAgent(opt)
		}
	default:
		f.filter, err = m.NewFilter(f.targets...)
	}
	return f, err
}

// Agent returns the agent that acts, or nil.
func (f *Filtering) Agent() *temporal.Agent { return f.agent }

// Start writes an agent's first actions, as step 0.
func (f *Filtering) Start(ctx context.Context, out *StepWriter) error {
	if f.agent == nil {
		return errors.New("only an agent has a first action, and it needs a model with a decision and a utility")
	}
	actions, err := f.agent.Next(ctx)
	if err != nil {
		return err
	}
	out.begin(0, make([]string, len(out.Passed)), 0)
	out.addBelief(nil, 0)
	out.addActions(actions)
	return out.flush()
}

// Run writes a result for each step. Those of a filter or an agent go out as soon as their steps have come, even if a later one fails.
func (f *Filtering) Run(ctx context.Context, in *steps.Reader, out *StepWriter) error {
	if f.filter == nil && f.agent == nil {
		return in.Each(ctx, func(q *steps.Sequence) error { return f.lookBack(ctx, q, out) })
	}
	var b steps.Block
	marginals := make([]float64, out.width)
	for {
		if err := in.Read(&b); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		var fault error
		starts := b.Starts
		for t := 0; fault == nil && t < len(b.Lines); t++ {
			if len(starts) > 0 && starts[0].At == t {
				f.restart(out, starts[0].Name)
				starts = starts[1:]
			}
			if err := f.step(ctx, &b, t, marginals, out); err != nil {
				fault = in.Fault(b.Lines[t], err)
			} else {
				fault = out.end()
			}
		}
		if err := cmp.Or(out.flush(), fault); err != nil {
			return err
		}
	}
}

func (f *Filtering) restart(out *StepWriter, name string) {
	if out.name = name; f.filter != nil {
		f.filter.Reset()
	} else if f.agent.Steps() > 0 {
		f.agent.Reset()
	}
}

func (f *Filtering) step(ctx context.Context, b *steps.Block, t int, marginals []float64, out *StepWriter) error {
	variables := len(f.model.Network().Variables)
	findings := b.States[t*variables:][:variables]
	if f.agent != nil {
		actions, err := f.agent.Step(ctx, findings, marginals)
		if err == nil {
			out.begin(f.agent.Steps(), b.Passed, t)
			out.addBelief(marginals, f.agent.LogEvidence())
			out.addActions(actions)
		}
		return err
	}
	err := f.filter.Step(ctx, findings, marginals)
	if err == nil && f.request.Ahead > 0 {
		err = f.filter.Predict(ctx, f.request.Ahead, marginals)
	}
	if err == nil {
		out.begin(f.filter.Steps(), b.Passed, t)
		out.addBelief(marginals, f.filter.LogEvidence())
	}
	return err
}

func (f *Filtering) lookBack(ctx context.Context, q *steps.Sequence, out *StepWriter) error {
	if out.name = q.Name; f.smoother != nil {
		return f.smoother.Smooth(ctx, &q.Sequence, func(step int, marginals []float64) error {
			out.begin(step, q.Passed, step-1)
			out.addBelief(marginals, f.smoother.LogEvidence())
			return out.end()
		})
	}
	return f.decoder.Decode(ctx, &q.Sequence, func(step int, states []int32) error {
		out.begin(step, q.Passed, step-1)
		out.addPath(states, f.decoder.LogProbability())
		return out.end()
	})
}
