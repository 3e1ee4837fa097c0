// Package rename fits the names of a model to what a file format can hold.
package rename

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/juncture/juncture/model"
)

// A Rule returns a name unchanged if the format can hold it, and otherwise a similar one that it can.
// Whatever it returns must stay legal when "_2" is appended. A nil Rule allows every name.
type Rule func(name string) string

// Identifier is the Rule for names of ASCII letters, digits and underscores that start with a letter.
// Letters lose their accents, and signs are spelt out, so that "<5" and ">5" can still be told apart.
func Identifier(name string) string {
	if IsIdentifier(name, "_") {
		return name
	}
	if rest, ok := strings.CutPrefix(name, "-"); ok {
		name = "minus_" + rest
	}
	name = strings.Map(func(r rune) rune {
		switch {
		case isLetter(r) || '0' <= r && r <= '9':
			return r
		case unicode.Is(unicode.Mn, r):
			return -1
		}
		return '_'
	}, norm.NFD.String(signs.Replace(name)))
	if name == "" || !isLetter(rune(name[0])) {
		return "x" + name
	}
	return name
}

// Hyphenated is [Identifier] for a format that also allows hyphens.
func Hyphenated(name string) string {
	if IsIdentifier(name, "_-") {
		return name
	}
	return Identifier(name)
}

// IsIdentifier reports whether name is an ASCII letter, followed by letters, digits and the given signs.
func IsIdentifier(name, signs string) bool {
	for i, r := range name {
		if !isLetter(r) && (i == 0 || (r < '0' || r > '9') && !strings.ContainsRune(signs, r)) {
			return false
		}
	}
	return name != ""
}

var signs = strings.NewReplacer("<=", "le_", "≤", "le_", ">=", "ge_", "≥", "ge_", "<", "lt_", ">", "gt_", "+", "_plus")

func isLetter(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }

// Names are what a writer calls the variables and states of a model.
type Names struct {
	Variables []string
	States    [][]string // by variable
	Notes     []string   // for the user: what was renamed
}

// mostNotes is how many renamings are spelt out when there are many.
const mostNotes = 5

// Network names the variables of n by one rule and their states by another.
func Network(n *model.Network, variables, states Rule) Names {
	original := make([]string, len(n.Variables))
	for v := range original {
		original[v] = n.Variables[v].Name
	}
	names := Names{Variables: Unique(original, variables), States: make([][]string, len(original))}
	more := 0
	note := func(text func() string) {
		if len(names.Notes) <= mostNotes {
			names.Notes = append(names.Notes, text())
		} else {
			more++
		}
	}
	for v, name := range original {
		if names.Variables[v] != name {
			note(func() string { return fmt.Sprintf("variable %q is renamed %q", name, names.Variables[v]) })
		}
		given := n.Variables[v].States
		if v > 0 && slices.Equal(given, n.Variables[v-1].States) {
			names.States[v] = names.States[v-1]
		} else {
			names.States[v] = Unique(given, states)
		}
		if !slices.Equal(given, names.States[v]) {
			note(func() string {
				return fmt.Sprintf("states of %q are renamed: %s", name, Changes(given, names.States[v]))
			})
		}
	}
	if more > 0 {
		names.Notes[mostNotes] = fmt.Sprintf("%d more variables or lists of states are renamed likewise", more+1)
	}
	return names
}

// Changes spells out the first few names that differ, or returns "" if none does.
func Changes(before, after []string) string {
	const most = 12
	var changed []string
	for i := range before {
		if before[i] == after[i] {
			continue
		}
		if len(changed) == most {
			return strings.Join(changed, ", ") + ", and more likewise"
		}
		changed = append(changed, fmt.Sprintf("%q to %q", before[i], after[i]))
	}
	return strings.Join(changed, ", ")
}

// Each applies rule to each name. It returns names itself if none changes.
func Each(names []string, rule Rule) []string {
	for i := 0; i < len(names) && rule != nil; i++ {
		if rule(names[i]) != names[i] {
			fitted := slices.Clone(names)
			for ; i < len(names); i++ {
				fitted[i] = rule(names[i])
			}
			return fitted
		}
	}
	return names
}

// Unique is [Each] for names that differ and must still do so. A legal name is kept;
// any other gets a number if it needs one to differ from the rest.
func Unique(names []string, rule Rule) []string {
	fitted := Each(names, rule)
	if slices.Equal(fitted, names) {
		return names
	}
	taken := make(map[string]bool, len(names))
	for i, name := range names {
		if fitted[i] == name {
			taken[name] = true
		}
	}
	lastNumber := map[string]int{} // by stem, so that many equal stems take linear time
	for i, name := range names {
		if fitted[i] == name {
			continue
		}
		for stem := fitted[i]; taken[fitted[i]]; {
			lastNumber[stem] = max(lastNumber[stem], 1) + 1
			fitted[i] = stem + "_" + strconv.Itoa(lastNumber[stem])
		}
		taken[fitted[i]] = true
	}
	return fitted
}
