package cassandra

// A byPair holds a value for each action and state, wildcards included, that has been given one.
// Files list them nearly in order, so an array is several times quicker than a map.
type byPair[T any] struct {
	actions int
	places  []int32 // among the values, from 1
	values  []T
}

func (p *byPair[T]) index(action, state int) int { return (state+1)*(p.actions+1) + action + 1 }

// get returns the zero value for a pair that has none.
func (p *byPair[T]) get(action, state int) (value T) {
	if i := p.index(action, state); i < len(p.places) && p.places[i] > 0 {
		return p.values[p.places[i]-1]
	}
	return value
}

// at returns the place of a pair's value, which lasts until the next call.
func (p *byPair[T]) at(action, state int) *T {
	i := p.index(action, state)
	if i >= len(p.places) {
		p.places = append(p.places, make([]int32, i+1-len(p.places))...)
	}
	if p.places[i] == 0 {
		p.values = append(p.values, *new(T))
		p.places[i] = int32(len(p.values))
	}
	return &p.values[p.places[i]-1]
}
