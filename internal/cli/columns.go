package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/juncture/juncture/learn"
)

// columnFlags say how the columns of a table become variables.
type columnFlags struct {
	*dataFlags
	options learn.DataOptions
	cuts    pairs
}

func newColumnFlags(cmd *cobra.Command) *columnFlags {
	f, flags := &columnFlags{dataFlags: newDataFlags(cmd)}, cmd.Flags()
	flags.StringVar((*string)(&f.options.Binning), "discretize", "", "bin numeric columns by this `method`: quantile (the default), width, supervised or none")
	flags.IntVar(&f.options.Bins, "bins", 0, "aim at `N` bins (default: 5, or 3 under 250 cases)")
	flags.Var(&f.cuts, "cuts", "give a column its bins: `COLUMN=18,65` (repeatable)")
	flags.StringArrayVar(&f.options.Categorical, "categorical", nil, "take each value of `COLUMN` as a state, whatever it looks like (repeatable)")
	flags.StringVar(&f.options.Weight, "weight", "", "the `COLUMN` that says how many cases each row stands for")
	flags.StringVar((*string)(&f.options.Weighting), "weighting", "", "the `kind` of weights: counts of cases, or survey weights, which are scaled to a mean of 1")
	flags.StringVar(&f.options.Intervention, "intervention", "", "the `COLUMN` that lists the variables that were set in each row")
	completeFlag(cmd, "discretize", oneOfThese(learn.Binnings()))
	completeFlag(cmd, "weighting", oneOfThese(learn.Weightings()))
	return f
}

func oneOfThese[T ~string](values []T) cobra.CompletionFunc {
	words := make([]string, len(values))
	for i, value := range values {
		words[i] = string(value)
	}
	return oneOf(words...)
}

// respell gives a flag's value its usual spelling.
func respell[T ~string](value *T, parse func(string) (T, error)) (err error) {
	if *value, err = parse(string(*value)); err != nil {
		return usageError{err}
	}
	return nil
}

// parse returns the options for the table at path, before its columns are known.
func (f *columnFlags) parse(path string) (learn.DataOptions, error) {
	opt := f.options
	if opt.File, opt.Cuts = path, map[string][]float64{}; path == "-" {
		opt.File = "standard input"
	}
	if err := cmp.Or(respell(&opt.Binning, learn.ParseBinning), respell(&opt.Weighting, learn.ParseWeighting)); err != nil {
		return opt, err
	}
	for _, text := range f.cuts {
		at := strings.LastIndex(text, "=")
		for word := range strings.SplitSeq(text[at+1:], ",") {
			cut, err := strconv.ParseFloat(strings.TrimSpace(word), 64)
			if err != nil {
				return opt, usagef("--cuts %s: %q is not a number", text, word)
			}
			opt.Cuts[text[:at]] = append(opt.Cuts[text[:at]], cut)
		}
	}
	return opt, nil
}

// splitColumns takes a word that is no column's name, but has commas, for a list of names.
func splitColumns(columns []string, words ...string) (names []string) {
	for _, word := range words {
		if slices.Contains(columns, word) {
			names = append(names, word)
			continue
		}
		for name := range strings.SplitSeq(word, ",") {
			names = append(names, strings.TrimSpace(name))
		}
	}
	return names
}

// withColumnAdvice names the flags that get past a column that is in doubt.
func withColumnAdvice(err error) error {
	if errors.Is(err, learn.ErrWeighting) {
		return fmt.Errorf("%w, with --weighting", err)
	}
	if errors.Is(err, learn.ErrCodes) {
		return fmt.Errorf("%w: spell them alike, or keep them apart with --categorical", err)
	}
	if errors.Is(err, learn.ErrStray) {
		return fmt.Errorf("%w: name it with --missing, or the column with --categorical or --drop", err)
	}
	return err
}
