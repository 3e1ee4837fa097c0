package jtree

import (
	"github.com/juncture/juncture/internal/engine"
	"github.com/juncture/juncture/internal/enum"
)

// A Method is a way to find exact marginals. All give the same answers, to rounding.
type Method uint8

// The methods.
const (
	// Auto is the fastest: ShaferShenoy. Like every method, it conditions on a cutset if memory is short.
	Auto = Method(engine.Auto)
	// ShaferShenoy multiplies two tables at a time. It stores no clique and never divides.
	ShaferShenoy = Method(engine.ShaferShenoy)
	// Hugin stores each clique and separator, and passes messages by absorption.
	Hugin = Method(engine.Hugin)
	// LauritzenSpiegelhalter stores only the cliques, and divides each by the message that it sends inwards.
	LauritzenSpiegelhalter = Method(engine.LauritzenSpiegelhalter)
	// Elimination sums out all the other variables, afresh for each target.
	Elimination = Method(engine.Elimination)
	// Cutset conditions on a loop cutset if that takes under about a second, and otherwise
	// on as few variables as the memory allows. It ignores [Options.MaxWork].
	Cutset = Method(engine.Cutset)
)

var methods = enum.Names[Method]{Kind: "exact method", Names: []string{"auto", "shafer-shenoy", "hugin", "lauritzen-spiegelhalter", "elimination", "cutset"}}

// Methods lists every method.
func Methods() []Method { return methods.All() }

// ParseMethod returns the method that [Method.String] names.
func ParseMethod(name string) (Method, error) { return methods.Parse(name) }

// String returns the method's name, such as "shafer-shenoy".
func (m Method) String() string { return methods.String(m) }

// MarshalText returns the method's name.
func (m Method) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText is [ParseMethod].
func (m *Method) UnmarshalText(name []byte) (err error) {
	*m, err = ParseMethod(string(name))
	return err
}
