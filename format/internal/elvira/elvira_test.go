package elvira_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/juncture/juncture/format/internal/elvira"
	"github.com/juncture/juncture/format/internal/formattest"
	"github.com/juncture/juncture/format/internal/native"
	"github.com/juncture/juncture/model"
)

const sample = `// A made-up clinic
id-with-svnodes "Clinic" {
default node states = (yes, no);
node Ill { title = "Is ill"; pos_x =10; pos_y =20; relevance = 7.0; }
node "Test result"(finite-states) { num-states = 3; states = (high "a bit" low); }
node Fever;
node Treat { kind-of-node = decision; }
node Health(continuous) { kind-of-node = utility; min = 0; }
node Worth(continuous) { kind-of-node = super-value; }
link "Test result" Treat;
relation Ill { values= generalizedTable (0.25|range(0.1,0.5)|"prevalence" # ); }
relation "Test result" Ill { values= table (0.5 0.125 0.25 0.125 0.25 0.75); }
relation Fever Ill { values= function Or(FeverIll,FeverResidual); henrionVSdiez = "Diez"; }
relation Fever Ill { active=false; name-of-relation = FeverIll; values= table (0.75 0 0.25 1); }
relation Fever { active=false; name-of-relation = FeverResidual; values= table ([no]=1, [0]=0); }
relation Health Ill Treat { kind-of-relation = utility; values= table (8 3 9 10); }
relation Worth Health { values= function Product(); }
}`

func TestSample(t *testing.T) {
	n, warnings := formattest.Read(t, elvira.Read, sample)
	yesNo := []string{"yes", "no"}
	or := &model.NoisyMax{Effects: [][]float64{{.75, .25, 0, 1}}, Leak: []float64{0, 1}, FirstStrongest: true}
	formattest.Variables(t, n,
		model.Variable{Name: "Ill", Label: "Is ill", Position: &model.Point{X: 10, Y: 20}, States: yesNo, Table: []float64{.25, .75}},
		model.Variable{Name: "Test result", States: []string{"high", "a bit", "low"}, Parents: []int{0}, Table: []float64{.5, .25, .25, .125, .125, .75}},
		model.Variable{Name: "Fever", States: yesNo, Parents: []int{0}, NoisyMax: or},
		model.Variable{Name: "Treat", Kind: model.Decision, States: yesNo, Parents: []int{1}},
		model.Variable{Name: "Health", Kind: model.Utility, Parents: []int{0, 3}, Table: []float64{8, 3, 9, 10}},
		model.Variable{Name: "Worth", Kind: model.Utility, Parents: []int{4}, Combination: &model.Combination{Product: true}})
	formattest.Mentions(t, warnings)
	if n, _ = formattest.Read(t, elvira.Read, strings.Replace(sample, "Or(", "Min(", 1)); n.Variables[2].NoisyMax.FirstStrongest {
		t.Error("in a Min the last state prevails")
	}
}

func TestFaults(t *testing.T) {
	formattest.Faults(t, elvira.Read, sample, []formattest.Fault{
		{Old: "id-with-svnodes", New: "graph", Line: 2, Message: `expected "bnet"`},
		{Old: "(finite-states)", New: "(continuous)", Line: 5, Message: `"Test result" is of type "continuous"`},
		{Old: "num-states = 3", New: "num-states = 4", Line: 5, Message: "declares 4 states and has 3"},
		{Old: "node Fever;", New: "node Ill;", Line: 6, Message: "declared twice"},
		{Old: "Treat;", New: "Treet;", Line: 10, Message: `nearest: "Treat"`},
		{Old: "Treat;", New: "Treat { directed = false; }", Line: 10, Message: "undirected"},
		{Old: "0.5 0.125 ", New: "0.5 ", Line: 12, Message: "has 5 numbers and needs 6"},
		{Old: "0.5 0.125 0.25", New: "# 0.125 #", Line: 12, Message: "leaves out numbers"},
		{Old: "0.5 0.125 ", New: "0.4 0.125 ", Line: 12, Message: "Ill=yes) sums to 0.9"},
		{Old: "table (0.5", New: "tree (0.5", Line: 12, Message: `a "tree", which is not supported`},
		{Old: "Or(", New: "Xor(", Line: 13, Message: `the function "Xor"`},
		{Old: "Or(FeverIll", New: "Or(Other", Line: 13, Message: `relation named "Other"`},
		{Old: `"Diez"`, New: `"Henrion"`, Line: 13, Message: "Henrion's parameters"},
		{Old: "[0]=0", New: "[1]=0", Line: 15, Message: "given twice"},
		{Old: "[no]", New: "[not]", Line: 15, Message: `no state "not"`},
		{Old: "relation = utility", New: "relation = constraint", Line: 16, Message: `the kind "constraint"`},
		{Old: "function Product()", New: "table (1)", Line: 17, Message: "only a Sum or a Product"},
	})
}

func TestLimitOnEntriesThatAreNotListed(t *testing.T) {
	text := "bnet { node A; relation A" + strings.Repeat(" A", 24) + " { values = table([0] = 1); } }"
	if _, _, err := elvira.Read("big", []byte(text)); !errors.Is(err, model.ErrLimit) {
		t.Errorf("got %v", err)
	}
}

func FuzzRead(f *testing.F) {
	formattest.Fuzz(f, elvira.Read, native.WriteJSON, formattest.Native("json"), sample)
}
