// Package formattest holds the checks that the tests of the text formats share.
package formattest

import (
	"bytes"
	"errors"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/juncture/juncture/format"
	"github.com/juncture/juncture/model"
)

// A Reader is a format's Read function.
type Reader func(file string, data []byte) (*model.Network, []string, error)

// A Writer is a format's Write function.
type Writer func(w io.Writer, n *model.Network) ([]string, error)

// Read parses text that must be valid.
func Read(t testing.TB, read Reader, text string) (*model.Network, []string) {
	t.Helper()
	n, warnings, err := read("test", []byte(text))
	if err != nil {
		t.Fatalf("%v in:\n%.2000s", err, text)
	}
	return n, warnings
}

// Write returns the text of a model that the format must hold, and the notes.
func Write(t testing.TB, write Writer, n *model.Network) (string, []string) {
	t.Helper()
	var text strings.Builder
	notes, err := write(&text, n)
	if err != nil {
		t.Fatal(err)
	}
	return text.String(), notes
}

// Variables checks every field of the model's variables.
func Variables(t testing.TB, n *model.Network, want ...model.Variable) {
	t.Helper()
	if len(n.Variables) != len(want) {
		t.Fatalf("got %d variables, want %d", len(n.Variables), len(want))
	}
	for i, got := range n.Variables {
		if len(got.Parents) == 0 {
			got.Parents = want[i].Parents[:0:0]
		}
		if !reflect.DeepEqual(got, want[i]) {
			t.Errorf("variable %d:\n got %+v at %v\nwant %+v at %v", i, got, got.Position, want[i], want[i].Position)
		}
	}
}

// Mentions checks that there is one message for each of parts, which it contains.
func Mentions(t testing.TB, messages []string, parts ...string) {
	t.Helper()
	if !slices.EqualFunc(messages, parts, strings.Contains) {
		t.Errorf("got %q, want messages with %q", messages, parts)
	}
}

// SameTables checks that two models have the same arcs and, bit for bit, the same numbers.
func SameTables(t testing.TB, got, want *model.Network) {
	t.Helper()
	sameFactor := func(a, b model.Factor) bool {
		return slices.Equal(a.Scope, b.Scope) && slices.Equal(a.Values, b.Values)
	}
	if len(got.Variables) != len(want.Variables) || got.Markov != want.Markov || !slices.EqualFunc(got.Factors, want.Factors, sameFactor) {
		t.Fatal("the variables or the factors differ")
	}
	for v := range want.Variables {
		a, b := &got.Variables[v], &want.Variables[v]
		if a.Kind != b.Kind || len(a.States) != len(b.States) || !slices.Equal(a.Parents, b.Parents) {
			t.Fatalf("%q has another kind, other states or other parents", b.Name)
		}
		gotTable, _ := got.FullTable(v) // nil for a variable that has none
		wantTable, _ := want.FullTable(v)
		equal := func(x, y float64) bool { // a product of effects is rescaled when it is read
			return x == y || b.NoisyMax != nil && max(x-y, y-x) <= 1e-14*y
		}
		if !slices.EqualFunc(gotTable, wantTable, equal) {
			t.Fatalf("the table of %q differs", b.Name)
		}
	}
}

// A Fault is an edit that spoils a valid text, and the error that must result.
type Fault struct {
	Old, New string
	Line     int
	Message  string // a part of it
}

// Faults applies each fault to the text by itself, with each kind of line end.
func Faults(t *testing.T, read Reader, text string, faults []Fault) {
	t.Helper()
	for _, f := range faults {
		if !strings.Contains(text, f.Old) {
			t.Fatalf("the text has no %q", f.Old)
		}
		for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
			spoilt := strings.ReplaceAll(strings.Replace(text, f.Old, f.New, 1), "\n", lineEnd)
			_, _, err := read("test", []byte(spoilt))
			located, ok := errors.AsType[*model.SourceError](err)
			if !ok || located.File != "test" || located.Line != f.Line || !strings.Contains(err.Error(), f.Message) {
				t.Errorf("with %.60q and line ends %q: got %v, want line %d and %q", f.New, lineEnd, err, f.Line, f.Message)
				break
			}
		}
	}
}

// Fuzz checks that any text gives an error with a place, or a model that survives being written and read again.
func Fuzz(f *testing.F, read Reader, write Writer, reread Reader, seeds ...string) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		n, _, err := read("test", bytes.Clone(data))
		if err != nil {
			if located, ok := errors.AsType[*model.SourceError](err); !ok || located.Line > len(data)+1 {
				t.Fatalf("the error has no place in the file: %v", err)
			}
			return
		}
		text, _ := Write(t, write, n)
		again, _ := Read(t, reread, text)
		SameTables(t, again, n)
	})
}

// Native returns the Reader of the networks in "yaml" or "json".
func Native(name string) Reader {
	return func(file string, data []byte) (*model.Network, []string, error) {
		return format.Read(bytes.NewReader(data), file, name)
	}
}
