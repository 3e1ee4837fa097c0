package format_test

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/juncture/juncture/format"
	"github.com/juncture/juncture/internal/testnet"
)

// facts lists all that a process says, by the index of each state and the names of actions and observations.
func facts(d *format.Document, name func(string) string) map[string]float64 {
	all := map[string]float64{"discount": d.MDP.Discount, "horizon": float64(d.MDP.Horizon)}
	for s := range d.MDP.States.Len() {
		all[fmt.Sprint("start ", s)] = d.MDP.Start[s]
		if d.MDP.Final != nil {
			all[fmt.Sprint("final ", s)] = d.MDP.Final[s]
		}
		for step := range max(d.MDP.Horizon, 1) {
			m := d.MDP.At(step)
			for c := m.First[s]; c < m.First[s+1] && (d.POMDP != nil || !m.Ended(s)); c++ {
				choice := fmt.Sprint(step, s, " ", name(d.MDP.Actions.Name(int(m.Action[c]))), " ")
				all[choice+"pays"] = m.Reward[c]
				for o := m.Row[c]; o < m.Row[c+1]; o++ {
					all[fmt.Sprint(choice, "to ", m.Next[o])] = m.Probability[o]
				}
				if d.POMDP != nil {
					seen, probabilities := d.POMDP.Sights(int(m.Action[c]), s)
					for i, o := range seen {
						all[choice+"shows "+name(d.POMDP.Observations.Name(int(o)))] = probabilities[i]
					}
				}
			}
		}
	}
	return all
}

func parseYAML(t *testing.T, text string) *format.Document {
	t.Helper()
	return testnet.Must(format.ReadDocument(t.Context(), strings.NewReader(text), "a.yaml", format.ReadOptions{}))
}

func converted(t *testing.T, d *format.Document, to string) (*format.Document, error) {
	t.Helper()
	var text bytes.Buffer
	if _, err := format.Export(&text, d, format.ExportOptions{Format: to}); err != nil {
		return nil, err
	}
	back, err := format.ReadDocument(t.Context(), bytes.NewReader(text.Bytes()), "back", format.ReadOptions{Format: to})
	if err != nil {
		t.Fatalf("%v in:\n%.2000s", err, &text)
	}
	return back, nil
}

func checkSurvives(t *testing.T, d *format.Document, formats ...string) {
	t.Helper()
	bare := func(name string) string { // POMDPX puts a letter before a number
		if rest := strings.TrimLeft(name, "ao"); strings.Trim(rest, "0123456789") == "" {
			return rest
		}
		return name
	}
	for _, to := range formats {
		back, err := converted(t, d, to)
		if err != nil {
			t.Fatalf("%s as %s: %v", d.File, to, err)
		}
		near := func(a, b float64) bool { return math.Abs(a-b) <= 1e-13*math.Abs(b) }
		if got, want := facts(back, bare), facts(d, bare); !maps.EqualFunc(got, want, near) {
			t.Errorf("%s as %s:\n got %.900s\nwant %.900s", d.File, to, fmt.Sprint(got), fmt.Sprint(want))
		}
	}
}

const seasons = `format: 1
kind: mdp
horizon: 4
start: {low: 0.25, high: 0.75}
states:
  low: {final: {cost: 2}, actions: {wait: low, buy: {cost: 1, next: {low: 0.5, high: {probability: 0.5, cost: 3}}}}}
  high: {actions: {sell: {cost: -4, next: gone}}}
  gone:
changes:
  2: {high: {actions: {wait: low}}}
`

const door = `format: 1
kind: pomdp
discount: 0.9
start: {free: 0.5, locked: 0.5}
states:
  free: {actions: {try: free, go: {next: through, reward: 10}}}
  locked: {actions: {try: locked, go: {next: locked, cost: 20}}}
  through: {actions: {try: through, go: through}}
observations:
  try: {free: {quiet: 0.9, rattle: 0.1}, locked: {quiet: 0.2, rattle: 0.8}, through: quiet}
  go: quiet
`

const views = "views: {outside: [free, locked], inside: [through]}\n"

func TestProcessesSurviveConversion(t *testing.T) {
	checkSurvives(t, parseYAML(t, seasons), "yaml", "json")
	checkSurvives(t, parseYAML(t, door), "yaml", "json", "cassandra", "pomdpx")
	checkSurvives(t, parseYAML(t, "{format: 1, kind: mdp, discount: 1, states: {a: {actions: {x: {next: b, cost: 1e-9}, y: a}}, b: }}"), "yaml", "cassandra")
}

func TestAStateNamedLikeAKeywordStaysTheStart(t *testing.T) {
	d := parseYAML(t, "{format: 1, kind: mdp, start: Uniform, states: {a: {actions: {x: a}}, Uniform: {actions: {x: a}}}}")
	const typed = "discount: 0.5\nvalues: reward\nstates: a Uniform\nactions: x\nstart: Uniform\nT: x identity\n"
	read := testnet.Must(format.ReadDocument(t.Context(), strings.NewReader(typed), "a.mdp", format.ReadOptions{}))
	if read.MDP.Start[1] != 1 {
		t.Errorf("got %v", read.MDP.Start)
	}
	for _, to := range []string{"yaml", "cassandra"} {
		if start := testnet.Must(converted(t, d, to)).MDP.Start; start[1] != 1 {
			t.Errorf("%s: got %v", to, start)
		}
	}
}

func TestTheOrderOfKeysDoesNotChooseTheStart(t *testing.T) {
	if start := parseYAML(t, "{format: 1, kind: mdp, states: {a: {actions: {x: b}}, b: }}").MDP.Start; start[0] != 0.5 {
		t.Errorf("got %v", start)
	}
}

func TestCorpusProcessesSurviveConversion(t *testing.T) {
	for _, path := range corpusFiles(t, "pomdp/*.pomdp", "pitfalls/costs*", "pitfalls/overrides.pomdp") {
		d, err := format.ReadDocumentFile(t.Context(), path, format.ReadOptions{})
		if err != nil || len(d.MDP.Next) > 5000 {
			continue
		}
		if checkSurvives(t, d, "yaml", "json", "cassandra"); filepath.Ext(path) == ".pomdp" {
			checkSurvives(t, d, "pomdpx")
		}
	}
}

func TestViewsBecomePartOfTheObservations(t *testing.T) {
	d := parseYAML(t, door+views)
	if back := testnet.Must(converted(t, d, "json")); back.POMDP.Views.Name(int(back.POMDP.View[2])) != "inside" {
		t.Error("JSON lost the views")
	}
	for _, to := range []string{"cassandra", "pomdpx"} {
		got := facts(testnet.Must(converted(t, d, to)), strings.Clone)
		if got["0 2 go shows inside_quiet"] != 1 || got["0 1 go shows outside_quiet"] != 1 || got["0 1 try shows outside_rattle"] != 0.8 {
			t.Errorf("%s: got %v", to, got)
		}
	}
}

func TestProcessesThatAFormatCannotHoldAreRefused(t *testing.T) {
	for _, tc := range [][3]string{
		{seasons, "cassandra", "a horizon"},
		{seasons, "pomdpx", "needs observations"},
		{seasons, "bif", "choose one of yaml, json, cassandra, pomdpx"},
		{"{format: 1, kind: mdp, states: {a: {actions: {x: b}}, b: {actions: {y: a}}}}", "cassandra", `"a" does not allow`},
		{strings.Replace(door, "locked: 0.5", "through: 0.5", 1) + views, "pomdpx", "seen before the first action"},
	} {
		if _, err := converted(t, parseYAML(t, tc[0]), tc[1]); err == nil || !strings.Contains(err.Error(), tc[2]) {
			t.Errorf("%s: got %v, want %q", tc[1], err, tc[2])
		}
	}
}
