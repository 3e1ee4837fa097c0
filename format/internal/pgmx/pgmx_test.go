package pgmx_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/juncture/juncture/format/internal/fidelity"
	"github.com/juncture/juncture/format/internal/formattest"
	"github.com/juncture/juncture/format/internal/native"
	"github.com/juncture/juncture/format/internal/pgmx"
	"github.com/juncture/juncture/model"
)

const sample = `<ProbModelXML formatVersion="0.2.0">
<ProbNet type="InfluenceDiagram"><Variables>
<Variable name="Ill" type="finiteStates" role="chance"><Coordinates x="1" y="2"/><States><State name="no"/><State name="yes"/></States></Variable>
<Variable name="Fever" type="finiteStates" role="chance"><States><State name="no"/><State name="yes"/></States></Variable>
<Variable name="Treat" type="finiteStates" role="decision"><States><State name="no"/><State name="yes"/></States></Variable>
<Variable name="Cured" type="finiteStates" role="chance"><States><State name="no"/><State name="yes"/></States></Variable>
<Variable name="Health" type="numeric" role="utility"><Criterion name="years"/></Variable>
<Variable name="Cost" type="numeric" role="utility"><Criterion name="money"/></Variable>
<Variable name="All" type="numeric" role="utility"><Criterion name="money"/></Variable>
</Variables><Links><Link directed="true"><Variable name="Fever"/><Variable name="Treat"/></Link></Links><Potentials>
<Potential type="Uniform"><Variables><Variable name="Ill"/></Variables></Potential>
<Potential type="ICIModel"><Variables><Variable name="Fever"/><Variable name="Ill"/></Variables><Model>OR / MAX</Model><Subpotentials>
 <Potential type="Table"><Variables><Variable name="Fever"/><Variable name="Ill"/></Variables><Values>1 0 0.25 0.75</Values></Potential>
 <Potential type="Table"><Variables><Variable name="Fever"/></Variables><Values>0.5 0.5</Values></Potential></Subpotentials></Potential>
<Potential type="Tree/ADD"><Variables><Variable name="Cured"/><Variable name="Ill"/><Variable name="Treat"/></Variables><TopVariable name="Ill"/><Branches>
 <Branch><States><State name="yes" /></States><Potential type="Table"><Variables><Variable name="Cured"/><Variable name="Treat" /></Variables><Values>1 0 0.125 0.875</Values></Potential></Branch>
 <Branch><States><State name="no" /></States><Potential type="Delta"><Variables><Variable name="Cured"/></Variables><State>yes</State></Potential></Branch></Branches></Potential>
<Potential type="Table"><UtilityVariable name="Health"/><Variables><Variable name="Cured"/><Variable name="Treat"/></Variables><Values>1 2 3 4</Values></Potential>
<Potential type="UnivariateDistr" distribution="Exact"><Variables><Variable name="Cost"/><Variable name="Treat"/></Variables><Values>1 5</Values></Potential>
<Potential type="Sum"><UtilityVariable name="All"/><Variables><Variable name="Health"/><Variable name="Cost"/></Variables></Potential>
</Potentials></ProbNet>
<InferenceOptions><MulticriteriaOptions><SelectedAnalysisType>UNICRITERION</SelectedAnalysisType><Unicriterion><Scales>
<Scale Criterion="years" Value="10"/><Scale Criterion="money" Value="-1"/></Scales></Unicriterion></MulticriteriaOptions></InferenceOptions>
</ProbModelXML>`

func TestSample(t *testing.T) {
	n, warnings := formattest.Read(t, pgmx.Read, sample)
	noYes := []string{"no", "yes"}
	or := &model.NoisyMax{Effects: [][]float64{{1, 0, .25, .75}}, Leak: []float64{.5, .5}}
	formattest.Variables(t, n,
		model.Variable{Name: "Ill", Position: &model.Point{X: 1, Y: 2}, States: noYes, Table: []float64{.5, .5}},
		model.Variable{Name: "Fever", States: noYes, Parents: []int{0}, NoisyMax: or},
		model.Variable{Name: "Treat", Kind: model.Decision, States: noYes, Parents: []int{1}},
		model.Variable{Name: "Cured", States: noYes, Parents: []int{2, 0}, Table: []float64{0, 1, 1, 0, 0, 1, .125, .875}},
		model.Variable{Name: "Health", Kind: model.Utility, Parents: []int{2, 3}, Table: []float64{10, 20, 30, 40}},
		model.Variable{Name: "Cost", Kind: model.Utility, Parents: []int{2}, Table: []float64{-1, -5}},
		model.Variable{Name: "All", Kind: model.Utility, Parents: []int{4, 5}, Combination: &model.Combination{}})
	formattest.Mentions(t, warnings)
	if n, _ = formattest.Read(t, pgmx.Read, strings.Replace(sample, "OR / MAX", "AND / MIN", 1)); !n.Variables[1].NoisyMax.FirstStrongest {
		t.Error("in a MIN the first state prevails")
	}
}

func TestFaults(t *testing.T) {
	faults := []formattest.Fault{
		{Old: "InfluenceDiagram", New: "DAN", Line: 2, Message: `type "DAN" are not supported`},
		{Old: `"Ill" type="finiteStates"`, New: `"Ill" type="numeric"`, Line: 3, Message: `"Ill" is of type "numeric"`},
		{Old: `role="chance"`, New: `role="chance" timeSlice="0"`, Line: 3, Message: "temporal"},
		{Old: `<Coordinates`, New: `<AlwaysObserved/><Coordinates`, Line: 3, Message: "<alwaysobserved>"},
		{Old: `x="1"`, New: `x="NaN"`, Line: 3, Message: "not a number"},
		{Old: `Criterion="years"`, New: `Criterion="days"`, Line: 7, Message: `"Health" has no scale`},
		{Old: `directed="true"`, New: `directed="false"`, Line: 10, Message: "undirected"},
		{Old: `</Link>`, New: `<Potential/></Link>`, Line: 10, Message: "link restrictions"},
		{Old: `"Uniform"`, New: `"Binomial"`, Line: 11, Message: `type "Binomial"`},
		{Old: "OR / MAX", New: "Tuning", Line: 12, Message: `"Tuning"`},
		{Old: `<State name="no" />`, New: ``, Line: 15, Message: "no branch for Ill=no"},
		{Old: `"Treat" />`, New: `"Fever"/>`, Line: 16, Message: `"Fever", which is not among its parents`},
		{Old: `<State name="no" />`, New: `<State name="yes"/>`, Line: 17, Message: "two branches for Ill=yes"},
		{Old: "1 2 3 4", New: "1 2 3", Line: 18, Message: "has 3 numbers and needs 4"},
		{Old: `"Sum"`, New: `"Product"`, Line: 20, Message: "scaled criteria"},
		{Old: "</ProbNet>", New: "</ProbNet><Policies><Potential/></Policies>", Line: 21, Message: "imposed policies"},
		{Old: "UNICRITERION", New: "COST_EFFECTIVENESS", Line: 22, Message: "COST_EFFECTIVENESS is not supported"},
	}
	for _, f := range faults {
		_ = codec.Refuses(t, strings.Replace(sample, f.Old, f.New, 1), f.Line, f.Message)
	}
}

var codec = fidelity.Codec{Read: pgmx.Read}

func TestLimitOnImpliedCells(t *testing.T) {
	const ill = `<Variable name="Ill"/>`
	if err := codec.Refuses(t, strings.Replace(sample, ill, strings.Repeat(ill, 25), 1), 11, `"Ill"`); !errors.Is(err, model.ErrLimit) {
		t.Errorf("got %v", err)
	}
}

func FuzzRead(f *testing.F) {
	formattest.Fuzz(f, pgmx.Read, native.WriteJSON, formattest.Native("json"), sample)
}
