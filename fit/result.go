package fit

import (
	"errors"
	"fmt"
	"slices"

	"github.com/juncture/juncture/internal/display"
	"github.com/juncture/juncture/internal/estep"
	"github.com/juncture/juncture/model"
)

// Merge makes one M-step from statistics that were taken in [Fitter.Start]. If no row was incomplete,
// that is the whole fit. Otherwise it is one iteration of EM, and the log-likelihood is that before it.
func (f *Fitter) Merge(s *Statistics) (*Result, error) {
	if err := f.check(s); err != nil {
		return nil, err
	}
	tables := f.informed(s)
	result, err := f.result(tables, f.maximise(tables, f.posterior(tables, s)), s)
	if err != nil {
		return nil, err
	}
	result.Iterations, result.Runs, result.Converged = 1, 1, s.Incomplete == 0
	if result.Converged {
		for v, counts := range s.Counts {
			result.LogLikelihood += estep.LogLikelihood(counts, result.Network.Variables[v].Table) - estep.LogLikelihood(counts, f.start.Variables[v].Table)
		}
		result.LogLikelihood = min(result.LogLikelihood, 0) // against rounding
	}
	return result, nil
}

func (f *Fitter) check(s *Statistics) error {
	if err := s.check(f.given); err != nil {
		return err
	}
	switch {
	case s.Cases == 0 && s.Skipped > 0:
		return fmt.Errorf("every row %w", ErrImpossible)
	case s.Cases == 0:
		return errors.New("there are no cases to fit")
	}
	return nil
}

// informed lists the tables that the data has a bearing on.
func (f *Fitter) informed(s *Statistics) []table {
	n := f.given
	if n.Temporal != nil {
		return f.tables // a later step may be observed where this one is not
	}
	bears, below := make([]bool, len(n.Variables)), make([]bool, len(n.Variables))
	for _, v := range slices.Backward(n.TopologicalOrder()) {
		bears[v] = s.Observed[v] > 0 || below[v] && (s.Counts[v] == nil || sum(s.Counts[v]) > 0)
		for _, parent := range n.Variables[v].Parents {
			below[parent] = below[parent] || bears[v]
		}
	}
	return slices.DeleteFunc(slices.Clone(f.tables), func(t table) bool {
		return !slices.ContainsFunc(t.variables, func(v int) bool { return bears[v] })
	})
}

// result builds the network in which the tables have these values, and the statistics' counts.
func (f *Fitter) result(tables []table, values []float64, s *Statistics) (*Result, error) {
	n, cases := f.network(tables, values), f.posterior(tables, s)
	for _, t := range tables {
		var counts []float64
		for row := range slices.Chunk(t.of(cases), t.width) {
			counts = append(counts, sum(row))
		}
		for _, v := range t.variables {
			n.Variables[v].Counts = counts
		}
	}
	b := model.Builder{Name: n.Name, Comment: n.Comment}
	for _, v := range n.Variables {
		// The builder writes to what it is given, and the given network may be in use elsewhere.
		v.Table, v.Counts = slices.Clone(v.Table), slices.Clone(v.Counts)
		if m := v.NoisyMax; m != nil {
			v.NoisyMax = &model.NoisyMax{Leak: slices.Clone(m.Leak), FirstStrongest: m.FirstStrongest}
			for _, effects := range m.Effects {
				v.NoisyMax.Effects = append(v.NoisyMax.Effects, slices.Clone(effects))
			}
		}
		b.Add(v)
	}
	for _, pair := range n.Temporal {
		b.Temporal(pair.Previous, pair.Current)
	}
	n, err := b.Build()
	if err != nil {
		return nil, err
	}
	return &Result{Network: n, LogLikelihood: s.LogLikelihood, Tally: s.Tally, Notes: f.notes(tables, s)}, nil
}

func (f *Fitter) notes(tables []table, s *Statistics) (notes []string) {
	n := f.given
	settled := make([]bool, len(n.Variables))
	for _, v := range f.options.Fixed {
		settled[v] = true
	}
	for _, t := range tables {
		for _, v := range t.variables {
			settled[v] = true
		}
	}
	var compact, uninformed []string
	for v := range n.Variables {
		if variable := &n.Variables[v]; !settled[v] && variable.Table == nil {
			compact = append(compact, variable.Name)
		} else if !settled[v] {
			uninformed = append(uninformed, variable.Name)
		}
	}
	if compact != nil {
		notes = append(notes, "deterministic or noisy-MAX, so kept as given: "+display.List(compact))
	}
	if uninformed != nil {
		notes = append(notes, "kept as given, since the data says nothing about them: "+display.List(uninformed))
	}
	if unseen, first := f.unseen(tables, s); unseen > 0 && !f.options.Update {
		notes = append(notes, fmt.Sprintf("rows of tables that no case falls on, and so are uniform: %d, the first %s", unseen, first))
	}
	if s.Skipped > 0 {
		notes = append(notes, fmt.Sprintf("impossible rows that were left out: %d", s.Skipped))
	}
	return notes
}

// unseen counts the rows with no real cases, and names the first.
func (f *Fitter) unseen(tables []table, s *Statistics) (rows int, first string) {
	for _, t := range tables {
		for at := 0; at < t.to-t.from; at += t.width {
			if slices.ContainsFunc(t.variables, func(v int) bool { return sum(s.Counts[v][at:][:t.width]) > 0 }) {
				continue
			}
			if rows++; rows == 1 {
				v := &f.given.Variables[t.variables[0]]
				first = fmt.Sprintf("P(%s | %s)", v.Name, f.given.Configuration(v.Parents, at/t.width))
			}
		}
	}
	return rows, first
}
