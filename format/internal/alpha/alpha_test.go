package alpha_test

import (
	"bytes"
	"encoding/xml"
	"math"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/juncture/juncture/format"
	"github.com/juncture/juncture/format/internal/alpha"
	"github.com/juncture/juncture/pomdp"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func solved(t *testing.T, path string) (*pomdp.Model, *pomdp.Solution) {
	t.Helper()
	p, err := format.ReadDocumentFile(t.Context(), path, format.ReadOptions{})
	must(t, err)
	s, err := pomdp.Solve(t.Context(), p.POMDP, pomdp.Options{Work: 1e7})
	must(t, err)
	return p.POMDP, s
}

const door, wear = "../pomdpx/testdata/door.pomdpx", "../../../examples/hidden-wear.yaml"

func TestJSONKeepsAPolicyAndRefusesAWrongOne(t *testing.T) {
	m, s := solved(t, door)
	var text bytes.Buffer
	must(t, alpha.WriteJSON(&text, m, s.Policy))
	p, err := alpha.ReadJSON("p.json", text.Bytes(), m)
	must(t, err)
	if !reflect.DeepEqual(p.Vectors, s.Policy.Vectors) || !reflect.DeepEqual(p.Sectors, s.Policy.Sectors) || p.Discount != 0.9 {
		t.Errorf("wrote %v and read %v", s.Policy.Vectors, p.Vectors)
	}
	for _, tc := range [][3]string{
		{`"try"`, `"wait"`, `the action "wait" where the model has "try"`},
		{`"s0,free",`, ``, "3 states, and this one has 4"},
		{`"gains":[`, `"gains":[1,`, "2 finite values"},
		{`"action":`, `"action":7`, "p.json"},
		{`[[0,1]`, `[[1,0]`, "rising order"},
		{`[[0,1]`, `[[0,9]`, "rising order"},
		{`"discount"`, `"horizon":2,"discount"`, "needs them for 2"},
		{`"discount"`, `"costs":true,"discount"`, "the other for costs"},
		{`0.9`, "\n[]", `p.json:2: "discount" cannot hold this array`},
		{`pomdp-policy`, `network`, "not a policy for a POMDP"},
		{`{`, `0`, "p.json:1: this is not a policy in JSON"},
	} {
		_, err := alpha.ReadJSON("p.json", []byte(strings.Replace(text.String(), tc[0], tc[1], 1)), m)
		if err == nil || !strings.Contains(err.Error(), tc[2]) {
			t.Errorf("with %s: got %v, want %s", tc[1], err, tc[2])
		}
	}
}

// Each export, used as its own solver would use it, must act as the policy does.
func TestExportsActLikeThePolicy(t *testing.T) {
	for _, path := range []string{door, wear} {
		m, s := solved(t, path)
		var plain, marked bytes.Buffer
		must(t, alpha.WritePOMDPSolve(&plain, m, s.Policy))
		must(t, alpha.WriteSARSOP(&marked, m, s.Policy))
		var file struct {
			Set struct {
				Length  int `xml:"vectorLength,attr"`
				Count   int `xml:"numVectors,attr"`
				Vectors []struct {
					Action string `xml:"action,attr"`
					View   int    `xml:"obsValue,attr"`
					Values string `xml:",chardata"`
				} `xml:"Vector"`
			} `xml:"AlphaVector"`
		}
		_, body, _ := bytes.Cut(marked.Bytes(), []byte("?>"))
		if must(t, xml.Unmarshal(body, &file)); file.Set.Count != len(file.Set.Vectors) {
			t.Errorf("%d vectors are counted as %d", len(file.Set.Vectors), file.Set.Count)
		}
		agent, err := pomdp.NewAgent(m, s.Policy)
		must(t, err)
		for step := range 30 {
			action, value, err := agent.Act()
			must(t, err)
			belief, gains, actions := agent.Belief.Probabilities(), [2]float64{-1e300, -1e300}, [2]string{}
			try := func(export int, action, values string, belief []float64) {
				gain, mass := 0.0, 0.0
				for i, word := range strings.Fields(values) {
					x, err := strconv.ParseFloat(word, 64)
					must(t, err)
					gain, mass = gain+x*belief[i], mass+belief[i]
				}
				if mass > 0.5 && gain > gains[export] {
					gains[export], actions[export] = gain, action
				}
			}
			for entry := range strings.SplitSeq(strings.TrimSpace(plain.String()), "\n\n") {
				action, values, _ := strings.Cut(entry, "\n")
				try(0, action, values, belief)
			}
			for _, v := range file.Set.Vectors {
				try(1, v.Action, v.Values, belief[v.View*file.Set.Length:])
			}
			for export, gain := range gains {
				if !(math.Abs(m.Own(gain)-value) < 1e-9) || actions[export] != strconv.Itoa(action) {
					t.Fatalf("%s, step %d: the exports give %v, %v and the policy %v, %v", path, step, gains, actions, value, action)
				}
			}
			for i := step; agent.Observe(action, pomdp.Percept{Observation: i % m.Observations.Len(), View: i / m.Observations.Len() % 2}) != nil; {
				i++
			}
		}
	}
}
