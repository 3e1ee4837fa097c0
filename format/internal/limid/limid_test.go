package limid_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/juncture/juncture/format/internal/formattest"
	"github.com/juncture/juncture/format/internal/limid"
	"github.com/juncture/juncture/format/internal/native"
	"github.com/juncture/juncture/model"
)

const sample = `/* two decisions */
LIMID
1 2 1
2 2 3
2 1 2
0
1 1
2 0 1
12 .1 .9 .2 .8 .3 .7 .4 .6 .5 .5 .6 .4
4 -1 2 3 4
`

func TestFirstParentRunsFastest(t *testing.T) {
	n, warnings := formattest.Read(t, limid.Read, sample)
	two := []string{"0", "1"}
	formattest.Variables(t, n,
		model.Variable{Name: "0", States: two, Parents: []int{2, 1}, Table: []float64{.1, .9, .2, .8, .3, .7, .4, .6, .5, .5, .6, .4}},
		model.Variable{Name: "1", States: two, Kind: model.Decision, Parents: []int{}},
		model.Variable{Name: "2", States: []string{"0", "1", "2"}, Kind: model.Decision, Parents: []int{1}},
		model.Variable{Name: "3", Kind: model.Utility, Parents: []int{1, 0}, Table: []float64{-1, 2, 3, 4}})
	formattest.Mentions(t, warnings)
	if !n.LimitedMemory {
		t.Error("the diagram does not have limited memory")
	}
}

func TestFaults(t *testing.T) {
	formattest.Faults(t, limid.Read, sample, []formattest.Fault{
		{Old: "LIMID", New: "BAYES", Line: 2, Message: `expected "LIMID"`},
		{Old: "2 2 3", New: "2 0 3", Line: 4, Message: "variable 1 has no states"},
		{Old: "2 0 1", New: "2 0 3", Line: 8, Message: "there is no variable 3"},
		{Old: "12 .1", New: "10 .1", Line: 9, Message: "declares 10 numbers and its scope needs 12"},
		{Old: ".2 .8", New: ".2 .7", Line: 9, Message: "P(0 | 2=0, 1=1) sums to 0.9"},
		{Old: "3 4\n", New: "3 4 5", Line: 10, Message: "the end of the file"},
	})
}

func TestLimits(t *testing.T) {
	for _, text := range []string{"LIMID 1 0 0 2000000000", "LIMID 0 30 1" + strings.Repeat(" 2", 30) + strings.Repeat(" 0", 30) + " 30" + strings.Repeat(" 1", 30) + " 1"} {
		if _, _, err := limid.Read("big", []byte(text)); !errors.Is(err, model.ErrLimit) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	formattest.Fuzz(f, limid.Read, native.WriteJSON, formattest.Native("json"), sample)
}
