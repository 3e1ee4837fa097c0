package native_test

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/juncture/juncture/belief"
	"github.com/juncture/juncture/decision"
	"github.com/juncture/juncture/decision/tree"
	"github.com/juncture/juncture/format/internal/formattest"
	"github.com/juncture/juncture/format/internal/native"
	"github.com/juncture/juncture/model"
)

func document(t *testing.T, name string) *native.Document {
	t.Helper()
	d, err := native.ParseYAML(name, []byte(contents(t, "testdata/"+name)))
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestFrozenBeliefFunctions(t *testing.T) {
	want := []belief.Mass{
		{Scope: []int{0}, Focal: []belief.Focal{{Set: []int{2, 0}, Mass: 0.25}, {Set: []int{0, 1, 2}, Mass: 0.75}}},
		{Scope: []int{1, 0}, Focal: []belief.Focal{{Set: []int{3, 4}, Mass: 0.5}, {Set: []int{0, 1, 2, 4}, Mass: 0.5}}},
	}
	if got := document(t, "beliefs.yaml").Beliefs.Masses; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestFrozenTree(t *testing.T) {
	odds := []tree.Node{{Branch: "good", Probability: 0.25, Payoff: 40}, {Branch: "bad", Probability: 0.75}}
	want := &tree.Node{Payoff: -1, Name: "move", Decision: true, Branches: []tree.Node{
		{Branch: "stay", Payoff: 5}, {Branch: "go", Payoff: -2, Name: "luck", Branches: odds}, {Branch: "wait", Name: "later", Branches: odds},
	}}
	if got := document(t, "tree.yaml").Tree; !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestFaultsInBeliefFunctions(t *testing.T) {
	formattest.Faults(t, formattest.Native("yaml"), contents(t, "testdata/beliefs.yaml"), []formattest.Fault{
		{Message: "holds belief functions, not a network"},
		{Old: "[yes, no]", New: "[yes, no], table: uniform", Line: 5, Message: `cannot have "table"`},
		{Old: "0.75", New: "0.5", Line: 7, Message: "sum to 0.75, not 1: give what is uncommitted"},
		{Old: "[all, x]", New: "[]", Line: 7, Message: "focal set 1 is empty"},
		{Old: "[all, x]", New: "[z]", Line: 9, Message: `no state "z"`},
		{Old: "[all, x]", New: "{b: yes}", Line: 9, Message: `"b" is not in the scope`},
		{Old: "[all, x]", New: "x", Line: 9, Message: "expected a set"},
		{Old: "b: no}", New: "a: x}", Line: 14, Message: `"a" is given twice`},
		{Old: "{b: yes}", New: "yes", Line: 15, Message: "expected variables with their states"},
	})
}

func TestFaultsInTrees(t *testing.T) {
	formattest.Faults(t, formattest.Native("yaml"), contents(t, "testdata/tree.yaml"), []formattest.Fault{
		{Message: "holds a decision tree, not a network"},
		{Old: "wait:", New: "go:", Line: 5, Message: `the branch "go" twice`},
		{Old: "stay: 5", New: "stay: {probability: 1}", Line: 7, Message: "cannot have a probability"},
		{Old: "stay: 5", New: "stay: {chance: rain}", Line: 7, Message: `"rain" has no branches`},
		{Old: "chance: luck", New: "", Line: 8, Message: `need a "decision" or a "chance"`},
		{Old: "0.75", New: "0.7", Line: 10, Message: `"luck" sum to 0.95`},
		{Old: "probability: 0.75", New: "payoff: 1", Line: 13, Message: `in branch "bad" of "luck": "probability" is missing`},
		{Old: "later,", New: "later, decision: now,", Line: 14, Message: "not both"},
	})
}

func TestSetsThatAFileImpliesAreLimited(t *testing.T) {
	var variables, names []string
	for v := range 26 {
		variables, names = append(variables, fmt.Sprint("v", v, ": {states: [a, b]}")), append(names, fmt.Sprint("v", v))
	}
	text := fmt.Sprintf("{format: 1, kind: belief-functions, variables: {%s}, masses: [{scope: [%s], focal: [{set: all, mass: 1}]}]}",
		strings.Join(variables, ", "), strings.Join(names, ", "))
	if _, err := native.ParseYAML("big", []byte(text)); !errors.Is(err, model.ErrLimit) {
		t.Errorf("got %v", err)
	}
}

func FuzzParseYAML(f *testing.F) {
	f.Add(contents(f, "testdata/beliefs.yaml"))
	f.Add(contents(f, "testdata/tree.yaml"))
	f.Fuzz(func(t *testing.T, text string) {
		switch d, err := native.ParseYAML("file", []byte(text)); {
		case err != nil:
			if !errors.As(err, new(*model.SourceError)) {
				t.Fatalf("%v names no file", err)
			}
		case d.Beliefs != nil:
			_, err := d.Beliefs.Infer(t.Context(), nil, belief.Options{MaxWork: 1e6})
			if err != nil && !errors.Is(err, belief.ErrConflict) && !errors.Is(err, model.ErrLimit) {
				t.Fatal(err)
			}
		case d.Tree != nil:
			if _, err := tree.RollBack(d.Tree, decision.Curve{}); err != nil && !strings.Contains(err.Error(), "too large") {
				t.Fatal(err)
			}
		}
	})
}
