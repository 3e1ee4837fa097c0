package dataset_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/dataset/internal/tabletest"
	"github.com/juncture/juncture/internal/lines"
	"github.com/juncture/juncture/internal/testnet"
	"github.com/juncture/juncture/model"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, text)
	w.Close()
	return packed.String()
}

func TestEveryWayToSaveATableReadsAlike(t *testing.T) {
	const clean = "id,smoke,xray\né 1,yes,no\n2,,yes\n"
	want := [][]string{{"id", "smoke", "xray"}, {"é 1", "yes", "no"}, {"2", "", "yes"}}
	replace := strings.ReplaceAll
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(replace(clean, ",", "\t"))
	must(t, err)
	for name, text := range map[string]string{
		"clean":             clean,
		"semicolons":        replace(clean, ",", ";"),
		"tabs":              replace(clean, ",", "\t"),
		"hint":              "sep=|\n" + replace(clean, ",", "|"),
		"CRLF":              replace(clean, "\n", "\r\n"),
		"CR":                replace(clean, "\n", "\r"),
		"no last newline":   strings.TrimSpace(clean),
		"byte-order mark":   "\ufeff" + clean,
		"UTF-16":            utf16,
		"gzip":              gzipped(clean),
		"padding":           replace(clean, ",", " ,\t"),
		"quotes":            `"id", "smoke" ,"xray"` + "\n" + `"é 1","yes","no"` + "\n" + `"2","","yes"`,
		"title":             "Patients, by ward\n\n" + replace(clean, ",", ";"),
		"padded title":      "Patients,,\n,,\n" + clean,
		"comment":           "# exported today, at noon\n" + clean,
		"blank lines":       "\n" + replace(clean, "\n", "\n \n"),
		"empty rows":        replace(clean, "\n", "\n,,\n"),
		"ending separators": replace(clean, "\n", ",\n"),
		"JSON lines":        `{"id":"\u00e9 1","smoke":"yes","xray":"no"}` + "\n\n" + `{ "xray": "yes", "id": 2, "smoke": null }`,
	} {
		for _, opt := range []dataset.Options{{}, {Model: testnet.Asia(), ByPosition: true}} {
			got, err := tabletest.Read(iotest.OneByteReader(strings.NewReader(text)), "cases", opt)
			if err != nil || !reflect.DeepEqual(got.Cells, want) {
				t.Errorf("%s, with a model %t: got %q, %v", name, opt.Model != nil, got.Cells, err)
			}
		}
	}
}

func TestAwkwardCells(t *testing.T) {
	for text, want := range map[string][]string{
		"a;b\n1,5;2,25\n":                     {"1,5", "2,25"},
		"a\n1,5\n2,5\n":                       {"1,5"},
		"a,b\n\"x,\r\n\"\"y\"\"\",\" z \"\n":  {"x,\n\"y\"", " z "},
		"a,b\n5\" nail,\"Big\" Jim\n":         {`5" nail`, `"Big" Jim`},
		"\"a;1\",b\nx;y;z,w\n":                {"x;y;z", "w"},
		"\"a\"\t\"b\"\n\"1\"\t\"x\"\t2\n":     {"1", "x", "2"},
		"a,b\n'=1+1,'quoted'\n":               {"=1+1", "'quoted'"},
		`{"a":[1,{"b":"]"}],"b":NaN,"c":1.0}`: {`[1,{"b":"]"}]`, "", "1.0"},
	} {
		if got, err := tabletest.Read(strings.NewReader(text), "cases", dataset.Options{}); err != nil || !slices.Equal(got.Cells[1], want) {
			t.Errorf("%q: got %q, %v", text, got.Cells, err)
		}
	}
}

func TestEmptyRowsAreCasesOnlyWherePositionMatters(t *testing.T) {
	for _, tc := range []struct {
		text       string
		byPosition bool
		lines      []int
		note       string
	}{
		{"smoke,xray\nyes,no\n,\n\nno,no\n,\n", true, []int{2, 3, 5}, "cases with nothing observed"},
		{"smoke,xray\nyes,no\n,\n\nno,no\n,\n", false, []int{2, 5}, "skipped: 3"},
		{"id,xray\n1,no\n,\n2,no\n", true, []int{2, 4}, "skipped: 1"},
		{"smoke\n\nyes\n\"\"\n\nno\n\n", true, []int{2, 3, 4, 5, 6}, "3, the first on line 2"},
	} {
		got, err := tabletest.Read(strings.NewReader(tc.text), "a.csv", dataset.Options{Model: testnet.Asia(), ByPosition: tc.byPosition})
		if err != nil || !slices.Equal(got.Lines, tc.lines) || !strings.Contains(got.Notes, tc.note) {
			t.Errorf("%q: got %+v, %v", tc.text, got, err)
		}
	}
}

func TestFaultsNameTheirPlaceAndCause(t *testing.T) {
	long := gzipped("a,b\n" + strings.Repeat("1,2\n", 99))
	for _, tc := range [][3]string{
		{"a.csv", "\n", "a.csv: the table is empty"},
		{"a.csv", "a,b\n\"1\n\",2\n3\n", "a.csv:4: the row has 1 fields, but the header names 2"},
		{"a.csv", "a,b\n1,2\n1,2\n1,2,5\n", "a.csv:4: the row has 3 fields"},
		{"a.csv", "a,b\n1,2\n1,\"2\n3,4\n", "a.csv:3: a quoted field is never closed"},
		{"a.csv", "a,b\n1,2\n\"1,\"x,2\n", "a.csv:3: text follows the quote"},
		{"a.csv", "a,b\n1,caf\xe9\n", "a.csv:2: the text is not UTF-8"},
		{"a.csv", "a,,b\n1,2,3\n", "a.csv:1: column 2 has no name"},
		{"a.csv.gz", long[:len(long)-6], "unexpected EOF"},
		{"a.jsonl", "{\"a\":1}\n{\"a\":1,\"a\":2}\n", `a.jsonl:2: the key "a" appears twice`},
		{"a.jsonl", "{\"a\":1}\n{\"a\":1\n", "a.jsonl:2: expected , or }"},
		{"a.json", `[{"a":1}]`, "a.json:1: this is a JSON array"},
		{"a.xls", "\xd0\xcf\x11\xe0", "old .xls format"},
		{"a.parquet", "PAR1", "must import the package dataset/parquet"},
	} {
		if _, err := tabletest.Read(strings.NewReader(tc[1]), tc[0], dataset.Options{}); err == nil || !strings.Contains(err.Error(), tc[2]) {
			t.Errorf("%q: got %v, want %s", tc[1], err, tc[2])
		}
	}
}

func TestLimits(t *testing.T) {
	for want, text := range map[error]string{
		dataset.ErrTooManyColumns: strings.Repeat("a,", dataset.MaxColumns+1),
		dataset.ErrCellTooLarge:   "a,b\n1," + strings.Repeat("x", dataset.MaxCellSize+1),
		lines.ErrTooLong:          strings.Repeat("x", lines.MaxLength+2),
	} {
		if _, err := tabletest.Read(strings.NewReader(text), "a.csv", dataset.Options{}); !errors.Is(err, want) || !errors.Is(err, model.ErrLimit) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestAPipeThatPausesGivesWhatItHas(t *testing.T) {
	from, to, err := os.Pipe()
	must(t, err)
	defer from.Close()
	defer to.Close()
	fmt.Fprint(to, "smoke,xray\nyes,no\nno,")
	r, err := dataset.NewReader(from, "pipe", dataset.Options{Model: testnet.Asia()})
	must(t, err)
	var block dataset.Block
	for _, want := range []string{"yes", "no"} {
		must(t, r.Read(&block, 100))
		if len(block.Lines) != 1 || block.Columns[0].Cell(0) != want {
			t.Fatalf("got %v, want one row with %s", block.Columns, want)
		}
		fmt.Fprint(to, "no\n")
	}
}

func readAll(ctx context.Context, text string, missing []string, maxBytes int64) (*dataset.Table, error) {
	r, err := dataset.NewReader(strings.NewReader(text), "data", dataset.Options{})
	if err != nil {
		return nil, err
	}
	return dataset.ReadAll(ctx, r, dataset.TableOptions{Missing: missing, MaxBytes: maxBytes})
}

func TestReadAllMergesBlocks(t *testing.T) {
	const rows, late = 10000, 5000
	var text strings.Builder
	cell := func(row, c int) string {
		return []string{fmt.Sprint("identifier ", row), []string{"x", "?", "y"}[row%3], fmt.Sprint(row % 300)}[c]
	}
	for row := range rows {
		if fmt.Fprintf(&text, `{"a":%q,"b":" %s"`, cell(row, 0), cell(row, 1)); row >= late {
			fmt.Fprintf(&text, `,"c":%s`, cell(row, 2))
		}
		text.WriteString("}\n")
	}
	table, err := readAll(t.Context(), text.String(), nil, 0)
	must(t, err)
	for c, values := range []int{rows, 2, 300} {
		if got := len(table.Columns[c].Values); got != values {
			t.Errorf("column %d has %d values, want %d", c, got, values)
		}
		for row := range rows {
			want := cell(row, c)
			if want == "?" || c == 2 && row < late {
				want = ""
			}
			if got := table.Columns[c].Cell(row); got != want {
				t.Fatalf("row %d, column %d: got %q, want %q", row, c, got, want)
			}
		}
	}
	if want := map[string]int{"?": rows / 3, "": late}; !maps.Equal(table.Gaps, want) {
		t.Errorf("gaps: got %v, want %v", table.Gaps, want)
	}

	if table, err := readAll(t.Context(), text.String(), []string{""}, 0); err != nil || table.Columns[1].Cell(1) != "?" {
		t.Errorf("? should be a value when only empty cells are missing: %v", err)
	}
	if _, err := readAll(t.Context(), text.String(), nil, 1<<16); !errors.Is(err, model.ErrLimit) {
		t.Errorf("with little memory: got %v", err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := readAll(cancelled, text.String(), nil, 0); !errors.Is(err, context.Canceled) {
		t.Errorf("when cancelled: got %v", err)
	}
}

func TestReadFindings(t *testing.T) {
	got, err := dataset.ReadFindings(strings.NewReader("State;Variable\nYES;Smoke\n?;xray\n"), "e.csv", testnet.Asia())
	if err != nil || !maps.Equal(got, map[string]string{"smoke": "yes"}) {
		t.Errorf("got %v, %v", got, err)
	}
	_, err = dataset.ReadFindings(strings.NewReader("variable,state\nsmoke,yes\nsmoke,no\n"), "e.csv", testnet.Asia())
	if want := `e.csv:3: "smoke" is given as both "yes" and "no"`; fmt.Sprint(err) != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func FuzzReader(f *testing.F) {
	for _, seed := range []string{"Title\n\nsmoke;b\r\nyes;\"x\n\"\"\"\n;\n", "sep=|\na|b\n1|2|\n", "smoke\n\nno\n", `{"a":[1],"b":"\n"}`, gzipped("a\tb\n'=1\t")} {
		f.Add([]byte(seed))
	}
	asia := testnet.Asia()
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, opt := range []dataset.Options{{}, {Model: asia, ByPosition: true}} {
			tabletest.Survive(t, data, "cases", opt)
		}
	})
}
