package mdp

import (
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/juncture/juncture/internal/spelling"
)

// Names label states, actions or observations. The text of a name is made only when it is asked for.
type Names struct {
	count         int
	name          func(int) string
	index, folded func() map[string]int
}

// Listed returns the given names, which must differ.
func Listed(names ...string) Names {
	return Generated(len(names), func(i int) string { return names[i] })
}

// Numbered returns the names 0, 1, 2 and so on.
func Numbered(count int) Names { return Generated(count, strconv.Itoa) }

// Generated returns the names that a function gives, which must differ.
func Generated(count int, name func(int) string) Names {
	indexBy := func(key func(string) string) func() map[string]int {
		return sync.OnceValue(func() map[string]int {
			index := make(map[string]int, count)
			for i := range count {
				own, before := key(name(i)), len(index)
				if index[own] = i; len(index) == before {
					index[own] = -1 // it is ambiguous
				}
			}
			return index
		})
	}
	return Names{count, name, indexBy(func(name string) string { return name }), indexBy(strings.ToLower)}
}

// Len returns the number of names.
func (n Names) Len() int { return n.count }

// Name returns the name at an index. That of [Stop] is empty.
func (n Names) Name(i int) string {
	if i == Stop {
		return ""
	}
	return n.name(i)
}

// Match is [Names.Find] for what a person typed: a name in another letter case will do, if there is just one.
func (n Names) Match(what, name string) (int, error) {
	if n.count > 0 {
		if _, exact := n.index()[name]; !exact {
			if i, ok := n.folded()[strings.ToLower(name)]; ok && i >= 0 {
				return i, nil
			}
		}
	}
	return n.Find(what, name)
}

// Find returns the index of a name. The error calls it a what, such as "state", and suggests others.
func (n Names) Find(what, name string) (int, error) {
	if n.count == 0 {
		return 0, fmt.Errorf("no %s is named %.60q", what, name)
	}
	if i, ok := n.index()[name]; ok && i >= 0 {
		return i, nil
	}
	some := make([]string, min(n.count, 10_000))
	for i := range some {
		some[i] = n.name(i)
	}
	nearest := spelling.Nearest(name, some, 3)
	for i := range nearest {
		nearest[i] = strconv.Quote(nearest[i])
	}
	return 0, fmt.Errorf("no %s is named %.60q; nearest: %s", what, name, strings.Join(nearest, ", "))
}
