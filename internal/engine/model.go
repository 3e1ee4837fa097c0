// Package engine answers exact queries on a product of tables.
//
// Every query takes one road. The evidence and the question give a shape: which
// states are still possible, which tables matter and what becomes of each
// variable. A shape is planned as a binary join tree and compiled to a program,
// which is cached, loaded with numbers and run. A model so small that planning
// would cost more than it saves keeps one program for all evidence.
package engine

import (
	"errors"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/juncture/juncture/graph"
	"github.com/juncture/juncture/internal/memlimit"
	"github.com/juncture/juncture/internal/program"
	"github.com/juncture/juncture/internal/support"
	"github.com/juncture/juncture/model"
)

// ErrImpossible says that the evidence has probability zero.
var ErrImpossible = errors.New("the evidence is impossible")

// Options holds the limits and choices of a [Model]. None has a default.
type Options struct {
	MaxBytes   float64 // of one solver's tables
	MaxWork    float64 // multiply-adds of one query
	Seed       uint64
	Heuristic  graph.Heuristic
	Thorough   bool
	FewQueries bool
}

// A Model is a product of tables, ready for queries. It may be shared.
type Model struct {
	Options
	*model.Potentials
	// Visible counts the variables that are not auxiliary. They come first.
	Visible int
	// First says where each variable's states start in a list of all states.
	First []int

	sources   []program.Source
	scopes    [][]int
	childless []bool // in a directed model
	cells     int
	index     func() *support.Index
	ancestral func() *ancestral
	holders   func() [][]int32

	memory *memlimit.Budget // of the solvers that share it

	baseLock sync.Mutex
	base     atomic.Pointer[base]
}

// New prepares the potentials, of which the first visible variables are the user's.
func New(p *model.Potentials, visible int, opt Options) *Model {
	own := *p
	m := &Model{Options: opt, Potentials: &own, Visible: visible, First: make([]int, len(p.Cards)+1)}
	m.memory = memlimit.NewBudget(int64(min(opt.MaxBytes, 1<<62)), math.MaxInt64)
	held := make([]bool, len(p.Cards))
	m.childless = slices.Repeat([]bool{p.Directed}, len(p.Cards))
	for i, f := range p.Factors {
		for _, v := range f.Scope {
			held[v], m.childless[v] = true, m.childless[v] && v == i
		}
	}
	m.Factors = slices.Clip(m.Factors)
	for v, card := range p.Cards {
		if m.First[v+1] = m.First[v] + card; !held[v] {
			m.Factors = append(m.Factors, model.Factor{Scope: []int{v}, Values: slices.Repeat([]float64{1}, card)})
		}
	}
	m.sources, m.scopes = make([]program.Source, len(m.Factors)), make([][]int, len(m.Factors))
	for i, f := range m.Factors {
		m.sources[i], m.scopes[i] = program.NewSource(f.Scope, p.Cards, f.Values), f.Scope
		m.cells += len(f.Values)
	}
	m.index = sync.OnceValue(func() *support.Index { return support.NewIndex(m.Cards, m.Factors) })
	m.ancestral, m.holders = sync.OnceValue(m.newAncestral), sync.OnceValue(m.findHolders)
	return m
}

// WithValues returns a model with m's scopes and these values, by factor. It keeps what m has found out about orders.
func (m *Model) WithValues(values [][]float64) *Model {
	p := *m.Potentials
	p.Factors = slices.Clone(p.Factors)
	for f := range values {
		p.Factors[f].Values = values[f]
	}
	next := New(&p, m.Visible, m.Options)
	next.base.Store(m.base.Load())
	return next
}

// Scopes returns the scope of each factor.
func (m *Model) Scopes() [][]int { return m.scopes }
