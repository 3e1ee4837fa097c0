// Package predict streams a file of cases through a network: one result for each
// case, in order, in constant memory and on any number of threads.
package predict

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/internal/parallel"
	"github.com/juncture/juncture/internal/pipeline"
	"github.com/juncture/juncture/jtree"
)

// Options tunes [Run].
type Options struct {
	// Targets are the variables to predict. What the cases say that they are is no evidence.
	// Without any, every variable is reported, given all that the cases say.
	Targets []int
	// Impute asks, in place of Targets, for the cases themselves with their gaps filled.
	Impute bool
	// Missing are the texts that stand for a gap, as in [dataset.NewMatcher].
	Missing []string
	// Format is that of the results. JSON lines are nested by variable; the rest are flat tables.
	Format string
	// Table, if set, makes the sink for a flat table, in place of a file in Format.
	Table func(fields []dataset.Field) dataset.Sink
	// Method is what JSON results call the method of inference.
	Method string
	// Threads is how many cores to use. Zero means all. The results do not depend on it.
	Threads int
	// Progress, if set, is told how far the reading has come, as by [dataset.Reader.Progress].
	Progress func(done, total float64)
}

// A job is a block of cases on its way from the file to the results.
type job struct {
	block   dataset.Block
	cases   jtree.Cases
	singles []single
	results jtree.Results
	filling filling
	gaps    map[string]int
	ignored []string // targets that evidence objects have findings on

	// What passes through is held as columns, or as JSON members if it both comes and goes as JSON.
	columns []dataset.Column
	members members

	text []byte       // the results as JSON lines
	rows dataset.Rows // or as a table
	best []int32      // the codes of the table's own text columns
}

// A decoder fills a job's cases, gaps and what passes through from its block. It serves one goroutine.
type decoder func(*job) error

// An output prints results.
type output interface {
	// encode does most of the work of write, on any goroutine.
	encode(*job)
	write(*job) error
	close() error
}

// A run is what the threads share.
type run struct {
	Options
	tree       *jtree.Tree
	source     *dataset.Reader
	reported   []int  // the targets, or every variable
	withheld   []bool // by variable
	passed     []string
	types      []dataset.Type // of what passes through
	take       func(j *job, rows int) error
	newDecoder func() decoder
	output     output
	summary    Summary
}

// Run answers every case in source and writes the results to out. An impossible case is marked in
// its own result. Any other fault ends the run, perhaps after the results of some earlier cases.
func Run(ctx context.Context, tree *jtree.Tree, source *dataset.Reader, out io.Writer, opt Options) (*Summary, error) {
	r := &run{Options: opt, tree: tree, source: source}
	r.chooseTargets()
	if err := r.prepare(out); err != nil {
		return nil, err
	}
	first, err := tree.NewBatch(ctx, r.reported...)
	if err != nil {
		return nil, err
	}
	size := blockSize(first)
	first.Close()
	p := pipeline.Pipeline[job]{
		Take:      func(j *job) error { return r.take(j, size) },
		NewWorker: func() func(context.Context, *job) error { return r.worker(r.newDecoder()) },
		Give:      func(j *job) error { return r.write(j, out) },
	}
	if err := p.Run(ctx, parallel.Threads(opt.Threads)); err != nil {
		return nil, err
	}
	r.summary.skipped = source.Notes()
	return &r.summary, r.output.close()
}

// prepare settles how blocks are taken, decoded and printed.
func (r *run) prepare(out io.Writer) (err error) {
	if r.Impute {
		o, err := r.newImputer()
		if err != nil {
			return r.source.Fault(0, err)
		}
		r.take, r.newDecoder, r.output = o.take, func() decoder { return r.newTableDecoder(o.variables) }, o
		return o.open(out)
	}
	r.take = func(j *job, rows int) error { return r.source.Cut(&j.block, rows) }
	if r.newDecoder, err = r.matchColumns(); err != nil {
		return r.source.Fault(0, err)
	}
	if r.nested() {
		r.output = r.newLines(out)
	} else {
		r.output, err = r.newTable(out)
	}
	return err
}

func (r *run) nested() bool { return r.Format == dataset.JSONLines && r.Table == nil }

func (r *run) chooseTargets() {
	r.withheld = make([]bool, len(r.tree.Network().Variables))
	for _, v := range r.Targets {
		if !r.withheld[v] {
			r.withheld[v], r.reported = true, append(r.reported, v)
		}
	}
	for v := 0; len(r.Targets) == 0 && v < len(r.withheld); v++ {
		r.reported = append(r.reported, v)
	}
}

// blockSize keeps a block's results in cache until they are written, but leaves
// the batch enough cases to repay a change of plan.
func blockSize(b *jtree.Batch) int {
	return min(b.Grain(), max(1<<14/b.Width()&^63, 256))
}

// worker returns one thread's work on a job.
func (r *run) worker(decode decoder) func(context.Context, *job) error {
	return func(ctx context.Context, j *job) error {
		j.reset(len(r.withheld))
		if err := decode(j); err != nil {
			return err
		}
		batch, err := r.tree.NewBatch(ctx, r.reported...)
		if err != nil {
			return err
		}
		defer batch.Close()
		batch.Steady = r.source.Live() // a pipe's pauses decide where its blocks end
		if err := batch.Run(ctx, &j.cases, &j.results); err != nil {
			lines := j.block.Lines
			return r.source.Fault(0, fmt.Errorf("a case on lines %d to %d: %w", lines[0], lines[len(lines)-1], err))
		}
		if err := r.answerSingles(ctx, j); err != nil {
			return err
		}
		if r.Impute {
			if err := j.filling.fill(ctx, batch, r, j); err != nil {
				return err
			}
		}
		r.output.encode(j)
		return nil
	}
}

// reset leaves the job with a case for each row, and nothing observed.
func (j *job) reset(variables int) {
	n := len(j.block.Lines)
	states := slices.Grow(j.cases.States[:0], n*variables)[:n*variables]
	states[0] = jtree.Unobserved
	for filled := 1; filled < len(states); filled *= 2 {
		copy(states[filled:], states[:filled])
	}
	j.cases = jtree.Cases{N: n, States: states, Likelihoods: j.cases.Likelihoods[:0]}
	if clear(j.gaps); j.gaps == nil {
		j.gaps = map[string]int{}
	}
	j.ignored, j.singles = j.ignored[:0], j.singles[:0]
	j.members.reset()
}

func (r *run) write(j *job, out io.Writer) error {
	if err := r.output.write(j); err != nil {
		return err
	}
	r.summary.add(j)
	if r.Progress != nil {
		r.Progress(r.source.Progress())
	}
	if buffer, ok := out.(*bufio.Writer); ok {
		return buffer.Flush() // whoever sends the cases may be waiting for these answers
	}
	return nil
}
