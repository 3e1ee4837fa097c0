// Package approx estimates what package jtree would compute, for Bayesian and
// Markov networks that are too wide for it. Every answer says how good it is.
//
// [Marginals] estimates posteriors and the probability of the evidence, and
// [MostProbable] searches for the likeliest state. With no time limit their work is
// a fixed count, so a seed gives the same answer on any number of threads.
// Logarithms are natural, and answers keep their range at any magnitude.
package approx

import (
	"errors"
	"fmt"
	"time"

	"github.com/juncture/juncture/internal/enum"
)

// A Method is a way to estimate marginals.
type Method int

// The methods.
const (
	Auto       Method = iota // the exact answer if there is time for it, or else the best of the others
	Loopy                    // damped residual belief propagation
	MiniBucket               // weighted mini-bucket elimination
	Importance               // sampling from the mini-buckets, with resampling
	Gibbs                    // Gibbs sampling in many chains
)

var methods = enum.Names[Method]{Kind: "approximate method", Names: []string{"approximate", "loopy", "minibucket", "importance", "gibbs"}}

// Methods lists every method.
func Methods() []Method { return methods.All() }

// ParseMethod returns the method that [Method.String] names. An empty name asks for no approximation, and is an error.
func ParseMethod(name string) (Method, error) {
	if name == "" {
		return Auto, errors.New("no approximate method is named")
	}
	return methods.Parse(name)
}

// String returns the method's name, as on the command line.
func (m Method) String() string { return methods.String(m) }

// Options tunes [Marginals] and [MostProbable]. Options{} is ready to use.
type Options struct {
	// Method is that of Marginals.
	Method Method
	// Time is about how long the query may take. The least work that gives an
	// answer is done however short it is. Zero means a fixed amount of work, which
	// is some seconds' worth on a hard model.
	Time time.Duration
	// Samples is about how many samples a sampler draws, if Time allows. Zero leaves that to the work or the time.
	Samples int
	// MaxBytes bounds the tables and samples, beyond a few copies of the model itself.
	// Zero means half of the machine's or the container's memory.
	MaxBytes int64
	// Threads is how many cores may be used. Zero means all.
	Threads int
	// Seed drives every random choice.
	Seed uint64
	// Progress, if set, is told now and then how far the query has come.
	Progress func(done, total float64)
}

// The work of a query that has no time limit.
const (
	defaultSteps   = 6e9
	defaultSamples = 1 << 18 // at most
)

func (opt *Options) check() error {
	if opt.Method < Auto || opt.Method > Gibbs {
		return fmt.Errorf("approx: unknown %v", opt.Method)
	}
	if opt.Time < 0 || opt.Samples < 0 || opt.MaxBytes < 0 || opt.Threads < 0 {
		return errors.New("approx: Time, Samples, MaxBytes and Threads must not be negative")
	}
	return nil
}

// ErrNoState says that the work ran out before any state was found that the
// evidence allows. Unlike a [jtree.ImpossibleError], it does not say that there is none.
var ErrNoState = errors.New("no state that the evidence allows was found, though there may be one: allow more time or memory")
