package format_test

import (
	"bytes"
	"math"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/juncture/juncture/format"
	"github.com/juncture/juncture/internal/testnet"
	"github.com/juncture/juncture/model"
)

// annotated has labels, comments, positions, counts, tiny numbers and a name that NET must change.
func annotated() *model.Network {
	b := model.Builder{Name: "a garden", Comment: `See http://example.org; "twice".`}
	rain := b.Add(model.Variable{
		Name: "Rain", States: []string{"yes", "no"}, Label: "Rain; or not", Comment: "two\nlines",
		Position: &model.Point{X: -1.5, Y: 20}, Table: []float64{1e-9, 1 - 1e-9}, Counts: []float64{10},
	})
	hose := b.Add(model.Variable{Name: "data", States: []string{"0", "1", "2"}, Table: []float64{0.2, 0.3, 0.5}})
	b.Add(model.Variable{
		Name: "Lawn", States: []string{"wet", "dry"}, Parents: []int{hose, rain}, Position: &model.Point{X: 30, Y: 90},
		Table: []float64{0.9, 0.1, 0, 1, 0.8, 0.2, 0.3, 0.7, 1, 0, 0.6, 0.4}, Counts: []float64{1, 2, 3, 4, 5, 6},
	})
	return testnet.Must(b.Build())
}

// awkward has names that BIF can hold and the peers cannot read.
func awkward() *model.Network {
	var b model.Builder
	age := b.Add(model.Variable{Name: "âge (years)", States: []string{"<5", "5 to 7.5", ">=7.5"}, Table: []float64{0.2, 0.3, 0.5}})
	b.Add(model.Variable{Name: "12", States: []string{"table", "1e3"}, Parents: []int{age}, Table: []float64{0.9, 0.1, 0, 1, 0.8, 0.2}})
	return testnet.Must(b.Build())
}

// askPeer writes models in each format and has a script read them. It returns the fields of the script's lines, by file.
func askPeer(t *testing.T, program, script string, formats ...string) map[string][][]string {
	models := []*model.Network{annotated(), awkward()}
	for _, path := range corpusFiles(t, "networks/insurance.bif.gz", "formats/netica-1995-asia.dne", "formats/javabayes-car.bif", "formats/genie-noisymax.xdsl") {
		models = append(models, readModel(t, path))
	}
	var paths []string
	for i, n := range models {
		for _, extension := range formats {
			path := filepath.Join(t.TempDir(), strconv.Itoa(i)+"."+extension)
			_, err := format.ExportFile(path, &format.Document{Network: n}, format.ExportOptions{})
			must(t, err)
			paths = append(paths, path)
		}
	}
	var complaints bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, append([]string{script}, paths...)...)
	cmd.Stderr = &complaints
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %s", err, &complaints)
	}
	lines := map[string][][]string{}
	for line := range strings.Lines(string(output)) {
		fields := strings.Split(strings.TrimRight(line, "\r\n"), "\t")
		lines[fields[0]] = append(lines[fields[0]], fields[1:])
	}
	if len(lines) != len(paths) {
		t.Fatalf("got answers for %d of %d files", len(lines), len(paths))
	}
	return lines
}

// pyAgrum reads numbers in single precision. It reverses the parents in UAI files and does not read DSC.
func TestPyAgrumGivesTheSameAnswers(t *testing.T) {
	t.Parallel()
	for path, lines := range askPeer(t, testnet.Python(t), "testdata/read_pyagrum.py", "bif", "net") {
		n, want := readModel(t, path), marginals{}
		for _, fields := range lines {
			if want[fields[0]] == nil {
				want[fields[0]] = map[string]float64{}
			}
			want[fields[0]][fields[1]], _ = strconv.ParseFloat(fields[2], 64)
		}
		if len(want) != len(n.Variables) {
			t.Errorf("%s: pyAgrum has %d of the %d variables", path, len(want), len(n.Variables))
		}
		checkMarginals(t, n, nil, want, 1e-6)
	}
}

func TestBnlearnReadsTheSameTables(t *testing.T) {
	t.Parallel()
	near := func(text string, want float64) bool {
		got, err := strconv.ParseFloat(text, 64)
		return err == nil && math.Abs(got-want) <= 1e-14*want
	}
	for path, lines := range askPeer(t, testnet.Rscript(t), "testdata/read_bnlearn.R", "bif", "dsc", "net") {
		n := readModel(t, path)
		if len(lines) != len(n.Variables) {
			t.Fatalf("%s: bnlearn has %d of the %d variables", path, len(lines), len(n.Variables))
		}
		for i, v := range n.Variables {
			var parents []string
			for _, parent := range v.Parents {
				parents = append(parents, n.Variables[parent].Name)
			}
			head := []string{v.Name, strings.Join(parents, "|"), strings.Join(v.States, "|")}
			if !slices.Equal(lines[i][:3], head) || !slices.EqualFunc(strings.Split(lines[i][3], "|"), v.Table, near) {
				t.Errorf("%s: bnlearn reads %q, want %q and %v", path, lines[i], head, v.Table)
			}
		}
	}
}
