package uai_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/juncture/juncture/format/internal/formattest"
	"github.com/juncture/juncture/format/internal/uai"
	"github.com/juncture/juncture/model"
)

var triple = [3]string{"ID\n3\n2 2 2\n2\n1 0\n2 0 2\n2 .25 .75\n4 -1 2 3 4\n", "3\nC D d\n2\nP U\n", "3;\n2;\n1 2;\n0;\n"}

func readTriple(texts [3]string) (*model.Network, error) {
	n, _, err := uai.ReadDiagram(uai.File{Name: "a.uai", Data: []byte(texts[0])},
		uai.File{Name: "a.id", Data: []byte(texts[1])}, uai.File{Name: "a.pvo", Data: []byte(texts[2])})
	return n, err
}

func TestDiagramRunsFromTheLastBlock(t *testing.T) {
	n, err := readTriple(triple)
	if err != nil {
		t.Fatal(err)
	}
	two := []string{"0", "1"}
	formattest.Variables(t, n,
		model.Variable{Name: "0", States: two, Table: []float64{.25, .75}},
		model.Variable{Name: "1", States: two, Kind: model.Decision, Parents: []int{0}},
		model.Variable{Name: "2", States: two, Kind: model.Decision, Parents: []int{1}},
		model.Variable{Name: "u1", Kind: model.Utility, Parents: []int{0, 2}, Table: []float64{-1, 2, 3, 4}})
}

func TestDiagramFaultsNameTheirFile(t *testing.T) {
	for _, f := range []struct {
		file           int
		old, new, want string
	}{
		{0, ".75", ".5", "a.uai:7: P(0) sums to 0.75"},
		{0, "1 0\n", "2 1 0\n", "a.uai:7: table 0 declares 2 numbers"},
		{0, "1 0\n", "1 1\n", "a.id:3: table 0 is marked P, but its last variable, 1, is a decision"},
		{1, "C D", "C X", "a.id:2: expected C or D"},
		{1, "3\nC D d", "2\nC D", "a.id:1: 2 variables are marked, but a.uai has 3"},
		{1, "2\nP U", "1\nP", "a.id:3: 1 tables are marked, but a.uai has 2"},
		{2, "1 2;", "1 0;", "a.pvo:3: this block mixes"},
		{2, "1 2;", "1 1;", "a.pvo:3: variable 1 is listed twice"},
		{2, "1 2;", "1 7;", "a.pvo:3: there is no variable 7"},
		{2, "1 2;", "1;", "a.pvo: the order leaves out variable 2"},
	} {
		texts := triple
		texts[f.file] = strings.Replace(texts[f.file], f.old, f.new, 1)
		if _, err := readTriple(texts); err == nil || !strings.HasPrefix(err.Error(), f.want) {
			t.Errorf("got %v, want %s", err, f.want)
		}
	}
}

func FuzzReadDiagram(f *testing.F) {
	f.Add(triple[0], triple[1], triple[2])
	f.Fuzz(func(t *testing.T, tables, kinds, order string) {
		_, err := readTriple([3]string{tables, kinds, order})
		if _, located := errors.AsType[*model.SourceError](err); err != nil && !located {
			t.Fatalf("%v names no file", err)
		}
	})
}
