package pomdpx_test

import (
	_ "embed"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/juncture/juncture/format"
	"github.com/juncture/juncture/format/internal/pomdpx"
	"github.com/juncture/juncture/internal/testnet"
	"github.com/juncture/juncture/model"
	"github.com/juncture/juncture/pomdp"
)

//go:embed testdata/door.pomdpx
var door string

// describe has a line for each state and action.
func describe(m *pomdp.Model) (lines []string) {
	for c, reward := range m.Reward {
		s, a := c/m.Actions.Len(), c%m.Actions.Len()
		seen, chances := m.Sights(a, s)
		lines = append(lines, fmt.Sprint(m.States.Name(s), " ", m.Actions.Name(a), " ", m.Start[s],
			m.Next[m.Row[c]:m.Row[c+1]], m.Probability[m.Row[c]:m.Row[c+1]], reward, seen, chances))
	}
	return lines
}

func TestTablesAndDiagramsAreMultipliedOut(t *testing.T) {
	_, m, warnings, err := pomdpx.Read("door.pomdpx", []byte(door), pomdpx.MaxImplied)
	if err != nil || warnings != nil {
		t.Fatal(err, warnings)
	}
	want := []string{
		"s0,free try 0.5 [0] [1] -2 [0 1] [0.875 0.125]",
		"s0,free go 0.5 [2 3] [0.75 0.25] 19 [0] [1]",
		"s0,locked try 0.5 [1] [1] -7 [0 1] [0.25 0.75]",
		"s0,locked go 0.5 [1] [1] -1 [0] [1]",
		"s1,free try 0 [2 3] [0.75 0.25] -3.25 [0 1] [0.875 0.125]",
		"s1,free go 0 [2 3] [0.75 0.25] -1 [0] [1]",
		"s1,locked try 0 [3] [1] -7 [0 1] [0.25 0.75]",
		"s1,locked go 0 [3] [1] -1 [0] [1]",
	}
	if got := describe(m); !reflect.DeepEqual(got, want) || fmt.Sprint(m.View, m.Discount) != "[0 0 1 1] 0.9" {
		t.Errorf("got\n%s\nwith the views %v", strings.Join(got, "\n"), m.View)
	}
}

func TestTigerIsTheSameInBothFormats(t *testing.T) {
	var both [2][]string
	for i, name := range []string{"tiger.pomdp", "tiger.pomdpx"} {
		p, err := format.ReadDocumentFile(t.Context(), testnet.Corpus(t, "pomdp", name), format.ReadOptions{})
		if err != nil {
			t.Fatal(err)
		}
		both[i] = describe(p.POMDP)
	}
	if !reflect.DeepEqual(both[0], both[1]) {
		t.Errorf("%q\n%q", both[0], both[1])
	}
}

func TestFaultsAreLocated(t *testing.T) {
	for _, tc := range [][3]string{
		{"0.9<", "1.5<", ":4: the discount must be"},
		{"free locked</V", "free free</V", `:6: the value "free" is listed twice`},
		{">2<", ">99999999<", ":7: a limit would be passed"},
		{">2<", ">30000<", "a limit would be passed"},
		{`"true"`, `"yes"`, ":7: fullyObs must be true or false"},
		{"s1 free *", "s1 fre *", `:25: in "door_0", no value is named "fre"`},
		{"s1 free *", "s1 free", ":25: this <Instance> of \"door_1\" has 2 values and needs 3"},
		{"* - -", "- - -", `:24: "identity" needs`},
		{">0.75<", ">0.5<", ":22: P(door_1 | room_1=s1, door_0=free) sums to 0.75"},
		{">1 0<", ">1 0 0<", ":46: this entry of \"sound\" has 3 numbers and needs 2"},
		{">1 0<", "><", ":46: this entry of \"sound\" has 0 numbers and needs 2"},
		{"act door_1", "act door_0", `:44: "door_0" cannot be in this <parent>`},
		{"act room_0 door_0", "act room_0 door_0 door_1", "depends on itself"},
		{`type="persistent" var="room_1"`, `type="template" idref="stay"`, ":39: a template includes itself"},
		{`type="TBL"`, `type="CONT"`, `:23: a <Parameter> of type "CONT" is not supported`},
		{"<Var>door_1", "<Var>door_2", `:22: no variable is named "door_2"`},
		{"<RewardVar", `<ObsVar vname="smell"><NumValues>2</NumValues></ObsVar><RewardVar`, `"smell" has no <CondProb>`},
	} {
		_, _, _, err := pomdpx.Read("door.pomdpx", []byte(strings.Replace(door, tc[0], tc[1], 1)), pomdpx.MaxImplied)
		if err == nil || !strings.Contains(err.Error(), tc[2]) {
			t.Errorf("with %s: got %v, want %s", tc[1], err, tc[2])
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(door)
	f.Fuzz(func(t *testing.T, text string) {
		_, m, _, err := pomdpx.Read("f", []byte(text), pomdpx.MaxImplied)
		if _, located := errors.AsType[*model.SourceError](err); located == (m != nil) {
			t.Errorf("got %v and %v", m, err)
		}
	})
}
