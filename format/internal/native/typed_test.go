package native_test

import (
	"strings"
	"testing"

	"github.com/juncture/juncture/format/internal/formattest"
)

const typed = `format: 1
variables:
  rain:
    states: [yes, no]
    table:
      yes: 0.125
      no: 0.875
  cover:
    kind: utility
    parents: [rain]
    table:
      yes: -1.5
      no: 1000
`

func TestCurlyQuotesInsideTextAreKept(t *testing.T) {
	for _, text := range []string{"“wet” or “dry”", "‘wet’ or ‘dry’", "“Wet” means 1 mm", "‘Ewa", "“wet’s” end’"} {
		if got := asYAML.Parse(t, typed+"comment: "+text).Comment; got != text {
			t.Errorf("got %s, want %s", got, text)
		}
	}
}

func TestModelsAsPeopleTypeThem(t *testing.T) {
	want := asYAML.Parse(t, typed)
	for _, edits := range [][]string{
		{"  ", "\t"},
		{": ", ":\u00a0", ", ", ",\u00a0"},
		{"format", "```yaml\nformat", "1000\n", "1000\n```\n"},
		{"  ", "\u00a0 "},
		{"0.125", "12.5%", "0.875", "87,5 %"},
		{"0.125", "0,125", "0.875", "7 / 8", "-1.5", "\u22121,5"},
		{"format", "Format", "variables", "VARIABLES", "states", "States", "kind: utility", "Kind: Utility"},
		{"[yes, no]", "[“yes”, ‘no’]", "[rain]", "[„rain“]"},
	} {
		formattest.Variables(t, asYAML.Parse(t, strings.NewReplacer(edits...).Replace(typed)), want.Variables...)
	}
	formattest.Faults(t, asYAML.Read, typed, []formattest.Fault{
		{Old: "[yes, no]", New: "[“yes, no”]", Line: 4, Message: "is not closed"},
		{Old: "1000", New: "1,000", Line: 13, Message: "decimals or thousands"},
		{Old: "1000", New: "1.000,5", Line: 13, Message: "expected a number"},
		{Old: "    states", New: "\tstates", Line: 4, Message: "not tabs"},
		{Old: "    kind", New: "    Kind: chance\n    kind", Line: 10, Message: "given twice"},
		{Old: "variables", New: "states", Line: 2, Message: `give a "kind"`},
	})
}
