package mdp

import "github.com/juncture/juncture/internal/enum"

// A Method is a way to find a policy. With a horizon, the first four are all backward induction.
type Method int

// The methods.
const (
	Auto Method = iota
	ValueIteration
	PolicyIteration
	ModifiedPolicyIteration
	EM // planning as inference
	KL // control at the cost of the divergence from passive dynamics; it solves another problem than the rest
)

var methods = enum.Names[Method]{Kind: "MDP method", Names: []string{"auto", "value-iteration", "policy-iteration", "modified-policy-iteration", "em", "kl"}}

// Methods lists every method.
func Methods() []Method { return methods.All() }

// ParseMethod returns the method that [Method.String] names. The empty name is [Auto].
func ParseMethod(name string) (Method, error) { return methods.Parse(name) }

// String returns the method's name, as on the command line.
func (m Method) String() string { return methods.String(m) }
