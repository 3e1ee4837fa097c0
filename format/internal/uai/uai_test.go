package uai_test

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/juncture/juncture/format/internal/formattest"
	"github.com/juncture/juncture/format/internal/uai"
	"github.com/juncture/juncture/internal/testnet"
	"github.com/juncture/juncture/model"
)

const bayes = `BAYES
2
2 3
2
2 0 1 # the child is last
1 0
6
 0.5 0.375 0.125
 0 0.25 0.75
2
 0.25 0.75
`

const markov = `MARKOV
3
2 1 2
2
2 2 0
0

4
 1 2
 3 1e+300

1
 0.5
`

func TestBayes(t *testing.T) {
	for _, text := range []string{bayes, "bayes 2 2 3 2 2 0 1 1 0 6 .5 .375 .125 0 .25 .75 2 2.5e-1 0.75"} {
		n, _ := formattest.Read(t, uai.Read, text)
		formattest.Variables(t, n,
			model.Variable{Name: "0", States: []string{"0", "1"}, Table: []float64{0.25, 0.75}},
			model.Variable{Name: "1", States: []string{"0", "1", "2"}, Parents: []int{0}, Table: []float64{0.5, 0.375, 0.125, 0, 0.25, 0.75}})
	}
}

func TestMarkovIsKeptAsWritten(t *testing.T) {
	n, _ := formattest.Read(t, uai.Read, markov)
	want := []model.Factor{{Scope: []int{2, 0}, Values: []float64{1, 2, 3, 1e300}}, {Scope: []int{}, Values: []float64{0.5}}}
	if !n.Markov || !reflect.DeepEqual(n.Factors, want) {
		t.Errorf("got %v", n.Factors)
	}
	if text, notes := formattest.Write(t, uai.Write, n); text != markov || len(notes) > 0 {
		t.Errorf("got notes %q and:\n%s", notes, text)
	}
}

func TestWriteSaysThatNamesAreLost(t *testing.T) {
	_, notes := formattest.Write(t, uai.Write, testnet.Asia())
	formattest.Mentions(t, notes, "renamed by their index")
}

func TestFaults(t *testing.T) {
	formattest.Faults(t, uai.Read, bayes, []formattest.Fault{
		{Old: "BAYES", New: "BAYS", Line: 1, Message: `found "BAYS"`},
		{Old: "BAYES\n2", New: "BAYES\n2000000000", Line: 5, Message: "has no states"},
		{Old: "2 3", New: "2 2000000000", Line: 3, Message: "limit"},
		{Old: "2 3", New: "2 -3", Line: 3, Message: `found "-3"`},
		{Old: "2 0 1", New: "2 0 2", Line: 5, Message: "no variable 2"},
		{Old: "2 0 1", New: "0", Line: 5, Message: "empty scope"},
		{Old: "6\n", New: "2000000000\n", Line: 7, Message: "its scope needs 6"},
		{Old: "0.375", New: "0,375", Line: 8, Message: `found "0,375"`},
		{Old: "0.375", New: "0.3", Line: 7, Message: "change BAYES to MARKOV"},
		{Old: "2\n 0.25 0.75\n", New: "2\n 0.25", Line: 11, Message: "number 2 of the 2 in table 1"},
		{Old: "2\n 0.25 0.75\n", New: "2\n 0.25 0.75 1", Line: 11, Message: "after the last table"},
	})
	formattest.Faults(t, uai.Read, markov, []formattest.Fault{
		{Old: "1e+300", New: "1e+400", Line: 10, Message: "outside the range"},
		{Old: "1e+300", New: "-1", Line: 8, Message: "negative"},
		{Old: "2 2 0", New: "2 2 2", Line: 8, Message: "twice"},
		{Old: "2 2 0", New: "40" + strings.Repeat(" 0", 40), Line: 8, Message: "too big"},
	})
}

func TestReadEvidence(t *testing.T) {
	for text, want := range map[string]map[string]string{
		"":                                  {},
		"0\n":                               {},
		"1\n0\n":                            {},
		"1 0 1":                             {"0": "1"},
		"1\n1 0 1":                          {"0": "1"},
		"2\r\n7 1\r\n03 0":                  {"7": "1", "3": "0"},
		"1\n2 7 1 3 0":                      {"7": "1", "3": "0"},
		"\xff\xfe1\x00 \x002\x00 \x003\x00": {"2": "3"},
	} {
		if got, err := uai.ReadEvidence("test", []byte(text)); err != nil || !maps.Equal(got.Findings, want) {
			t.Errorf("%q: got %v, %v", text, got.Findings, err)
		}
	}
	for text, want := range map[string]string{
		"2\n7 1":          "test:1: the count 2",
		"2\n1 0 1\n1 0 0": "must hold one case",
		"2\n7 1\n7 0":     "test:3: variable 7 is given both",
		"1\nsmoke yes":    `test:2: expected a whole number, found "smoke"`,
	} {
		if _, err := uai.ReadEvidence("test", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzRead(f *testing.F) { formattest.Fuzz(f, uai.Read, uai.Write, uai.Read, bayes, markov) }

func FuzzReadEvidence(f *testing.F) {
	f.Add([]byte("1\n2 7 1 3 0"))
	f.Add([]byte("2 7 1 3 0 # two"))
	f.Fuzz(func(t *testing.T, data []byte) {
		e, err := uai.ReadEvidence("test", data)
		if _, located := errors.AsType[*model.SourceError](err); located != (err != nil) || len(e.Findings) > len(data)/4 {
			t.Fatalf("got %v, %v", e, err)
		}
	})
}

func TestFilesFromAgrum(t *testing.T) {
	const bayes = "BAYES\n3\n2 2 2 \n3\n1 0   # a\n1 1   # b\n3 0 1 2   # c\n\n\n2\n  1 0 \n\n2\n  1 0 \n\n8\n  1 0 \n  1 0 \n  0 1 \n  0 1 \n\n\n"
	for text, want := range map[string][]int{
		bayes:                                   {1, 0},
		strings.ReplaceAll(bayes, "\n", "\r\n"): {1, 0},
		strings.Replace(bayes, "# a", "", 1):    {0, 1},
		strings.ReplaceAll(bayes, " \n", "\n"):  nil,
		strings.NewReplacer("# a", "# 0", "# b", "# 1", "# c", "# 2").Replace(bayes): nil,
	} {
		n, _, err := uai.Read("a.uai", []byte(text))
		if want == nil && (err == nil || !strings.Contains(err.Error(), "table 2 is ambiguous")) ||
			want != nil && (err != nil || !slices.Equal(n.Variables[2].Parents, want)) {
			t.Errorf("%q: got %v, %v", text, n, err)
		}
	}
	const markov = "MARKOV\n3 # nbr Nodes\n2 2 2 \n1 # nbr Factors \n3 1 0 2 \n\n8 # {0, 1, 2}\n  1 2 3 4 5 6 7 8 \n"
	if n, _ := formattest.Read(t, uai.Read, markov); !slices.Equal(n.Factors[0].Scope, []int{2, 1, 0}) {
		t.Errorf("got the scope %v", n.Factors[0].Scope)
	}
	formattest.Faults(t, uai.Read, markov, []formattest.Fault{{Old: "# {0, 1, 2}", Line: 7, Message: "table 0 is ambiguous"}})
}
