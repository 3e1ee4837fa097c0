package native_test

import (
	"fmt"
	"strings"
	"testing"
)

const door = `format: 1
kind: pomdp
discount: 0.9
states:
  free: {actions: {try: free, go: {next: through, reward: 10}}}
  locked: {actions: {try: locked, go: {next: locked, cost: 20}}}
  through: {actions: {try: through, go: through}}
observations:
  try:
    free: {quiet: 0.9, rattle: 0.1}
    locked: {rattle: 0.8, quiet: 0.2}
    through: rattle
  go: quiet
views:
  outside: [free, locked]
  inside: [through]
`

func TestHiddenProcess(t *testing.T) {
	_, m, warnings, err := process("door", []byte(door))
	if err != nil || warnings != nil {
		t.Fatal(err, warnings)
	}
	got := fmt.Sprintf("%.2g %v %v %v %v %v", m.Start, m.Reward, m.SeenRow, m.Seen, m.SeenProbability, m.View)
	if want := "[0.33 0.33 0.33] [0 10 0 -20 0 0] [0 2 3 5 6 7 8] [0 1 0 0 1 0 1 0] [0.9 0.1 1 0.2 0.8 1 1 1] [0 0 1]"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestFaultsOfAHiddenProcess(t *testing.T) {
	for _, tc := range [][3]string{
		{"  go: quiet\n", "", `door:8: the observations after "go" are missing`},
		{"go: quiet", "og: quiet", `door:13: no action is named "og"`},
		{"go: quiet", "try: quiet", `door:13: the action "try" is given twice`},
		{"    through: rattle\n", "", `after "try" leads to "through" is missing`},
		{"quiet: 0.9", "quiet: 0.5", `door:10: the distribution of observations after "try" leads to "free" sums to 0.6`},
		{"quiet: 0.9, rattle: 0.1", "quiet: 1.1, rattle: -0.1", "negative entry"},
		{"rattle: 0.1", "quiet: 0.1", `the observation "quiet" is given twice`},
		{"try: through, ", "", `state "through" has no transitions for action "try"`},
		{"[through]", "[]", `the state "through" is in no view`},
		{"[through]", "[through, free]", `door:16: in "views": the state "free" is listed twice`},
	} {
		_, _, _, err := process("door", []byte(strings.Replace(door, tc[0], tc[1], 1)))
		if err == nil || !strings.Contains(err.Error(), tc[2]) {
			t.Errorf("with %q: got %v, want %s", tc[1], err, tc[2])
		}
	}
}
