package dataset

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/juncture/juncture/internal/memlimit"
	"github.com/juncture/juncture/internal/slab"
	"github.com/juncture/juncture/model"
)

// A Table is a whole file in memory, read without a model.
type Table struct {
	Names []string
	// Columns have the code [Missing] for a gap, and no Values that stand for one.
	Columns []Column
	Lines   []int          // where each row starts in the file
	Gaps    map[string]int // how many cells were read as missing, by their text
}

// TableOptions tunes [ReadAll]. TableOptions{} is ready to use.
type TableOptions struct {
	// Missing are the texts that stand for a gap, as in [NewMatcher].
	Missing []string
	// MaxBytes refuses a table that needs more. Zero means half of the machine's memory.
	MaxBytes int64
	// Progress, if set, is told how far the reading has come, as by [Reader.Progress].
	Progress func(done, total float64)
}

// ReadAll reads the rest of a table. Cells lose their padding.
func ReadAll(ctx context.Context, r *Reader, opt TableOptions) (*Table, error) {
	maxBytes := memlimit.Bytes(opt.MaxBytes)
	g := gatherer{table: Table{Gaps: map[string]int{}}, withNA: map[int]bool{}, missing: missingTokens(opt.Missing), usual: opt.Missing == nil}
	for block := new(Block); ; {
		if err := r.Read(block, max(512, 1<<15/max(len(r.Columns()), 1))); errors.Is(err, io.EOF) {
			table := g.finish(r.Columns(), r.decimal)
			r.notes = append(r.notes, g.notesOnNA()...)
			return table, nil
		} else if err != nil {
			return nil, err
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if g.add(block); opt.Progress != nil {
			opt.Progress(r.Progress())
		}
		if g.bytes > maxBytes {
			return nil, r.Fault(block.Lines[0], fmt.Errorf("%w: the table needs more than %s of memory",
				model.ErrLimit, memlimit.Format(float64(maxBytes))))
		}
	}
}

// A gatherer merges blocks, each with its own dictionaries, into a table.
type gatherer struct {
	table        Table
	missing      []string
	usual        bool         // the tokens were not given
	withNA       map[int]bool // the columns
	dictionaries []dictionary
	pieces       [][]piece // each column's codes, by block, so that they are copied only once
	room         []uint8   // for more of them
	bytes        int64
}

// A piece holds one block's codes for a column, in one of its slices. Fresh memory is much of the cost
// of reading, so while there are few values each code takes a byte, and is one too high.
type piece struct {
	narrow []uint8
	wide   []int32
}

func (g *gatherer) newPiece(codes, recode []int32, values int) piece {
	if values < 256 && len(recode) <= 256 {
		if len(g.room) < len(codes) {
			g.room = slab.Large[uint8](max(len(codes), min(len(g.table.Lines)*len(g.pieces)*4, 4<<20)))
		}
		var table [256]uint8
		for code, own := range recode {
			table[code] = uint8(own + 1)
		}
		narrow := g.room[:len(codes)]
		for row, code := range codes {
			narrow[row] = table[uint8(code)]
		}
		g.room = g.room[len(codes):]
		return piece{narrow: narrow}
	}
	wide := make([]int32, len(codes))
	for row, code := range codes {
		wide[row] = recode[code]
	}
	return piece{wide: wide}
}

func join(codes []int32, pieces []piece) []int32 {
	rest := codes
	for _, p := range pieces {
		own := rest[:len(p.narrow)]
		for row, code := range p.narrow {
			own[row] = int32(code) - 1
		}
		rest = rest[len(own)+copy(rest, p.wide):]
	}
	return codes
}

func (g *gatherer) widen(columns int) {
	for len(g.dictionaries) < columns {
		var d dictionary
		d.reset()
		g.dictionaries = append(g.dictionaries, d)
		g.pieces = append(g.pieces, []piece{{narrow: make([]uint8, len(g.table.Lines))}})
		if len(g.table.Lines) > 0 {
			g.table.Gaps[""] += len(g.table.Lines)
		}
		g.bytes += 4 * int64(len(g.table.Lines))
	}
}

// isGap takes nan, n/a and NULL for the usual tokens, but not Nan or na, which are as likely to be values.
func (g *gatherer) isGap(value string) bool {
	return value == "" || slices.ContainsFunc(g.missing, func(token string) bool {
		return token == value || g.usual && len(token) > 2 && len(token) == len(value) && strings.EqualFold(token, value) &&
			(value == strings.ToLower(token) || value == strings.ToUpper(token))
	})
}

// notesOnNA names the columns in which NA may be a value, as North America is among EU and AS.
// Where it also stands among other texts, it is how the table marks a gap.
func (g *gatherer) notesOnNA() (notes []string) {
	isNoCode := func(value string) bool {
		return len(value) != 2 || strings.Trim(value, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != ""
	}
	for _, c := range slices.Sorted(maps.Keys(g.withNA)) {
		values := g.table.Columns[c].Values
		if !g.usual || len(values) == 0 || slices.ContainsFunc(values, isNoCode) {
			return nil
		}
		notes = append(notes, fmt.Sprintf(`"NA" in the column %q was read as a gap, but may be a code like %q: --missing '' keeps it`, g.table.Names[c], values[0]))
	}
	return notes
}

func (g *gatherer) add(b *Block) {
	const bytesPerValue = 80 // its slots, its end and its string header
	g.widen(len(b.Columns))
	var recode []int32
	for c, column := range b.Columns {
		d := &g.dictionaries[c]
		g.bytes -= int64(2*len(d.text) + bytesPerValue*len(d.ends))
		recode = recode[:0]
		for code, value := range column.Values {
			if value = strings.TrimSpace(value); g.isGap(value) {
				g.table.Gaps[value] += count(column.Codes, int32(code))
				if recode = append(recode, Missing); value == "NA" {
					g.withNA[c] = true
				}
			} else {
				recode = append(recode, d.code([]byte(value)))
			}
		}
		g.pieces[c] = append(g.pieces[c], g.newPiece(column.Codes, recode, len(d.ends)-1))
		g.bytes += int64(2*len(d.text) + bytesPerValue*len(d.ends) + 4*len(column.Codes))
	}
	g.table.Lines = append(g.table.Lines, b.Lines...)
	g.bytes += 8 * int64(len(b.Lines))
}

func (g *gatherer) finish(names []string, decimal byte) *Table {
	g.widen(len(names))
	rows := len(g.table.Lines)
	codes := slab.Large[int32](rows * len(g.dictionaries))
	for c := range g.dictionaries {
		column := g.dictionaries[c].column(decimal)
		column.Codes, g.pieces[c] = join(codes[c*rows:][:rows:rows], g.pieces[c]), nil
		g.table.Columns = append(g.table.Columns, column)
	}
	g.table.Names = names
	return &g.table
}
