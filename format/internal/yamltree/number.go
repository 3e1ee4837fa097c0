package yamltree

import (
	"errors"
	"math"
	"strings"

	"github.com/juncture/juncture/format/internal/lex"
)

// Numbers reads a list of numbers.
func (d *Document) Numbers(n *Node) []float64 {
	if !d.is(n, IsList(n), "a list of numbers") || n.Len() == 0 {
		return nil
	}
	numbers := d.Floats.Make(n.Len())
	d.Row(n, numbers)
	return numbers
}

// Row reads a list that must have a number for each place in dst.
func (d *Document) Row(n *Node, dst []float64) {
	if !d.is(n, IsList(n), "a list of numbers") || n.kind() == row && plainRow(n.Value, dst) {
		return
	}
	items := n.items()
	if len(items) != len(dst) {
		hint := ""
		if len(items) > len(dst) {
			hint = "; commas separate numbers, and decimals take a point"
		}
		d.Fail(n, "this row has %d numbers and needs %d%s", len(items), len(dst), hint)
		return
	}
	for i := range items {
		dst[i] = d.Number(&items[i])
	}
}

// plainRow is the fast path, where nearly all of a large file is read. It reports whether it filled dst.
func plainRow(text string, dst []float64) bool {
	for i := range dst {
		if len(text) > 3 && text[1:3] == ", " && text[0]-'0' < 2 {
			dst[i], text = float64(text[0]-'0'), text[3:]
			continue
		}
		x, size := lex.Decimal(text)
		if size == 0 {
			size = strings.IndexByte(text, ',')
			if size < 0 {
				size = len(text)
			}
			var err error
			if x, err = lex.ParseNumber([]byte(text[:size])); err != nil {
				return false
			}
		}
		if dst[i] = x; size == len(text) || text[size] != ',' {
			return size == len(text) && i == len(dst)-1
		}
		if text = text[size+1:]; len(text) > 0 && text[0] == ' ' {
			text = text[1:]
		}
	}
	return false
}

// Number reads a decimal number, a fraction like 1/3 or a percentage.
func (d *Document) Number(n *Node) float64 {
	if !d.is(n, IsScalar(n), "a number") {
		return 0
	}
	if x, size := lex.Decimal(n.Value); size > 0 && size == len(n.Value) {
		return x
	}
	above, below, fraction := strings.Cut(n.Value, "/")
	x := d.decimal(n, above)
	if !fraction {
		return x
	}
	quotient := x / d.decimal(n, below)
	if math.IsNaN(quotient) || math.IsInf(quotient, 0) || quotient == 0 && x != 0 {
		d.Expected(n, "a fraction that 64-bit floating point can hold")
		return 0
	}
	return quotient
}

// decimal reads a part of n as a number, as people type one.
func (d *Document) decimal(n *Node, text string) float64 {
	text = strings.Replace(strings.TrimSpace(text), "\u2212", "-", 1) // the minus sign of a word processor
	if percentage, found := strings.CutSuffix(text, "%"); found {
		text = strings.TrimSpace(percentage) + "e-2"
	}
	if whole, rest, found := strings.Cut(text, ","); found {
		text = whole + "." + rest
		places := len(rest) - len(strings.TrimLeft(rest, "0123456789"))
		if whole = strings.TrimLeft(whole, "+-"); places == 3 && whole != "0" && len(whole) <= 3 {
			d.Fail(n, "the comma in %.60q may mark decimals or thousands: write decimals with a point, and thousands with nothing", n.Value)
		}
	}
	x, err := lex.ParseNumber([]byte(text))
	if errors.Is(err, lex.ErrNoNumber) {
		d.Expected(n, "a number")
	} else if err != nil {
		d.Fail(n, "%w", err)
	}
	return x
}
