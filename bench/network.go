package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/juncture/juncture/format"
	"github.com/juncture/juncture/internal/atomicfile"
	"github.com/juncture/juncture/internal/testnet"
	"github.com/juncture/juncture/jtree"
	"github.com/juncture/juncture/model"
)

// A network is one of those in the reference table, with the cases drawn for it so far.
type network struct {
	*model.Network
	name, path string
	reference  map[string]float64 // its row of the table, by column; NaN where that has no number

	rng    *rand.Rand
	states []int32
}

// eachNetwork visits the selected networks, with one in memory at a time.
func (b *bench) eachNetwork(visit func(*network) error) error {
	rows, err := readReference(filepath.Join(b.shared, "peers", "inference.tsv"))
	if err != nil {
		return err
	}
	header := rows[0]
	rows = slices.DeleteFunc(rows[1:], func(row []string) bool { return !b.only.MatchString(row[0]) })
	if len(rows) == 0 {
		return fmt.Errorf("no network matches %s", b.only)
	}
	for _, row := range rows {
		n := &network{name: row[0], reference: map[string]float64{}, rng: testnet.Rand(1)}
		log.Print(n.name)
		for c, cell := range row {
			if n.reference[header[c]], err = strconv.ParseFloat(cell, 64); err != nil {
				n.reference[header[c]] = math.NaN()
			}
		}
		n.path = filepath.Join(b.shared, "corpus", "networks", n.name+".bif.gz")
		if n.Network, _, err = format.ReadFile(n.path, ""); err != nil {
			return err
		}
		if err := visit(n); err != nil {
			return fmt.Errorf("%s: %w", n.name, err)
		}
	}
	return nil
}

func readReference(path string) ([][]string, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma = '\t'
	rows, err := reader.ReadAll()
	if err == nil && len(rows) == 0 {
		err = fmt.Errorf("%s is empty", path)
	}
	return rows, err
}

// cases returns the cases from first up to end. Each observes a fifth of the
// variables, drawn anew and leaves first, at the states of one forward sample.
func (n *network) cases(first, end int) *jtree.Cases {
	size := len(n.Variables)
	if len(n.states) < end*size {
		n.drawCases(end - len(n.states)/size)
	}
	return &jtree.Cases{N: end - first, States: n.states[first*size : end*size]}
}

func (n *network) drawCases(count int) {
	const share = 0.2
	inner := make([]int, len(n.Variables))
	for _, v := range n.Variables {
		for _, parent := range v.Parents {
			inner[parent] = 1
		}
	}
	for range count {
		var groups [2][]int
		for _, v := range n.rng.Perm(len(inner)) {
			groups[inner[v]] = append(groups[inner[v]], v)
		}
		sample, row := testnet.Sample(n.rng, n.Network), slices.Repeat([]int32{jtree.Unobserved}, len(inner))
		for _, v := range slices.Concat(groups[:]...)[:int(math.Round(share*float64(len(inner))))] {
			row[v] = int32(sample[v])
		}
		n.states = append(n.states, row...)
	}
}

// findings names the states of one case.
func (n *network) findings(row []int32) map[string]string {
	findings := map[string]string{}
	for v, state := range row {
		if state != jtree.Unobserved {
			findings[n.Variables[v].Name] = n.Variables[v].States[state]
		}
	}
	return findings
}

// mostCases keeps the answers to a run of cases, as text, to about half a gigabyte.
func (n *network) mostCases() int {
	const mostProbabilities = 16 << 20
	width := 0
	for _, v := range n.Variables {
		width += len(v.States)
	}
	return mostProbabilities / width
}

// casesFile writes the first cases as JSON lines, and returns the file's path.
func (b *bench) casesFile(n *network, count int) (string, error) {
	path := filepath.Join(b.scratch, "cases.jsonl")
	return path, atomicfile.Write(path, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		for row := range slices.Chunk(n.cases(0, count).States, len(n.Variables)) {
			if err := encoder.Encode(model.Evidence{Findings: n.findings(row)}); err != nil {
				return err
			}
		}
		return nil
	})
}
