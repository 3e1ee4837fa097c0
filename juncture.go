// Package juncture answers questions about Bayesian and Markov networks, exactly.
//
// This package is the short way in: [Load] a network or build one with
// [model.Builder], [Compile] it, and ask the [Model] by name. Package jtree has
// the sessions and batches beneath it, which work by index and allocate nothing.
//
// The work of each command is done by:
//
//	infer, map, sample        [Model.Infer], [Model.Joint], [Model.Top], [Model.Sample]; package approx
//	predict                   [jtree.Tree.Predict], through [Model.Tree]
//	explain, decide           [Model.Explain], [Decide]
//	learn, fit                [Learn], [Fit]
//	validate, score, compare  package learn
//	plan, simulate            packages mdp, pomdp and rl
//	filter, unroll            package temporal
//	convert, draw             packages format and draw
package juncture

import (
	"context"
	"sync"

	"github.com/juncture/juncture/format"
	"github.com/juncture/juncture/jtree"
	"github.com/juncture/juncture/model"
)

type (
	// A Network is a checked model: its variables, their states and their tables.
	Network = model.Network
	// Evidence is what is known about one case. Evidence{} knows nothing.
	Evidence = model.Evidence
	// Options tunes [Compile]. Options{} is ready to use.
	Options = jtree.Options
	// An ImpossibleError names findings that cannot hold together. It is returned as a pointer.
	ImpossibleError = jtree.ImpossibleError
)

// ErrLimit is the cause of every error that says that a limit on size, memory or work would be passed.
var ErrLimit = model.ErrLimit

// ErrImpossible is the cause of every error that says that evidence has probability zero, such as an [ImpossibleError].
var ErrImpossible = model.ErrImpossible

// Load reads a network in the format that the file's extension names, gzipped or
// not. The warnings tell of anything that was adjusted, such as rounded rows.
func Load(path string) (n *Network, warnings []string, err error) {
	return format.ReadFile(path, "")
}

// A Model is a compiled network. Any number of goroutines may query it at once.
type Model struct {
	tree     *jtree.Tree
	sessions *sync.Pool
	method   jtree.Method
}

// Compile prepares n for queries.
func Compile(ctx context.Context, n *Network, opt Options) (*Model, error) {
	tree, err := jtree.Compile(ctx, n, opt)
	if err != nil {
		return nil, err
	}
	return &Model{tree: tree, sessions: &sync.Pool{New: func() any { return tree.NewSession() }}}, nil
}

// Using returns the same model, with queries answered by the given method.
func (m *Model) Using(method jtree.Method) *Model { return &Model{m.tree, m.sessions, method} }

// Network returns the network that was compiled.
func (m *Model) Network() *Network { return m.tree.Network() }

// Tree returns the engine's view of the model, for its costs, sessions and batches.
func (m *Model) Tree() *jtree.Tree { return m.tree }

// inSession lends query a session that holds the evidence and nothing else.
func inSession[R any](m *Model, evidence Evidence, query func(*jtree.Session) (R, error)) (result R, err error) {
	s := m.sessions.Get().(*jtree.Session)
	s.Method = m.method
	if err = s.SetEvidence(evidence); err == nil {
		result, err = query(s)
	}
	s.Idle()
	m.sessions.Put(s) // not deferred: a session that panicked may hold anything
	return result, err
}
