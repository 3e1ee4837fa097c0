package decision_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/juncture/juncture/decision"
	"github.com/juncture/juncture/format"
	"github.com/juncture/juncture/internal/testnet"
	"github.com/juncture/juncture/model"
)

var (
	start   model.Evidence
	limited = decision.Options{LimitedMemory: true}
)

func TestCorpus(t *testing.T) {
	data, err := os.ReadFile(testnet.Corpus(t, "answers", "diagrams.json"))
	var answers struct {
		Diagrams map[string]struct {
			MEU          float64
			NoForgetting bool                   `json:"no_forgetting"`
			Tolerance    float64                `json:"relative_tolerance"`
			AsLimid      *struct{ MEU float64 } `json:"as_limid"`
		}
	}
	if err := errors.Join(err, json.Unmarshal(data, &answers)); err != nil {
		t.Fatal(err)
	}
	for name, want := range answers.Diagrams {
		t.Run(name, func(t *testing.T) {
			n, _, err := format.ReadFile(testnet.Corpus(t, "diagrams", name), "")
			if err != nil {
				t.Skip(err) // the readers have tests of their own
			}
			if got := solve(t, n, start, decision.Options{LimitedMemory: !want.NoForgetting}); !(math.Abs(got.ExpectedUtility/want.MEU-1) <= want.Tolerance) {
				t.Errorf("the expected utility is %v, want %v", got.ExpectedUtility, want.MEU)
			}
			if want.AsLimid != nil {
				agree(t, "the utility with limited memory", solve(t, n, start, limited).ExpectedUtility, want.AsLimid.MEU)
			}
		})
	}
}

func TestAHugePenaltyBlursNothing(t *testing.T) {
	s := new(sketch)
	s.chance("X", "a b", "", 0.3, 0.7)
	s.chance("Hint", "a b", "X", 0.9, 0.1, 0.2, 0.8)
	s.decide("D", "reckless good better", "Hint")
	s.utility("U", "D X", -1e15, 5, 1, 1, 1+1e-9, 1+1e-9)
	for _, opt := range []decision.Options{{}, limited, curve(t, "exp:2"), curve(t, "log:1")} {
		solution := solve(t, s.done(), start, opt)
		if got := solution.CertaintyEquivalent; !(math.Abs(got-(1+1e-9)) < 1e-14) || !slices.Equal(solution.Policies[0].Choice, []int32{2, 2}) {
			t.Errorf("the choices %v are worth %v", solution.Policies[0].Choice, got)
		}
	}

	s = party()
	s.utility("Debt", "Rain", -1e18, -2e18)
	sunk := s.done()
	if policy := solve(t, sunk, start, decision.Options{}).Policies[0]; policy.Choice[0] != 0 || policy.Ties(0) != nil {
		t.Errorf("beside a debt that no decision affects, the choice is %d with the ties %v", policy.Choice[0], policy.Ties(0))
	}
	ranked, err := pose(t, sunk, start, decision.Options{}).Information(t.Context(), decision.Observation{Variable: 1, Before: 0})
	if err != nil || !near(ranked[0].Value, 60) {
		t.Errorf("beside that debt, the weather is worth %v (%v)", ranked, err)
	}
}

func TestEvidenceFarBelowTheRangeOfAFloat(t *testing.T) {
	// The first half of the signs puts one state behind by 1e-4000, and the second brings it back.
	s, e := party(), findings("")
	for i := range 800 {
		rows := []float64{1e-10, 1 - 1e-10, 1 - 1e-10, 1e-10}
		s.chance(fmt.Sprint("sign", i), "a b", "Rain", rows...)
		e.Findings[fmt.Sprint("sign", i)] = []string{"a", "b"}[i/400]
	}
	n := s.done()
	agree(t, "the expected utility", solve(t, n, e, decision.Options{}).ExpectedUtility, 140)
	for i := range 400 {
		delete(e.Findings, fmt.Sprint("sign", i))
	}
	agree(t, "the utility of no party in the rain", solve(t, n, e, decision.Options{}).Policies[0].Values(0)[0], -100)
}

func TestJeffreyEvidence(t *testing.T) {
	e := findings("Party=no")
	e.Jeffrey = map[string][]float64{"Friend": {1, 0}}
	agree(t, "a certain revision", solve(t, partyOrFriend(), e, decision.Options{}).ExpectedUtility, 200+50*0.04/0.52)
	e = model.Evidence{Jeffrey: map[string][]float64{"Rain": {0.9, 0.1}}}
	agree(t, "a revised forecast", solve(t, party().done(), e, decision.Options{}).ExpectedUtility, 5)
}

func TestSimulationEarnsWhatWasPromised(t *testing.T) {
	const runs = 20000
	for seed := range uint64(20) {
		rng := testnet.Rand(seed)
		n, _ := randomDiagram(rng, true)
		o, solution := &oracle{n: n}, solve(t, n, start, decision.Options{})
		states, total, squares := make([]int, len(n.Variables)), 0.0, 0.0
		for range runs {
			for v, variable := range n.Variables {
				if policy := solution.Policies.Of(variable.Name); policy != nil {
					states[v] = int(policy.Choice[o.row(policy.Given, states)])
				} else if variable.Kind == model.Chance {
					row := variable.Table[o.row(variable.Parents, states)*len(variable.States):]
					states[v] = 0
					for draw := rng.Float64(); draw >= row[states[v]]; states[v]++ {
						draw -= row[states[v]]
					}
				}
			}
			earned := o.total(states) - solution.ExpectedUtility
			total, squares = total+earned, squares+earned*earned
		}
		if !(math.Abs(total) <= 4*math.Sqrt(squares)+1e-6) {
			t.Errorf("seed %d: the policies earn %v more than was promised", seed, total/runs)
		}
	}
}

// wide has a decision that sees many variables, and many utilities with few values.
func wide(seed uint64) (n *model.Network, decisions []int) {
	rng, s, seen := testnet.Rand(seed), new(sketch), ""
	s.chance("h", "a b", "", 0.4, 0.6)
	for i := range 10 {
		s.chance(fmt.Sprint("x", i), "a b", "h", slices.Concat(randomRow(rng, 2), randomRow(rng, 2))...)
		seen += fmt.Sprint(" x", i)
	}
	decisions = []int{s.decide("d", "a b", seen), s.decide("e", "a b", "d")}
	for i := range 12 {
		table := make([]float64, 8)
		for cell := range table {
			table[cell] = float64(rng.IntN(4) - 1)
		}
		s.utility(fmt.Sprint("u", i), []string{"e d ", "e h "}[i/11]+fmt.Sprint("x", i%10), table...)
	}
	return s.done(), decisions
}

func TestWideDiagramsMatchEnumeration(t *testing.T) {
	for seed := range uint64(10) {
		n, decisions := wide(seed)
		c, utility := randomCurve(testnet.Rand(seed))
		tr := &trial{T: t, oracle: newOracle(n, start, utility), seed: seed, problem: pose(t, n, start, decision.Options{Curve: c})}
		if solution := tr.solve(tr.best(decisions)); solution != nil {
			tr.checkProfile(solution.Policies)
		}
	}
}

func TestCompactNodesWithManyParents(t *testing.T) {
	const causes = 40
	s, alarm := new(sketch), model.NoisyMax{Leak: []float64{1, 0}}
	parents := []int{s.decide("Guard", "yes no", "")}
	alarm.Effects = [][]float64{{1, 0, 0.5, 0.5}}
	for i := range causes {
		parents, alarm.Effects = append(parents, s.chance(fmt.Sprint("c", i), "no yes", "", 0.9, 0.1)), append(alarm.Effects, []float64{1, 0, 0.8, 0.2})
	}
	s.Add(model.Variable{Name: "Alarm", States: []string{"no", "yes"}, Parents: parents, NoisyMax: &alarm})
	s.utility("Peace", "Alarm", 100, 0)
	s.utility("Wage", "Guard", -10, 0)
	agree(t, "the expected utility", solve(t, s.done(), start, decision.Options{}).ExpectedUtility, 100*math.Pow(0.98, causes)-10)
}

func TestALongChainNeedsOnlyItsLatestState(t *testing.T) {
	const steps = 2000
	n := machine(steps)
	for _, tolerance := range []float64{0, 50} {
		mean := func(p, a, b float64) float64 { return p*a + (1-p)*b }
		var opt decision.Options
		if tolerance != 0 {
			opt = curve(t, fmt.Sprint("exp:", tolerance))
			mean = func(p, a, b float64) float64 { return a - tolerance*math.Log(p+(1-p)*math.Exp((a-b)/tolerance)) }
		}
		good, worn := 0.0, 0.0
		for range steps {
			good, worn = max(10+mean(0.75, good, worn), good-5), max(4+worn, good-5)
		}
		for _, opt.LimitedMemory = range []bool{false, true} {
			solution := solve(t, n, start, opt)
			agree(t, "the certainty equivalent", solution.CertaintyEquivalent, good)
			if given := solution.Policies[steps/2].Given; len(given) != 1 {
				t.Errorf("a policy depends on %v", given)
			}
		}
	}
}

func TestABlockIsChosenJointlyInAnyOrder(t *testing.T) {
	// Taken as listed, the hub's policy would have 2^50 rows.
	const spokes = 50
	s, order := new(sketch), []string{}
	s.decide("hub", "a b", "")
	for i := range spokes {
		name := fmt.Sprint("spoke", i)
		s.decide(name, "a b", "")
		s.utility(fmt.Sprint("u", i), "hub "+name, 1, 0, 0, 2)
		order = append(order, name)
	}
	n := s.done()
	for _, opt := range []decision.Options{{}, {Order: append(order, "hub")}} {
		p := pose(t, n, start, opt)
		solution, err := p.Solve(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		worth, err := p.Evaluate(t.Context(), solution.Policies)
		if err != nil || worth.ExpectedUtility != 2*spokes || worth != solution.Worth || len(p.Next(solution.Policies)) != spokes+1 {
			t.Errorf("the solution is worth %v, and its policies %v (%v)", solution.Worth, worth, err)
		}
	}
}

func TestLimitedMemoryLabelsALocalOptimum(t *testing.T) {
	for months, want := range map[int]float64{4: 726.8121, 7: 673.7076003} {
		solution := solve(t, pigs(months), start, limited)
		if agree(t, "the expected utility", solution.ExpectedUtility, want); !solution.Exact {
			t.Errorf("%d months are not solved exactly", months)
		}
	}
	p := pose(t, pigs(40), start, decision.Options{LimitedMemory: true, Time: time.Nanosecond})
	solution, err := p.Solve(t.Context())
	if err != nil || solution.Exact || !(solution.Upper > solution.ExpectedUtility && solution.Upper < 1000) {
		t.Fatalf("a search that was cut short gave %+v (%v)", solution, err)
	}
	for i, policy := range solution.Policies {
		for row := range policy.Choice {
			changed := slices.Clone(solution.Policies)
			changed[i].Choice = slices.Clone(policy.Choice)
			changed[i].Choice[row] ^= 1
			if worth, err := p.Evaluate(t.Context(), changed); err != nil || worth.ExpectedUtility > solution.ExpectedUtility+1e-9 {
				t.Fatalf("changing policy %d earns %v (%v), not at most %v", i, worth, err, solution.ExpectedUtility)
			}
		}
	}
}

func TestThreadsChangeNothing(t *testing.T) {
	n := pigs(10)
	one, many := solve(t, n, start, decision.Options{Threads: 1}), solve(t, n, start, decision.Options{Threads: 4})
	for i, policy := range one.Policies {
		if other := many.Policies[i]; one.Worth != many.Worth || !reflect.DeepEqual(policy.Choice, other.Choice) || !slices.Equal(policy.Values(1), other.Values(1)) {
			t.Errorf("policy %d depends on the threads", i)
		}
	}
}

func TestLimitsAndCancellation(t *testing.T) {
	for name, tc := range map[string]struct {
		net *model.Network
		opt decision.Options
	}{
		"a policy":    {pigs(200), decision.Options{}},
		"memory":      {pigs(10), decision.Options{MaxBytes: 1 << 20}},
		"work":        {pigs(10), decision.Options{MaxWork: 1e4}},
		"memory, too": {pigs(100), decision.Options{LimitedMemory: true, MaxBytes: 1 << 14}},
	} {
		if _, err := pose(t, tc.net, start, tc.opt).Solve(t.Context()); !errors.Is(err, model.ErrLimit) {
			t.Errorf("the limit on %s gave %v", name, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	opt := decision.Options{LimitedMemory: true, Progress: func(_, _ float64) { cancel() }}
	if _, err := pose(t, pigs(20), start, opt).Solve(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled search gave %v", err)
	}
}

// oil has a restricted decision: there is no drilling after a bad result.
func oil() *model.Network {
	s := new(sketch)
	s.chance("Oil", "dry wet", "", 0.5, 0.5)
	s.decide("Test", "yes no", "")
	s.chance("Result", "bad good none", "Test Oil", 0.8, 0.2, 0, 0.1, 0.9, 0, 0, 0, 1, 0, 0, 1)
	s.Restrict(s.decide("Drill", "yes no", "Result"), []bool{false, true, true, true, true, true})
	s.utility("Profit", "Drill Oil", -70, 200, 0, 0)
	return s.done()
}

func TestFaultsAreExplained(t *testing.T) {
	unordered := party()
	unordered.chance("Forecast", "wet fine", "Rain", 0.9, 0.1, 0.2, 0.8)
	unordered.decide("Tent", "yes no", "Forecast")
	unordered.utility("Hire", "Tent", -1, 0)
	// Stock could wait for the report, but only if Survey goes first.
	late := new(sketch)
	late.decide("Stock", "low high", "")
	late.decide("Survey", "yes no", "")
	late.chance("Report", "bad good", "Survey", 0.5, 0.5, 1, 0)
	late.decide("Price", "low high", "Report")
	late.utility("Sales", "Stock Report Price", 1, 2, 0, 0, 0, 0, 2, 1)
	// The same, though nothing depends on the decision that sees the report.
	idle := new(sketch)
	idle.decide("Stock", "low high", "")
	idle.decide("Survey", "yes no", "")
	idle.chance("Report", "bad good", "Survey", 0.5, 0.5, 1, 0)
	idle.decide("File", "yes no", "Report")
	idle.utility("Sales", "Stock Report", 1, 0, 0, 2)
	order := func(names string) decision.Options { return decision.Options{Order: strings.Fields(names)} }
	for _, tc := range []struct {
		net  *model.Network
		e    model.Evidence
		opt  decision.Options
		want string
	}{
		{testnet.Asia(), start, limited, "no utility"},
		{unordered.done(), start, decision.Options{}, `no path orders the decisions "Party" and "Tent"`},
		{late.done(), start, decision.Options{}, "no path orders"},
		{idle.done(), start, decision.Options{}, `"Survey" and "Stock"`},
		{oil(), start, order("Drill Test"), "not causally consistent: it needs each of Test -> Result -> Drill -> Test"},
		{oil(), start, order("Result Test Drill"), "not causally consistent"},
		{oil(), start, order("Test Drill Result"), `puts "Result" after "Drill"`},
		{oil(), start, order("Test"), `leaves out the decision "Drill"`},
		{oil(), start, order("Test Test Drill"), `names "Test" twice`},
		{oil(), findings("Result=bad"), limited, `"Result" yet: it depends on the decision "Test"`},
		{oil(), findings("Drill=no"), decision.Options{}, `"Drill" cannot have been taken yet: "Test" comes before it`},
		{partyOrFriend(), findings("Rain=dry"), decision.Options{}, `"Rain" is observed only after the decision "Party"`},
		{oil(), findings("Test=no Result=bad"), decision.Options{}, "impossible"},
		{oil(), findings("Test=yes Result=bad Drill=yes"), decision.Options{}, `"yes" of "Drill" is not allowed`},
		{oil(), model.Evidence{Interventions: findings("Drill=yes").Findings}, decision.Options{}, "not allowed when Result=bad"},
		{oil(), model.Evidence{Likelihoods: map[string][]float64{"Test": {1, 2}}}, decision.Options{}, "is a decision"},
		{oil(), model.Evidence{Likelihoods: map[string][]float64{"Oil": {1}}}, decision.Options{}, `likelihood on "Oil"`},
		{oil(), findings("Profit=1"), decision.Options{}, "is a utility"},
		{oil(), start, curve(t, "table:0=0,500=1"), "the total can be -70"},
		{bet(1, -5, -5), start, curve(t, "log:5"), "losing the whole wealth"},
		{bet(-1e4, -1e4, -1e4), start, curve(t, "exp:1"), "the certainty equivalent is -10000"},
		{bet(1e308, -1e308, 0), start, decision.Options{}, "too large"},
	} {
		p, err := decision.New(t.Context(), tc.net, tc.e, tc.opt)
		if err == nil {
			_, err = p.Solve(t.Context())
		}
		if err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("got %v, want an error with %q", err, tc.want)
		}
	}
	for _, text := range []string{"", "exp", "exp:0", "exp:x", "log:inf", "cubic:1", "table:1=1", "table:0=1,1=0", "table:0=0,0=1", "table:0,1"} {
		if _, err := decision.ParseCurve(text); err == nil {
			t.Errorf("the curve %q is accepted", text)
		}
	}
}

func TestSuppliedStrategies(t *testing.T) {
	n := oil()
	p := pose(t, n, start, decision.Options{})
	// A policy is a list of rules like "Result=bad:no".
	for _, tc := range []struct{ test, drill, want string }{
		{":yes", "Result=good:yes,:no", "83"},
		{":no", "Result=none:yes", "65"},
		{":yes", "Result=good:yes", `"Drill" has no choice when Result=bad`},
		{":yes", ":yes", "not allowed: Result=bad, Drill=yes"},
		{":yes", "Oil=wet:yes,:no", `uses "Oil", which is not known`},
		{":yes", "", `no policy for "Drill"`},
	} {
		var strategy decision.Strategy
		for name, text := range map[string]string{"Test": tc.test, "Drill": tc.drill} {
			var rules []decision.Rule
			for rule := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
				when, choose, _ := strings.Cut(rule, ":")
				rules = append(rules, decision.Rule{When: findings(when).Findings, Choose: choose})
			}
			if policy, err := decision.NewPolicy(n, name, rules...); err == nil && rules != nil {
				strategy = append(strategy, policy)
			}
		}
		if worth, err := p.Evaluate(t.Context(), strategy); !strings.Contains(fmt.Sprintf("%.6g %v", worth.ExpectedUtility, err), tc.want) {
			t.Errorf("%v: got %v and %v", tc, worth, err)
		}
	}
}

func BenchmarkSolve(b *testing.B) {
	for _, tc := range []struct {
		name string
		net  *model.Network
		opt  decision.Options
	}{
		{"chest clinic", chestClinic(), decision.Options{}},
		{"chain of 1000", machine(1000), decision.Options{}},
		{"chain of 10000", machine(10000), decision.Options{}},
		{"pigs 11", pigs(11), decision.Options{}},
		{"pigs 7 limited", pigs(7), limited},
		{"pigs 14 limited", pigs(14), limited},
	} {
		b.Run(tc.name, func(b *testing.B) {
			for b.Loop() {
				solve(b, tc.net, start, tc.opt)
			}
		})
	}
}

// A grid of hidden variables is wide, while the policies are small.
func TestLittleMemoryTakesLongerAndGivesTheSameAnswer(t *testing.T) {
	const side = 9
	var b model.Builder
	rng := testnet.Rand(1)
	add := func(kind model.Kind, name string, parents ...int) int {
		v := model.Variable{Name: name, Kind: kind, States: []string{"a", "b"}, Parents: parents}
		for range 1 << len(parents) {
			switch p := rng.Float64(); kind {
			case model.Chance:
				v.Table = append(v.Table, p, 1-p)
			case model.Utility:
				v.States, v.Table = nil, append(v.Table, 10*p-5)
			}
		}
		return b.Add(v)
	}
	for i := range side * side {
		var parents []int
		if i >= side {
			parents = []int{i - side, i - side + (i+1)%side - i%side}
		}
		add(model.Chance, strconv.Itoa(i), parents...)
	}
	d := add(model.Decision, "act", side*side-1, side*side-4)
	for i := range side / 2 {
		add(model.Utility, "u"+strconv.Itoa(i), d, side*side-2-2*i)
	}
	n := testnet.Must(b.Build())
	for _, opt := range []decision.Options{{}, {Curve: testnet.Must(decision.ParseCurve("exponential:3"))}} {
		want := testnet.Must(pose(t, n, model.Evidence{}, opt).Solve(t.Context()))
		opt.MaxBytes = 128 << 10
		got, err := pose(t, n, model.Evidence{}, opt).Solve(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		for row := range want.Policies[0].Choice {
			for option, x := range want.Policies[0].Values(row) {
				if y := got.Policies[0].Values(row)[option]; !(math.Abs(x-y) < 1e-11) {
					t.Errorf("row %d, option %d: got %v, want %v", row, option, y, x)
				}
			}
		}
	}
}

func TestRiskProfileOfManyUtilities(t *testing.T) {
	const tosses = 300
	var b model.Builder
	d := b.Add(model.Variable{Name: "play", Kind: model.Decision, States: []string{"no", "yes"}})
	for i := range tosses {
		coin := b.Add(model.Variable{Name: "c" + strconv.Itoa(i), States: []string{"heads", "tails"}, Table: []float64{0.5, 0.5}})
		b.Add(model.Variable{Name: "u" + strconv.Itoa(i), Kind: model.Utility, Parents: []int{d, coin}, Table: []float64{0, 0, 0.3, -0.1}})
	}
	p := pose(t, testnet.Must(b.Build()), model.Evidence{}, decision.Options{})
	profile := testnet.Must(p.RiskProfile(t.Context(), testnet.Must(p.Solve(t.Context())).Policies))
	if len(profile) != tosses+1 {
		t.Fatalf("there are %d totals", len(profile))
	}
	want := math.Pow(0.5, tosses)
	for heads, o := range profile {
		if math.Abs(o.Total-(0.4*float64(heads)-0.1*tosses)) > 1e-9 || math.Abs(o.Probability/want-1) > 1e-9 {
			t.Fatalf("%d heads give %+v, and have the probability %v", heads, o, want)
		}
		want *= float64(tosses-heads) / float64(heads+1)
	}
}
