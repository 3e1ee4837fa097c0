package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/juncture/juncture/format"
	"github.com/juncture/juncture/internal/atomicfile"
	"github.com/juncture/juncture/internal/testnet"
	"github.com/juncture/juncture/model"
	"github.com/juncture/juncture/temporal"
)

const sequenceSteps = 1_000_000

func (b *bench) sequences(ctx context.Context) (*table, error) {
	t := &table{
		note: "Nanoseconds a step on one thread, for a million steps of a hidden Markov model with 8 symbols. Every belief is reported.\n" +
			"hmmlearn's filtering is `score`, which reports no belief.\n" +
			"`filter` is the whole process, from CSV to CSV. Its peak memory is in MiB, for a tenth of the steps and for all.",
		subject: "States",
		columns: []column{
			{"Filtering", measure}, {"Smoothing", measure}, {"Path", measure},
			{"hmmlearn: filtering", measure}, {"smoothing", measure}, {"path", measure},
			{"`filter`", measure}, {"Peak, a tenth", measure}, {"Peak", measure},
		},
	}
	for _, states := range []int{2, 8, 32} {
		m, err := temporal.Compile(hiddenMarkov(states, 8), temporal.Options{Threads: 1})
		if err != nil {
			return nil, err
		}
		sampler, err := m.NewSampler(1)
		if err != nil {
			return nil, err
		}
		symbols := make([]int32, sequenceSteps)
		for i := range symbols {
			symbols[i] = sampler.Next()[2]
		}
		library, err := b.timeSequence(ctx, m, symbols)
		if err != nil {
			return nil, err
		}
		peer, err := b.timeHmmlearn(ctx, m, symbols)
		if err != nil {
			return nil, err
		}
		command, err := b.timeFilter(ctx, m.Network(), symbols)
		if err != nil {
			return nil, err
		}
		t.add(strconv.Itoa(states), slices.Concat(library, peer, command)...)
	}
	return t, nil
}

// hiddenMarkov has the variables before, state and symbol, with random tables.
func hiddenMarkov(states, symbols int) *model.Network {
	var b model.Builder
	b.RowsAreWeights = true
	rng := testnet.Rand(1)
	add := func(name string, card int, parents ...int) int {
		names, table := make([]string, card), make([]float64, card*max(len(parents)*states, 1))
		for i := range names {
			names[i] = strconv.Itoa(i)
		}
		for i := range table {
			table[i] = rng.ExpFloat64()
		}
		return b.Add(model.Variable{Name: name, States: names, Parents: parents, Table: table})
	}
	before := add("before", states)
	state := add("state", states, before)
	add("symbol", symbols, state)
	b.Temporal(before, state)
	return testnet.Must(b.Build())
}

// timeSequence returns the nanoseconds a step of filtering, smoothing and the path.
func (b *bench) timeSequence(ctx context.Context, m *temporal.Model, symbols []int32) (nanos []float64, err error) {
	q := &temporal.Sequence{Steps: len(symbols), Columns: [][]int32{nil, nil, symbols}}
	for _, work := range []func() error{
		func() error {
			f, err := m.NewFilter()
			if err != nil {
				return err
			}
			findings, marginals := m.NoFindings(), make([]float64, f.Width())
			for i := 0; err == nil && i < len(symbols); i++ {
				findings[2] = symbols[i]
				err = f.Step(ctx, findings, marginals)
			}
			return err
		},
		func() error {
			s, err := m.NewSmoother()
			if err != nil {
				return err
			}
			return s.Smooth(ctx, q, func(int, []float64) error { return nil })
		},
		func() error {
			d, err := m.NewDecoder()
			if err != nil {
				return err
			}
			return d.Decode(ctx, q, func(int, []int32) error { return nil })
		},
	} {
		times, err := b.repeat(work)
		if err != nil {
			return nil, err
		}
		nanos = append(nanos, times[0]*1e6/sequenceSteps)
	}
	return nanos, nil
}

// timeHmmlearn is [bench.timeSequence] for the peer. It fails unless they agree on the probability of the symbols.
func (b *bench) timeHmmlearn(ctx context.Context, m *temporal.Model, symbols []int32) ([]float64, error) {
	v, path := m.Network().Variables, filepath.Join(b.scratch, "sequence.json")
	var peer struct {
		Nanos       []float64 `json:"ns"`
		LogEvidence float64   `json:"log_evidence"`
	}
	s, err := m.NewSmoother()
	if err != nil {
		return nil, err
	}
	err = cmp.Or(
		s.Smooth(ctx, &temporal.Sequence{Steps: len(symbols), Columns: [][]int32{nil, nil, symbols}}, func(int, []float64) error { return nil }),
		atomicfile.Write(path, func(w io.Writer) error {
			return json.NewEncoder(w).Encode(map[string]any{"tables": [][]float64{v[0].Table, v[1].Table, v[2].Table}, "symbols": symbols})
		}),
		execute(ctx, &peer, cmp.Or(os.Getenv("JUNCTURE_HMMLEARN"), b.python), filepath.Join("bench", "peers", "sequences_hmmlearn.py"), path),
	)
	if err == nil && !(math.Abs(s.LogEvidence()/peer.LogEvidence-1) < 1e-9) {
		err = fmt.Errorf("the log evidence is %v, and the peer's is %v", s.LogEvidence(), peer.LogEvidence)
	}
	return peer.Nanos, err
}

// timeFilter returns the command's nanoseconds a step, and its peak memory for a tenth of the steps and for all.
func (b *bench) timeFilter(ctx context.Context, n *model.Network, symbols []int32) ([]float64, error) {
	path, data := filepath.Join(b.scratch, "chain.yaml"), filepath.Join(b.scratch, "symbols.csv")
	if _, err := format.WriteFile(path, "", n); err != nil {
		return nil, err
	}
	command, figures := []string{b.binary, "filter", path, data, "--threads", "1"}, []float64{0}
	for _, steps := range []int{len(symbols) / 10, len(symbols)} {
		err := atomicfile.Write(data, func(w io.Writer) error {
			_, err := fmt.Fprintln(w, "symbol\n"+strings.ReplaceAll(strings.Trim(fmt.Sprint(symbols[:steps]), "[]"), " ", "\n"))
			return err
		})
		if err != nil {
			return nil, err
		}
		peak, err := peakMemory(ctx, command...)
		if err != nil {
			return nil, err
		}
		figures = append(figures, peak/(1<<20))
	}
	times, err := b.repeat(func() error { return execute(ctx, nil, command[0], command[1:]...) })
	if err != nil {
		return nil, err
	}
	figures[0] = times[0] * 1e6 / sequenceSteps
	return figures, nil
}
