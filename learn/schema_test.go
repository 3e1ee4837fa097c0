package learn_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/juncture/juncture/learn"
)

// column writes a table with a column x, and a class y that changes at row 30.
func column(name string, rows int, cell func(row int) any) string {
	text := []byte(name + ";y\n")
	for row := range rows {
		text = fmt.Appendf(text, "%v;%v\n", cell(row), row >= 30)
	}
	return string(text)
}

func TestHowColumnsAreRead(t *testing.T) {
	halves := func(row int) any { return float64(row) + 0.5 }
	for _, tc := range []struct {
		name, text string
		opt        learn.DataOptions
		want       string
	}{
		{"quantiles", column("x", 500, halves), learn.DataOptions{}, "binned [<100 100..200 200..300 300..400 >=400]"},
		{"few rows", column("x", 90, halves), learn.DataOptions{}, "binned [<30 30..60 >=60]"},
		{"decimal comma", column("x", 90, func(i int) any { return fmt.Sprint(i, ",5") }), learn.DataOptions{}, "binned [<30 30..60 >=60]"},
		{"mostly zero", column("x", 1000, func(i int) any { return max(0, i-959) }), learn.DataOptions{}, "binned [<0.5 0.5..11 11..21 21..31 >=31]"},
		{"equal width", column("x", 11, func(i int) any { return i * i }), learn.DataOptions{Binning: learn.EqualWidth, Bins: 4}, "binned [<25 25..50 50..75 >=75]"},
		{"supervised", column("x", 100, halves), learn.DataOptions{Binning: learn.Supervised, Class: "y"}, "binned [<30 >=30]"},
		{"own cuts", column("x", 5, halves), learn.DataOptions{Cuts: map[string][]float64{"X": {-1, 2.5}}}, "binned [<-1 -1..2.5 >=2.5]"},
		{"no bins", column("x", 60, func(i int) any { return i % 11 }), learn.DataOptions{Binning: learn.NoBinning}, "categories [0 1 2 3 4 5 6 7 8 9 10]"},
		{"few numbers", column("x", 9, func(i int) any { return []string{"10", "2.0", "2"}[i%3] }), learn.DataOptions{}, "categories [2 10]"},
		{"percentages", column("x", 90, func(i int) any { return fmt.Sprint(i, "%") }), learn.DataOptions{}, "binned [<0.3 0.3..0.6 >=0.6]"},
		{"growth", column("x", 90, func(i int) any { return fmt.Sprint(10*i, " %") }), learn.DataOptions{}, "binned [<300% 300%..600% >=600%]"},
		{"prices", column("x", 90, func(i int) any { return fmt.Sprintf("$%d,000.50", i+1) }), learn.DataOptions{}, "binned [<31000 31000..61000 >=61000]"},
		{"units", column("x", 90, func(i int) any { return fmt.Sprint(i, ",5 kg") }), learn.DataOptions{}, "binned [<30 kg 30 kg..60 kg >=60 kg]"},
		{"dates", column("x", 90, func(i int) any { return fmt.Sprintf("%d/%d/2024", 1+i%30, 3+2*(i/30)) }), learn.DataOptions{Class: "x"},
			"binned [<2024-04-18 2024-04-18..2024-06-17 >=2024-06-17]"},
		{"seats", column("x", 90, func(i int) any { return fmt.Sprint(i%6+1, string(rune('A'+i/45))) }), learn.DataOptions{},
			"categories [1A 1B 2A 2B 3A 3B 4A 4B 5A 5B 6A 6B]"},
		{"codes", column("x", 90, func(i int) any { return []string{"007", "07", "7"}[i%3] }), learn.DataOptions{}, "categories [007 07 7]"},
		{"postcodes", column("x", 90, func(i int) any { return fmt.Sprintf("%03d", i%11) }), learn.DataOptions{},
			"categories [000 001 002 003 004 005 006 007 008 009 010]"},
		{"spellings", column("x", 9, func(i int) any { return []string{"Café", "Cafe\u0301", "CAFÉ", "None", "Nan"}[i%5] }), learn.DataOptions{},
			"categories [Café Nan None]"},
		{"stored forms", column("x", 9, func(i int) any { return []string{"true", "True", "1.0", "1", "1.10", "1.1"}[i%6] }),
			learn.DataOptions{Categorical: []string{"x"}}, "categories [1.0 1.1 1.10 true]"},
		{"constant", column("x", 9, func(i int) any { return []string{"a", "?"}[i%2] }), learn.DataOptions{}, "constant [a]"},
		{"empty", column("x", 9, func(int) any { return "NA" }), learn.DataOptions{}, "empty []"},
		{"serial", column("x", 50, func(i int) any { return 1000 - i }), learn.DataOptions{}, "identifier []"},
		{"named serial", column("patient_id", 5, func(i int) any { return i * 977 }), learn.DataOptions{}, "identifier []"},
		{"whole measurements", column("paid", 30, func(i int) any { return i * 100 }), learn.DataOptions{}, "binned [<1000 1000..2000 >=2000]"},
		{"names", column("x", 50, func(i int) any { return fmt.Sprint("p", i) }), learn.DataOptions{}, "identifier []"},
		{"kept", column("id", 3, func(i int) any { return i }), learn.DataOptions{Categorical: []string{"id"}}, "categories [0 1 2]"},
		{"varied", column("x", 3000, func(i int) any { return fmt.Sprint("p", i%1001) }), learn.DataOptions{}, "too varied []"},
	} {
		schema, d, err := learn.Prepare(table(t, tc.text), tc.opt)
		if err != nil {
			t.Errorf("%s: %v", tc.name, err)
			continue
		}
		c := schema.Columns[0]
		if got := fmt.Sprint(c.Role, " ", c.States); got != tc.want || (c.States == nil || tc.name == "spellings") != (len(schema.Notes) == 1) {
			t.Errorf("%s: got %s with the notes %q, want %s", tc.name, got, schema.Notes, tc.want)
		}
		if _, err := learn.Structure(t.Context(), d, learn.Options{}); err != nil {
			t.Errorf("%s: %v", tc.name, err)
		}
	}
}

func TestBinsComeFromTheChosenRowsAlone(t *testing.T) {
	all := table(t, column("x", 200, func(row int) any { return float64(row) + 0.5 }))
	var training []int
	for row := range 90 {
		training = append(training, row)
	}
	schema := must(learn.Describe(all, training, learn.DataOptions{}))
	held := must(schema.Apply(all, []int{199, 29, 30}))
	if !slices.Equal(schema.Variables[0].Cuts, []float64{30, 60}) || !slices.Equal(held.Columns[0], []int32{2, 0, 1}) {
		t.Errorf("cuts %v, states %v", schema.Variables[0].Cuts, held.Columns[0])
	}
	for text, want := range map[string]int{"29.9": 0, "30": 1, "1e9": 2, "30..60": 1, "NaN": -1, "0x10": -1, "": -1} {
		if got, _ := schema.Variables[0].State(text); got != want {
			t.Errorf("%q is state %d, want %d", text, got, want)
		}
	}
}

func TestFaultsInTables(t *testing.T) {
	stray := column("x", 30, func(i int) any { return map[bool]any{true: "unknown", false: i * 7}[i == 3] })
	for _, tc := range []struct {
		text, want string
		opt        learn.DataOptions
	}{
		{stray, `t.csv:5: column "x": "unknown" is not a number`, learn.DataOptions{}},
		{column("x", 30, func(i int) any { return fmt.Sprint(i, []string{" kg", " kg", " lb"}[i%3]) }), `t.csv:4: column "x": "2 lb" is not`, learn.DataOptions{}},
		{column("x", 30, func(i int) any { return fmt.Sprintf("%d/%d/2024", 1+i%12, 1+i/12) }), "day, month or century", learn.DataOptions{}},
		{column("x", 30, func(i int) any { return fmt.Sprint("15/3/", 50+i) }), `"15/3/50" can be read in two ways`, learn.DataOptions{}},
		{"x\n1.1\n1.2\n1.10\n", `t.csv:4: column "x": "1.1" and "1.10" may be one number or two codes`, learn.DataOptions{}},
		{column("x", 30, func(i int) any { return fmt.Sprint(i+1, ",250") }), "decimals or thousands", learn.DataOptions{}},
		{"x,n\na,1\nb,-2\n", `t.csv:3: column "n": the weight -2`, learn.DataOptions{Weight: "n"}},
		{"x,n\na,1\nb,\n", `t.csv:3: column "n": the weight is missing`, learn.DataOptions{Weight: "n"}},
		{"x,n\na,0\n", "no cases", learn.DataOptions{Weight: "n"}},
		{"x,n\na,z\n", `t.csv:2: column "n": no variable is named "z"`, learn.DataOptions{Intervention: "n"}},
		{"x,n\na,1\n", `no column "m"`, learn.DataOptions{Drop: []string{"m"}}},
		{"x,n\na,1\n", `"a" is not a number`, learn.DataOptions{Cuts: map[string][]float64{"x": {1}}}},
		{"x,n\na,1\n", "increase", learn.DataOptions{Cuts: map[string][]float64{"n": {2, 1}}}},
		{"x,n\na,1\n", "no column is left", learn.DataOptions{Drop: []string{"x", "n"}}},
		{"x,n\n", "no rows", learn.DataOptions{}},
	} {
		tc.opt.File = "t.csv"
		if _, _, err := learn.Prepare(table(t, tc.text), tc.opt); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("got %v, want %q", err, tc.want)
		}
	}
}

func TestWhatIsNoIdentifier(t *testing.T) {
	counted, marked := "age,id,share,n\n", "x\n-\n..\nnan\n#N/A\nunknown\n"
	for i := range 60 {
		counted, marked = counted+fmt.Sprintf("%d,%d,%d%%,7\n", 18+i, i, i%12), marked+fmt.Sprintf("%d.5\n", i)
	}
	s, err := learn.Describe(table(t, counted), nil, learn.DataOptions{Weight: "n"})
	if err != nil {
		t.Fatal(err)
	}
	if s.Columns[0].Role != learn.Binned || s.Columns[1].Role != learn.Identifier || s.Columns[2].Role != learn.Binned {
		t.Errorf("a table of counts: %v, %q", s.Columns, s.Notes)
	}
	if _, err := learn.Describe(table(t, marked), nil, learn.DataOptions{}); !errors.Is(err, learn.ErrStray) {
		t.Errorf("numbers with four marks for a gap: %v", err)
	}
}

func TestCodesKeepTheirLetterCase(t *testing.T) {
	for _, codes := range []string{"5 Mb\n5 mb\n5 MB\nx", "A/A\nA/a\na/a\nx", "CO\nCo\nNO\nNo"} {
		if s := must(learn.Describe(table(t, "code\n"+codes), nil, learn.DataOptions{})); len(s.Variables[0].States) != 4 {
			t.Errorf("%q: got %v", codes, s.Columns)
		}
	}
	s := must(learn.Describe(table(t, "gene,pair\nAA,AABB\nAa,AaBb\naa,aabb\nunknown,aabb\n"), nil, learn.DataOptions{}))
	if len(s.Variables[0].States) != 4 || len(s.Variables[1].States) != 3 || len(s.Notes) != 2 {
		t.Errorf("got %v with the notes %q", s.Columns, s.Notes)
	}
}
