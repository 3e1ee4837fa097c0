package cassandra

import (
	"math"
	"slices"

	"github.com/juncture/juncture/mdp"
)

// A place is an action, a state, a next state and an observation.
type place [4]int32

// rewards are the entries of R under their places, wildcards and all.
type rewards struct {
	cells    map[place]payment
	wide     byPair[payment] // those that hold for every next state and observation
	masks    []place         // the patterns in use, with all for a wildcard and 0 elsewhere
	count    int
	observed bool // some entry names an observation
}

type payment struct {
	serial int
	value  float64
}

func (r *rewards) set(at place, value float64) {
	if r.cells == nil {
		r.cells = map[place]payment{}
	}
	r.count++
	if at[2] == all && at[3] == all {
		*r.wide.at(int(at[0]), int(at[1])) = payment{r.count, value}
	} else {
		r.cells[at] = payment{r.count, value}
	}
	r.observed = r.observed || at[3] != all
	for i := range at {
		at[i] = min(at[i], 0)
	}
	if !slices.Contains(r.masks, at) {
		r.masks = append(r.masks, at)
	}
}

// get returns the latest reward that covers a place, or 0.
func (r *rewards) get(at place) float64 {
	var latest payment
	for _, mask := range r.masks {
		var p payment
		if mask[2] == all && mask[3] == all {
			p = r.wide.get(int(at[0]|mask[0]), int(at[1]|mask[1]))
		} else {
			p = r.cells[place{at[0] | mask[0], at[1] | mask[1], at[2] | mask[2], at[3] | mask[3]}]
		}
		if p.serial > latest.serial {
			latest = p
		}
	}
	return latest.value
}

// reward reads what follows R: some indices, and then a number, a row or a matrix for the rest.
func (r *reader) reward(line int) {
	axes := []*axis{&r.actions, &r.states, &r.states, &r.observations}
	if r.observations.names.Len() == 0 {
		axes = axes[:3]
	}
	at, given := place{all, all, all, all}, 0
	for ; given < len(axes) && r.Accept(':'); given++ {
		at[given] = int32(r.index(axes[given]))
	}
	if given == 3 && r.Accept(':') && !r.Accept('*') {
		r.FailAt(line, "this reward names an observation, but none are declared")
	}
	set := func(value float64) {
		if math.Abs(value) > mdp.MaxReward {
			r.FailAt(line, "the reward %g is not within ±%g", value, mdp.MaxReward)
		}
		r.rewards.set(at, value)
	}
	last := len(axes) - 1
	row := func() {
		for i, value := range r.row(axes[last].names.Len()) {
			at[last] = int32(i)
			set(value)
		}
	}
	switch len(axes) - given {
	case 0:
		set(r.Number())
	case 1:
		row()
	case 2:
		for s := 0; s < r.states.names.Len() && r.Err() == nil; s++ {
			at[last-1] = int32(s)
			row()
		}
	default:
		r.Expected(`":"`)
	}
}
