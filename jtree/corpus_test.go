package jtree_test

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"flag"
	"io"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/juncture/juncture/format"
	"github.com/juncture/juncture/internal/testnet"
	"github.com/juncture/juncture/jtree"
	"github.com/juncture/juncture/model"
)

var corpusWork = flag.Float64("work", 2e7, "leave out corpus queries of more multiply-adds")

func succeed[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func readAnswers(t *testing.T, path string, into any) {
	file := succeed(os.Open(path))
	defer func() { _ = file.Close() }()
	var r io.Reader = file
	if strings.HasSuffix(path, ".gz") {
		r = succeed(gzip.NewReader(file))
	}
	if err := json.NewDecoder(r).Decode(into); err != nil {
		t.Fatal(err)
	}
}

// corpusTree compiles a model of the corpus, whose file may be gzipped.
func corpusTree(t *testing.T, path string, maxWork float64) *jtree.Tree {
	if _, err := os.Stat(path); err != nil {
		path += ".gz"
	}
	n, _, err := format.ReadFile(path, "")
	if err != nil {
		t.Fatal(err)
	}
	return succeed(jtree.Compile(t.Context(), n, jtree.Options{MaxWork: maxWork, MaxBytes: 1 << 30, FewQueries: true}))
}

func TestEveryMethodMatchesTheCorpus(t *testing.T) {
	if testing.Short() {
		t.Skip("the corpus takes some seconds")
	}
	judged := map[jtree.Method]int{}
	for _, path := range succeed(filepath.Glob(testnet.Corpus(t, "answers", "*.json.gz"))) {
		var answers struct {
			Network string
			Cases   []struct {
				Evidence    map[string]string
				Likelihood  map[string][]float64
				Marginals   map[string]map[string]float64
				LogEvidence float64 `json:"log_evidence"`
			}
		}
		readAnswers(t, path, &answers)
		tree := corpusTree(t, testnet.Corpus(t, "networks", answers.Network+".bif"), *corpusWork)
		n := tree.Network()
		for i, c := range answers.Cases {
			for _, method := range jtree.Methods() {
				// These two take long on a large network, whatever its width.
				if size := float64(len(n.Variables)); (method == jtree.Cutset || method == jtree.Elimination) && size*size*1e4 > *corpusWork {
					continue
				}
				s := tree.NewSession()
				s.Method = method
				if err := s.SetEvidence(model.Evidence{Findings: c.Evidence, Likelihoods: c.Likelihood}); err != nil {
					t.Fatal(err)
				}
				posterior, err := s.Marginals(t.Context())
				if errors.Is(err, model.ErrLimit) {
					break
				} else if err != nil {
					t.Fatal(err)
				}
				off := math.Abs(posterior.LogEvidence - c.LogEvidence)
				for name, states := range c.Marginals {
					v := succeed(n.Find(name))
					for state, p := range states {
						off = max(off, math.Abs(posterior.Of(v)[succeed(n.Variables[v].State(state))]-p))
					}
				}
				if judged[method]++; !(off < 1e-9) {
					t.Errorf("%s, case %d, by %v: off by %g", answers.Network, i, method, off)
				}
			}
		}
	}
	for _, method := range jtree.Methods() {
		if t.Logf("%v: %d cases", method, judged[method]); judged[method] < 30 {
			t.Errorf("too few cases were judged for %v", method)
		}
	}
}

func TestMarginalMAPMatchesTheCorpus(t *testing.T) {
	if testing.Short() {
		t.Skip("the corpus takes some seconds")
	}
	type query struct {
		Query    []int
		LogValue float64 `json:"log_value"`
	}
	var answers map[string]struct {
		MMAP      *query
		QueryFile *float64 `json:"query_file_mmap_log_value"`
	}
	readAnswers(t, testnet.Corpus(t, "answers", "uai.json"), &answers)
	judged := 0
	for name, answer := range answers {
		path := testnet.Corpus(t, "uai", name+".uai")
		var queries []query
		if answer.MMAP != nil {
			queries = append(queries, *answer.MMAP)
		}
		if answer.QueryFile != nil {
			q := query{LogValue: *answer.QueryFile}
			for _, word := range strings.Fields(string(succeed(os.ReadFile(path + ".query"))))[1:] {
				q.Query = append(q.Query, succeed(strconv.Atoi(word)))
			}
			queries = append(queries, q)
		}
		for _, q := range queries {
			s := corpusTree(t, path, 0).NewSession()
			if err := s.SetEvidence(succeed(format.ReadEvidence(name, succeed(os.ReadFile(path+".evid"))))); err != nil {
				t.Fatal(err)
			}
			best := succeed(s.MostProbable(t.Context(), q.Query...))
			for _, v := range q.Query { // the state must earn what is claimed for it
				if err := s.Observe(v, best.States[v]); err != nil {
					t.Fatal(err)
				}
			}
			claimed, earned := best.LogProbability, succeed(s.LogEvidence(t.Context()))
			if judged++; !(math.Abs(claimed-q.LogValue)+math.Abs(earned-q.LogValue) < 1e-8) {
				t.Errorf("%s over %d variables: claimed %v and earned %v, want %v", name, len(q.Query), claimed, earned, q.LogValue)
			}
		}
	}
	if judged < 15 {
		t.Errorf("only %d queries were judged", judged)
	}
}
