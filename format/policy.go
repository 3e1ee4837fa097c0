package format

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/juncture/juncture/format/internal/alpha"
	"github.com/juncture/juncture/format/internal/tabular"
	"github.com/juncture/juncture/mdp"
	"github.com/juncture/juncture/model"
	"github.com/juncture/juncture/pomdp"
)

// POMDPPolicyWriter returns the function that writes a POMDP's policy in the format that a path stands for:
// .json and "-" for juncture's own, .alpha for pomdp-solve's, and .policy or .policyx for SARSOP's.
func POMDPPolicyWriter(path string) (func(io.Writer, *pomdp.Model, *pomdp.Policy) error, error) {
	switch extension := filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz")); {
	case extension == ".json" || path == "-":
		return alpha.WriteJSON, nil
	case extension == ".alpha":
		return alpha.WritePOMDPSolve, nil
	case extension == ".policy" || extension == ".policyx":
		return alpha.WriteSARSOP, nil
	}
	return nil, &model.SourceError{File: path, Err: fmt.Errorf("%w for a POMDP's policy: end the name in .json, .alpha or .policy", ErrUnknown)}
}

// ReadPOMDPPolicy reads a POMDP's policy in juncture's own format, which may be gzipped. The file's name is for messages.
func ReadPOMDPPolicy(r io.Reader, file string, m *pomdp.Model) (*pomdp.Policy, error) {
	data, err := load(r)
	if err != nil {
		return nil, &model.SourceError{File: file, Err: err}
	}
	return alpha.ReadJSON(file, data, m)
}

// MDPPolicyWriter returns the function that writes an MDP's policy as the kind of table that a path
// stands for, with CSV for "-". The values, which may be nil, are those of step 0.
func MDPPolicyWriter(path string) (func(w io.Writer, m *mdp.Model, p *mdp.Policy, values []float64) error, error) {
	table, err := tabular.PolicyFormat(path)
	if err != nil {
		return nil, err
	}
	return func(w io.Writer, m *mdp.Model, p *mdp.Policy, values []float64) error {
		return tabular.WritePolicy(w, table, m, p, values)
	}, nil
}

// ReadMDPPolicy reads an MDP's policy from a table. A state with only one action may be left out.
func ReadMDPPolicy(ctx context.Context, r io.Reader, file string, m *mdp.Model) (*mdp.Policy, error) {
	return tabular.ReadPolicy(ctx, r, file, m)
}
