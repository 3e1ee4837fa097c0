package api

import (
	"context"

	"github.com/juncture/juncture"
	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/jtree"
)

// A SampleRequest asks for exact, independent cases from the posterior.
type SampleRequest struct {
	Evidence
	Rows int    `json:"rows"`
	Seed uint64 `json:"seed,omitempty"`
}

// DefaultRows is how many cases are drawn unless a number is given.
const DefaultRows = 10

// SampleFields returns the columns of a model's samples.
func SampleFields(n *juncture.Network) []dataset.Field {
	fields := make([]dataset.Field, len(n.Variables))
	for v := range fields {
		fields[v].Name = n.Variables[v].Name
	}
	return fields
}

// Stream draws the cases, and passes them to write some at a time.
func (r *SampleRequest) Stream(ctx context.Context, m *juncture.Model, write func(*dataset.Rows) error) error {
	variables := m.Network().Variables
	rows := dataset.Rows{Text: make([]dataset.Column, len(variables))}
	return m.Sample(ctx, r.Observed(), r.Rows, r.Seed, func(cases *jtree.Cases) error {
		rows.N = cases.N
		for v := range rows.Text {
			codes := rows.Text[v].Codes[:0]
			for at := v; at < len(cases.States); at += len(variables) {
				codes = append(codes, cases.States[at])
			}
			rows.Text[v] = dataset.Column{Values: variables[v].States, Codes: codes}
		}
		return write(&rows)
	})
}
