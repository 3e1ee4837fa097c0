package dataset

import (
	"bytes"
	"errors"
)

var (
	errUnclosedQuote = errors.New("a quoted field is never closed")
	errAfterQuote    = errors.New(`text follows the quote that closes a field: inside quotes, write " as ""`)
)

// A dialect tells how a delimited record is split into fields.
type dialect struct {
	separator   byte
	keepPadding bool
}

// split appends the fields of a record to cells. It may overwrite the record, to remove quotes.
func (d dialect) split(cells [][]byte, record []byte) ([][]byte, error) {
	if len(record) >= MaxColumns && bytes.Count(record, []byte{d.separator}) >= MaxColumns {
		return nil, ErrTooManyColumns
	}
	if bytes.IndexByte(record, '"') >= 0 {
		return d.splitQuoted(cells, record)
	}
	cells = d.splitPlain(cells, record)
	if bytes.IndexByte(record, ' ') >= 0 || bytes.IndexByte(record, '\'') >= 0 ||
		d.separator != '\t' && bytes.IndexByte(record, '\t') >= 0 {
		for i, cell := range cells {
			cells[i] = unguard(d.trim(cell))
		}
	}
	return cells, nil
}

func (d dialect) splitPlain(cells [][]byte, record []byte) [][]byte {
	start := 0
	for at, c := range record {
		if c == d.separator {
			cells, start = append(cells, record[start:at]), at+1
		}
	}
	return append(cells, record[start:])
}

func (d dialect) splitQuoted(cells [][]byte, record []byte) ([][]byte, error) {
	for start := 0; start <= len(record); {
		opening := start
		for opening < len(record) && d.isPadding(record[opening]) {
			opening++
		}
		if opening == len(record) || record[opening] != '"' {
			end := d.fieldEnd(record, opening)
			cells, start = append(cells, unguard(d.trim(record[start:end]))), end+1
			continue
		}
		closing, doubled := closingQuote(record, opening+1)
		if closing < 0 {
			return nil, errUnclosedQuote
		}
		end := d.fieldEnd(record, closing+1)
		cell := record[opening+1 : closing]
		switch {
		case end > closing+1 && len(bytes.Trim(record[closing+1:end], " \t")) > 0:
			// Text that merely starts with a quotation is safe to take as it is, if it hides no other field.
			if bytes.IndexByte(cell, d.separator) >= 0 || bytes.IndexByte(cell, '\n') >= 0 {
				return nil, errAfterQuote
			}
			cell = d.trim(record[start:end])
		case doubled:
			cell = cell[:copy(cell, bytes.ReplaceAll(cell, []byte(`""`), []byte(`"`)))]
		}
		cells, start = append(cells, unguard(cell)), end+1
	}
	return cells, nil
}

func (d dialect) fieldEnd(record []byte, at int) int {
	for at < len(record) && record[at] != d.separator {
		at++
	}
	return at
}

// closingQuote returns the place of the first quote from at on that is not doubled, or -1.
func closingQuote(record []byte, at int) (place int, doubled bool) {
	for ; at < len(record); at++ {
		if record[at] != '"' {
			continue
		}
		if at+1 == len(record) || record[at+1] != '"' {
			return at, doubled
		}
		at, doubled = at+1, true
	}
	return -1, doubled
}

// endsInQuotes reports whether the record goes on after this line, given whether the line starts in quotes.
func (d dialect) endsInQuotes(line []byte, inQuotes bool) bool {
	if bytes.IndexByte(line, '"') < 0 {
		return inQuotes
	}
	for at := 0; at < len(line); at = d.fieldEnd(line, at) + 1 {
		if !inQuotes {
			for at < len(line) && d.isPadding(line[at]) {
				at++
			}
			if at == len(line) || line[at] != '"' {
				continue
			}
			at++
		}
		if at, _ = closingQuote(line, at); at < 0 {
			return true
		}
		inQuotes = false
	}
	return false
}

func (d dialect) isPadding(c byte) bool { return c == ' ' || c == '\t' && d.separator != '\t' }

func (d dialect) trim(cell []byte) []byte {
	if d.keepPadding {
		return cell
	}
	for len(cell) > 0 && d.isPadding(cell[0]) {
		cell = cell[1:]
	}
	for len(cell) > 0 && d.isPadding(cell[len(cell)-1]) {
		cell = cell[:len(cell)-1]
	}
	return cell
}

// emptiness tells a blank line, which is no row, and a row whose cells are all empty from the rest.
func (d dialect) emptiness(record []byte) (blank, empty bool) {
	blank = true
	for i := 0; i < len(record); i++ {
		switch c := record[i]; {
		case d.isPadding(c):
			continue
		case c == '"' && i+1 < len(record) && record[i+1] == '"' && (i+2 == len(record) || record[i+2] != '"'):
			i++
		case c != d.separator:
			return false, false
		}
		blank = false
	}
	return blank, true
}
