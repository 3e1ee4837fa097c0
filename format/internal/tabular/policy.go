package tabular

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/internal/distribution"
	"github.com/juncture/juncture/mdp"
	"github.com/juncture/juncture/model"
)

// jsonList is the format of a table that is one JSON list, with an object for each row.
const jsonList = "json"

// PolicyFormat returns the format in which a policy is written to a path.
func PolicyFormat(path string) (string, error) {
	switch format := dataset.FormatOf(path); {
	case path == "-":
		return dataset.CSV, nil
	case filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz")) == ".json":
		return jsonList, nil
	case dataset.CheckWritable(format) == nil:
		return format, nil
	}
	return "", fmt.Errorf("the policy of an MDP cannot be written to %q: use .csv, .tsv, .json, .jsonl or .parquet", path)
}

// A policyRow is one thing that a policy may do in a state.
type policyRow struct {
	step, state, action, next int
	probability               float64
}

// rows yields what a rule may do.
func rows(m *mdp.Model, r *mdp.Rule, step int, yield func(policyRow) error) (err error) {
	for s := 0; s < m.States.Len() && err == nil; s++ {
		if r.Shares == nil && r.Transitions == nil {
			err = yield(policyRow{step, s, int(r.Actions[s]), mdp.Stop, 1})
			continue
		}
		for c := m.First[s]; c < m.First[s+1] && err == nil; c++ {
			if r.Shares != nil && r.Shares[c] > 0 {
				err = yield(policyRow{step, s, int(m.Action[c]), mdp.Stop, r.Shares[c]})
			}
			for o := m.Row[c]; o < m.Row[c+1] && r.Transitions != nil && err == nil; o++ {
				if r.Transitions[o] > 0 {
					err = yield(policyRow{step, s, int(m.Action[c]), int(m.Next[o]), r.Transitions[o]})
				}
			}
		}
	}
	return err
}

// WritePolicy writes a table with the columns state and action, and those of step, next_state
// and probability that the policy needs. The values, which may be nil, are for step 0.
func WritePolicy(w io.Writer, format string, m *mdp.Model, p *mdp.Policy, values []float64) error {
	const rowsAtOnce = 4096
	timed, moves := len(p.Rules) > 1, p.Rules[0].Transitions != nil
	lots := moves || slices.ContainsFunc(p.Rules, func(r mdp.Rule) bool { return r.Shares != nil })
	var fields []dataset.Field
	for i, name := range []string{"step", "state", "action", "next_state", "probability", "value"} {
		if []bool{timed, true, true, moves, lots, values != nil}[i] {
			fields = append(fields, dataset.Field{Name: name, Numeric: i == 0 || i > 3})
		}
	}
	list := &listWriter{Writer: w}
	if format == jsonList {
		w, format = list, dataset.JSONLines
	}
	table, err := dataset.NewWriter(w, format, fields)
	if err != nil {
		return err
	}
	batch := new(dataset.Rows)
	add := func(row policyRow) error {
		value := math.NaN() // a gap
		if row.step == 0 && values != nil && !math.IsInf(values[row.state], 0) {
			value = values[row.state]
		}
		texts := []string{m.States.Name(row.state), m.Actions.Name(row.action), m.States.Name(row.next)}
		if !moves {
			texts = texts[:2]
		}
		if batch.Text == nil {
			batch.Text = make([]dataset.Column, len(texts))
		}
		for c, text := range texts {
			batch.Text[c].Values, batch.Text[c].Codes = append(batch.Text[c].Values, text), append(batch.Text[c].Codes, int32(batch.N))
		}
		for i, used := range [...]bool{timed, lots, values != nil} {
			if used {
				batch.Numbers = append(batch.Numbers, [...]float64{float64(row.step), row.probability, value}[i])
			}
		}
		if batch.N++; batch.N < rowsAtOnce {
			return nil
		}
		defer func() { batch = new(dataset.Rows) }()
		return table.Write(batch)
	}
	for step := 0; step < len(p.Rules) && err == nil; step++ {
		err = rows(m.At(step), &p.Rules[step], step, add)
	}
	if err == nil && batch.N > 0 {
		err = table.Write(batch)
	}
	return cmp.Or(err, table.Close(), list.close())
}

// A listWriter turns JSON lines into one list.
type listWriter struct {
	io.Writer
	opener string // goes before the next text
	begun  bool
}

func (w *listWriter) Write(data []byte) (int, error) {
	if len(data) == 0 {
		return 0, nil
	}
	if !w.begun {
		w.begun, w.opener = true, "[\n"
	}
	body, ended := bytes.CutSuffix(data, []byte("\n"))
	_, err := io.WriteString(w.Writer, w.opener+strings.ReplaceAll(string(body), "\n", ",\n"))
	if w.opener = ""; ended {
		w.opener = ",\n"
	}
	return len(data), err
}

func (w *listWriter) close() (err error) {
	if w.begun {
		_, err = io.WriteString(w.Writer, "\n]\n")
	}
	return err
}

// unlist turns a JSON list, which may be gzipped, into lines. Each keeps the number that it has as written.
func unlist(source io.Reader, file string) (_ io.Reader, err error) {
	if source = bufio.NewReader(source); strings.HasSuffix(strings.ToLower(file), ".gz") {
		if source, err = gzip.NewReader(source); err != nil {
			return nil, err
		}
	}
	var items []json.RawMessage
	if err := json.NewDecoder(io.LimitReader(source, dataset.MaxUnpacked)).Decode(&items); err != nil {
		return nil, fmt.Errorf("expected a JSON list with an object for each state: %w", err)
	}
	lines := bytes.NewBufferString("\n")
	for _, item := range items {
		if err := json.Compact(lines, item); err != nil {
			return nil, err
		}
		lines.WriteByte('\n')
	}
	return lines, nil
}

// ReadPolicy reads what [WritePolicy] writes. A state with only one action may be left out.
func ReadPolicy(ctx context.Context, source io.Reader, file string, m *mdp.Model) (_ *mdp.Policy, err error) {
	if format, _ := PolicyFormat(file); format == jsonList {
		if source, err = unlist(source, file); err != nil {
			return nil, &model.SourceError{File: file, Err: err}
		}
	}
	t, err := readTable(ctx, source, file, dataset.Options{}, []string{"state", "action"}, []string{"step", "next_state", "probability", "value"})
	if err != nil {
		return nil, err
	}
	step, errStep := t.numbers("step", 0)
	probability, errProbability := t.numbers("probability", 1)
	if err := cmp.Or(t.filled("state", "next_state"), errStep, errProbability); err != nil {
		return nil, err
	}
	byStep := map[int][]int{}
	for row := range t.Lines {
		if x := step(row); x > 0 && m.Horizon == 0 {
			return nil, t.fault(row, "the policy changes from step to step, so it needs the horizon that it was planned for")
		} else if x != math.Trunc(x) || x < 0 || x >= float64(max(m.Horizon, 1)) {
			return nil, t.fault(row, "there is no step %g: the model's horizon is %d, and steps count from 0", x, m.Horizon)
		}
		byStep[int(step(row))] = append(byStep[int(step(row))], row)
	}
	if t.columns["step"] != nil && len(byStep) < m.Horizon {
		return nil, t.fault(-1, "the policy has rules for %d steps, and the horizon is %d", len(byStep), m.Horizon)
	}
	p := &mdp.Policy{Rules: make([]mdp.Rule, len(byStep))}
	for step := range p.Rules {
		if p.Rules[step], err = t.rule(m.At(step), byStep[step], probability); err != nil {
			return nil, err
		}
	}
	if err := p.Check(m); err != nil {
		return nil, t.fault(-1, "%w", err)
	}
	return p, nil
}

// rule reads the rows of one step.
func (t *table) rule(m *mdp.Model, rows []int, probability func(row int) float64) (mdp.Rule, error) {
	shares, moves := make([]float64, len(m.Action)), []float64(nil)
	if t.columns["next_state"] != nil {
		moves = make([]float64, len(m.Next))
	}
	last := slices.Repeat([]int{-1}, m.States.Len())
	for _, row := range rows {
		s, choice, outcome, err := t.locate(m, row)
		if err != nil {
			return mdp.Rule{}, t.fault(row, "%w", err)
		}
		if last[s], shares[choice] = row, shares[choice]+probability(row); moves != nil {
			moves[outcome] += probability(row)
		}
	}
	for s, row := range last {
		from, to := m.First[s], m.First[s+1]
		if row < 0 && (moves != nil || to-from > 1 && !m.Ended(s)) {
			return mdp.Rule{}, t.fault(-1, "the policy has no action for state %q", m.States.Name(s))
		} else if row < 0 {
			shares[from] = 1
		}
		_, err := distribution.Normalise(shares[from:to])
		if err == nil && moves != nil {
			_, err = distribution.Normalise(moves[m.Row[from]:m.Row[to]])
		}
		if err != nil {
			return mdp.Rule{}, t.fault(row, "the distribution of actions in state %q %w", m.States.Name(s), err)
		}
	}
	r := m.Lottery(shares)
	if moves != nil {
		r.Shares, r.Transitions = nil, moves
	}
	return r, nil
}

// locate finds what a row names. The outcome is found only if the table has next states.
func (t *table) locate(m *mdp.Model, row int) (state, choice, outcome int, err error) {
	action, actionName := mdp.Stop, t.columns["action"].Cell(row)
	if state, err = m.States.Match("state", t.columns["state"].Cell(row)); err == nil && actionName != "" {
		action, err = m.Actions.Match("action", actionName)
	}
	if err != nil {
		return 0, 0, 0, err
	}
	if choice = m.Choice(state, action); choice < 0 {
		return 0, 0, 0, fmt.Errorf("state %q does not allow the action %q", m.States.Name(state), actionName)
	}
	if t.columns["next_state"] == nil {
		return state, choice, 0, nil
	}
	next, err := m.States.Match("state", t.columns["next_state"].Cell(row))
	i, found := slices.BinarySearch(m.Next[m.Row[choice]:m.Row[choice+1]], int32(next))
	if err == nil && !found {
		err = fmt.Errorf("%q cannot lead from %q to %q", actionName, m.States.Name(state), m.States.Name(next))
	}
	return state, choice, int(m.Row[choice]) + i, err
}
