package cell

import (
	"math"
	"slices"
	"strings"
	"time"
)

// A date's number is that of spreadsheets: the days since the end of 1899.
const (
	unixEpoch = 25569
	day       = 24 * 60 * 60 // seconds
)

func dayFirst(text string) (float64, bool) { return parseDate(text, "2/1/2006", "2-1-2006", "2/1/06") }

func monthFirst(text string) (float64, bool) {
	return parseDate(text, "1/2/2006", "1-2-2006", "1/2/06")
}

// dateReadings is [readings] for dates. Programs differ over the century of a year from 30 to 68, so it has both.
func dateReadings(texts []string) [][]float64 {
	found := readings(texts, dayFirst, monthFirst)
	if found == nil {
		return nil
	}
	earlier := slices.Clone(found[0])
	for i, x := range earlier {
		if t := timeOf(x); t.Year() >= 2030 && !hasCentury(texts[i]) {
			earlier[i] = unixEpoch + float64(t.AddDate(-100, 0, 0).Unix())/day
		}
	}
	if !slices.Equal(earlier, found[0]) {
		found = append(found, earlier)
	}
	return found
}

func hasCentury(date string) bool {
	numbers := strings.FieldsFunc(date, func(c rune) bool { return c < '0' || c > '9' })
	return slices.ContainsFunc(numbers, func(number string) bool { return len(number) == 4 })
}

// parseDate reads a date, in a layout whose order is certain or one of those given, with any time of day to the second.
func parseDate(text string, layouts ...string) (float64, bool) {
	if len(text) < len("1/1/24") || len(text) > 64 || !strings.ContainsAny(text, digits) || !strings.ContainsAny(text[1:], "-/. ") {
		return 0, false
	}
	seconds := int64(0)
	if colon := strings.IndexByte(text, ':'); colon >= 0 {
		at := strings.LastIndexAny(text[:colon], " T")
		clock, ok := parseTime(text[at+1:], "15:04:05", "15:04:05Z07:00", "15:04", "3:04:05 PM", "3:04 PM")
		if !ok || at < 0 {
			return 0, false
		}
		text, seconds = text[:at], clock.Unix()-time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC).Unix()
	}
	date, ok := parseTime(text, "2006-1-2")
	if !ok {
		date, ok = parseTime(text, append(layouts,
			"2006/1/2", "2.1.2006", "2 Jan 2006", "2-Jan-2006", "2-Jan-06", "2 January 2006", "Jan 2, 2006", "January 2, 2006")...)
	}
	return unixEpoch + float64(date.Unix()+seconds)/day, ok
}

func parseTime(text string, layouts ...string) (time.Time, bool) {
	for _, layout := range layouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

func timeOf(x float64) time.Time {
	return time.UnixMilli(int64(math.Round((x - unixEpoch) * day * 1000))).UTC()
}

func formatDate(x float64) string {
	return strings.TrimSuffix(timeOf(x).Format(time.DateTime+".999"), " 00:00:00")
}
