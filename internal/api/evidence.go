package api

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/juncture/juncture/internal/jsonscan"
	"github.com/juncture/juncture/model"
)

// Evidence is what a request knows about its case. It is also the JSON evidence file.
type Evidence struct {
	Findings      Findings `json:"evidence,omitempty"`
	Likelihoods   Weights  `json:"likelihood,omitempty"`
	Jeffrey       Weights  `json:"jeffrey,omitempty"`
	Interventions Findings `json:"do,omitempty"`
}

// Observed returns the evidence as the engine takes it.
func (e *Evidence) Observed() model.Evidence {
	return model.Evidence{Findings: e.Findings, Likelihoods: e.Likelihoods, Jeffrey: e.Jeffrey, Interventions: e.Interventions}
}

// Empty reports whether nothing was observed. Jeffrey evidence and interventions have no probability, and do not count.
func (e *Evidence) Empty() bool { return len(e.Findings)+len(e.Likelihoods) == 0 }

// merge adds other to e, after checking it against n.
func (e *Evidence) merge(n *model.Network, other Evidence) error {
	return cmp.Or(e.Findings.merge(n, "evidence", other.Findings), e.Likelihoods.merge(n, "likelihood", "likelihood", other.Likelihoods),
		e.Jeffrey.merge(n, "jeffrey", "Jeffrey evidence", other.Jeffrey), e.Interventions.merge(n, "do", other.Interventions))
}

func (f *Findings) merge(n *model.Network, field string, other Findings) error {
	for _, name := range slices.Sorted(maps.Keys(other)) {
		_, state, err := find(n, name, other[name])
		if err == nil {
			err = f.set(name, state)
		}
		if err != nil {
			return &memberError{field: field, key: name, error: err}
		}
	}
	return nil
}

func (w *Weights) merge(n *model.Network, field, kind string, other Weights) error {
	for _, name := range slices.Sorted(maps.Keys(other)) {
		v, err := n.Find(name)
		if err == nil {
			err = cmp.Or(n.Variables[v].CheckWeights(kind, other[name]), w.set(name, other[name]))
		}
		if err != nil {
			return &memberError{field: field, key: name, error: err}
		}
	}
	return nil
}

// Findings gives some variables a state each. No variable is ever given two.
type Findings map[string]string

func (f *Findings) set(variable, state string) error {
	if earlier, ok := (*f)[variable]; ok && earlier != state {
		return fmt.Errorf("%q is given as both %q and %q", variable, earlier, state)
	}
	if *f == nil {
		*f = Findings{}
	}
	(*f)[variable] = state
	return nil
}

// Parse adds a finding written as VAR=STATE. Both names may hold "=" themselves,
// so the model decides where the text divides.
func (f *Findings) Parse(n *model.Network, text string) error {
	var readings [][2]string
	fault := fmt.Errorf("%q is not of the form VAR=STATE", text)
	for i := range len(text) {
		if text[i] != '=' {
			continue
		}
		variable, state := Unpadded(n, text[:i]), text[i+1:]
		if v, err := n.Find(variable); err == nil && !slices.Contains(n.Variables[v].States, state) {
			state = strings.TrimSpace(state)
		}
		if v, state, err := find(n, variable, state); err == nil {
			readings = append(readings, [2]string{variable, state})
		} else if v >= 0 || !strings.Contains(variable, "=") {
			fault = err
		}
	}
	switch len(readings) {
	case 0:
		return fault
	case 1:
		return f.set(readings[0][0], readings[0][1])
	}
	return fmt.Errorf("%q could be a finding on %q or on %q: give it in an evidence file", text, readings[0][0], readings[1][0])
}

// Unpadded drops the spaces round a name that was typed, unless they are part of a variable's.
func Unpadded(n *model.Network, name string) string {
	if trimmed := strings.TrimSpace(name); trimmed != name {
		if _, err := n.Find(name); err != nil {
			return trimmed
		}
	}
	return name
}

// find returns the index of the variable, or -1, and an error if either name is unknown.
func find(n *model.Network, variable, state string) (v int, name string, err error) {
	if v, err = n.Find(variable); err != nil {
		return v, "", err
	}
	s, err := n.Variables[v].State(state)
	if err != nil {
		return v, "", err
	}
	return v, n.Variables[v].States[s], nil // a number has become its bin
}

// UnmarshalJSON reads {variable: state}. A number or a Boolean stands for the
// state that is spelt like it, and null for no finding.
func (f *Findings) UnmarshalJSON(data []byte) error {
	return members(data, func(variable string, value json.RawMessage) error {
		text := []byte(value)
		switch value[0] {
		case 'n':
			return nil
		case '[', '{':
			return fmt.Errorf("the finding on %q must be the name of one state", variable)
		case '"':
			var s jsonscan.Scanner
			s.Reset(value)
			text = s.Text()
		}
		return f.set(variable, string(text))
	})
}

// Weights gives some variables a number for each of their states, in declared order.
type Weights map[string][]float64

func (w *Weights) set(variable string, weights []float64) error {
	if _, ok := (*w)[variable]; ok {
		return fmt.Errorf("%q is given weights twice", variable)
	}
	if *w == nil {
		*w = Weights{}
	}
	(*w)[variable] = weights
	return nil
}

// Parse adds weights written as VAR=0.2,0.3,0.5.
func (w *Weights) Parse(text string) error {
	i := strings.LastIndexByte(text, '=')
	if i < 0 {
		return fmt.Errorf("%q is not of the form VAR=0.2,0.3,0.5", text)
	}
	return w.parse(text[:i], text[i+1:])
}

func (w *Weights) parse(variable, list string) error {
	var weights []float64
	for word := range strings.SplitSeq(list, ",") {
		word = strings.TrimSpace(word)
		number, percent := strings.CutSuffix(word, "%")
		if percent {
			number += "e-2"
		}
		weight, err := strconv.ParseFloat(number, 64)
		mantissa, _, _ := strings.Cut(strings.ToLower(word), "e")
		switch {
		case errors.Is(err, strconv.ErrRange), err == nil && weight == 0 && strings.ContainsAny(mantissa, "123456789"):
			return fmt.Errorf("the weight %s of %q is outside the range of a float64", word, variable)
		case err != nil:
			return fmt.Errorf("the weights of %q must be numbers with commas between them, but one is %q", variable, word)
		}
		weights = append(weights, weight)
	}
	return w.set(variable, weights)
}

// UnmarshalJSON reads {variable: [weight, ...]}.
func (w *Weights) UnmarshalJSON(data []byte) error {
	return members(data, func(variable string, value json.RawMessage) error {
		if value[0] != '[' {
			return fmt.Errorf("the weights of %q must be a list with a number for each state", variable)
		}
		return w.parse(variable, string(value[1:len(value)-1]))
	})
}
