package api

import (
	"context"
	"errors"

	"github.com/juncture/juncture"
	"github.com/juncture/juncture/format"
	"github.com/juncture/juncture/model"
)

// An ExportRequest asks for a model in a format that other programs will open.
type ExportRequest struct {
	Format string `json:"format,omitempty"`
	// KeepNames leaves alone the names that pyAgrum or bnlearn cannot read in BIF.
	KeepNames bool `json:"keep_names,omitempty"`
	// Directed turns a Markov network into a Bayesian one even if the format can hold it.
	Directed bool `json:"directed,omitempty"`
}

// Answer hands the document to write, which is [format.Export] or [format.ExportFile] with its destination,
// and returns the notes. It calls compile only for a Markov network that must become a Bayesian one.
func (r *ExportRequest) Answer(ctx context.Context, doc *format.Document, compile func() (*juncture.Model, error),
	write func(*format.Document, format.ExportOptions) ([]string, error),
) (notes []string, err error) {
	opt := format.ExportOptions{Format: r.Format, KeepNames: r.KeepNames}
	if !r.Directed || doc.Network == nil || !doc.Network.Markov {
		notes, err = write(doc, opt)
		if lack, is := errors.AsType[*model.FeatureError](err); !is || lack.Feature != model.MarkovFactors {
			return notes, err
		}
	}
	m, err := compile()
	if err != nil {
		return nil, err
	}
	directed, err := m.Reabsorb(ctx, juncture.Evidence{})
	if err != nil {
		return nil, err
	}
	notes, err = write(&format.Document{Network: directed}, opt)
	return append(notes, "the Markov network is written as a Bayesian network with the same distribution; its arcs are not causes"), err
}
