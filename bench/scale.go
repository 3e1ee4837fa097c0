package main

import (
	"cmp"
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"log"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/juncture/juncture"
	"github.com/juncture/juncture/format"
	"github.com/juncture/juncture/internal/atomicfile"
	"github.com/juncture/juncture/internal/testnet"
	"github.com/juncture/juncture/jtree"
)

// A goQuestion is a question, and the same in Go.
type goQuestion struct {
	question
	native func(m *juncture.Model, evidence juncture.Evidence) error
}

const interfacesNote = "in milliseconds of CPU time on one thread. The command's is its whole process, which reads the model and\n" +
	"prints for a person. The others have the model loaded. Python's includes its engine's."

func (b *bench) scale(ctx context.Context) (*table, error) {
	return b.onShapes(ctx, "All marginals for new evidence, ", 0, func(*network, []map[string]string) (map[string]goQuestion, error) {
		return map[string]goQuestion{"": {question{Operation: "infer"}, func(m *juncture.Model, e juncture.Evidence) error {
			_, err := m.Infer(ctx, e)
			return err
		}}}, nil
	})
}

func (b *bench) scaleOthers(ctx context.Context) (*table, error) {
	const rows = 20
	note := "The likeliest state, the joint of the first and the last variable, 20 samples, and one target in two cases,\n"
	return b.onShapes(ctx, note, 1, func(n *network, cases []map[string]string) (map[string]goQuestion, error) {
		first, last := n.Variables[0].Name, n.Variables[len(n.Variables)-1].Name
		path, err := b.writeCases(n, cases)
		return map[string]goQuestion{
			"map": {question{Operation: "map"}, func(m *juncture.Model, e juncture.Evidence) error {
				_, err := m.MostProbable(ctx, e)
				return err
			}},
			"joint": {
				question{Operation: "infer", Fields: map[string]any{"targets": []string{first}, "joint": []string{first, last}}, flags: []string{"--joint", first + "," + last}},
				func(m *juncture.Model, e juncture.Evidence) error {
					_, err := m.Joint(ctx, e, first, last)
					return err
				},
			},
			"sample": {
				question{Operation: "sample", Fields: map[string]any{"rows": rows}, flags: []string{"-n", fmt.Sprint(rows)}},
				func(m *juncture.Model, e juncture.Evidence) error {
					return m.Sample(ctx, e, rows, 0, func(*jtree.Cases) error { return nil })
				},
			},
			"predict": {
				question{Operation: "predict", Table: path, Fields: map[string]any{"targets": []string{first}}, flags: []string{"-t", first}},
				func(m *juncture.Model, _ juncture.Evidence) (err error) {
					for _, findings := range cases {
						_, errCase := m.Infer(ctx, juncture.Evidence{Findings: findings}, first)
						err = cmp.Or(err, errCase)
					}
					return err
				},
			},
		}, err
	})
}

// onShapes times some queries on each shape, from one of its sizes up.
func (b *bench) onShapes(ctx context.Context, note string, smallest int, queries func(*network, []map[string]string) (map[string]goQuestion, error)) (*table, error) {
	defer limitCores(1)()
	t := &table{note: note + interfacesNote + " Each size is ten times the job of the one before.", subject: "Shape", columns: growthColumns("Go", "Command", "HTTP", "Python")}
	for _, s := range shapes {
		if !b.only.MatchString(s.name) {
			continue
		}
		series := map[string][][]float64{}
		for _, size := range s.sizes[smallest:] {
			log.Print(s.name, " ", size)
			n := &network{Network: s.make(size), path: filepath.Join(b.scratch, s.name+".bif"), rng: testnet.Rand(1)}
			cases := s.newCases(n, 3-smallest) // large sizes alone are steady enough with fewer
			asked, err := queries(n, cases)
			if _, errWrite := format.WriteFile(n.path, "", n.Network); cmp.Or(err, errWrite) != nil {
				return nil, cmp.Or(err, errWrite)
			}
			for name, q := range asked {
				if q.Model, q.Cases = n.path, cases; q.Table != "" {
					q.Cases = make([]map[string]string, len(cases))
				}
				times, err := b.throughAll(ctx, n, &q)
				if err != nil {
					return nil, fmt.Errorf("%s %d: %w", s.name, size, err)
				}
				series[name] = append(series[name], times)
			}
		}
		for _, name := range slices.Sorted(maps.Keys(series)) {
			t.addGrowth(strings.TrimSpace(s.name+" "+name), s.sizes[smallest:], series[name])
		}
	}
	return t, nil
}

func (b *bench) throughAll(ctx context.Context, n *network, q *goQuestion) ([]float64, error) {
	m, err := juncture.Compile(ctx, n.Network, juncture.Options{Threads: 1})
	if err != nil {
		return nil, err
	}
	native, err := q.leastTime(os.Getpid(), func(findings map[string]string) error { return q.native(m, juncture.Evidence{Findings: findings}) })
	if err != nil {
		return nil, err
	}
	others, err := b.throughFrontEnds(ctx, &q.question)
	return append([]float64{native}, others...), err
}

// writeCases writes a table with a column for each variable, and returns its path.
func (b *bench) writeCases(n *network, cases []map[string]string) (string, error) {
	rows := make([][]string, 1+len(cases))
	for _, v := range n.Variables {
		rows[0] = append(rows[0], v.Name)
		for i, findings := range cases {
			rows[1+i] = append(rows[1+i], findings[v.Name])
		}
	}
	path := filepath.Join(b.scratch, "cases.csv")
	return path, atomicfile.Write(path, func(w io.Writer) error { return csv.NewWriter(w).WriteAll(rows) })
}

func growthColumns(interfaces ...string) []column {
	columns := []column{{"Size", count}}
	for _, name := range interfaces {
		columns = append(columns, column{name, measure}, column{"Growth", measure})
	}
	return columns
}

// addGrowth adds a row for each size, in which each time is followed by its ratio to the one above.
func (t *table) addGrowth(name string, sizes []int, times [][]float64) {
	for i, size := range sizes {
		row := []float64{float64(size)}
		for c, took := range times[i] {
			growth := math.NaN()
			if i > 0 {
				growth = took / times[i-1][c]
			}
			row = append(row, took, growth)
		}
		t.add(name, row...)
	}
}
