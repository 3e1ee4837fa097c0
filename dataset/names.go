package dataset

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/juncture/juncture/internal/cell"
	"github.com/juncture/juncture/model"
)

// A tier is one degree of looseness in matching: two texts match if they have a key in common.
type tier func(text string) (keys []string)

var (
	columnTiers = []tier{verbatim, unpadded, folded, runTogether}
	stateTiers  = []tier{verbatim, unpadded, folded, stored, numeric}
)

// A nameIndex finds names by the strictest tier that matches any. Each tier is indexed when first needed.
type nameIndex struct {
	names   []string
	tiers   []tier
	indices []map[string][]int
}

// find returns the names that match text best. More than one means that it is ambiguous.
func (x *nameIndex) find(text string) []int {
	for t := 0; t < len(x.tiers) && len(x.names) > 0; t++ {
		if matches := x.findIn(t, text); len(matches) > 0 {
			return matches
		}
	}
	return nil
}

func (x *nameIndex) findIn(t int, text string) []int {
	for len(x.indices) <= t {
		index := make(map[string][]int, len(x.names))
		for i, name := range x.names {
			for _, key := range x.tiers[len(x.indices)](name) {
				index[key] = append(index[key], i)
			}
		}
		x.indices = append(x.indices, index)
	}
	var matches []int
	for _, key := range x.tiers[t](text) {
		matches = append(matches, x.indices[t][key]...)
	}
	slices.Sort(matches)
	return slices.Compact(matches)
}

// list names the matches of an ambiguous text.
func (x *nameIndex) list(matches []int) string {
	quoted := make([]string, len(matches))
	for i, match := range matches {
		quoted[i] = strconv.Quote(x.names[match])
	}
	return strings.Join(quoted, " or ")
}

func verbatim(text string) []string { return []string{text} }
func unpadded(text string) []string { return []string{cell.Composed(text)} }

// folded ignores letter case, the kind and number of spaces, and how accents are encoded.
// It also drops the guard before a formula, which a cell has lost even if it is part of the name.
func folded(text string) []string {
	if looksLikeFormula(text) {
		text = strings.TrimLeft(text, string(guard))
	}
	return []string{cell.Folded(text)}
}

// runTogether also ignores the marks between words, so that "Visit Asia" finds visit_asia and VisitAsia.
// Those next to a digit stay, since x1_1 is not x11.
func runTogether(text string) []string {
	runes := []rune(folded(text)[0])
	var key strings.Builder
	for i, c := range runes {
		switch {
		case !strings.ContainsRune(" _-.", c) || i == 0 || i == len(runes)-1:
			key.WriteRune(c)
		case !unicode.IsLetter(runes[i-1]) || !unicode.IsLetter(runes[i+1]):
			key.WriteByte(' ')
		}
	}
	return []string{key.String()}
}

func stored(text string) []string  { return []string{cell.Stored(strings.TrimSpace(text))} }
func numeric(text string) []string { return cell.Keys(strings.TrimSpace(text)) }

func variableNames(n *model.Network) []string {
	names := make([]string, len(n.Variables))
	for v := range n.Variables {
		names[v] = n.Variables[v].Name
	}
	return names
}
