package tabular

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/internal/cell"
	"github.com/juncture/juncture/mdp"
	"github.com/juncture/juncture/model"
	"github.com/juncture/juncture/rl"
)

// End names the state that is added when the process can end in one where it also acts.
const End = "(end)"

// ReadModel reads a table with the columns state, action, next_state, probability, and reward or cost. A column done may
// mark the rows that end the process. Without probabilities the rows are a log, for [rl.FromLog]. The model
// starts in the first row's state and has no discount. The warnings tell what was passed over or assumed.
func ReadModel(ctx context.Context, source io.Reader, file string, opt dataset.Options) (*mdp.Model, []string, error) {
	t, err := readTable(ctx, source, file, opt, []string{"state", "action", "next_state"}, []string{"probability", "reward", "cost", "done"})
	if err != nil {
		return nil, nil, err
	}
	pay := "reward"
	if t.columns["cost"] != nil {
		pay = "cost"
	}
	if (t.columns["reward"] == nil) == (t.columns["cost"] == nil) {
		return nil, nil, t.fault(-1, `the table needs one column of "reward" or of "cost"`)
	}
	probability, errProbability := t.numbers("probability", 1)
	reward, errReward := t.numbers(pay, 0)
	if err := cmp.Or(t.filled("state", "action", "next_state"), errProbability, errReward, t.passOver()); err != nil {
		return nil, nil, err
	}
	states, arrive, err := t.states()
	if err != nil {
		return nil, nil, err
	}
	from, action := t.columns["state"], t.columns["action"]
	b := mdp.Builder{File: file, Terms: mdp.Terms{States: mdp.Listed(states...), Actions: mdp.Listed(action.Values...), Costs: pay == "cost"}}
	step := func(row int) rl.Transition {
		next, done := arrive(row)
		return rl.Transition{State: int(from.Codes[row]), Action: int(action.Codes[row]), Next: next, Reward: reward(row), Done: done}
	}
	if t.columns["probability"] == nil {
		return t.estimate(b.Terms, step)
	}
	for row, line := range t.Lines {
		s := step(row)
		b.Line = line
		b.Add(s.State, s.Action, s.Next, probability(row), s.Reward)
	}
	if ends := states[len(from.Values):]; len(ends) > 0 && t.columns["done"] == nil {
		t.notes = append(t.notes, fmt.Sprintf("%s: the process ends in the states that have no rows: %s", file, some(ends)))
	}
	m, err := b.Build()
	return m, append(t.notes, b.Warnings()...), err
}

func some(names []string) string {
	if len(names) > 5 {
		return fmt.Sprintf("%.60q and %d more", names[:5], len(names)-5)
	}
	return fmt.Sprintf("%.60q", names)
}

// tallies are names for a column that says how often a row happened.
var tallies = []string{"count", "counts", "freq", "frequency", "weight", "percent", "percentage", "prob", "chance"}

// passOver notes the columns that are not used. One that may be the probabilities under another name is a fault.
func (t *table) passOver() error {
	var names []string
	for _, c := range t.others {
		numbers, err := t.Columns[c].Numbers()
		if t.columns["probability"] == nil && err == nil && slices.Min(numbers) >= 0 && slices.Max(numbers) <= 1 &&
			slices.ContainsFunc(numbers, func(p float64) bool { return p > 0 && p < 1 }) {
			return t.fault(-1, `the column %q looks like probabilities: name it "probability", or remove it if the rows are a log`, t.Names[c])
		}
		if t.columns["probability"] == nil && err == nil && slices.Min(numbers) != slices.Max(numbers) &&
			slices.Contains(tallies, strings.ToLower(strings.TrimSpace(t.Names[c]))) {
			return &model.SourceError{File: t.file, Err: fmt.Errorf(
				`the column %q seems to weigh the rows, but each row of a log counts once: turn it into a column "probability", or remove it`, t.Names[c])}
		}
		names = append(names, t.Names[c])
	}
	if names != nil {
		t.notes = append(t.notes, fmt.Sprintf("%s: these columns are not used: %s", t.file, some(names)))
	}
	return nil
}

// alike is the same for names that differ only in letter case, spacing, the encoding of accents, or in how a number is spelt.
func alike(name string) string {
	if x, err := strconv.ParseFloat(name, 64); err == nil {
		return strconv.FormatFloat(x, 'g', -1, 64)
	}
	return cell.Folded(name)
}

// states lists those that have rows and then the others, and returns a function that tells where a row leads.
func (t *table) states() (names []string, arrive func(row int) (next int, done bool), err error) {
	names = slices.Clone(t.columns["state"].Values)
	acting, index, similar := len(names), make(map[string]int, len(names)), map[string]string{}
	for i, name := range names {
		index[name], similar[alike(name)] = i, name
	}
	to := t.columns["next_state"]
	targets := make([]int, len(to.Values))
	for code, name := range to.Values {
		i, known := index[name]
		if !known {
			if other, ok := similar[alike(name)]; ok {
				return nil, nil, t.fault(slices.Index(to.Codes, int32(code)), "the next state %.60q has no rows, but %.60q has: spell them alike", name, other)
			}
			i, names = len(names), append(names, name)
		}
		targets[code] = i
	}
	done, err := t.flags("done")
	if err != nil {
		return nil, nil, err
	}
	end := -1
	for row, code := range to.Codes {
		if !done(row) || targets[code] >= acting || end >= 0 {
			continue
		}
		if slices.Contains(names, End) {
			return nil, nil, t.fault(row, "the name %q is kept for the state after a row that is done", End)
		}
		end, names = len(names), append(names, End)
	}
	return names, func(row int) (int, bool) {
		if next := targets[to.Codes[row]]; !done(row) || next >= acting {
			return next, done(row)
		}
		return end, true
	}, nil
}

// flags reads a column of yes and no. An empty cell is no.
func (t *table) flags(name string) (func(row int) bool, error) {
	column := t.columns[name]
	if column == nil {
		return func(int) bool { return false }, nil
	}
	set := make([]bool, len(column.Values))
	for code, text := range column.Values {
		i := slices.Index([]string{"0", "1", "false", "true", "no", "yes"}, alike(text))
		if set[code] = i%2 == 1; i < 0 {
			return nil, t.fault(slices.Index(column.Codes, int32(code)), "%s must be true or false, not %.60q", name, text)
		}
	}
	return func(row int) bool { return column.Codes[row] != dataset.Missing && set[column.Codes[row]] }, nil
}

// estimate reads the rows as a log.
func (t *table) estimate(terms mdp.Terms, step func(row int) rl.Transition) (*mdp.Model, []string, error) {
	log := make([]rl.Transition, len(t.Lines))
	for row := range log {
		if log[row] = step(row); t.columns["done"] == nil && log[row].Next >= len(t.columns["state"].Values) {
			return nil, nil, t.fault(row, `the log enters %.60q and never acts there: add a column "done" to say whether the process ends or only the log`,
				terms.States.Name(log[row].Next))
		}
	}
	m, dropped, err := rl.FromLog(terms, log)
	if fault, ok := errors.AsType[*model.SourceError](err); ok {
		err = fault.Err
	}
	if err != nil {
		return nil, nil, t.fault(-1, "%w", err)
	}
	note := fmt.Sprintf("%s: with no probabilities, the rows are a log: results hold for the frequencies in these %d transitions", t.file, len(log)-dropped)
	if dropped > 0 {
		note += fmt.Sprintf(", without %d that lead only to where the log breaks off", dropped)
	}
	return m, append(t.notes, note), nil
}
