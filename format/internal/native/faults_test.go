package native_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/juncture/juncture/format/internal/yamltree"
	"github.com/juncture/juncture/model"
)

const lawn = `format: 1
variables:
  rain:
    states: [yes, no]
    table: [0.2, 0.8]
  lawn:
    states: [wet, dry]
    parents: [rain]
    table:
      yes: [0.9, 0.1]
      no: [0.3, 0.7]
`

func TestFaults(t *testing.T) {
	edit := func(from, to string) string { return strings.Replace(lawn, from, to, 1) }
	add := func(body string) string { return lawn + "  x: {" + body + "}\n" }
	noisy := func(body string) string { return add("states: [a, b], noisy_max: {" + body + "}") }
	for _, tc := range []struct {
		text  string
		line  int
		cause string
	}{
		{"# nothing\n", 0, "empty"},
		{"[1]", 1, "expected keys such as"},
		{edit("format: 1", ""), 0, `"format" is missing`},
		{edit("format: 1", "format: 2\nnew: key"), 1, "in format 2"},
		{lawn + "kind: tree", 12, "choose one of network, markov-network"},
		{"format: 1", 1, `"variables" is missing`},
		{lawn + "---\n" + lawn, 12, "second YAML document"},
		{lawn + "factors: []", 12, `"factors" is not for a network`},
		{edit("  rain", "\train"), 3, "indent with spaces"},
		{edit("0.8]", "0.8"), 6, "list that starts on line 5"},
		{edit("wet", "tremp\xe9"), 7, "not UTF-8"},
		{edit("wet", "w\x01t"), 7, "control characters"},
		{edit("wet", "!wet"), 7, "tag"},
		{edit("[wet, dry]", "&a [*a]"), 7, "inside the value"},
		{edit("parents", "Parent"), 8, `in variable "lawn": unknown key "Parent"; nearest: "parents"`},
		{lawn + "    table: uniform", 12, `"table" is given twice`},
		{edit("lawn", "rain"), 6, "declared twice"},
		{edit("[wet, dry]", "wet, dry"), 7, "expected a list of states"},
		{edit("[wet, dry]", "[wet, wet]"), 6, `"wet" twice`},
		{edit("[wet, dry]", "[]"), 6, "no states"},
		{edit("[rain]", "[rian]"), 8, `no variable is named "rian"; nearest: "rain"`},
		{edit("yes: ", "Yes: "), 10, `"rain" has no state "Yes"`},
		{edit("yes: ", "lawn=wet: "), 10, "in the order of the parents"},
		{edit("yes: ", "[yes]: "), 10, "one name as a key"},
		{edit("no: ", "rain=yes: "), 11, "the row for rain=yes is also on line 10"},
		{edit("      no: [0.3, 0.7]\n", ""), 9, "there is no row for rain=no"},
		{edit("0.3, 0.7", "0,3, 0,7"), 11, "decimals take a point"},
		{edit("0.3, 0.7", "0.3 0.7"), 11, "has 1 numbers and needs 2"},
		{edit("0.7", "0.6"), 11, "P(lawn | rain=no) sums to 0.9"},
		{edit("0.7", "70 pc"), 11, `expected a number, found "70 pc"`},
		{edit("0.7", ".nan"), 11, "expected a number"},
		{edit("0.7", "0x1p0"), 11, "expected a number"},
		{edit("0.7", "0.7 1"), 11, "expected a number"},
		{edit("0.7", "1e-400"), 11, "outside the range"},
		{edit("0.7", "1/0"), 11, "a fraction"},
		{edit("0.7", "1/"), 11, "expected a number"},
		{edit("[0.3, 0.7]", "0.3"), 11, "a row of probabilities"},
		{edit("[0.3, 0.7]", "{wet: 1, wet: 1}"), 11, `"wet" twice`},
		{edit("      no: [0.3, 0.7]", "    default: [1, 1]"), 11, "sums to 2"},
		{edit("[0.2, 0.8]", "uniform\n    parents: [lawn]"), 5, "cycle"},
		{add("states: [a]"), 12, "is missing"},
		{add("states: [a], parents: [rain], table: [1]"), 12, `the states of "rain" as keys, found a list`},
		{add("states: [a], table: [1], function: a"), 12, "not both"},
		{add("states: [a], function: b"), 12, `"x" has no state "b"`},
		{add("states: [a], function: a, counts: 1"), 12, `cannot have "counts"`},
		{add("states: [a], table: [1], position: [1]"), 12, "needs 2"},
		{add("kind: decision, states: [a], table: [1]"), 12, `a decision variable cannot have "table"`},
		{add("kind: decision, states: [a], allowed: []"), 12, "no allowed option"},
		{add("kind: utility, sum: [rain]"), 12, `"rain" is not a utility`},
		{add("kind: utility, parents: [x], table: 1"), 12, `"x" is a utility`},
		{add("kind: utility, parents: [rain], sum: [rain]"), 12, `leave out "parents"`},
		{noisy("causes: {}"), 12, `"strongest" is missing`},
		{noisy("strongest: a, causes: {rain: {yes: 80}}"), 12, "from 0 to 1"},
		{noisy("strongest: a, causes: {rain: 0.8}"), 12, `the states of "rain" as keys`},
		{noisy("strongest: a, causes: {rain: {}, rain: {}}"), 12, "listed twice"},
		{add("states: [a, b, c], noisy_max: {strongest: b, causes: {}}"), 12, "the first or the last"},
		{lawn + "previous: {lawn: rain}", 12, "same states"},
		{lawn + "decision_order: [rain]", 12, "not a decision"},
		{lawn + "kind: markov-network", 5, `a Markov network cannot have "table"`},
		{"format: 1\nkind: markov-network\nvariables: {a: {states: [x]}}\nfactors:\n- scope: [a]", 5, `in factor 1: "table" is missing`},
	} {
		_ = asYAML.Refuses(t, tc.text, tc.line, tc.cause)
	}
	_ = asJSON.Refuses(t, "", 1, "not valid JSON")
	_ = asJSON.Refuses(t, "{\n\"format\": 1,\n}", 3, "not valid JSON")
	_ = asJSON.Refuses(t, "{\n\"format\": 1,\n\"variable\": {}}", 3, `nearest: "variables"`)
}

func TestLimits(t *testing.T) {
	deep := strings.Repeat("[", yamltree.MaxDepth+2) + strings.Repeat("]", yamltree.MaxDepth+2)
	var doubling strings.Builder
	doubling.WriteString("[&a0 x")
	for i := range 60 {
		fmt.Fprintf(&doubling, ", &a%d [*a%d, *a%[2]d]", i+1, i)
	}
	implied := func(parents int) string {
		return lawn + "  x: {states: [a, b], table: uniform, parents: [rain" + strings.Repeat(", rain", parents-1) + "]}"
	}
	for _, err := range []error{
		asYAML.Refuses(t, deep, 1, "nested"),
		asJSON.Refuses(t, deep, 1, "nested"),
		asYAML.Refuses(t, doubling.String()+"]", 1, "aliases"),
		asYAML.Refuses(t, strings.Repeat(",", yamltree.MaxMarks+1), 0, "values"),
		asYAML.Refuses(t, implied(25), 12, "does not list"),
		asYAML.Refuses(t, implied(100), 12, "cells"),
	} {
		if !errors.Is(err, model.ErrLimit) {
			t.Errorf("%v is not a limit", err)
		}
	}
}
