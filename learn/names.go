package learn

import (
	"fmt"

	"github.com/juncture/juncture/internal/enum"
)

// check allows the empty name, which stands for the default.
func check[T ~string](kind string, name T, all []T) error {
	parsed, err := parse(kind, string(name), all)
	if err == nil && parsed != name {
		err = fmt.Errorf("the %s %q is spelt %q", kind, name, parsed)
	}
	return err
}

func parse[T ~string](kind, name string, all []T) (T, error) {
	names := enum.Names[int]{Kind: kind}
	for _, value := range all {
		names.Names = append(names.Names, string(value))
	}
	i, err := names.Parse(name)
	if err != nil || name == "" {
		return "", err
	}
	return all[i], nil
}

// ParseMethod returns the method with a name, in any letter case.
func ParseMethod(name string) (Method, error) { return parse("method", name, Methods()) }

func (m Method) String() string { return string(m) }

// ParseScore returns the score with a name, in any letter case.
func ParseScore(name string) (Score, error) { return parse("score", name, Scores()) }

func (s Score) String() string { return string(s) }

// ParseBinning returns the binning with a name, in any letter case.
func ParseBinning(name string) (Binning, error) { return parse("binning", name, Binnings()) }

func (b Binning) String() string { return string(b) }

// ParseWeighting returns the weighting with a name, in any letter case.
func ParseWeighting(name string) (Weighting, error) { return parse("weighting", name, Weightings()) }

func (w Weighting) String() string { return string(w) }
