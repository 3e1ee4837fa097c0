package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/juncture/juncture"
	"github.com/juncture/juncture/format"
)

// An instance is one model of the UAI 2014 competition.
type instance struct {
	name, path, evidence string
	PublishedLog10Z      float64  `json:"published_log10_z"`
	LogZ                 *float64 `json:"log_z"` // if a peer has found it exactly
}

func (b *bench) eachInstance(visit func(instance) error) error {
	var all map[string]instance
	data, err := os.ReadFile(filepath.Join(b.shared, "corpus", "answers", "uai.json"))
	if err = cmp.Or(err, json.Unmarshal(data, &all)); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if !b.only.MatchString(name) {
			continue
		}
		in, stem := all[name], filepath.Join(b.shared, "corpus", "uai", name+".uai")
		in.name, in.path, in.evidence = name, stem, stem+".evid"
		if _, err := os.Stat(stem); err != nil {
			in.path = filepath.Join(b.scratch, name+".uai")
			if err := decompress(stem+".gz", in.path); err != nil {
				return err
			}
		}
		if err := visit(in); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

var provedEnergy = regexp.MustCompile(`Optimum: \d+ energy: (\S+)`)

func (b *bench) probable(ctx context.Context) (*table, error) {
	const patience = 5 * time.Second
	t := &table{
		note: "Milliseconds to prove the most probable state, whole process, on one thread: the median run. A dash is no proof, which\n" +
			"toulbar2 gets 5 s to find. The two optima are checked against each other.",
		subject: "Instance",
		columns: []column{{"toulbar2", measure}, {"`map`", measure}, {"Gain", gain}},
	}
	if _, err := exec.LookPath("toulbar2"); err != nil {
		return nil, fmt.Errorf("install Debian's package toulbar2: %w", err)
	}
	return t, b.eachInstance(func(in instance) error {
		var best struct {
			LogProbability float64 `json:"log_probability"`
		}
		ours, peer, energy := math.NaN(), math.NaN(), math.NaN()
		if times, err := b.repeat(func() error {
			return execute(ctx, &best, b.binary, "map", in.path, "--evidence", in.evidence, "--json", "--threads", "1")
		}); err == nil {
			ours = times[len(times)/2]
		}
		if times, err := b.repeat(func() error {
			ctx, cancel := context.WithTimeout(ctx, patience)
			defer cancel()
			cmd := exec.CommandContext(ctx, "toulbar2", in.path, in.evidence)
			cmd.Dir = b.scratch // it leaves a file behind
			out, err := cmd.Output()
			if match := provedEnergy.FindSubmatch(out); err == nil && match != nil {
				energy, err = strconv.ParseFloat(string(match[1]), 64)
				return err
			}
			return context.DeadlineExceeded
		}); err == nil {
			peer = times[len(times)/2]
		}
		if t.add(in.name, peer, ours, peer/ours); peer/ours > 0 && math.Abs(energy+best.LogProbability) > 2e-3 {
			return fmt.Errorf("the optimum is %v, but toulbar2 has %v", best.LogProbability, -energy)
		}
		return nil
	})
}

func (b *bench) wide(ctx context.Context) (*table, error) {
	t := &table{
		note:    "The widest instances, solved exactly for all marginals on one thread: freely, and with `--max-memory 64MiB`.",
		subject: "Instance",
		columns: []column{{"Error in log10 Z", measure}, {"Seconds", measure}, {"MiB", measure}, {"Seconds, capped", measure}, {"MiB, capped", measure}},
	}
	return t, b.eachInstance(func(in instance) error {
		if !slices.Contains([]string{"Grids_15", "linkage_11", "linkage_13", "2bitcomp_5.cnf"}, in.name) {
			return nil
		}
		var result struct {
			LogEvidence float64 `json:"log_evidence"`
		}
		args := []string{b.binary, "infer", in.path, "--evidence", in.evidence, "--json", "--threads", "1"}
		if err := execute(ctx, &result, args[0], args[1:]...); err != nil {
			return err
		}
		row := []float64{math.Abs(result.LogEvidence/math.Ln10 - in.PublishedLog10Z)}
		for _, command := range [][]string{args, slices.Concat(args, []string{"--max-memory", "64MiB"})} {
			var peak float64
			took, err := stopwatch(func() (err error) {
				peak, err = peakMemory(ctx, command...)
				return err
			})
			if err != nil {
				return err
			}
			row = append(row, took.Seconds(), peak/(1<<20))
		}
		t.add(in.name, row...)
		return nil
	})
}

// competitionMarginals times libDAI and Merlin, which do not install from packages, and so are named in the environment.
func (b *bench) competitionMarginals(ctx context.Context) (*table, error) {
	const patience, room = 30 * time.Second, 16 << 30
	libdai, merlin := os.Getenv("JUNCTURE_LIBDAI"), os.Getenv("JUNCTURE_MERLIN")
	if libdai == "" || merlin == "" {
		return nil, errors.New("name the peers' programs in JUNCTURE_LIBDAI and JUNCTURE_MERLIN: see bench/README.md")
	}
	t := &table{
		note: `Milliseconds for all marginals, from the file, on one thread. The peers and ` + "`infer`" + ` are whole processes; the Go API reads, compiles and
answers in a running one. A peer gets 30 s and 16 GiB, and a dash is no answer. Where neither has one, the time until the
later gave up stands for the best, so those gains are lower bounds.`,
		subject: "Instance",
		columns: []column{{"libDAI", measure}, {"Merlin", measure}, {"Best", measure}, {"`infer`", measure}, {"Gain", gain}, {"Go API", measure}, {"Gain", gain}},
	}
	peer := func(command ...string) (answered, took float64) {
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		run := func() error {
			return execute(ctx, nil, "prlimit", append([]string{"--core=0", fmt.Sprint("--as=", int64(room))}, command...)...)
		}
		first, err := stopwatch(run)
		if took = milliseconds(first); err != nil {
			return math.NaN(), took
		}
		if first < time.Second {
			again, _ := stopwatch(run)
			took = min(took, milliseconds(again))
		}
		return took, took
	}
	return t, b.eachInstance(func(in instance) error {
		if in.LogZ == nil {
			return nil
		}
		whole, err := b.repeat(func() error {
			return execute(ctx, nil, b.binary, "infer", in.path, "--evidence", in.evidence, "--json", "--threads", "1")
		})
		if err != nil {
			return err
		}
		inside, err := b.repeat(func() error { return in.answer(ctx) })
		if err != nil {
			return err
		}
		first, firstTook := peer(libdai, in.path, in.evidence)
		second, secondTook := peer(merlin, "--input-file", in.path, "--evidence-file", in.evidence, "--task", "MAR", "--algorithm", "cte",
			"--output-file", filepath.Join(b.scratch, "merlin"))
		best := max(firstTook, secondTook)
		for _, took := range [...]float64{first, second} {
			if took < best {
				best = took
			}
		}
		process, library := whole[len(whole)/2], inside[len(inside)/2]
		t.add(in.name, first, second, best, process, best/process, library, best/library)
		return nil
	})
}

// answer finds all marginals through the Go API, and checks the partition function.
func (in instance) answer(ctx context.Context) error {
	defer limitCores(1)()
	n, _, err := juncture.Load(in.path)
	if err != nil {
		return err
	}
	text, err := os.ReadFile(in.evidence)
	if err != nil {
		return err
	}
	evidence, err := format.ReadEvidence(in.evidence, text)
	if err != nil {
		return err
	}
	m, err := juncture.Compile(ctx, n, juncture.Options{Threads: 1, FewQueries: true})
	if err != nil {
		return err
	}
	posterior, err := m.Infer(ctx, evidence)
	if err == nil && !(math.Abs(posterior.LogEvidence-*in.LogZ) < 1e-6*(1+math.Abs(*in.LogZ))) {
		return fmt.Errorf("ln Z is %v, but should be %v", posterior.LogEvidence, *in.LogZ)
	}
	return err
}
