package cassandra_test

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/juncture/juncture/format/internal/cassandra"
	"github.com/juncture/juncture/format/internal/formattest"
	"github.com/juncture/juncture/model"
)

const lamp = `discount: 0.9
values: cost
states: a b c
actions: stay move
observations: dark light
start exclude: c
T: * : * : * 0.0
T: stay
identity
T: move : *
0.2 0.5 0.3
T: move : 2 reset
T: move : b : a 0
T: move : b : b 0.7 # replaces 0.5
O: * uniform
O: * : b
0.25 0.75
R: * : * : * : * 1
R: move : * : c : * 4
R: * : * : b : light 5
R: stay : a : a
-2 4
`

func same[T comparable](t *testing.T, what string, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestLaterEntriesReplaceEarlierOnes(t *testing.T) {
	m, hidden, warnings, err := cassandra.Read("lamp", []byte(lamp), cassandra.MaxImplied)
	if err != nil || warnings != nil {
		t.Fatal(err, warnings)
	}
	same(t, "start", m.Start, 0.5, 0.5, 0)
	same(t, "rows", m.Row, 0, 1, 4, 5, 7, 8, 10)
	same(t, "next", m.Next, 0, 0, 1, 2, 1, 1, 2, 2, 0, 1)
	same(t, "probability", m.Probability, 1, 0.2, 0.5, 0.3, 1, 0.7, 0.3, 1, 0.5, 0.5)
	same(t, "paid", m.Paid, -1, -1, -4, -4, -4, -4, -4, -1, -1, -4)
	same(t, "paid by observation", hidden.SeenPaid[0], 2, -4)
	_, p := hidden.Sights(1, 1)
	same(t, "sights", p, 0.25, 0.75)
	if !(math.Abs(m.Reward[1]+3.4) < 1e-15) {
		t.Errorf("moving from a gains %g", m.Reward[1])
	}
}

func TestFormsOfAnMDP(t *testing.T) {
	for start, want := range map[string][]float64{
		"": {0.5, 0.5}, "start: uniform": {0.5, 0.5}, "start: 1": {0, 1}, "start: 1 0": {1, 0}, "start: 2nd": {0, 1}, "start include: 1st": {1, 0},
	} {
		m, hidden, _, err := cassandra.Read("", []byte("states: 1st 2nd actions: 2 "+start+" T:* identity R:0 1 2 3 4 R:1:0 5 6 R:1:1:*:* 7"), cassandra.MaxImplied)
		if err != nil || hidden != nil {
			t.Fatal(start, err)
		}
		same(t, start, m.Start, want...)
		same(t, "rewards", m.Reward, 1, 5, 4, 7)
	}
}

func TestFaults(t *testing.T) {
	read := func(file string, data []byte) (*model.Network, []string, error) {
		_, _, warnings, err := cassandra.Read(file, data, cassandra.MaxImplied)
		return nil, warnings, err
	}
	formattest.Faults(t, read, lamp, []formattest.Fault{
		{Old: "0.9", New: "1.5", Line: 1, Message: "at most 1"},
		{Old: "a b c", New: "a b a", Line: 3, Message: "declared twice"},
		{Old: "exclude: c", New: "exclude: a b c", Line: 6, Message: "no state"},
		{Old: "T: stay", New: "T: sty", Line: 8, Message: `nearest: "stay"`},
		{Old: "0.2 0.5 0.3", New: "0.2 0.5", Line: 11, Message: "has 2 numbers and needs 3"},
		{Old: "0.2 0.5 0.3", New: "0.2 0.5 0.3 0", Line: 11, Message: "more numbers"},
		{Old: "move : 2", New: "move : 3", Line: 12, Message: "from 0 to 2"},
		{Old: "b 0.7", New: "b 0.6", Line: 14, Message: `"move" in state "b" sums to 0.9`},
		{Old: "O: * uniform", New: "O: stay uniform", Message: `observations of action "move" in state "a"`},
		{Old: "0.25 0.75", New: "-0.25 1.25", Line: 17, Message: "negative"},
	})
	for _, text := range []string{"states: 99999999999999999999", "states: 100000 actions: 2 T: * uniform"} {
		if _, _, err := read("", []byte(text)); !errors.Is(err, model.ErrLimit) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestCorpus(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(os.Getenv("JUNCTURE_CORPUS"), "pomdp", "*mdp"))
	if len(files) == 0 {
		t.Skip("JUNCTURE_CORPUS does not name the corpus")
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		if _, hidden, _, err := cassandra.Read(file, data, cassandra.MaxImplied); err != nil || (hidden != nil) != strings.HasSuffix(file, ".pomdp") {
			t.Errorf("%s: %v", file, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(lamp)
	f.Add("states: 2 actions: 1 start: 1 T: 0 0 1 1 0 R: 0 : 1 2 3")
	f.Fuzz(func(t *testing.T, text string) {
		m, _, _, err := cassandra.Read("file", []byte(text), cassandra.MaxImplied)
		if err != nil && !errors.As(err, new(*model.SourceError)) || err == nil && len(m.Action) != m.States.Len()*m.Actions.Len() {
			t.Fatal(err)
		}
	})
}
