package emit

import (
	"fmt"

	"github.com/juncture/juncture/model"
)

// MaxExpansion is the most cells that compact variables may become when a model is written out.
const MaxExpansion = 1 << 24

// Check refuses a model that the named format cannot hold, and returns notes on what it leaves out.
// Compact variables become full tables, but for those that staysCompact accepts, if it is not nil.
func Check(n *model.Network, format string, handles model.Features, staysCompact func(*model.Variable) bool) (notes []string, err error) {
	if notes, err = n.CheckFeatures(format, handles); err != nil {
		return nil, err
	}
	cells := 0
	for i := range n.Variables {
		v := &n.Variables[i]
		if v.Function == nil && v.NoisyMax == nil || staysCompact != nil && staysCompact(v) {
			continue
		}
		size, err := model.TableSize(append(n.Cards(v.Parents), len(v.States))...)
		if cells += size; err != nil || cells > MaxExpansion {
			return nil, fmt.Errorf("%w: with %q, the compact variables come to over %d cells as full tables; YAML keeps them compact", model.ErrLimit, v.Name, MaxExpansion)
		}
	}
	return notes, nil
}

// WithoutSums fits a diagram to a format that adds up all its utilities, with a note if that changes it.
func WithoutSums(n *model.Network, format string) (plain *model.Network, notes []string, err error) {
	if _, err := n.CheckFeatures(format, ^model.UtilityProducts); err != nil {
		return nil, nil, err
	}
	if plain, err = n.WithoutSums(); plain != n {
		notes = []string{"sums of utilities are left out and their weights are multiplied into the tables: " + format + " adds up all utilities"}
	}
	return plain, notes, err
}
