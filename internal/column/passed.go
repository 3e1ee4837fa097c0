package column

import (
	"fmt"
	"slices"
	"strings"
)

// ClashMark is added to the name of a column that passes through until no other column has it.
const ClashMark = "_input"

// PassedNames returns the names under which columns pass through to results that have
// columns of their own, and those among them that are new.
func PassedNames(passed, own []string) (names, renamed []string) {
	taken := make(map[string]bool, len(own)+len(passed))
	for _, name := range own {
		taken[name] = true
	}
	names = slices.Clone(passed)
	var clashes []int
	for c, name := range names {
		if taken[name] {
			clashes = append(clashes, c)
		}
		taken[name] = true
	}
	for _, c := range clashes {
		for i := 1; taken[names[c]]; i++ {
			names[c] = strings.TrimSuffix(fmt.Sprintf("%s%s_%d", passed[c], ClashMark, i), "_1")
		}
		taken[names[c]] = true
		renamed = append(renamed, names[c])
	}
	return names, renamed
}
