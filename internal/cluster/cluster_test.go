package cluster_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/juncture/juncture"
	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/fit"
	"github.com/juncture/juncture/internal/api"
	"github.com/juncture/juncture/internal/cluster"
	"github.com/juncture/juncture/internal/testnet"
	"github.com/juncture/juncture/learn"
	"github.com/juncture/juncture/model"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t *testing.T, name string, lines ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// split writes a table whole, and as uneven shards of which one is empty.
func split(t *testing.T, header string, rows []string) (whole string, shards cluster.Files) {
	t.Helper()
	bounds := []int{0, len(rows) / 10, len(rows) / 10, len(rows) / 2, len(rows)}
	for i, end := range bounds[1:] {
		shards.Paths = append(shards.Paths, write(t, fmt.Sprintf("part%d.csv", i), append([]string{header}, rows[bounds[i]:end]...)...))
	}
	return write(t, "whole.csv", append([]string{header}, rows...)...), shards
}

// survey has states, numbers, gaps and interventions that only its later rows show.
func survey(t *testing.T, gaps bool) (string, cluster.Files) {
	t.Helper()
	rng := rand.New(rand.NewPCG(1, 2))
	var rows []string
	for row := range 1500 {
		a := rng.IntN(2 + row/1000)
		b := (a + rng.IntN(5)/4) % 3
		x, c, set := float64(b)+rng.NormFloat64()/2+float64(row)/1000, fmt.Sprint((a+b+rng.IntN(9)/8)%2), "none"
		if row > 900 && rng.IntN(4) == 0 {
			b, set = rng.IntN(3), "b"
		}
		if gaps && row > 400 && rng.IntN(5) == 0 {
			c = "?"
		}
		rows = append(rows, fmt.Sprintf("r%d,a%d,%d,%.2f,%s,z%d,%d,%s", row, a, b, x, c, 25*(a%2)+rng.IntN(25+row/30), rng.IntN(4), set))
	}
	return split(t, "id,a,b,x,c,zone,n,set", rows)
}

// drive schedules a job on two workers. Before each round it calls meddle, which may replace them.
func drive(t *testing.T, job *cluster.Job, files cluster.Files, meddle func(round int, workers []*cluster.Worker)) (_ *cluster.Outcome, rounds int, _ error) {
	t.Helper()
	workers := []*cluster.Worker{{}, {}}
	defer func() { _, _, _ = job.Close(), workers[0].Close(), workers[1].Close() }()
	all, halves := map[int]string{}, []map[int]string{{}, {}}
	for i, path := range files.Paths {
		all[i], halves[i%2][i] = path, path
	}
	for answers := []byte(nil); ; rounds++ {
		round, outcome, err := job.Step(t.Context(), answers)
		if outcome != nil || err != nil {
			return outcome, rounds, err
		}
		if answers = nil; meddle != nil {
			meddle(rounds, workers)
		}
		assignments := []cluster.Assignment{{Question: round.Pass, Paths: halves[0], Threads: 2}, {Question: round.Pass, Paths: halves[1]}}
		if round.Pass == nil {
			assignments = nil
		}
		for _, task := range round.Tasks {
			assignments = append(assignments, cluster.Assignment{Question: task, Paths: all})
		}
		for i, a := range slices.Backward(assignments) {
			answer, err := workers[i%2].Answer(t.Context(), &a)
			if err != nil {
				return nil, rounds, err
			}
			answers = append(answers, answer...)
		}
	}
}

func forgetOften(round int, workers []*cluster.Worker) {
	if round%7 == 2 {
		_ = workers[round%2].Close()
	}
}

func checkTables(t *testing.T, got, want *model.Network, within float64) {
	t.Helper()
	near := func(a, b float64) bool { return math.Abs(a-b) <= within }
	for v, variable := range want.Variables {
		if !slices.EqualFunc(got.Variables[v].Table, variable.Table, near) {
			t.Errorf("%s has\n%v, want\n%v", variable.Name, got.Variables[v].Table, variable.Table)
		}
	}
}

func readAll(t *testing.T, path string, missing []string) *dataset.Table {
	t.Helper()
	file := must(dataset.Open(path, dataset.Options{}))
	defer file.Close()
	return must(dataset.ReadAll(t.Context(), file, dataset.TableOptions{Missing: missing}))
}

func TestLearningEqualsOneProcess(t *testing.T) {
	whole, files := survey(t, false)
	requests := map[string]api.LearnRequest{
		"bdeu":       {Options: learn.Options{Score: learn.BDeu, Method: learn.Tabu}},
		"supervised": {Options: learn.Options{Class: "x"}, Data: api.Data{DataOptions: learn.DataOptions{Binning: learn.Supervised, Categorical: []string{"zone"}, Bins: 3}}},
		"by class":   {Options: learn.Options{Class: "b"}, Data: api.Data{DataOptions: learn.DataOptions{Binning: learn.Supervised, Weight: "n"}}},
		"cuts":       {Data: api.Data{DataOptions: learn.DataOptions{Cuts: map[string][]float64{"x": {0, 1}}, Drop: []string{"zone"}}}},
		"bootstrap":  {Options: learn.Options{Seed: 5, Bootstrap: 6}, Data: api.Data{DataOptions: learn.DataOptions{Weight: "n", Intervention: "set"}}},
		"wide key": {Options: learn.Options{Method: learn.HillClimbing, Required: []learn.Arc{{From: "id", To: "a"}, {From: "zone", To: "a"}}},
			Data: api.Data{DataOptions: learn.DataOptions{Only: []string{"id", "zone", "a", "b"}, Categorical: []string{"id"}}}},
	}
	for _, method := range learn.Methods() {
		requests[string(method)] = api.LearnRequest{Options: learn.Options{Method: method, Class: "a"}, Data: api.Data{DataOptions: learn.DataOptions{Weight: "n", Intervention: "set"}}}
	}
	for name, request := range requests {
		t.Run(name, func(t *testing.T) {
			want := must(request.Learn(t.Context(), readAll(t, whole, nil)))
			outcome, _, err := drive(t, must((&cluster.LearnRequest{LearnRequest: request, Files: files}).Begin()), files, forgetOften)
			if err != nil {
				t.Fatal(err)
			}
			got := *outcome.Report.(*api.LearnResult)
			checkTables(t, got.Network, want.Network, 0)
			got.Network, got.SearchSeconds, got.FitSeconds = want.Network, want.SearchSeconds, want.FitSeconds
			if !reflect.DeepEqual(&got, want) {
				t.Errorf("got\n%+v, want\n%+v", got, *want)
			}
		})
	}
}

func TestStructuralEMEqualsOneProcess(t *testing.T) {
	whole, files := survey(t, true)
	for _, files.Missing = range [][]string{nil, {}} {
		request := api.LearnRequest{Options: learn.Options{Method: learn.Tabu}, Data: api.Data{DataOptions: learn.DataOptions{Weight: "n", Intervention: "set"}}}
		checkLearning(t, request, whole, files)
	}
	_, whole, files = asia(t, true)
	checkLearning(t, api.LearnRequest{Options: learn.Options{Method: learn.HillClimbing, Score: learn.BDeu, Seed: 3}}, whole, files)
}

func checkLearning(t *testing.T, request api.LearnRequest, whole string, files cluster.Files) {
	t.Helper()
	want := must(request.Learn(t.Context(), readAll(t, whole, files.Missing)))
	outcome, _, err := drive(t, must((&cluster.LearnRequest{LearnRequest: request, Files: files}).Begin()), files, forgetOften)
	if err != nil {
		t.Fatal(err)
	}
	if got := outcome.Report.(*api.LearnResult); math.Abs(got.Score-want.Score) > 1e-7 || !reflect.DeepEqual(got.Parents, want.Parents) || !slices.Equal(got.Notes, want.Notes) {
		t.Fatalf("got\n%+v, want\n%+v", got, want)
	}
	checkTables(t, outcome.Network, want.Network, 1e-9)
}

func TestShardsMayStoreValuesDifferently(t *testing.T) {
	const header = "flag,n,day"
	first := []string{"True,1,2024-01-31", "False,2,2024-02-01", "True,1,2024-02-01"}
	files := cluster.Files{Paths: []string{
		write(t, "first.csv", append([]string{header}, first...)...),
		write(t, "second.csv", header, "true,1.0,2024-01-31 00:00:00", "false,2.0,2024-02-01 00:00:00"),
	}}
	whole := write(t, "whole.csv", slices.Concat([]string{header}, first, first[:2])...)
	for _, data := range []learn.DataOptions{{}, {Binning: learn.NoBinning}, {Categorical: strings.Split(header, ",")}} {
		checkLearning(t, api.LearnRequest{Data: api.Data{DataOptions: data}}, whole, files)
	}
}

func TestFamiliesSharePasses(t *testing.T) {
	_, files := survey(t, false)
	request := &cluster.LearnRequest{Files: files}
	request.Method = learn.HillClimbing
	outcome, rounds, err := drive(t, must(request.Begin()), files, nil)
	if err != nil {
		t.Fatal(err)
	}
	if arcs := outcome.Report.(*api.LearnResult).Arcs; arcs < 4 || rounds > arcs+8 {
		t.Errorf("%d arcs took %d passes", arcs, rounds)
	}
}

func asia(t *testing.T, gaps bool) (*model.Network, string, cluster.Files) {
	t.Helper()
	n, rng := testnet.Asia(), rand.New(rand.NewPCG(3, 4))
	var header, rows []string
	for _, v := range n.Variables {
		header = append(header, v.Name)
	}
	for range 800 {
		var cells []string
		for v, state := range testnet.Sample(rng, n) {
			if cells = append(cells, n.Variables[v].States[state]); gaps && rng.IntN(5) == 0 {
				cells[v] = "?"
			}
		}
		rows = append(rows, strings.Join(cells, ","))
	}
	whole, files := split(t, strings.Join(header, ","), rows)
	return n, whole, files
}

func TestFittingEqualsOneProcess(t *testing.T) {
	for gaps, within := range map[bool]float64{false: 0, true: 1e-10} {
		n, whole, files := asia(t, gaps)
		want := must(juncture.Fit(t.Context(), n, whole, fit.Options{KeepZeros: true, Runs: 2, Seed: 7}))
		request := &cluster.FitRequest{FitRequest: api.FitRequest{KeepZeros: true, Runs: 2}, Files: files}
		outcome, _, err := drive(t, must(request.Begin(n, 7)), files, forgetOften)
		if err != nil {
			t.Fatal(err)
		}
		checkTables(t, outcome.Network, want.Network, within)
		if got := outcome.Report.(*api.FitResult); got.Tally != want.Tally || got.Iterations != want.Iterations {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestAChangedFileIsNotRebuilt(t *testing.T) {
	n, _, files := asia(t, true)
	_, _, err := drive(t, must((&cluster.FitRequest{Files: files}).Begin(n, 0)), files, func(round int, workers []*cluster.Worker) {
		if round == 2 {
			_, _ = workers[0].Close(), os.WriteFile(files.Paths[0], must(os.ReadFile(files.Paths[2])), 0o600)
		}
	})
	if err == nil || !strings.Contains(err.Error(), "part0.csv: the file changed") {
		t.Errorf("got %v", err)
	}
}

func TestFaultsNameTheirShard(t *testing.T) {
	numbers := []string{"a,x"}
	for i := range 12 {
		numbers = append(numbers, fmt.Sprintf("a%d,%d.5", i%2, i))
	}
	for want, second := range map[string][]string{
		`second.csv:3: column "x": "oops" is not a number`: {"x,a", "1,a0", "oops,a1"},
		`there is no column "x"`:                           {"a,y", "a0,1"},
		`second.csv: the column "y" is not in`:             {"a,x,y", "a0,1,2"},
	} {
		files := cluster.Files{Paths: []string{write(t, "first.csv", numbers...), write(t, "second.csv", second...)}}
		if _, _, err := drive(t, must((&cluster.LearnRequest{Files: files}).Begin()), files, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestASearchEndsWhenItsShardsFail(t *testing.T) {
	_, files := survey(t, false)
	for _, method := range learn.Methods() {
		for _, last := range []int{2, 3, 5} {
			request := &cluster.LearnRequest{Files: files}
			request.Method, request.Class = method, "a"
			_, rounds, err := drive(t, must(request.Begin()), files, func(round int, workers []*cluster.Worker) {
				if round == last {
					_, _ = workers[0].Close(), os.Rename(files.Paths[0], files.Paths[0]+".gone")
				}
			})
			if rounds > last || rounds == last && err != nil && !os.IsNotExist(err) {
				t.Errorf("%s ended after %d rounds with %v", method, rounds, err)
			}
			_ = os.Rename(files.Paths[0]+".gone", files.Paths[0])
		}
	}
}
