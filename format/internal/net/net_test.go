package net_test

import (
	"io"
	"strings"
	"testing"

	"github.com/juncture/juncture/format/internal/formattest"
	"github.com/juncture/juncture/format/internal/net"
	"github.com/juncture/juncture/internal/testnet"
	"github.com/juncture/juncture/model"
)

const diagram = `net { node_size = (80 40); HR_Desc = "Take " "it?"; }
discrete node Rain {
  label = "Rain, 50% \"sure\"";
  HR_Desc = "two\nlines";
  position = (10 100);
  states = ("yes" "no");
}
decision Umbrella { position = (20 0); states = ("take" "leave"); }
utility Comfort { label = "Comfort"; states = ("u"); }
potential (Rain |) { data = ( 1 3 ); experience = 4; }
potential (Umbrella | Rain) { }
potential (Comfort | Umbrella Rain) {
  data = (( 70 80 )   % take
          ( -1e1 100 )); % leave
}
`

var diagramVariables = []model.Variable{
	{
		Name: "Rain", States: []string{"yes", "no"}, Label: `Rain, 50% "sure"`, Comment: "two\nlines",
		Position: &model.Point{X: 10, Y: 0}, Table: []float64{0.25, 0.75}, Counts: []float64{4},
	},
	{Name: "Umbrella", Kind: model.Decision, States: []string{"take", "leave"}, Position: &model.Point{X: 20, Y: 100}, Parents: []int{0}},
	{Name: "Comfort", Kind: model.Utility, Parents: []int{1, 0}, Table: []float64{70, 80, -10, 100}},
}

func TestDiagramWithWeights(t *testing.T) {
	shouted := strings.NewReplacer("node ", "NODE ", "states", "States", "data", "DATA", "potential", "Potential").Replace(diagram)
	for _, text := range []string{diagram, shouted} {
		n, warnings := formattest.Read(t, net.Read, text)
		formattest.Variables(t, n, diagramVariables...)
		formattest.Mentions(t, warnings, "test:10: P(Rain) sums to 4 and was rescaled")
		if n.Comment != "Take it?" {
			t.Errorf("got the comment %q", n.Comment)
		}
	}
}

const class = `class Wait {
  inputs = (); outputs = ();
  node Time { states = ("" "" ""); subtype = interval; state_values = (-infinity 10 60 infinity); }
  node Count { states = ("" ""); subtype = number; state_values = (1 2.5); }
  node Blank { states = ("" "b"); }
  decision Go { states = ("a" "b"); }
  potential (Time) { model_nodes = (); model_data = ( Normal (30, 4) ); data = (0 1 0); }
  potential (Count) { model_data = (); data = (1 0); experience = -1; fading = 1; }
  potential (Blank | Count) { data = (1 0 0 1); }
  potential (Go) { data = (1 0); }
}`

func TestClassWithNumericStates(t *testing.T) {
	n, warnings := formattest.Read(t, net.Read, class)
	formattest.Variables(t, n,
		model.Variable{Name: "Time", States: []string{"-infinity - 10", "10 - 60", "60 - infinity"}, Cuts: []float64{10, 60}, Table: []float64{0, 1, 0}},
		model.Variable{Name: "Count", States: []string{"1", "2.5"}, Table: []float64{1, 0}},
		model.Variable{Name: "Blank", States: []string{"0", "b"}, Parents: []int{1}, Table: []float64{1, 0, 0, 1}},
		model.Variable{Name: "Go", Kind: model.Decision, States: []string{"a", "b"}})
	formattest.Mentions(t, warnings, `test:7: the table saved with "Time" is used`, `test:10: the policy saved with decision "Go"`)
}

func TestFaults(t *testing.T) {
	formattest.Faults(t, net.Read, diagram, []formattest.Fault{
		{Old: "discrete node", New: "continuous node", Line: 2, Message: `"Rain" cannot be read: continuous`},
		{Old: "discrete node", New: "discrete function", Line: 2, Message: `"Rain" cannot be read: function`},
		{Old: "discrete node Rain", New: "instance Rain : Sky ()", Line: 2, Message: `"Rain" cannot be read: instance`},
		{Old: "discrete node", New: "temporal node", Line: 2, Message: `"Rain" cannot be read: temporal`},
		{Old: "discrete node", New: "nod", Line: 2, Message: `found "nod"`},
		{Old: "(10 100)", New: "(10)", Line: 5, Message: "needs 2"},
		{Old: "(10 100)", New: "(10 1e308)", Line: 5, Message: "too far"},
		{Old: `"no"`, New: `"yes"`, Line: 2, Message: "twice"},
		{Old: "data = ( 1 3 );", New: "", Line: 10, Message: `"Rain" has no data`},
		{Old: "data = ( 1 3 );", New: `model_data = ( Binomial (1, 0.9) ); data = ( 1 1 );`, Line: 10, Message: `"Rain" is given by expressions`},
		{Old: "data = ( 1 3 );", New: `model_data = ( Binomial (1, 0.5) );`, Line: 10, Message: `"Rain" is given by expressions`},
		{Old: "( 1 3 )", New: "( 0 0 )", Line: 10, Message: "sums to 0"},
		{Old: "( 1 3 )", New: "( 1 -3 )", Line: 10, Message: "negative"},
		{Old: "( 1 3 )", New: "( 0,25 0,75 )", Line: 10, Message: `found ","`},
		{Old: "( 1 3 )", New: strings.Repeat("(", 1e6), Line: 10, Message: `found ";"`},
		{Old: "(Rain |)", New: "(Rain Umbrella)", Line: 10, Message: "undirected"},
		{Old: "(Rain |)", New: "(Rian)", Line: 10, Message: `nearest: "Rain"`},
		{Old: "potential (Rain |)", New: "% potential", Line: 2, Message: `"Rain" has no table`},
		{Old: "(Umbrella | Rain)", New: "(Umbrella | Comfort)", Line: 11, Message: `"Comfort" is a utility`},
		{Old: "70 80", New: "70", Line: 12, Message: "has 3 numbers and needs 4"},
	})
	formattest.Faults(t, net.Read, class, []formattest.Fault{{Old: "\n}", New: "\n} class Other {}", Line: 11, Message: `"Other" is a second class`}})
}

func TestWriteDiagram(t *testing.T) {
	n, _ := formattest.Read(t, net.Read, diagram)
	text, notes := formattest.Write(t, net.Write, n)
	formattest.Mentions(t, notes, "single quotes")
	if nested := "data = ((70 80)\n    (-10 100));"; !strings.Contains(text, nested) {
		t.Errorf("no %q in:\n%s", nested, text)
	}
	got, warnings := formattest.Read(t, net.Read, text)
	rain := diagramVariables[0]
	rain.Label = "Rain, 50% 'sure'"
	formattest.Variables(t, got, rain, diagramVariables[1], diagramVariables[2])
	formattest.Mentions(t, warnings)
}

func TestWriteScalesSumsAndRefusesProducts(t *testing.T) {
	combined := func(c model.Combination) *model.Network {
		var b model.Builder
		cost := b.Add(model.Variable{Name: "Cost", Kind: model.Utility, Table: []float64{3}})
		b.Combine(b.Add(model.Variable{Name: "Total", Kind: model.Utility}), []int{cost}, c)
		return testnet.Must(b.Build())
	}
	text, notes := formattest.Write(t, net.Write, combined(model.Combination{Weights: []float64{-2}}))
	formattest.Mentions(t, notes, "sums of utilities")
	got, _ := formattest.Read(t, net.Read, text)
	formattest.Variables(t, got, model.Variable{Name: "Cost", Kind: model.Utility, Table: []float64{-6}})
	if _, err := net.Write(io.Discard, combined(model.Combination{Product: true})); err == nil || !strings.Contains(err.Error(), "products") {
		t.Errorf("got %v", err)
	}
}

func TestWriteRenames(t *testing.T) {
	var b model.Builder
	for _, name := range []string{"a b", "a_b", "data"} {
		b.Table(b.Variable(name, "x"), nil, []float64{1})
	}
	b.Table(b.Variable("size", `5"`, "5'"), nil, []float64{1, 0})
	text, notes := formattest.Write(t, net.Write, testnet.Must(b.Build()))
	formattest.Mentions(t, notes, `"a b" is renamed "a_b_2"`, `"data" is renamed "data_"`, `"5\"" to "5'_2"`)
	if got, _ := formattest.Read(t, net.Read, text); got.Variables[0].Name != "a_b_2" || got.Variables[0].Label != "a b" {
		t.Errorf("got %+v, want the old name as its label", got.Variables[0])
	}
}

func FuzzRead(f *testing.F) { formattest.Fuzz(f, net.Read, net.Write, net.Read, diagram, class) }
