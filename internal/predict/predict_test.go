package predict

import (
	"bufio"
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/internal/oracle"
	"github.com/juncture/juncture/internal/testnet"
	"github.com/juncture/juncture/jtree"
	"github.com/juncture/juncture/model"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func stream(ctx context.Context, n *model.Network, cases io.Reader, out io.Writer, opt Options) (*Summary, error) {
	tree, err := jtree.Compile(ctx, n, jtree.Options{})
	if err != nil {
		return nil, err
	}
	source, err := dataset.NewReader(cases, "cases", dataset.Options{Model: n, ByPosition: true})
	if err != nil {
		return nil, err
	}
	return Run(ctx, tree, source, out, opt)
}

func answer(t testing.TB, n *model.Network, cases string, opt Options) (results, notes string) {
	t.Helper()
	var out strings.Builder
	summary, err := stream(t.Context(), n, strings.NewReader(cases), &out, opt)
	must(t, err)
	return out.String(), strings.Join(summary.Notes(), "\n")
}

// spell writes the cases, each with its number, as a table, as evidence objects and as flat objects.
func spell(n *model.Network, cases [][]int, likelihoods []map[int][]float64) (table, nested, flat string) {
	var a, b, c bytes.Buffer
	w, row := csv.NewWriter(&a), []string{"id"}
	for _, v := range n.Variables {
		row = append(row, v.Name)
	}
	_ = w.Write(row)
	for i, states := range cases {
		findings, weights := map[string]string{}, map[string][]float64{}
		for v, state := range states {
			if row[v+1] = ""; state >= 0 {
				row[v+1] = n.Variables[v].States[state]
				findings[n.Variables[v].Name] = row[v+1]
			}
			if likelihoods != nil && likelihoods[i][v] != nil {
				weights[n.Variables[v].Name] = likelihoods[i][v]
			}
		}
		row[0] = strconv.Itoa(i)
		_ = w.Write(row)
		_ = json.NewEncoder(&b).Encode(map[string]any{"id": row[0], "evidence": findings, "likelihood": weights})
		findings["id"] = row[0]
		_ = json.NewEncoder(&c).Encode(findings)
	}
	w.Flush()
	return a.String(), b.String(), c.String()
}

type result struct {
	ID          string
	Marginals   map[string]map[string]float64
	LogEvidence float64 `json:"log_evidence"`
	Error       string
}

func parseLines(t *testing.T, text string) (results []result) {
	for line := range strings.Lines(text) {
		var r result
		must(t, json.Unmarshal([]byte(line), &r))
		results = append(results, r)
	}
	return results
}

func parseTable(t *testing.T, text string, n *model.Network, targets []int) (results []result) {
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	must(t, err)
	for _, row := range rows[1:] {
		cell := func(name string) string { return row[slices.Index(rows[0], name)] }
		r := result{ID: cell("id"), Error: cell("error"), Marginals: map[string]map[string]float64{}}
		r.LogEvidence, _ = strconv.ParseFloat(cell("log_evidence"), 64)
		for _, v := range targets {
			variable, p, most := n.Variables[v], map[string]float64{}, 0.0
			for _, state := range variable.States {
				if text := cell("P(" + variable.Name + "=" + state + ")"); text != "" {
					p[state], _ = strconv.ParseFloat(text, 64)
					r.Marginals[variable.Name], most = p, max(most, p[state])
				}
			}
			if best := cell(variable.Name + "_predicted"); p[best] != most || (best == "") != (r.Error != "") {
				t.Fatalf("%q is not the likeliest of %v", best, p)
			}
		}
		results = append(results, r)
	}
	return results
}

func TestResultsMatchEnumeration(t *testing.T) {
	for seed := range uint64(30) {
		rng := testnet.Rand(seed)
		n := testnet.Bayesian(rng, testnet.Options{Variables: 5, Zeros: 0.2, OneState: true})
		targets := rng.Perm(len(n.Variables))[:seed%3]
		reported := targets
		if len(targets) == 0 {
			reported = rng.Perm(len(n.Variables))
		}
		cases, likelihoods := make([][]int, 1+rng.IntN(60)), []map[int][]float64{}
		for i := range cases {
			cases[i], likelihoods = testnet.AnyFindings(rng, n, 0.5), append(likelihoods, testnet.Likelihoods(rng, n, 0.2))
		}
		table, nested, flat := spell(n, cases, likelihoods)
		for _, text := range []string{table, nested, flat} {
			lines, _ := answer(t, n, text, Options{Targets: targets, Format: dataset.JSONLines})
			rows, _ := answer(t, n, text, Options{Targets: targets, Format: dataset.CSV})
			both := [][]result{parseLines(t, lines), parseTable(t, rows, n, reported)}
			if len(both[0]) != len(cases) || len(both[1]) != len(cases) {
				t.Fatalf("seed %d: %d and %d results for %d cases", seed, len(both[0]), len(both[1]), len(cases))
			}
			for i, findings := range cases {
				findings, weights := slices.Clone(findings), likelihoods[i]
				for _, v := range targets {
					findings[v] = -1
				}
				if text != nested {
					weights = nil
				}
				want := oracle.Enumerate(n, findings, weights)
				for _, results := range both {
					if got := results[i]; got.ID != strconv.Itoa(i) || !agrees(n, reported, got, want) {
						t.Fatalf("seed %d, case %d: got %+v, want %+v", seed, i, got, want)
					}
				}
			}
		}
	}
}

func agrees(n *model.Network, targets []int, got result, want oracle.Result) bool {
	if want.Marginals == nil {
		return strings.Contains(got.Error, "impossible") && len(got.Marginals) == 0
	}
	off := math.Abs(got.LogEvidence - want.LogEvidence)
	for _, v := range targets {
		for s, state := range n.Variables[v].States {
			off += math.Abs(got.Marginals[n.Variables[v].Name][state] - want.Marginals[v][s])
		}
	}
	return off < 1e-11 && got.Error == "" && len(got.Marginals) == len(targets)
}

func manyCases(count int) (n *model.Network, table, nested string) {
	n, rng := testnet.Asia(), testnet.Rand(1)
	cases := make([][]int, count)
	for i := range cases {
		cases[i] = testnet.AnyFindings(rng, n, 0.3)
	}
	table, nested, _ = spell(n, cases, nil)
	return n, table, nested
}

func TestThreadsChangeNothing(t *testing.T) {
	n, table, nested := manyCases(8000)
	for format, cases := range map[string]string{dataset.CSV: table, dataset.JSONLines: nested} {
		want, wantNotes := answer(t, n, cases, Options{Format: format, Threads: 1})
		if got, notes := answer(t, n, cases, Options{Format: format, Threads: 7}); got != want || notes != wantNotes {
			t.Errorf("%s differs on 7 threads", format)
		}
	}
	faulty := nested + `{"smoke":"first"}` + "\n" + nested + "second\n"
	_, err := stream(t.Context(), n, strings.NewReader(faulty), io.Discard, Options{Format: dataset.CSV, Threads: 7})
	if !strings.HasPrefix(fmt.Sprint(err), `cases:8001: variable "smoke" has no state "first"`) {
		t.Errorf("got %v", err)
	}
}

func TestColumnsPassThrough(t *testing.T) {
	n := testnet.Asia()
	lung, _ := n.Find("lung")
	for _, tc := range []struct{ format, cases, results, note string }{
		{dataset.CSV, "error,Lung,smoke,n,n\n=x,maybe,?,1,2\n", "error_input,Lung,n,n_input,lung_predicted,P(lung=yes),P(lung=no),log_evidence,error\n'=x,maybe,1,2,no,", `missing: 1 "?"`},
		{dataset.CSV, "smoke\n", "lung_predicted,P(lung=yes),P(lung=no),log_evidence,error\n", ""},
		{dataset.JSONLines, `{"exact": [1, {}], "evidence": null, "lung": 0}`, `{"exact_input":[1, {}],"lung":0,"marginals":{"lung":`, `not used as evidence: "lung"`},
		{dataset.JSONLines, `{"evidence": {"lung": "yes"}}`, `{"marginals":{"lung":{"yes":0.05`, `not used as evidence: "lung"`},
		{dataset.JSONLines, strings.Repeat("{}\n", 200) + `{"error":1}`, "\n" + `{"error_input":1,"marg`, `passed through: "error"`},
	} {
		results, notes := answer(t, n, tc.cases, Options{Format: tc.format, Targets: []int{lung, lung}})
		if !strings.Contains(results, tc.results) || !strings.Contains(notes, tc.note) {
			t.Errorf("%.60q: got %.300s with the notes %s", tc.cases, results, notes)
		}
	}
}

func TestFaults(t *testing.T) {
	for cases, want := range map[string]string{
		"id,smoke\n1,yes\n2,often\n":                   `cases:3: column 2: variable "smoke" has no state "often"`,
		"a,b\n1,2\n":                                   "cases: no column is a variable of the model",
		`{"findings":{"smoke":"yes"}}`:                 "cases: no column is a variable of the model",
		`{"evidence":{"smok":"yes"}}`:                  `cases:1: no variable is named "smok"; nearest: "smoke"`,
		`{"evidence":{"smoke":"yes"},"smoke":"no"}`:    `cases:1: "smoke" is given as both`,
		`{"evidence":["smoke"]}`:                       `cases:1: "evidence" must be an object`,
		`{"evidence":{},"Do":{"smoke":"yes"}}`:         `write "Do" in lower case`,
		`{"do":{"smoke":"yes","Smoke":"no"}}`:          `cases:1: "smoke" is given as both`,
		`{"do":{"smok":"yes"}}`:                        `cases:1: no variable is named "smok"`,
		"{}\n" + `{"jeffrey":{"smoke":[1,1]}}`:         `cases:2: the Jeffrey evidence on "smoke" sums to 2`,
		`{"likelihood":{"smoke":[1]}}`:                 `cases:1: the likelihood on "smoke" needs one weight for each`,
		`{"likelihood":{"smoke":[1,2],"smoke":[1,2]}}`: "given weights twice",
		strings.Repeat("{}\n", 200) + `{"id":1}`:       `cases:201: the key "id" first appears after`,
	} {
		_, err := stream(t.Context(), testnet.Asia(), strings.NewReader(cases), io.Discard, Options{Format: dataset.CSV})
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.60q: got %v, want %s", cases, err, want)
		}
	}
}

func TestALiveStreamIsAnsweredAndCanBeCancelled(t *testing.T) {
	cases, ask, err := os.Pipe()
	must(t, err)
	defer cases.Close()
	defer ask.Close()
	results, out := io.Pipe()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := make(chan error)
	go func() {
		_, err := stream(ctx, testnet.Asia(), cases, bufio.NewWriter(out), Options{Format: dataset.JSONLines, Threads: 3})
		out.Close()
		ended <- err
	}()
	for i, decoder := 0, json.NewDecoder(results); i < 3; i++ {
		fmt.Fprintf(ask, `{"id":"%d","smoke":"no"}`+"\n", i)
		var r result
		if err := decoder.Decode(&r); err != nil || r.ID != strconv.Itoa(i) {
			t.Fatalf("got %+v, %v", r, err)
		}
	}
	cancel()
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAFailedWriteEndsTheRun(t *testing.T) {
	n, table, _ := manyCases(3000)
	closed, out := io.Pipe()
	closed.Close()
	if _, err := stream(t.Context(), n, strings.NewReader(table), out, Options{Format: dataset.CSV}); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

func FuzzCases(f *testing.F) {
	f.Add(`{"id":[1],"evidence":{"smoke":"yes","lung":null},"likelihood":{"xray":[0,1]}}` + "\n" + `{"either":"no","tub":"yes"}`)
	f.Add("id;Smoke;error\n1;YES;\"\n\"\n")
	n := testnet.Asia()
	f.Fuzz(func(t *testing.T, cases string) {
		var lines, table strings.Builder
		summary, err := stream(t.Context(), n, strings.NewReader(cases), &lines, Options{Format: dataset.JSONLines, Threads: 1})
		if err == nil && strings.Count(lines.String(), "\n") != summary.Cases {
			t.Errorf("%d cases gave %s", summary.Cases, &lines)
		}
		for line := range strings.Lines(lines.String()) {
			if !json.Valid([]byte(line)) {
				t.Errorf("not JSON: %s", line)
			}
		}
		if summary, err = stream(t.Context(), n, strings.NewReader(cases), &table, Options{Format: dataset.CSV, Targets: []int{1}, Threads: 1}); err == nil {
			if rows, err := csv.NewReader(strings.NewReader(table.String())).ReadAll(); err != nil || len(rows) != summary.Cases+1 {
				t.Errorf("%d cases gave %s: %v", summary.Cases, &table, err)
			}
		}
	})
}

func BenchmarkRun(b *testing.B) {
	const count = 50000
	n, rng := testnet.Chain(40, 3), testnet.Rand(1)
	cases := make([][]int, count)
	for i := range cases {
		cases[i] = testnet.Findings(rng, n, 0.2)
	}
	table, nested, _ := spell(n, cases, nil)
	for format, text := range map[string]string{dataset.CSV: table, dataset.JSONLines: nested} {
		b.Run(format, func(b *testing.B) {
			for b.Loop() {
				_, err := stream(b.Context(), n, strings.NewReader(text), io.Discard, Options{Format: format})
				must(b, err)
			}
			b.ReportMetric(b.Elapsed().Seconds()*1e6/float64(b.N*count), "µs/case")
		})
	}
}

func TestPausesInAPipeChangeNoByte(t *testing.T) {
	n, rng := testnet.Asia(), testnet.Rand(1)
	var cases [][]int
	for range 200 {
		states := testnet.Sample(rng, n)
		states[rng.IntN(len(states))], states[rng.IntN(len(states))] = -1, -1
		cases = append(cases, states)
	}
	table, _, _ := spell(n, cases, nil)
	through := func(pauseEvery, threads int) string {
		from, to, err := os.Pipe()
		must(t, err)
		defer from.Close()
		go func() {
			defer to.Close()
			for i, line := range strings.SplitAfter(table, "\n") {
				if fmt.Fprint(to, line); i%pauseEvery == pauseEvery-1 {
					time.Sleep(120 * time.Millisecond)
				}
			}
		}()
		var out strings.Builder
		_, err = stream(t.Context(), n, from, &out, Options{Format: dataset.CSV, Threads: threads})
		must(t, err)
		return out.String()
	}
	if through(1000, 1) != through(65, 2) {
		t.Error("the results differ")
	}
}
