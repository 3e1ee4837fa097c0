package dataset

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/juncture/juncture/dataset/internal/header"
	"github.com/juncture/juncture/model"
)

const separators = ",;\t"

// An expectation is what the caller knows of a table before it is opened.
type expectation struct {
	header.Request
	keepPadding bool // some name starts or ends with a space
}

func expectColumns(names []string) expectation {
	index := &nameIndex{names: names, tiers: columnTiers}
	return expectation{Request: header.Request{Known: func(name string) bool { return len(index.find(name)) > 0 }}}
}

func expectModel(n *model.Network) expectation {
	if n == nil {
		return expectColumns(nil)
	}
	want := expectColumns(variableNames(n))
	want.KeepTotals = slices.ContainsFunc(n.Variables, func(v model.Variable) bool {
		return slices.ContainsFunc(v.States, func(state string) bool { return header.IsTotal([]byte(state)) })
	})
	padded := func(name string) bool { return name != strings.TrimSpace(name) }
	want.keepPadding = slices.ContainsFunc(n.Variables, func(v model.Variable) bool {
		return padded(v.Name) || slices.ContainsFunc(v.States, padded)
	})
	return want
}

// inLine reports whether a line has a field with a known name.
func (e expectation) inLine(line []byte) bool {
	isMark := func(c rune) bool { return strings.ContainsRune(separators+`"`, c) }
	return slices.ContainsFunc(strings.FieldsFunc(string(line), isMark), e.Known)
}

// A layout is one way to read the start of a delimited file.
type layout struct {
	dialect
	header.Header
	firstLine, lastLine int        // of the header
	mostFields          int        // in a row, counting empty ones after the last column
	regular             int        // how many lines of the sample are in rows as long as the header
	body                [][][]byte // the sample's rows below the header
	fault               error
}

// findLayout chooses the separator and the header that fit the first lines best.
func findLayout(sample [][]byte, want expectation) (layout, error) {
	candidates := separators
	if len(sample) > 0 {
		// Excel's hint, which gains empty cells when the file is saved again.
		hint, ok := bytes.CutPrefix(bytes.ToLower(bytes.Trim(sample[0], `" `)), []byte("sep="))
		if ok && len(hint) > 0 && hint[0] != '"' && len(bytes.Trim(hint, string(hint[:1]))) == 0 {
			candidates, sample[0] = string(hint[:1]), nil
		}
	}
	var layouts []layout
	for _, separator := range []byte(candidates) {
		layouts = append(layouts, tryLayout(sample, dialect{separator, want.keepPadding}, want.Known))
	}
	best := slices.MaxFunc(layouts, func(a, b layout) int {
		return cmp.Or(a.Known-b.Known, min(a.mostFields, 2)-min(b.mostFields, 2), a.regular-b.regular, len(a.Names)-len(b.Names))
	})
	for _, tried := range layouts {
		if errors.Is(tried.fault, model.ErrLimit) {
			return tried, tried.fault
		}
	}
	return best, best.fault
}

func tryLayout(sample [][]byte, d dialect, known func(string) bool) layout {
	var rows [][][]byte
	var spans [][2]int // the first and last line of each row
	for next := 0; next < len(sample); {
		first := next
		for inQuotes := false; next < len(sample) && (inQuotes || next == first); next++ {
			inQuotes = d.endsInQuotes(sample[next], inQuotes)
		}
		cells, err := d.split(nil, bytes.Join(sample[first:next], []byte{'\n'}))
		if err != nil && len(rows) == 0 {
			return layout{firstLine: first + 1, fault: err}
		}
		if err == nil && !allBlank(cells) {
			rows, spans = append(rows, cells), append(spans, [2]int{first + 1, next})
		}
	}
	if len(rows) == 0 {
		return layout{fault: header.ErrNone}
	}
	l := layout{dialect: d, Header: header.Find(rows, known)}
	l.firstLine, l.lastLine = spans[l.Row][0], spans[l.Row][1]
	l.mostFields = len(rows[l.Row])
	body := rows[l.Row+1:]
	if len(body) > 0 && len(body[0]) > l.mostFields && allBlank(body[0][l.mostFields:]) {
		l.mostFields = len(body[0]) // some programs end each row, but not the header, with a separator
	} else if len(body) > 0 && len(body[0]) == l.mostFields+1 && isRowName(sample[spans[l.Row+1][0]-1], body[0][0]) {
		l.Names, l.mostFields = slices.Insert(l.Names, 0, ""), l.mostFields+1
	}
	for i, row := range body {
		if span := spans[l.Row+1+i]; len(row) == l.mostFields {
			l.regular += span[1] - span[0] + 1
		}
	}
	l.body, l.fault = body, l.Check(rows)
	if names := strings.Join(l.Names, ""); !utf8.ValidString(names) || strings.ContainsRune(names, 0) {
		l.fault = errNotUTF8
	}
	return l
}

// isRowName reports whether a line starts with a row's number in quotes. R's write.table
// puts one there, and gives it no place in the header.
func isRowName(line, first []byte) bool {
	return bytes.HasPrefix(line, []byte{'"'}) && len(first) > 0 && len(bytes.Trim(first, "0123456789")) == 0
}
