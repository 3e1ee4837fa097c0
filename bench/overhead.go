package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"log"
	"path/filepath"

	"github.com/juncture/juncture/format"
	"github.com/juncture/juncture/internal/atomicfile"
	"github.com/juncture/juncture/internal/testnet"
	"github.com/juncture/juncture/model"
)

// An operation is timed at its usual size, and at ten times that.
type operation struct {
	name, unit string
	usual      int
	fields     map[string]any
	flags      []string
	// inputs writes the model and the table, and returns their paths. One that is not needed is empty.
	inputs func(in *inputs, size int) (model, table string)
}

func (b *bench) overhead(ctx context.Context) (*table, error) {
	out := []string{"-o", filepath.Join(b.scratch, "out.yaml")}
	rows := func(in *inputs, rows int) (string, string) { return "", in.sample(in.network(sparse(30)), "-n", rows) }
	const dag = "[v0][v1|v0][v2|v0:v1]"
	operations := []operation{
		{"explain", "variables", 200, map[string]any{"target": "v100"}, []string{"-t", "v100"},
			func(in *inputs, size int) (string, string) { return in.network(sparse(size)), "" }},
		{"info", "variables", 200, nil, nil, func(in *inputs, size int) (string, string) { return in.network(sparse(size)), "" }},
		{"decide", "stages", 30, nil, nil, func(in *inputs, size int) (string, string) { return in.network(stages(size)), "" }},
		{"plan", "states", 3000, map[string]any{"discount": 0.9}, []string{"--discount=0.9"},
			func(in *inputs, size int) (string, string) { return in.ring(size), "" }},
		{"simulate", "states", 3000, map[string]any{"discount": 0.9, "episodes": 1000}, []string{"--discount=0.9", "--episodes=1000"},
			func(in *inputs, size int) (string, string) { return in.ring(size), "" }},
		{"filter", "steps", 20_000, nil, nil, func(in *inputs, size int) (string, string) {
			path := in.network(hiddenMarkov(4, 4))
			return path, in.sample(path, "-n", 1, "--steps", size)
		}},
		{"fit", "rows", 10_000, nil, out, func(in *inputs, size int) (string, string) {
			path := in.network(sparse(30))
			return path, in.sample(path, "-n", size)
		}},
		{"learn", "rows", 10_000, map[string]any{"method": "tabu"}, append(out, "--method=tabu"), rows},
		{"validate", "rows", 2000, map[string]any{"method": "tan", "targets": []string{"v9"}}, []string{"--method=tan", "-t", "v9"}, rows},
		{"score", "rows", 10_000, map[string]any{"dag": dag}, []string{"--dag", dag}, rows},
	}
	t := &table{note: "Generated inputs, " + interfacesNote, subject: "Operation", columns: growthColumns("Command", "HTTP", "Python")}
	for _, op := range operations {
		if !b.only.MatchString(op.name) {
			continue
		}
		log.Print(op.name)
		sizes, times := []int{op.usual, 10 * op.usual}, make([][]float64, 2)
		for i, size := range sizes {
			in := &inputs{b: b, ctx: ctx}
			q := &question{Operation: op.name, Fields: op.fields, Cases: make([]map[string]string, 3), flags: op.flags}
			if q.Model, q.Table = op.inputs(in, size); in.err == nil {
				times[i], in.err = b.throughFrontEnds(ctx, q)
			}
			if in.err != nil {
				return nil, in.err
			}
		}
		t.addGrowth("`"+op.name+"`, by "+op.unit, sizes, times)
	}
	return t, nil
}

// inputs writes files in the scratch folder, and keeps the first fault.
type inputs struct {
	b   *bench
	ctx context.Context
	err error
}

func (in *inputs) network(n *model.Network) string {
	path := filepath.Join(in.b.scratch, "network.json")
	_, err := format.WriteFile(path, "", n)
	in.err = cmp.Or(in.err, err)
	return path
}

func (in *inputs) sample(model string, flags ...any) string {
	path := filepath.Join(in.b.scratch, "sample.csv")
	args := []string{"sample", model, "-o", path}
	for _, flag := range flags {
		args = append(args, fmt.Sprint(flag))
	}
	in.err = cmp.Or(in.err, execute(in.ctx, nil, in.b.binary, args...))
	return path
}

// ring writes an MDP in which each action leads to a neighbour, or now and then to a state at random.
func (in *inputs) ring(states int) string {
	path, rng := filepath.Join(in.b.scratch, "ring.csv"), testnet.Rand(1)
	in.err = cmp.Or(in.err, atomicfile.Write(path, func(w io.Writer) error {
		out := bufio.NewWriter(w)
		fmt.Fprintln(out, "state,action,next_state,probability,reward")
		for s := range states {
			for action, step := range []int{1, states - 1} {
				fmt.Fprintf(out, "s%d,a%d,s%d,0.9,%d\n", s, action, (s+step)%states, rng.IntN(10))
				fmt.Fprintf(out, "s%d,a%d,s%d,0.1,0\n", s, action, (s+2+rng.IntN(states-3))%states)
			}
		}
		return out.Flush()
	}))
	return path
}

// stages is an influence diagram in which each decision sees a machine's state, and moves it on.
func stages(count int) *model.Network {
	var b model.Builder
	state := b.Variable("state0", "good", "bad")
	b.Table(state, nil, []float64{0.5, 0.5})
	for i := 1; i <= count; i++ {
		act := b.Add(model.Variable{Name: fmt.Sprint("act", i), Kind: model.Decision, States: []string{"run", "mend"}})
		b.Observes(act, []int{state})
		b.Table(b.Add(model.Variable{Name: fmt.Sprint("gain", i), Kind: model.Utility}), []int{state, act}, []float64{10, 2, 1, -1})
		next := b.Variable(fmt.Sprint("state", i), "good", "bad")
		b.Table(next, []int{state, act}, []float64{0.8, 0.2, 1, 0, 0, 1, 0.9, 0.1})
		state = next
	}
	return testnet.Must(b.Build())
}
