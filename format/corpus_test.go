package format_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/juncture/juncture/decision"
	"github.com/juncture/juncture/format"
	"github.com/juncture/juncture/format/internal/formattest"
	"github.com/juncture/juncture/format/internal/uai"
	"github.com/juncture/juncture/internal/testnet"
	"github.com/juncture/juncture/jtree"
	"github.com/juncture/juncture/model"
)

// marginals holds a probability for each state of some variables, by name.
type marginals map[string]map[string]float64

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readModel(t testing.TB, path string) *model.Network {
	t.Helper()
	n, _, err := format.ReadFile(path, "")
	must(t, err)
	return n
}

func readJSON(t testing.TB, path string, into any) {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	must(t, json.Unmarshal(data, into))
}

func corpusFiles(t testing.TB, patterns ...string) []string {
	t.Helper()
	var all []string
	for _, pattern := range patterns {
		paths, err := filepath.Glob(testnet.Corpus(t, pattern))
		if err != nil || len(paths) == 0 {
			t.Fatalf("the corpus has no %s: %v", pattern, err)
		}
		all = append(all, paths...)
	}
	return all
}

func checkMarginals(t *testing.T, n *model.Network, findings map[string]string, want marginals, tolerance float64) {
	t.Helper()
	tree, err := jtree.Compile(t.Context(), n, jtree.Options{})
	must(t, err)
	session := tree.NewSession()
	must(t, session.SetEvidence(model.Evidence{Findings: findings}))
	for name, states := range want {
		v, err := n.Find(name)
		must(t, err)
		got, err := session.Marginal(t.Context(), v)
		must(t, err)
		for s, state := range n.Variables[v].States {
			if p, listed := states[state]; !listed || !(math.Abs(got[s]-p) <= tolerance) {
				t.Errorf("P(%s=%s) = %v, want it in %v", name, state, got[s], states)
			}
		}
	}
}

func TestFilesOfOtherToolsGiveTheReferenceMarginals(t *testing.T) {
	var answers map[string]struct{ Marginals marginals }
	readJSON(t, testnet.Corpus(t, "answers/formats.json"), &answers)
	for _, path := range corpusFiles(t, "formats/*") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			n, want := readModel(t, path), answers[filepath.Base(path)].Marginals
			if len(want) != len(n.Variables) {
				t.Fatalf("got %d variables, want %d", len(n.Variables), len(want))
			}
			checkMarginals(t, n, nil, want, 1e-9)
		})
	}
}

func TestPitfalls(t *testing.T) {
	var cases []struct {
		ID, Kind, File, Task string
		Evidence             map[string]string
		Tolerance            float64
		Expected             struct {
			Marginals marginals
			MustName  []string `json:"must_name"`
		}
	}
	readJSON(t, testnet.Corpus(t, "pitfalls/cases.json"), &cases)
	aboutReading := regexp.MustCompile(`names|order|row|table|digits|windows|one-state|repeated|unused`)
	for _, c := range cases {
		path := testnet.Corpus(t, "pitfalls", c.File)
		switch {
		case c.Task == "load" && !strings.HasSuffix(path, "mdp"):
			_, _, err := format.ReadFile(path, "")
			located, ok := errors.AsType[*model.SourceError](err)
			unnamed := func(name string) bool { return !strings.Contains(err.Error(), name) }
			if !ok || located.File != path || located.Line == 0 || slices.ContainsFunc(c.Expected.MustName, unnamed) {
				t.Errorf("%s: got %v, want a line and %q", c.ID, err, c.Expected.MustName)
			}
		case c.Task == "marginals" && aboutReading.MatchString(c.ID):
			t.Run(c.ID, func(t *testing.T) {
				checkMarginals(t, readModel(t, path), c.Evidence, c.Expected.Marginals, max(c.Tolerance, 1e-12))
			})
		}
	}
}

func TestCompetitionEvidenceFitsItsModel(t *testing.T) {
	for _, path := range corpusFiles(t, "uai/*.uai", "uai/*.uai.gz") {
		n, file := readModel(t, path), strings.TrimSuffix(path, ".gz")+".evid"
		data, err := os.ReadFile(file)
		must(t, err)
		e, err := uai.ReadEvidence(file, data)
		must(t, err)
		if want := max(len(bytes.Fields(data))-1, 0) / 2; len(e.Findings) != want {
			t.Errorf("%s: got %d findings, want %d", file, len(e.Findings), want)
		}
		for name, state := range e.Findings {
			v, err := n.Find(name)
			must(t, err)
			_, err = n.Variables[v].State(state)
			must(t, err)
		}
	}
}

func TestDiagramIsTheSameInNETAndXMLBIF(t *testing.T) {
	path := testnet.Corpus(t, "pitfalls/negative-utilities")
	formattest.SameTables(t, readModel(t, path+".net"), readModel(t, path+".xmlbif"))
}

func TestCorpusSurvivesEveryWriter(t *testing.T) {
	for _, path := range corpusFiles(t, "networks/*", "formats/*", "uai/*.uai", "diagrams/*.net", "diagrams/*.bifxml") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			survives(t, readModel(t, path))
		})
	}
}

func TestDiagramsKeepTheirWorthInEveryFormat(t *testing.T) {
	var answers struct {
		Diagrams map[string]struct {
			MEU       float64
			Tolerance float64 `json:"relative_tolerance"`
			Largest   int     `json:"largest_table"`
		}
	}
	readJSON(t, testnet.Corpus(t, "answers/diagrams.json"), &answers)
	for file, want := range answers.Diagrams {
		n := readModel(t, testnet.Corpus(t, "diagrams", file))
		for _, name := range []string{"xmlbif", "net", "xdsl", "yaml", "json"} {
			t.Run(file+"/"+name, func(t *testing.T) {
				var text bytes.Buffer
				_, err := format.Write(&text, name, n)
				if refused, ok := errors.AsType[*model.FeatureError](err); ok && refused.Feature&(model.UtilityProducts|model.LimitedMemory) != 0 && name != "yaml" && name != "json" {
					return
				}
				must(t, err)
				back, _, err := format.Read(&text, "written", name)
				must(t, err)
				if back.LimitedMemory != n.LimitedMemory && n.Features()&model.LimitedMemory != 0 {
					t.Error("its limited memory is lost")
				}
				if want.Largest > 1<<16 {
					return
				}
				problem, err := decision.New(t.Context(), back, model.Evidence{}, decision.Options{})
				must(t, err)
				got, err := problem.Solve(t.Context())
				must(t, err)
				if !(math.Abs(got.ExpectedUtility/want.MEU-1) <= want.Tolerance) {
					t.Errorf("it is worth %v, want %v", got.ExpectedUtility, want.MEU)
				}
			})
		}
	}
}

func TestOnlyReadFileOpensTheRestOfATriple(t *testing.T) {
	const tables = "ID 1 2 1 1 0 2 3 4"
	dir := t.TempDir()
	path := filepath.Join(dir, "bet.UAI.gz")
	must(t, os.WriteFile(path, gzipped(t, []byte(tables)), 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "bet.ID"), []byte("1 D 1 U"), 0o600))
	if _, _, err := format.ReadFile(path, ""); err == nil || !strings.Contains(err.Error(), "needs bet.pvo beside it") {
		t.Errorf("without the order: got %v", err)
	}
	must(t, os.WriteFile(filepath.Join(dir, "bet.pvo.gz"), gzipped(t, []byte("1;1;0;")), 0o600))
	if n := readModel(t, path); !n.IsDiagram() {
		t.Error("it is no diagram")
	}
	if _, _, err := format.Read(strings.NewReader(tables), path, ""); err == nil || !strings.Contains(err.Error(), "from a stream") {
		t.Errorf("from a stream: got %v", err)
	}
}

func BenchmarkReadFile(b *testing.B) {
	for _, name := range []string{"alarm", "diabetes", "mildew", "munin"} {
		packed := testnet.Corpus(b, "networks", name+".bif.gz")
		paths := map[string]string{"bif.gz": packed, "bif": unpack(b, packed)}
		for _, extension := range []string{"net", "uai"} {
			paths[extension] = filepath.Join(b.TempDir(), name+"."+extension)
			_, err := format.WriteFile(paths[extension], "", readModel(b, packed))
			must(b, err)
		}
		for _, extension := range []string{"bif", "bif.gz", "net", "uai"} {
			b.Run(name+"."+extension, func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					readModel(b, paths[extension])
				}
			})
		}
	}
}

func unpack(t testing.TB, path string) string {
	file, err := os.Open(path)
	must(t, err)
	defer file.Close()
	zip, err := gzip.NewReader(file)
	must(t, err)
	text, err := io.ReadAll(zip)
	must(t, err)
	path = filepath.Join(t.TempDir(), strings.TrimSuffix(filepath.Base(path), ".gz"))
	must(t, os.WriteFile(path, text, 0o600))
	return path
}
