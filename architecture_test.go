package juncture_test

import (
	"cmp"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// The table of packages in docs/architecture.md has each public one, and imports run up it.
func TestImportsRunOneWay(t *testing.T) {
	const module = "github.com/juncture/juncture"
	page, err := os.ReadFile("docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	rows := map[string]int{}
	for row, cell := range regexp.MustCompile("(?m)^\\| `[^|]*").FindAllString(string(page), -1) {
		for _, name := range regexp.MustCompile("`(.*?)`").FindAllStringSubmatch(cell, -1) {
			rows[name[1]] = row
		}
	}
	list, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(list)) {
		var names []string
		for path := range strings.FieldsSeq(line) {
			if rest, own := strings.CutPrefix(path, module); own {
				names = append(names, cmp.Or(strings.TrimPrefix(rest, "/"), "juncture"))
			}
		}
		row, listed := rows[names[0]]
		if !listed && !strings.Contains(names[0], "/") && names[0] != "bench" && names[0] != "examples" {
			t.Errorf("%s has no row", names[0])
		}
		for _, used := range names[1:] {
			if its, known := rows[used]; listed && known && its >= row {
				t.Errorf("%s depends on %s, which is not above it", names[0], used)
			}
		}
	}
}
