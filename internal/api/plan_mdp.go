package api

import (
	"context"
	"io"
	"math"
	"strconv"

	"github.com/juncture/juncture/format"
	"github.com/juncture/juncture/internal/jsonscan"
	"github.com/juncture/juncture/mdp"
)

// An MDPPlan is the part of a [PlanResult] for a process whose state is seen. Its maps are for step 0.
type MDPPlan struct {
	ErrorBound float64   `json:"error_bound"`
	Iterations int       `json:"iterations"`
	Trace      []float64 `json:"trace,omitempty"`
	Values     ByState   `json:"values,omitzero"` // null where there is no finite one
	Policy     ByState   `json:"policy,omitzero"` // null where the process has ended
	// Probabilities are those of the actions, if the policy draws by lot; Transitions those of the next states in KL control.
	Probabilities ByState `json:"probabilities,omitzero"`
	Transitions   ByState `json:"transitions,omitzero"`

	Model    *mdp.Model    `json:"-"`
	Solution *mdp.Solution `json:"-"`
}

// Brief leaves out all that has an entry for each state.
func (p *MDPPlan) Brief() {
	p.Values, p.Policy, p.Probabilities, p.Transitions = ByState{}, ByState{}, ByState{}, ByState{}
}

// A ByState is a JSON object with a member for each state, in the model's order.
type ByState struct {
	states *mdp.Names
	member func(out []byte, state int) []byte
}

// Len returns the number of states.
func (b ByState) Len() int { return b.states.Len() }

// MarshalJSON implements [encoding/json.Marshaler].
func (b ByState) MarshalJSON() ([]byte, error) {
	return appendMembers(nil, b.states.Len(), b.states.Name, b.member), nil
}

func appendMembers(out []byte, count int, key func(int) string, value func(out []byte, i int) []byte) []byte {
	out = append(out, '{')
	for i := range count {
		if i > 0 {
			out = append(out, ',')
		}
		out = value(append(jsonscan.AppendString(out, key(i)), ':'), i)
	}
	return append(out, '}')
}

// Lots returns the names and the probabilities of what a rule may draw in a state: actions, or next states in KL control.
func Lots(m *mdp.Model, r *mdp.Rule, s int) (names []string, probabilities []float64) {
	place := map[string]int{}
	add := func(name string, p float64) {
		if i, repeated := place[name]; repeated {
			probabilities[i] += p
		} else if p > 0 && name != "" {
			place[name], names, probabilities = len(names), append(names, name), append(probabilities, p)
		}
	}
	for c := m.First[s]; c < m.First[s+1]; c++ {
		if r.Shares != nil {
			add(m.Actions.Name(int(m.Action[c])), r.Shares[c])
		}
		for o := m.Row[c]; o < m.Row[c+1] && r.Transitions != nil; o++ {
			add(m.States.Name(int(m.Next[o])), r.Transitions[o])
		}
	}
	return names, probabilities
}

func numbersOf(values []float64) func([]byte, int) []byte {
	return func(out []byte, i int) []byte {
		if math.IsNaN(values[i]) || math.IsInf(values[i], 0) {
			return append(out, "null"...)
		}
		return strconv.AppendFloat(out, values[i], 'g', -1, 64)
	}
}

type mdpPlanner struct{ m *mdp.Model }

func (p mdpPlanner) Terms() *mdp.Terms { return &p.m.Terms }

func (p mdpPlanner) Check(r *PlanRequest, policyPath string) error {
	_, err := mdp.ParseMethod(r.Method)
	if err == nil && policyPath != "" {
		_, err = format.MDPPolicyWriter(policyPath)
	}
	return err
}

func (p mdpPlanner) Plan(ctx context.Context, r *PlanRequest, opt PlanOptions) (*PlanResult, error) {
	method, err := mdp.ParseMethod(r.Method)
	if err != nil {
		return nil, err
	}
	m := p.m
	s, err := mdp.Solve(ctx, m, mdp.Options{
		Method: method, Epsilon: r.Epsilon, Deterministic: r.Deterministic, Stationary: r.Stationary,
		Time: opt.Time, Threads: opt.Threads, MaxBytes: opt.MaxBytes, Progress: opt.Progress,
	})
	if err != nil {
		return nil, err
	}
	plan, rule := &MDPPlan{ErrorBound: s.ErrorBound, Iterations: s.Iterations, Trace: s.Trace, Model: m, Solution: s}, s.Policy.At(0)
	plan.Values = ByState{&m.States, numbersOf(s.Values)}
	plan.Policy = ByState{&m.States, func(out []byte, state int) []byte {
		if rule.Actions[state] == mdp.Stop {
			return append(out, "null"...)
		}
		return jsonscan.AppendString(out, m.Actions.Name(int(rule.Actions[state])))
	}}
	lots := ByState{&m.States, func(out []byte, state int) []byte {
		names, probabilities := Lots(m, rule, state)
		return appendMembers(out, len(names), func(i int) string { return names[i] }, numbersOf(probabilities))
	}}
	if rule.Shares != nil {
		plan.Probabilities = lots
	} else if rule.Transitions != nil {
		plan.Transitions = lots
	}
	result := &PlanResult{Value: s.Value, Method: method.String(), Converged: s.Converged, MDPPlan: plan, Runner: mdpRunner{m, s.Policy, s.Values}}
	if m.Horizon > 0 && method < mdp.EM {
		result.Method = "backward-induction"
	}
	return result, nil
}

func (p mdpPlanner) ReadPolicy(ctx context.Context, source io.Reader, file string) (Runner, error) {
	policy, err := format.ReadMDPPolicy(ctx, source, file, p.m)
	return mdpRunner{p.m, policy, nil}, err
}

type mdpRunner struct {
	m      *mdp.Model
	policy *mdp.Policy
	values []float64 // nil if they are not known
}

func (r mdpRunner) WritePolicy(w io.Writer, path string) error {
	write, err := format.MDPPolicyWriter(path)
	if err != nil {
		return err
	}
	return write(w, r.m, r.policy, r.values)
}

func (r mdpRunner) Simulate(ctx context.Context, trials mdp.Trials) (*mdp.Estimate, error) {
	return mdp.Simulate(ctx, r.m, r.policy, trials)
}
