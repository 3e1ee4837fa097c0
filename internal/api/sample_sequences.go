package api

import (
	"context"
	"errors"
	"strconv"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/internal/steps"
	"github.com/juncture/juncture/temporal"
)

// SequenceFields returns the columns of sampled sequences: which one a step is in, and the second slice.
func SequenceFields(m *temporal.Model) []dataset.Field {
	fields := []dataset.Field{{Name: steps.SequenceColumn, Type: dataset.Integer}}
	for v, field := range SampleFields(m.Network()) {
		if !m.InFirstSlice(v) {
			fields = append(fields, field)
		}
	}
	return fields
}

// StreamSequences draws r.Rows sequences of so many steps, and passes them to write some steps at a time.
func (r *SampleRequest) StreamSequences(ctx context.Context, m *temporal.Model, steps int, write func(*dataset.Rows) error) error {
	const blockRows = 2048
	if e := r.Observed(); len(e.Findings)+len(e.Likelihoods)+len(e.Jeffrey)+len(e.Interventions) > 0 {
		return errors.New("sequences are drawn without evidence: unroll the model to give some")
	}
	sampler, err := m.NewSampler(r.Seed)
	if err != nil {
		return err
	}
	rows, variables := dataset.Rows{Text: []dataset.Column{{}}}, []int{}
	for v, variable := range m.Network().Variables {
		if !m.InFirstSlice(v) {
			rows.Text, variables = append(rows.Text, dataset.Column{Values: variable.States}), append(variables, v)
		}
	}
	names := &rows.Text[0]
	for sequence := range r.Rows {
		sampler.Reset()
		for step := range steps {
			if step == 0 || rows.N == 0 {
				names.Values = append(names.Values, strconv.Itoa(sequence+1))
			}
			states := sampler.Next()
			rows.N, names.Codes = rows.N+1, append(names.Codes, int32(len(names.Values)-1))
			for i, v := range variables {
				rows.Text[1+i].Codes = append(rows.Text[1+i].Codes, states[v])
			}
			if rows.N < blockRows && (step < steps-1 || sequence < r.Rows-1) {
				continue
			}
			if err := errors.Join(write(&rows), ctx.Err()); err != nil {
				return err
			}
			rows.N, names.Values = 0, nil
			for i := range rows.Text {
				rows.Text[i].Codes = rows.Text[i].Codes[:0]
			}
		}
	}
	return nil
}
