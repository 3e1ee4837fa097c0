package dataset_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/model"
)

var named = &model.Network{Variables: []model.Variable{
	{Name: "visit_asia", States: []string{"yes", "no"}},
	{Name: "x", States: []string{"Aa", "aA", "NA"}},
	{Name: "X", States: []string{"0.5", "1", "café"}},
	{Name: "age1_1", States: []string{"young", "adult", "old"}, Cuts: []float64{18, 65}},
}}

func TestColumnsMatchExactlyFirst(t *testing.T) {
	for columns, want := range map[string]string{
		"X,x,id":                "[2 1 -1] <nil>",
		" Visit Asia ,age11":    "[0 -1] <nil>",
		"VISIT_ASIA,visit_asia": "[-1 0] <nil>",
		"x , X":                 "[1 2] <nil>",
		"x,x":                   `[] columns 1 and 2 both stand for the variable "x"`,
	} {
		if got := fmt.Sprint(dataset.NewMatcher(named, nil).Variables(strings.Split(columns, ","))); got != want {
			t.Errorf("%q: got %s, want %s", columns, got, want)
		}
	}
}

func TestCellsMatchStates(t *testing.T) {
	for _, tc := range []struct {
		v     int
		cell  string
		state int
		fault string
	}{
		{0, " NO ", 1, ""},
		{0, "", dataset.Missing, ""},
		{0, "NA", dataset.Missing, ""},
		{0, "nan", dataset.Missing, ""},
		{0, "yse", 0, `has no state "yse"; nearest: "yes"`},
		{1, "NA", 2, ""},
		{1, "aA", 1, ""},
		{1, "aa", 0, `could be the state "Aa" or "aA"`},
		{2, "0,5", 0, ""},
		{2, "1.0", 1, ""},
		{2, "CAFE\u0301", 2, ""},
		{2, "2", 0, "has no state"},
		{3, "17,9", 0, ""},
		{3, "18", 1, ""},
		{3, "Old", 2, ""},
		{3, "1,250", 0, "decimals or thousands"},
		{3, "$20", 1, ""},
		{3, "20 kg", 0, "has no state"},
		{3, "45%", 0, "fractions or percentages"},
		{3, "2024-01-31", 0, "has no state"},
		{2, "50%", 0, ""},
		{3, "Inf", 0, "has no state"},
	} {
		state, err := dataset.NewMatcher(named, nil).State(tc.v, tc.cell)
		if tc.fault == "" && (err != nil || state != tc.state) || !strings.Contains(fmt.Sprint(err), tc.fault) {
			t.Errorf("%+v: got %d, %v", tc, state, err)
		}
	}
	own := dataset.NewMatcher(named, []string{"-"})
	if state, err := own.State(0, "-"); state != dataset.Missing || err != nil {
		t.Errorf("a token that was given: got %d, %v", state, err)
	}
	if _, err := own.State(0, "?"); err == nil {
		t.Error("given tokens should replace the usual ones")
	}
}

func TestAColumnSettlesItsDecimalMark(t *testing.T) {
	for values, want := range map[string][]float64{
		"1.250|-2e3":    {1.25, -2000},
		"1,250|0,5":     {1.25, 0.5},
		"1,250|1,000.5": {1250, 1000.5},
		"1.250|1.000,5": {1250, 1000.5},
		"1 250|3":       {1250, 3},
		"1,250|2,500":   nil,
		"1|0x10":        nil,
	} {
		column := dataset.Column{Values: strings.Split(values, "|")}
		if got, err := column.Numbers(); !slices.Equal(got, want) || (err == nil) != (want != nil) {
			t.Errorf("%s: got %v, %v", values, got, err)
		}
	}
}

func TestOtherColumnsSettleADecimalMark(t *testing.T) {
	for _, text := range []string{"a;b\n1.250;0,5\n", "a,b\n\"1,250\",0.5\n"} {
		table, err := readAll(t.Context(), text, nil, 0)
		must(t, err)
		if got, err := table.Columns[0].Numbers(); !slices.Equal(got, []float64{1250}) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

func TestOnlyALastRowOfSumsIsSkipped(t *testing.T) {
	for text, want := range map[string][]int{
		"a,n\nx,1\ny,2\nTotal,3\n\n":        {2, 3},
		"a,n\nx,1\ny,2\n\n\"SUM:\",$3":      {2, 3},
		"a,n\nx,1\ny,2\nTotal,3\n\nx,4\n":   {2, 3, 4, 6},
		"a,n\nTotal,1\ny,2\nx,2\nTotal,3\n": {2, 3, 4, 5},
		"a,n\nx,1\ny,2\nTotal,left\n":       {2, 3, 4},
		"a,n\nBP,7\nEsso,9\nTotal,8\n":      {2, 3, 4},
		"a,n,m\nx,0,4\ny,0,5\nsum,0,6\n":    {2, 3, 4},
	} {
		if table, err := readAll(t.Context(), text, nil, 0); err != nil || !slices.Equal(table.Lines, want) {
			t.Errorf("%q: got %v, %v", text, table, err)
		}
	}
}

func TestSumsBelowALongTableOutweighItsFirstRows(t *testing.T) {
	for last, want := range map[string]int{"Total,900": 300, "Total,4": 301} {
		table, err := readAll(t.Context(), "a,n\n"+strings.Repeat("x,3\n", 300)+last, nil, 0)
		if must(t, err); len(table.Lines) != want {
			t.Errorf("%s: got %d rows", last, len(table.Lines))
		}
	}
}

func TestAnAmountMatchesNoOtherCurrency(t *testing.T) {
	m := dataset.NewMatcher(&model.Network{Variables: []model.Variable{{Name: "fee", States: []string{"$5", "$9"}}}}, nil)
	for text, matches := range map[string]bool{"5": true, "5.00 $": true, "€5": false} {
		if _, err := m.State(0, text); matches != (err == nil) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestNAAmongCodesIsPointedOut(t *testing.T) {
	for text, notes := range map[string]int{"a,b\nEU,x\nNA,y\n": 1, "a,b\nEU,NA\nNA,y\n": 0} {
		r, err := dataset.NewReader(strings.NewReader(text), "a.csv", dataset.Options{})
		must(t, err)
		if _, err := dataset.ReadAll(t.Context(), r, dataset.TableOptions{}); err != nil || len(r.Notes()) != notes {
			t.Errorf("%q: got %q, %v", text, r.Notes(), err)
		}
	}
}
