package yamltree

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/juncture/juncture/format/internal/lex"
)

func show(n *Node) string {
	if IsScalar(n) {
		return fmt.Sprintf("%d%q", n.line, n.Value)
	}
	var items []string
	for _, item := range n.items() {
		items = append(items, show(&item))
	}
	return fmt.Sprint(n.line, IsList(n), items)
}

func scalars(n *Node) (texts []string) {
	if IsScalar(n) {
		return []string{n.Value}
	}
	for _, item := range n.items() {
		texts = append(texts, scalars(&item)...)
	}
	return texts
}

func jsonScalars(text string) (texts []string) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		if token == nil {
			texts = append(texts, "")
		} else if _, isBracket := token.(json.Delim); !isBracket {
			texts = append(texts, fmt.Sprint(token))
		}
	}
	return texts
}

var scanned = []string{
	"# c\na: 1 # d\r\nb:\n  c=d: [0.5, 1e-3]\n  \"e\\n\": {f g: [h, 'i'], é: -1}\n  j:\nk:\n- l: 1\n  m:\n    - 2\n- - n\n- [o,\n p]\n",
	"a:\n  - b\n  - c: d\n",
}

func TestTheScannerTakesWhatProgramsWrite(t *testing.T) {
	for _, text := range scanned {
		if root, _ := scan(text, false); root == nil {
			t.Errorf("it gave up on %q", text)
		}
	}
}

func FuzzScannerAgreesWithTheLibraries(f *testing.F) {
	for _, text := range append(scanned, "{\"a\"\t: [1, 2, -3E2, null, true],\r\"\\ud83d\\ude00\": {}, \"b\": []}") {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		d := &Document{Scanner: lex.New("", []byte(text), lex.Syntax{})}
		if !utf8.ValidString(text) || d.Err() != nil {
			return
		}
		if root, _ := scan(text, true); root == nil && json.Valid([]byte(text)) && len(text) < MaxDepth {
			t.Error("valid JSON is refused")
		} else if root != nil && json.Valid([]byte(text)) {
			if got, want := scalars(root), jsonScalars(text); !slices.Equal(got, want) {
				t.Errorf("got %q, want %q", got, want)
			}
		}
		if got, _ := scan(text, false); got != nil {
			if want := d.decode([]byte(text)); d.Err() == nil && show(got) != show(want) {
				t.Errorf("got  %s\nwant %s", show(got), show(want))
			}
		}
	})
}
