package learn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/internal/memlimit"
	"github.com/juncture/juncture/jtree"
	"github.com/juncture/juncture/model"
)

// Bounds on the number of folds.
const (
	DefaultFolds = 5
	mostFolds    = 1000
)

// Folding tunes [Validate]. Folding{} is ready to use.
type Folding struct {
	// Folds is the number of parts that are held out in turn. Zero means [DefaultFolds].
	Folds int
	// Targets names the columns to predict, each from all others. Nil means every variable.
	// The folds get equal shares of each value of the first.
	Targets []string
	// Data says how columns are read.
	Data DataOptions
	// Learn finds a network whose first variables are those of the data. Nil means [Model] with the defaults.
	Learn func(ctx context.Context, fold int, d *Data) (*model.Network, error)
	// Engine tunes the predictions. Its seed also deals the folds.
	Engine jtree.Options
}

// Check reports a fault that shows without the data.
func (f *Folding) Check() error {
	if f.Folds != 0 && (f.Folds < 2 || f.Folds > mostFolds) {
		return fmt.Errorf("the number of folds must be from 2 to %d", mostFolds)
	}
	return f.Data.Check()
}

// A Validation tells how well networks predicted the cases that they had not seen.
type Validation struct {
	Folds int     `json:"folds"`
	Cases float64 `json:"cases"`
	// LogLoss is the mean of -ln P(all that a case shows). It is nil if some case had probability zero.
	LogLoss *float64      `json:"log_loss"`
	Targets []Performance `json:"targets"`
	Notes   []string      `json:"notes"`
}

// Validate cross-validates a way of learning. Bins, arcs and tables are all learnt afresh without
// the cases that are held out. A row goes to one fold, unless the weights are [CaseCounts], whose cases are dealt
// one by one. Whole weights above 1 with no [Weighting] are refused, with [ErrWeighting].
func Validate(ctx context.Context, t *dataset.Table, f Folding) (*Validation, error) {
	if err := f.Check(); err != nil {
		return nil, err
	}
	whole, err := Describe(t, nil, f.Data)
	if err != nil {
		return nil, err
	}
	v := &validator{Folding: f, table: source{Table: t, file: f.Data.File}}
	v.Folds = cmp.Or(v.Folds, DefaultFolds)
	if err := cmp.Or(v.checkMemory(), v.chooseTargets(whole), v.deal()); err != nil {
		return nil, v.table.place(err)
	}
	for fold := range v.Folds {
		if err := v.run(ctx, fold); err != nil {
			return nil, fmt.Errorf("fold %d: %w", fold+1, err)
		}
	}
	result := &Validation{Folds: v.Folds, Cases: v.cases, LogLoss: finite(v.loss / v.cases), Targets: []Performance{}, Notes: slices.Concat([]string{}, whole.Notes)}
	for _, j := range v.judges {
		if j.cases > 0 {
			result.Targets = append(result.Targets, j.performance())
		} else {
			result.Notes = append(result.Notes, fmt.Sprintf("no case could test the prediction of %q", j.name))
		}
	}
	return result, nil
}

// ErrWeighting reports weights that may be counts or a survey's. To take counts for survey weights would hide
// whole patterns from learning, and the reverse would test on rows that were learnt from.
var ErrWeighting = errors.New(`are whole numbers, and the folds depend on what they mean: set the weighting to "counts" or "survey"`)

// A validator is a cross-validation in progress.
type validator struct {
	Folding
	table  source
	judges []*judge

	weights []float64 // by row; nil without a column of them
	foldOf  []int     // by row; -1 if its cases are in several
	shares  map[int][]float64

	cases, loss float64
}

// checkMemory allows for the table, its copy as two parts, and the search or the held-out cases.
func (v *validator) checkMemory() error {
	const perCell, perRow = 4 + 4 + 4, 128
	limit := memlimit.Bytes(v.Engine.MaxBytes)
	if need := float64(v.table.size()) * float64(perCell*len(v.table.Columns)+perRow); need > float64(limit) {
		return fmt.Errorf("%w: the folds need about %s of memory, and may take %s", model.ErrLimit, memlimit.Format(need), memlimit.Format(float64(limit)))
	}
	return nil
}

func (v *validator) chooseTargets(whole *Schema) error {
	for _, name := range v.Targets {
		c, err := v.table.find(name)
		if err != nil {
			return err
		}
		if column := whole.Columns[c]; column.States == nil {
			return fmt.Errorf("the column %q cannot be predicted, since it is taken as %s", column.Name, column.Role)
		} else if !slices.ContainsFunc(v.judges, func(j *judge) bool { return j.name == column.Name }) {
			v.judges = append(v.judges, &judge{name: column.Name})
		}
	}
	for i := 0; v.Targets == nil && i < len(whole.Variables); i++ {
		v.judges = append(v.judges, &judge{name: whole.Variables[i].Name})
	}
	return nil
}

// deal gives each case a fold.
func (v *validator) deal() error {
	counts, err := v.weigh()
	if err != nil {
		return err
	}
	rng := rand.New(rand.NewPCG(v.Engine.Seed, 0xf01d))
	order := rng.Perm(v.table.size())
	if len(v.Targets) > 0 {
		c, err := v.table.find(v.Targets[0])
		if err != nil {
			return err
		}
		codes := v.table.Columns[c].Codes
		slices.SortStableFunc(order, func(a, b int) int { return int(codes[a] - codes[b]) })
	}
	v.foldOf, v.shares = slices.Repeat([]int{-1}, len(order)), map[int][]float64{}
	dealt := 0
	for _, row := range order {
		switch w := v.weight(row); {
		case counts && w > 1:
			v.shares[row] = split(w, v.Folds, rng)
		case w > 0:
			v.foldOf[row], dealt = dealt%v.Folds, dealt+1
		}
	}
	for fold := dealt; fold < v.Folds; fold++ {
		if _, rows := v.part(fold, true); len(rows) == 0 {
			return errors.New("there are too few cases for so many folds")
		}
	}
	return nil
}

// weigh reads the weights, and reports whether their cases are dealt one by one.
func (v *validator) weigh() (counts bool, err error) {
	if v.Data.Weight == "" {
		return false, nil
	}
	if v.weights, err = v.table.weights(v.Data.Weight, v.Data.Weighting); err != nil {
		return false, err
	}
	whole := !slices.ContainsFunc(v.weights, func(w float64) bool { return w != math.Trunc(w) })
	switch {
	case v.Data.Weighting == "" && whole && slices.Max(v.weights) > 1:
		err = fmt.Errorf("the weights in %q %w", v.Data.Weight, ErrWeighting)
	case v.Data.Weighting == CaseCounts && !whole:
		err = fmt.Errorf("the weights in %q are not all whole, so they are no counts", v.Data.Weight)
	}
	return v.Data.Weighting == CaseCounts, err
}

func (v *validator) weight(row int) float64 {
	if v.weights == nil {
		return 1
	}
	return v.weights[row]
}

// split deals cases to folds at random.
func split(cases float64, folds int, rng *rand.Rand) []float64 {
	shares := make([]float64, folds)
	for fold := range shares {
		if shares[fold] = cases; fold < folds-1 && cases > 0 {
			shares[fold] = distuv.Binomial{N: cases, P: 1 / float64(folds-fold), Src: rng}.Rand()
		}
		cases -= shares[fold]
	}
	return shares
}

// part returns the rows that have cases in a fold, or outside it, and the table with just those cases' weights.
func (v *validator) part(fold int, inside bool) (t *dataset.Table, rows []int) {
	var own dataset.Column
	for row, home := range v.foldOf {
		weight := 0.0
		if shares := v.shares[row]; shares != nil {
			weight = shares[fold]
		} else if home == fold {
			weight = v.weight(row)
		}
		if !inside {
			weight = v.weight(row) - weight
		}
		if weight > 0 {
			rows = append(rows, row)
		}
		if len(v.shares) > 0 {
			own.Values, own.Codes = append(own.Values, strconv.FormatFloat(weight, 'f', 0, 64)), append(own.Codes, int32(row))
		}
	}
	reweighed := *v.table.Table
	if c, err := v.table.find(v.Data.Weight); len(v.shares) > 0 && err == nil {
		reweighed.Columns = slices.Clone(reweighed.Columns)
		reweighed.Columns[c] = own
	}
	return &reweighed, rows
}

// run learns without one fold, and tests on it.
func (v *validator) run(ctx context.Context, fold int) error {
	t, rows := v.part(fold, false)
	schema, err := Describe(t, rows, v.Data)
	if err != nil {
		return err
	}
	training, err := schema.Apply(t, rows)
	if err != nil {
		return err
	}
	n, err := v.learn(ctx, fold, training)
	if err != nil {
		return err
	}
	test, err := schema.Apply(v.part(fold, true))
	if err != nil {
		return err
	}
	trials, err := newTrials(ctx, n, test, v.Engine)
	if err != nil {
		return err
	}
	for _, trial := range trials {
		cases, loss, err := trial.logLoss(ctx)
		if err != nil {
			return err
		}
		v.cases, v.loss = v.cases+cases, v.loss+loss
	}
	for _, j := range v.judges {
		target := slices.IndexFunc(schema.Variables, func(u model.Variable) bool { return u.Name == j.name })
		if target < 0 {
			continue
		}
		var forecasts []forecast
		for _, trial := range trials {
			if forecasts, err = trial.predict(ctx, target, forecasts); err != nil {
				return err
			}
		}
		j.add(forecasts, commonest(training, target))
	}
	return nil
}

func (v *validator) learn(ctx context.Context, fold int, d *Data) (*model.Network, error) {
	if v.Learn != nil {
		return v.Learn(ctx, fold, d)
	}
	learnt, err := Model(ctx, d, Options{Seed: v.Engine.Seed, Threads: v.Engine.Threads, MaxBytes: v.Engine.MaxBytes})
	if err != nil {
		return nil, err
	}
	return learnt.Network, nil
}

func (d *Data) weight(row int) float64 {
	if d.Weights == nil {
		return 1
	}
	return d.Weights[row]
}

func commonest(d *Data, v int) int {
	cases := make([]float64, len(d.Variables[v].States))
	for row, state := range d.Columns[v] {
		if state >= 0 {
			cases[state] += d.weight(row)
		}
	}
	return slices.Index(cases, slices.Max(cases))
}
