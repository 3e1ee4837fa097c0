package service

import (
	"archive/zip"
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	_ "github.com/juncture/juncture/dataset/parquet"
	_ "github.com/juncture/juncture/dataset/xlsx"
	"github.com/juncture/juncture/internal/testnet"
)

// packedTables returns a case of asia in each packed format, with a text of so many bytes beside it.
func packedTables(t *testing.T, size int) map[string][]byte {
	type row struct {
		Smoke string `parquet:"smoke"`
		Note  string `parquet:"note"`
	}
	var columns, book bytes.Buffer
	note := strings.Repeat("a", size)
	if err := parquet.Write(&columns, []row{{"yes", note}}, parquet.Compression(&parquet.Gzip)); err != nil {
		t.Fatal(err)
	}
	archive := zip.NewWriter(&book)
	for name, text := range map[string]string{
		"_rels/.rels":         `<R><Relationship Type="officeDocument" Target="book.xml"/></R>`,
		"_rels/book.xml.rels": `<R><Relationship Id="1" Type="worksheet" Target="sheet.xml"/><Relationship Type="sharedStrings" Target="text.xml"/></R>`,
		"book.xml":            `<workbook><sheets><sheet name="cases" id="1"/></sheets></workbook>`,
		"text.xml":            `<sst><si><t>smoke</t></si><si><t>yes</t></si><si><t>` + note + `</t></si></sst>`,
		"sheet.xml":           `<worksheet><sheetData><row><c t="s"><v>0</v></c></row><row><c t="s"><v>1</v></c></row></sheetData></worksheet>`,
	} {
		part, _ := archive.Create(name)
		fmt.Fprint(part, text)
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return map[string][]byte{"parquet": columns.Bytes(), "xlsx": book.Bytes()}
}

func TestUnpackingKeepsToTheBudget(t *testing.T) {
	s := start(t, Options{Memory: 8 << 20, Patience: time.Second})
	s.hold(t, "asia", testnet.Asia())
	large := packedTables(t, 2<<20)
	for format, small := range packedTables(t, 10) {
		request := `{"file": "cases.` + format + `"}`
		if _, err := s.do(t.Context(), operation("predict"), "asia", request, small); err != nil {
			t.Error(err)
		}
		for _, op := range []string{"predict", "load"} {
			_, err := s.do(t.Context(), operation(op), "asia", request, large[format])
			wantCode(t, err, Limit)
		}
	}
	if s.Load().WorkBytes != 0 || len(s.parsing) != 0 {
		t.Errorf("afterwards: %+v, and %d models being read", s.Load(), len(s.parsing))
	}
}

func TestImpliedTransitionsKeepToTheBudget(t *testing.T) {
	s := start(t, Options{Memory: 32 << 20, Patience: time.Second})
	load := func(states int) error {
		text := fmt.Appendf(nil, "discount: 0.9\nvalues: reward\nstates: %d\nactions: 1\nT: *\nuniform\n", states)
		_, err := s.do(t.Context(), operation("check"), "", `{"format": "mdp"}`, text)
		return err
	}
	if err := load(200); err != nil {
		t.Error(err)
	}
	wantCode(t, load(2000), Limit)
}

func TestModelsAreReadOneAtATime(t *testing.T) {
	s := start(t, Options{Memory: 64 << 20, Patience: 20 * time.Millisecond})
	first := s.NewCall(nil)
	defer first.Close()
	leave, err := first.admitModel(t.Context(), "first", "bif", nil)
	if err != nil || s.Load().WorkBytes == 0 {
		t.Fatalf("%v, and %+v", err, s.Load())
	}
	_, err = s.do(t.Context(), operation("load"), "", `{"example": "asia.bif"}`, nil)
	wantCode(t, err, Busy)
	leave()
	if _, err = s.do(t.Context(), operation("load"), "", `{"example": "asia.bif"}`, nil); err != nil {
		t.Error(err)
	}
}
