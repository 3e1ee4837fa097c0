package fit

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/internal/column"
	"github.com/juncture/juncture/internal/display"
	"github.com/juncture/juncture/internal/pipeline"
	"github.com/juncture/juncture/model"
)

// ReadOptions tunes [Rows.Read]. ReadOptions{} is ready to use.
type ReadOptions struct {
	// Missing are the texts that stand for a gap, as in [dataset.NewMatcher].
	Missing []string
	// Weight names the column that says how many cases each row stands for.
	Weight string
	// Intervention names the column that lists, with ";" or "," between them, the variables that were set in each row.
	Intervention string
	// Progress, if set, is told how far the reading has come, as by [dataset.Reader.Progress].
	Progress func(done, total float64)
}

// A reading is what the threads that read one table share.
type reading struct {
	ReadOptions
	network *model.Network
	source  *dataset.Reader
}

// A chunk is a block of rows on its way from the file.
type chunk struct {
	block   dataset.Block
	names   []string
	decoded bool
	data    Data
	gaps    map[string]int
}

// Read takes in the rest of a table, in constant memory. Columns are matched to variables by name, and
// a variable with bins takes numbers. The notes tell the user what was passed over or taken as missing.
func (r *Rows) Read(ctx context.Context, source *dataset.Reader, opt ReadOptions) (notes []string, err error) {
	job := &reading{opt, r.fitter.given, source}
	if _, err := job.match(dataset.NewMatcher(job.network, opt.Missing), source.Columns()); err != nil {
		return nil, err
	}
	gaps := map[string]int{}
	p := pipeline.Pipeline[chunk]{Take: job.take, NewWorker: job.newDecoder, Give: func(c *chunk) error {
		for token, count := range c.gaps {
			gaps[token] += count
		}
		if opt.Progress != nil {
			opt.Progress(source.Progress())
		}
		err := r.Add(ctx, &c.data)
		if errors.As(err, new(*model.SourceError)) {
			return source.Fault(0, err)
		}
		return err
	}}
	if err := p.Run(ctx, r.fitter.options.Threads); err != nil {
		return nil, err
	}
	return job.notes(gaps)
}

func (j *reading) take(c *chunk) error {
	err := j.source.Cut(&c.block, blockRows)
	if c.decoded = j.source.Format() == dataset.JSONLines; err == nil && c.decoded {
		err = j.source.Decode(&c.block) // in turn, because it may add columns
	}
	c.names = append(c.names[:0], j.source.Columns()...)
	return err
}

// A header says what each column holds.
type header struct {
	variables            []int // by column; -1 if it is none
	weight, intervention int   // columns, or -1
}

func (j *reading) match(m *dataset.Matcher, names []string) (h header, err error) {
	if h.variables, err = m.Variables(names); err == nil {
		h.weight, err = h.claim(names, j.Weight, "weights")
	}
	if err == nil {
		h.intervention, err = h.claim(names, j.Intervention, "interventions")
	}
	if err == nil && !slices.ContainsFunc(h.variables, func(v int) bool { return v >= 0 }) {
		err = column.Unrelated(j.network, names)
	}
	if err != nil {
		return h, j.source.Fault(0, err)
	}
	return h, nil
}

// claim finds the column that an option names.
func (h *header) claim(names []string, name, of string) (int, error) {
	if name == "" {
		return -1, nil
	}
	c, err := column.Find(names, name)
	if err == nil && h.variables[c] >= 0 {
		err = fmt.Errorf("the column %q is a variable of the model, so it cannot hold the %s", name, of)
	}
	return c, err
}

// without names the variables that are not among the given ones.
func (j *reading) without(variables []int) (names []string) {
	has := make([]bool, 1+len(j.network.Variables))
	for _, v := range variables {
		has[1+v] = true
	}
	for v := range j.network.Variables {
		if !has[1+v] {
			names = append(names, j.network.Variables[v].Name)
		}
	}
	return names
}

// newDecoder returns one thread's work on a chunk.
func (j *reading) newDecoder() func(context.Context, *chunk) error {
	m := dataset.NewMatcher(j.network, j.Missing)
	var h header
	return func(_ context.Context, c *chunk) (err error) {
		if !c.decoded {
			err = j.source.Decode(&c.block)
		}
		if err == nil && len(h.variables) != len(c.names) {
			h, err = j.match(m, c.names)
		}
		if err != nil {
			return err
		}
		if err := j.decode(m, &h, c); err != nil {
			return j.source.Fault(0, err)
		}
		return nil
	}
}

func (j *reading) decode(m *dataset.Matcher, h *header, c *chunk) (err error) {
	d, rows := &c.data, len(c.block.Lines)
	if d.Columns == nil {
		d.Columns, c.gaps = make([][]int32, len(j.network.Variables)), map[string]int{}
	}
	clear(c.gaps)
	d.Lines, m.Gaps = c.block.Lines, c.gaps
	for at, v := range h.variables {
		if v < 0 {
			continue
		}
		d.Columns[v] = slices.Grow(d.Columns[v][:0], rows)[:rows]
		if err := m.States(d.Columns[v], 1, &c.block, at, v); err != nil {
			return err
		}
	}
	if h.weight >= 0 {
		d.Weights, err = c.cells(h.weight).Weights(d.Weights[:0])
	}
	if h.intervention >= 0 && err == nil {
		d.Forced, err = c.cells(h.intervention).Forced(m, j.network.Variables)
	}
	return err
}

func (c *chunk) cells(at int) column.Cells {
	return column.Cells{Column: &c.block.Columns[at], Name: c.names[at], Lines: c.block.Lines}
}

func (j *reading) notes(gaps map[string]int) ([]string, error) {
	names, notes := j.source.Columns(), slices.Clone(j.source.Notes())
	h, err := j.match(dataset.NewMatcher(j.network, j.Missing), names)
	if err != nil {
		return nil, err
	}
	var foreign []string
	for c, v := range h.variables {
		if v < 0 && c != h.weight && c != h.intervention {
			foreign = append(foreign, names[c])
		}
	}
	if foreign != nil {
		notes = append(notes, "not in the model, so ignored: "+display.List(foreign))
	}
	if hidden := j.without(h.variables); hidden != nil {
		notes = append(notes, "without a column, so hidden: "+display.List(hidden))
	}
	if len(gaps) > 0 {
		notes = append(notes, dataset.DescribeGaps(gaps))
	}
	return notes, nil
}
