// Package enum names the values of enumerations, so that all are spelt and refused alike.
package enum

import (
	"fmt"
	"strings"
)

// Names lists the values from 0. The first is the default.
type Names[T ~int | ~uint8] struct {
	Kind  string // such as "method"
	Names []string
}

// String returns the name of v.
func (n Names[T]) String(v T) string {
	if int(v) < 0 || int(v) >= len(n.Names) {
		return fmt.Sprintf("%s %d", n.Kind, v)
	}
	return n.Names[v]
}

// Parse reads a name in any letter case, and with or without its hyphens. No name means the default.
func (n Names[T]) Parse(name string) (T, error) {
	for v, known := range n.Names {
		if name == "" || name == known || plain(name) == plain(known) {
			return T(v), nil
		}
	}
	return 0, fmt.Errorf("unknown %s %q: choose from %s", n.Kind, name, strings.Join(n.Names, ", "))
}

// All lists every value.
func (n Names[T]) All() []T {
	all := make([]T, len(n.Names))
	for v := range all {
		all[v] = T(v)
	}
	return all
}

// Strings returns the name of each value.
func Strings[T fmt.Stringer](values []T) []string {
	names := make([]string, len(values))
	for i, v := range values {
		names[i] = v.String()
	}
	return names
}

func plain(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == '-' || r == '_' || r == ' ' })
	return strings.ReplaceAll(strings.Join(words, ""), "neighbor", "neighbour")
}
