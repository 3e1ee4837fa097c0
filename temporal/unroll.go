package temporal

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/juncture/juncture/internal/memlimit"
	"github.com/juncture/juncture/model"
)

// maxUnrolled is the most variables that [Unroll] makes. Their tables may have [model.MaxTableSize] cells in all.
const maxUnrolled = 1 << 20

// UnrollOptions tunes [Unroll]. UnrollOptions{} is ready to use.
type UnrollOptions struct {
	// Sense lists what the first decision of a step observes in the step before, as [AgentOptions.Sense] does.
	Sense []int
	// MaxBytes bounds the network. Zero means half of the machine's memory.
	MaxBytes int64
}

// Unroll writes so many steps out as a network of one slice, or an influence diagram. The variable
// rain at step 3 is named rain_3. The first slice is step 0, and takes the names of the second.
func Unroll(ctx context.Context, n *model.Network, steps int, opt UnrollOptions) (*model.Network, error) {
	s, err := slice(n)
	if err != nil {
		return nil, err
	}
	sensed, err := s.sensed(opt.Sense)
	if err != nil {
		return nil, err
	}
	if err := checkUnrolled(n, steps, memlimit.Bytes(opt.MaxBytes)); err != nil {
		return nil, err
	}
	u := unroller{slicing: s, place: make([]int, len(n.Variables))}
	u.b.Name, u.b.Comment = n.Name, n.Comment
	var start, repeated []int
	for v := range n.Variables {
		u.variables = append(u.variables, ownCopy(n.Variables[v]))
		if s.current[v] != none {
			start = append(start, v)
		} else {
			repeated = append(repeated, v)
		}
	}
	u.add(start, 0, nil)
	var seen, order []int
	for step := 1; step <= steps; step++ {
		u.add(repeated, step, seen)
		if err := cmp.Or(u.err, ctx.Err()); err != nil {
			return nil, err
		}
		seen, order = u.places(sensed), append(order, u.places(s.decisions)...)
		for _, pair := range n.Temporal {
			u.place[pair.Previous] = u.place[pair.Current]
		}
	}
	u.b.DecisionOrder(order)
	u.b.LimitedMemory(n.LimitedMemory)
	return u.b.Build()
}

func checkUnrolled(n *model.Network, steps int, maxBytes int64) error {
	const variableBytes = 1000 // at the peak of building
	if steps < 1 {
		return fmt.Errorf("cannot unroll %d steps", steps)
	}
	cells := 0
	for _, v := range n.Variables {
		if cells += len(v.Table) + len(v.Function) + len(v.Allowed); v.NoisyMax != nil {
			cells += len(slices.Concat(v.NoisyMax.Effects...))
		}
	}
	repeated := len(n.Variables) - len(n.Temporal)
	if most := min((maxUnrolled-len(n.Temporal))/repeated, model.MaxTableSize/cells); steps > most {
		return fmt.Errorf("%w: this model can be unrolled for at most %d steps", model.ErrLimit, most)
	}
	if most := maxBytes / int64(variableBytes*repeated); int64(steps) > most {
		return fmt.Errorf("%w: in %s this model can be unrolled for at most %d steps", model.ErrLimit, memlimit.Format(float64(maxBytes)), most)
	}
	return nil
}

// ownCopy returns a variable whose tables the builder may write to. All steps share them.
func ownCopy(v model.Variable) model.Variable {
	v.Table, v.Counts, v.Position = slices.Clone(v.Table), nil, nil
	if m := v.NoisyMax; m != nil {
		v.NoisyMax = &model.NoisyMax{Leak: slices.Clone(m.Leak), FirstStrongest: m.FirstStrongest}
		for _, effects := range m.Effects {
			v.NoisyMax.Effects = append(v.NoisyMax.Effects, slices.Clone(effects))
		}
	}
	return v
}

type unroller struct {
	slicing
	b         model.Builder
	variables []model.Variable
	place     []int // by variable: its index at the present step
	count     int
	err       error
}

func (u *unroller) places(variables []int) (places []int) {
	for _, v := range variables {
		places = append(places, u.place[v])
	}
	return places
}

// add adds the variables of one step, whose first decision also knows those that were seen.
func (u *unroller) add(variables []int, step int, seen []int) {
	for _, v := range variables {
		u.place[v] = u.count
		u.count++
	}
	for _, v := range variables {
		own := u.variables[v]
		if step == 0 {
			own.Name, own.Label = u.variables[u.current[v]].Name, u.variables[u.current[v]].Label
		}
		if own.Name += "_" + strconv.Itoa(step); own.Label != "" {
			own.Label += " " + strconv.Itoa(step)
		}
		if own.Parents = u.places(own.Parents); len(u.decisions) > 0 && v == u.decisions[0] {
			u.inform(&own, seen)
		}
		u.b.Add(own)
	}
}

// inform gives a decision more parents, which have no bearing on what is allowed.
func (u *unroller) inform(decision *model.Variable, seen []int) {
	for _, parent := range seen {
		if slices.Contains(decision.Parents, parent) {
			continue
		}
		if decision.Parents = slices.Insert(decision.Parents, 0, parent); decision.Allowed == nil {
			continue
		}
		states := len(u.b.States(parent))
		if _, u.err = model.TableSize(states, len(decision.Allowed)); u.err != nil {
			return
		}
		decision.Allowed = slices.Repeat(decision.Allowed, states)
	}
}
