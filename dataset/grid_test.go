package dataset

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestMarksAreFoundAlikeByBothTwins(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		text, rare := make([]byte, markChunk*rng.IntN(6)), 1+rng.IntN(9)
		var want []uint32
		for i := range text {
			if text[i] = ',' + byte(rng.IntN(rare))*64; text[i] == ',' {
				want = append(want, uint32(i+1))
			}
		}
		for _, find := range []func([]uint32, []byte, byte) int{findMarks, findMarksGo} {
			places := make([]uint32, len(want)+markChunk)
			if got := places[:find(places, text, ',')]; !slices.Equal(got, want) {
				t.Fatalf("got %v, want %v", got, want)
			}
			if clear(places); find(places[:markChunk-1], text, ',') != 0 || places[markChunk-1] != 0 {
				t.Fatal("places were written without room for a chunk")
			}
		}
	}
}

func TestTheGridAgreesWithSplittingEachRow(t *testing.T) {
	rng, b, decoded := rand.New(rand.NewPCG(3, 4)), new(Block), 0
	pieces := []string{"", "a", "a", " ", "\t", "é", `"a"`, `"a""b"`, `"`, `"a,b"`, "'=1", "\x00", "12345678", "12345678x12345678", "12345678y12345678"}
	for range 5000 {
		d := dialect{separator: ',', keepPadding: rng.IntN(4) == 0}
		b.reset()
		for line := range 3 {
			cell := func() string { return pieces[rng.IntN(len(pieces))] + pieces[rng.IntN(len(pieces))] }
			b.add([]byte(strings.Join([]string{cell(), cell()}[rng.IntN(9)/8:], ",")), line, 2, ',')
		}
		b.widen(2, 0)
		if b.reserve(); !b.grid.decode(b, d) {
			continue
		}
		b.finish(0)
		decoded++
		for row := range b.Lines {
			want, err := d.split(nil, bytes.Clone(b.Text(row)))
			if err != nil || len(want) != 2 || b.Columns[0].Cell(row) != string(want[0]) || b.Columns[1].Cell(row) != string(want[1]) {
				t.Fatalf("%q gives %q and %q, want %q, %v", b.Text(row), b.Columns[0].Cell(row), b.Columns[1].Cell(row), want, err)
			}
		}
	}
	if decoded < 500 {
		t.Errorf("only %d blocks were grids", decoded)
	}
}
