package rename

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/juncture/juncture/model"
)

func TestUniqueKeepsLegalNamesAndAvoidsCollisions(t *testing.T) {
	got := Unique([]string{"a b", "a_b", "a-b", "a_b_2", "7", "", "é", "<5", ">=5", "-1", "+1"}, Identifier)
	want := []string{"a_b_3", "a_b", "a_b_4", "a_b_2", "x7", "x", "e", "lt_5", "ge_5", "minus_1", "x_plus1"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestManyRenamingsAreSummedUp(t *testing.T) {
	n := new(model.Network)
	for v := range 100 {
		n.Variables = append(n.Variables, model.Variable{Name: strconv.Itoa(v)})
	}
	notes := Network(n, Identifier, nil).Notes
	if len(notes) != mostNotes+1 || !strings.HasPrefix(notes[mostNotes], "95 more") {
		t.Errorf("the notes are %q", notes)
	}
}
