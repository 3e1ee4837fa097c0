package api

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"slices"
	"strconv"

	"github.com/juncture/juncture/decision"
	"github.com/juncture/juncture/internal/jsonscan"
	"github.com/juncture/juncture/model"
)

// A Policy is one decision's part of a result. A long one is cut to the situations
// that the strategy leads to. If those are many it is given by rules, or by its counts alone.
type Policy struct {
	decision.Policy
	Situations int             // that can arise
	Counts     []int           // of those, by the option that is chosen
	Followed   bool            // situations after a departure from the strategy are left out
	Listed     bool            // every other situation is to be listed
	Summary    []decision.Rule // nil if they are, or if there are no short rules

	net *model.Network
}

func summarise(n *model.Network, strategy decision.Strategy, policy decision.Policy, rows int) Policy {
	const hopeless = 1 << 16
	p := listed(n, policy)
	if rows = cmp.Or(rows, DefaultMaxListed); p.Situations > rows && p.Situations <= hopeless {
		all := p.Situations
		p = listed(n, strategy.Followed(policy))
		p.Followed = p.Situations < all
	}
	if p.Listed = p.Situations <= rows; !p.Listed {
		p.Summary = p.Rules(rows)
	}
	return p
}

func listed(n *model.Network, policy decision.Policy) Policy {
	p := Policy{Policy: policy, Counts: make([]int, len(n.Variables[policy.Decision].States)), Listed: true, net: n}
	for _, choice := range policy.Choice {
		if choice != decision.None {
			p.Situations++
			p.Counts[choice]++
		}
	}
	return p
}

// Rows yields each situation that can arise, with the state of each variable of Given. It reuses that list.
func (p *Policy) Rows() iter.Seq2[int, []int] {
	return func(yield func(int, []int) bool) {
		states := make([]int, len(p.Given))
		for row, choice := range p.Choice {
			if choice == decision.None {
				continue
			}
			if p.Situation(row, states); !yield(row, states) {
				return
			}
		}
	}
}

// MarshalJSON keeps the order of variables and options, which a map would lose.
func (p Policy) MarshalJSON() ([]byte, error) {
	var out bytes.Buffer
	err := p.write(&out)
	return out.Bytes(), err
}

// Whole returns the result's policies with every situation listed.
func (r *DecideResult) Whole() (policies []Policy) {
	for i, policy := range r.strategy {
		policies = append(policies, listed(r.Policies[i].net, policy))
	}
	return policies
}

// WriteStrategy writes JSON that [Strategy] reads, with a line for each situation.
func WriteStrategy(w io.Writer, policies []Policy) error {
	_, err := io.WriteString(w, `{"policies":[`)
	for i := 0; i < len(policies) && err == nil; i++ {
		if _, err = io.WriteString(w, separator(i)+"\n"); err == nil {
			err = policies[i].write(w)
		}
	}
	if err == nil {
		_, err = io.WriteString(w, "]}\n")
	}
	return err
}

func separator(i int) string { return ","[:min(i, 1)] }

func appendMember(out []byte, i int, key string) []byte {
	return append(jsonscan.AppendString(append(out, separator(i)...), key), ':')
}

func appendList(out []byte, key string, indices []int, name func(int) string) []byte {
	out = append(appendMember(out, 1, key), '[')
	for i, index := range indices {
		out = jsonscan.AppendString(append(out, separator(i)...), name(index))
	}
	return append(out, ']')
}

func (p *Policy) write(w io.Writer) error {
	name := func(v int) string { return p.net.Variables[v].Name }
	out := appendList(jsonscan.AppendString([]byte(`{"decision":`), name(p.Decision)), "given", p.Given, name)
	if p.With != nil {
		out = appendList(out, "jointly_with", p.With, name)
	}
	if p.Followed {
		out = append(out, `,"followed":true`...)
	}
	out = fmt.Appendf(out, `,"situations":%d,"counts":{`, p.Situations)
	for option, count := range p.Counts {
		out = strconv.AppendInt(appendMember(out, option, p.option(option)), int64(count), 10)
	}
	out = append(out, '}')
	switch {
	case p.Listed:
		return p.writeRows(w, out)
	case p.Summary != nil:
		out = append(out, `,"rules":[`...)
		for i, rule := range p.Summary {
			out = append(p.appendRule(append(out, separator(i)...), rule.Choose, func(at int) (string, bool) {
				state, ok := rule.When[name(p.Given[at])]
				return state, ok
			}), '}')
		}
		out = append(out, ']')
	}
	_, err := w.Write(append(out, '}'))
	return err
}

func (p *Policy) option(i int) string { return p.net.Variables[p.Decision].States[i] }

// appendRule leaves the object open. It asks for the state of each variable of Given.
func (p *Policy) appendRule(out []byte, choice string, state func(at int) (string, bool)) []byte {
	out = append(out, `{"when":{`...)
	members := 0
	for at, v := range p.Given {
		if name, ok := state(at); ok {
			out = jsonscan.AppendString(appendMember(out, members, p.net.Variables[v].Name), name)
			members++
		}
	}
	return jsonscan.AppendString(append(out, `},"choose":`...), choice)
}

func (p *Policy) writeRows(w io.Writer, out []byte) error {
	out = append(strconv.AppendBool(append(out, `,"total":`...), p.Total), `,"rows":[`...)
	written := 0
	for row, states := range p.Rows() {
		out = p.appendRule(append(append(out, separator(written)...), '\n'), p.option(int(p.Choice[row])), func(at int) (string, bool) {
			return p.net.Variables[p.Given[at]].States[states[at]], true
		})
		if ties := p.Ties(row); ties != nil {
			out = appendList(out, "ties", ties, p.option)
		}
		if values := p.Values(row); values != nil {
			out = append(out, `,"values":{`...)
			for option, x := range values {
				if out = appendMember(out, option, p.option(option)); math.IsInf(x, 0) {
					out = append(out, "null"...)
				} else {
					out = strconv.AppendFloat(out, x, 'g', -1, 64)
				}
			}
			out = append(out, '}')
		}
		if _, err := w.Write(append(out, '}')); err != nil {
			return err
		}
		out, written = out[:0], written+1
	}
	_, err := w.Write(append(out, "]}"...))
	return err
}

// A Strategy is what a user supplies: for each decision, rules of which the first that
// fits is followed. A result, or a file that [WriteStrategy] wrote, is one too.
type Strategy struct {
	Policies []struct {
		Decision   string         `json:"decision"`
		Rules      []suppliedRule `json:"rules"`
		Rows       []suppliedRule `json:"rows"`
		Situations int            `json:"situations"`
	} `json:"policies"`
}

// UnmarshalJSON passes over the other fields of a result.
func (s *Strategy) UnmarshalJSON(data []byte) error {
	type fields Strategy
	if err := json.Unmarshal(data, (*fields)(s)); err != nil || s.Policies != nil {
		return err
	}
	return errors.New(`a strategy is like {"policies": [{"decision": "Drill", "rules": [{"when": {"Test": "dry"}, "choose": "no"}, {"choose": "yes"}]}]}`)
}

type suppliedRule decision.Rule

// UnmarshalJSON refuses a field that it does not know, since a misspelt condition would make the rule fit always.
func (r *suppliedRule) UnmarshalJSON(data []byte) error {
	var choice Findings
	err := members(data, func(key string, value json.RawMessage) error {
		switch {
		case key == "when":
			return (*Findings)(&r.When).UnmarshalJSON(value)
		case key == "choose":
			return choice.UnmarshalJSON(fmt.Appendf(nil, `{"choose":%s}`, value))
		case slices.Contains([]string{"ties", "values"}, key):
			return nil
		}
		return fmt.Errorf(`a rule has the fields "when" and "choose", but no %q`, key)
	})
	if r.Choose = choice["choose"]; err == nil && choice == nil {
		err = fmt.Errorf(`the rule %.80s does not say what to "choose"`, data)
	}
	return err
}

func (s *Strategy) resolve(n *model.Network) (strategy decision.Strategy, err error) {
	for _, supplied := range s.Policies {
		var rules []decision.Rule
		for _, rule := range slices.Concat(supplied.Rows, supplied.Rules) {
			rules = append(rules, decision.Rule(rule))
		}
		if rules == nil && supplied.Situations > 0 {
			return nil, fmt.Errorf("the strategy has only a summary of the policy of %q, and needs it whole", supplied.Decision)
		}
		if rules == nil {
			return nil, fmt.Errorf(`the policy of %q has no "rules"`, supplied.Decision)
		}
		policy, err := decision.NewPolicy(n, supplied.Decision, rules...)
		if err != nil {
			return nil, fmt.Errorf("in the strategy, %w", err)
		}
		strategy = append(strategy, policy)
	}
	return strategy, nil
}
