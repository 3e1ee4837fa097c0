package cell

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Unit is what goes with a number: nothing, a sign of currency, a short word such as kg, or one of the constants.
type Unit string

// The units that change how a number is read.
const (
	Percent Unit = "%" // 45% is 0.45
	Date    Unit = "a date"
)

const digits = "0123456789"

func isCurrency(c rune) bool { return unicode.Is(unicode.Sc, c) }

func (u Unit) isCurrency() bool { return strings.ContainsFunc(string(u), isCurrency) }

// cutUnit parts a text such as -$12, ($12) or 70 kg into its number and its unit. It leaves any other as it is.
func cutUnit(text string) (number string, unit Unit) {
	const longest = 6
	sign, rest := "", text
	if strings.HasPrefix(text, "(") && strings.HasSuffix(text, ")") && strings.ContainsFunc(text, isCurrency) {
		sign, rest = "-", text[1:len(text)-1]
	} else if strings.HasPrefix(text, "-") {
		sign, rest = "-", text[1:]
	}
	if c, size := utf8.DecodeRuneInString(rest); isCurrency(c) {
		return sign + strings.TrimSpace(rest[size:]), Unit(rest[:size])
	}
	end := strings.LastIndexAny(rest, digits) + 1
	word := strings.TrimSpace(rest[end:])
	first, _ := utf8.DecodeRuneInString(word)
	isCode := unicode.IsUpper(first) && len(word) == len(rest)-end // such as the seat 12A
	if end == 0 || word == "" || isCode || utf8.RuneCountInString(word) > longest || word != string(Percent) &&
		strings.ContainsFunc(word, func(c rune) bool {
			return !unicode.IsLetter(c) && !isCurrency(c) && !strings.ContainsRune("°/²³", c)
		}) {
		return text, ""
	}
	return sign + rest[:end], Unit(word)
}

// measureReadings is [numberReadings] for texts that may be dates or share a unit.
// A bare zero goes with any unit, and any bare number with a currency.
func measureReadings(texts []string, decimal byte) (found [][]float64, unit Unit) {
	if found = numberReadings(texts, decimal); found != nil {
		return found, ""
	}
	if found = dateReadings(texts); found != nil {
		return found, Date
	}
	var numbers []string
	bare := false
	for _, text := range texts {
		number, own := cutUnit(text)
		if own != "" && unit != "" && own != unit || !strings.ContainsAny(number, digits) {
			return nil, ""
		}
		numbers, unit, bare = append(numbers, number), max(unit, own), bare || own == "" && strings.Trim(number, "0.,") != ""
	}
	if unit == "" || bare && !unit.isCurrency() {
		return nil, ""
	}
	found = numberReadings(numbers, decimal)
	for _, list := range found {
		for i := 0; unit == Percent && i < len(list); i++ {
			list[i] = shift(list[i], "e-2")
		}
	}
	return found, unit
}

// shift moves the decimal point, which multiplying would not do exactly.
func shift(x float64, exponent string) float64 {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'f', -1, 64)+exponent, 64)
	return x
}

// Measures is like [Numbers], but also reads dates, and numbers that share a unit.
func Measures(texts []string, decimal byte) ([]float64, Unit, error) {
	found, unit := measureReadings(texts, decimal)
	numbers, err := only(found, texts, unit)
	return numbers, unit, err
}

// UnitOf returns the unit of a text, if that is a number or a date at all.
func UnitOf(text string) (_ Unit, ok bool) {
	found, unit := measureReadings([]string{text}, 0)
	return unit, found != nil
}

// Keys names each amount that a text can be read as, if a float64 tells it from its neighbours.
// Texts with a key in common may be the same amount.
func Keys(text string) (keys []string) {
	found, unit := measureReadings([]string{text}, 0)
	if unit == "" {
		found = readings([]string{text}, withPoint, withComma)
	} else if unit == Percent || unit.isCurrency() {
		unit = ""
	}
	for _, x := range found {
		if math.Abs(x[0]) < 1e15 {
			keys = append(keys, strconv.FormatFloat(x[0]+0, 'g', -1, 64)+" "+string(unit)) // adding 0 turns -0 into 0
		}
	}
	return keys
}

// CurrenciesDiffer reports whether two amounts are in different currencies, which [Keys] does not show.
func CurrenciesDiffer(a, b string) bool {
	_, first := cutUnit(a)
	_, second := cutUnit(b)
	return first != second && first.isCurrency() && second.isCurrency()
}

func areFractions(cuts []float64) bool { return -1 <= cuts[0] && cuts[len(cuts)-1] <= 1 }

// BinNames returns names such as <18, 18..65 and >=65. They show the unit where [Bins] must know it.
func BinNames(cuts []float64, unit Unit) []string {
	if unit.isCurrency() || unit == Percent && areFractions(cuts) {
		unit = ""
	}
	names := []string{"<" + unit.format(cuts[0])}
	for i, cut := range cuts[1:] {
		names = append(names, unit.format(cuts[i])+".."+unit.format(cut))
	}
	return append(names, ">="+unit.format(cuts[len(cuts)-1]))
}

func (u Unit) format(x float64) string {
	switch u {
	case Date:
		return formatDate(x)
	case Percent:
		return Unit("").format(shift(x, "e2")) + "%"
	}
	form := byte('f')
	if size := math.Abs(x); size != 0 && (size < 1e-5 || size >= 1e15) {
		form = 'g'
	}
	return strings.TrimSpace(strconv.FormatFloat(x, form, -1, 64) + " " + string(u))
}

// Bins returns the bin of each text, among those with these cuts and names. The texts must be in one style and
// unit, and the bins', or the error is [ErrNotNumeric]. Two readings do no harm if they fall into the same bins.
func Bins(texts []string, decimal byte, cuts []float64, names []string) (bins []int32, err error) {
	found, unit := measureReadings(texts, decimal)
	var own Unit
	if first, named := strings.CutPrefix(names[0], "<"); named {
		own, _ = UnitOf(first)
	}
	inDoubt := unit == Percent && own == "" && !areFractions(cuts)
	if unit != own && (own == Date || unit != "" && (own != "" || unit != Percent && !unit.isCurrency())) {
		return nil, ErrNotNumeric
	}
	bin := func(x float64) float64 {
		return float64(sort.Search(len(cuts), func(i int) bool { return x < cuts[i] }))
	}
	for _, numbers := range found {
		for i, x := range numbers {
			if numbers[i] = bin(x); inDoubt && numbers[i] != bin(shift(x, "e2")) {
				return nil, fmt.Errorf("%q %w: the bins may hold fractions or percentages; write a bare number", texts[i], ErrAmbiguous)
			}
		}
	}
	numbers, err := only(slices.CompactFunc(found, slices.Equal), texts, unit)
	for _, x := range numbers {
		bins = append(bins, int32(x))
	}
	return bins, err
}
