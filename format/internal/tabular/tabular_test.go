package tabular_test

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/juncture/juncture/dataset"
	_ "github.com/juncture/juncture/dataset/parquet"
	"github.com/juncture/juncture/format/internal/tabular"
	"github.com/juncture/juncture/internal/testmdp"
	"github.com/juncture/juncture/mdp"
)

const route = `state,action,next_state,probability,reward
home,bus,work,0.5,-4
NA,walk,work,1,-6.5
home,=walk,work,1,-10
home,bus,NA,0.5,-4
`

func read(t *testing.T, text string) (*mdp.Model, error) {
	m, _, err := tabular.ReadModel(t.Context(), strings.NewReader(text), "t.csv", dataset.Options{})
	if err != nil {
		return nil, err
	}
	return m.With(1, 0)
}

func TestTablesAsPeopleSaveThem(t *testing.T) {
	for name, text := range map[string]string{
		"clean":       route,
		"continental": "\ufeffMy journey\r\n\r\n" + strings.NewReplacer(",", ";", ".", ",", "\n", "\r\n;;;;\r\n", "next_state", "Next State").Replace(route),
		"log":         "episode,state,action,next_state,reward,done\n1,home,bus,work,-4,True\n2,home,bus,NA,-4,\n2,NA,walk,home,-6.5,1\n",
	} {
		m, err := read(t, text)
		if err != nil {
			t.Fatal(name, err)
		}
		if s, err := mdp.Solve(t.Context(), m, mdp.Options{}); err != nil || !(math.Abs(s.Value+7.25) < 1e-7) {
			t.Error(name, s, err)
		}
	}
}

func TestFaults(t *testing.T) {
	for _, tc := range [][3]string{
		{"next_state", "to", `no column "next_state"`},
		{"reward", "gain", `"reward" or of "cost"`},
		{"probability", "p", `"p" looks like probabilities`},
		{route, "state,action,next_state,Count,cost\na,x,b,9,1\nb,x,a,1,1\n", `"Count" seems to weigh the rows`},
		{"-6.5", "much", `t.csv:3: the reward "much" is not a number`},
		{"1,-10", ",-10", "t.csv:4: the probability is empty"},
		{"NA,0.5", "NA,0.4", `t.csv:2: the distribution after "bus" in state "home" sums to 0.9`},
		{"bus,NA", "bus,Home", `t.csv:5: the next state "Home" has no rows, but "home" has`},
		{route, "state,action,next_state,cost\na,x,b,1\n", `t.csv:2: the log enters "b"`},
	} {
		if _, err := read(t, strings.Replace(route, tc[0], tc[1], 1)); err == nil || !strings.Contains(err.Error(), tc[2]) {
			t.Errorf("got %v, want %s", err, tc[2])
		}
	}
}

func TestPoliciesSurviveEachFormat(t *testing.T) {
	journey, rng := testmdp.Must(read(t, route)), rand.New(rand.NewPCG(1, 1))
	for _, tc := range []struct {
		m   *mdp.Model
		opt mdp.Options
	}{
		{journey, mdp.Options{}},
		{testmdp.Must(testmdp.Garnet(1500, 2, 2, rng).With(1, 3)), mdp.Options{}},
		{testmdp.Must(journey.With(0.9, 0)), mdp.Options{Method: mdp.EM, Epsilon: 100}},
		{testmdp.Hanoi(2), mdp.Options{Method: mdp.KL}},
	} {
		s, err := mdp.Solve(t.Context(), tc.m, tc.opt)
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range []string{"p.csv", "p.tsv", "p.json", "p.jsonl", "p.parquet"} {
			var out bytes.Buffer
			format, _ := tabular.PolicyFormat(file)
			if err := tabular.WritePolicy(&out, format, tc.m, s.Policy, s.Values); err != nil || file == "p.json" && !json.Valid(out.Bytes()) {
				t.Fatal(file, err)
			}
			got, err := tabular.ReadPolicy(t.Context(), &out, file, tc.m)
			if err != nil {
				t.Fatal(err)
			}
			near := func(a, b float64) bool { return math.Abs(a-b) < 1e-15 }
			if !slices.EqualFunc(got.Rules, s.Policy.Rules, func(a, b mdp.Rule) bool {
				return (a.Transitions != nil || slices.Equal(a.Actions, b.Actions)) &&
					slices.EqualFunc(a.Shares, b.Shares, near) && slices.EqualFunc(a.Transitions, b.Transitions, near)
			}) {
				t.Errorf("%s changes the policy of %v", file, tc.opt.Method)
			}
		}
	}
}

func TestPolicyFaults(t *testing.T) {
	m := testmdp.Must(read(t, route))
	for text, want := range map[string]string{
		"state,action\nNA,walk\n":             `no action for state "home"`,
		"state,action\nhome,walk\n":           `p.csv:2: state "home" does not allow`,
		"state,action\nhom,bus\n":             `nearest: "home"`,
		"state,action\nhome,bus\nhome,bus\n":  "p.csv:3: the distribution of actions",
		"step,state,action\n1,home,bus\n":     "needs the horizon",
		"state,action,probability\nhome,bus,": "is empty",
	} {
		if _, err := tabular.ReadPolicy(t.Context(), strings.NewReader(text), "p.csv", m); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
