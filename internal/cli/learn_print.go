package cli

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/juncture/juncture/internal/api"
	"github.com/juncture/juncture/internal/display"
	"github.com/juncture/juncture/learn"
)

func (a *app) reportLearnt(result *api.LearnResult, output string) error {
	for _, note := range result.Notes {
		a.note("note: %s", note)
	}
	if a.json {
		return a.printJSON(result)
	}
	table := a.table()
	addColumns(table, result)
	table.Add()
	outcome := "not proved to be the best"
	if result.Optimal {
		outcome = "proved to be the best"
	}
	summary := fmt.Sprintf("%s, %s, %s\n%s = %.4f (%s: %s)\n", display.Counted(float64(result.Rows), "row"),
		display.Counted(float64(result.Arcs), "arc"), display.Counted(float64(result.Parameters), "parameter"),
		result.ScoreName, result.Score, result.Method, outcome)
	if output == "-" { // the model has standard output
		_, err := fmt.Fprint(os.Stderr, summary)
		return err
	}
	if err := cmp.Or(table.Write(a.stdout), a.printStrengths(result.Strengths)); err != nil {
		return err
	}
	_, err := a.stdout.WriteString(summary)
	return err
}

func faint(texts ...string) []display.Cell {
	cells := make([]display.Cell, len(texts))
	for i, text := range texts {
		cells[i] = display.Cell{Text: text, Style: display.Faint}
	}
	return cells
}

// addColumns says how each column was read, and which parents it got.
func addColumns(table *display.Table, result *api.LearnResult) {
	const mostShown = 40
	table.Add(faint("column", "read as", "missing", "parents")...)
	for _, c := range result.Columns[:min(len(result.Columns), mostShown)] {
		reading, missing := string(c.Role), ""
		switch c.Role {
		case learn.Categories:
			reading = fmt.Sprintf("%d states", len(c.States))
		case learn.Binned:
			if reading = "bins " + strings.Join(c.States, " "); len(c.States) > 6 {
				reading = fmt.Sprintf("%d bins, %s to %s", len(c.States), c.States[0], c.States[len(c.States)-1])
			}
		case learn.Identifier, learn.TooVaried, learn.Empty:
			reading += ", left out"
		}
		if c.Missing > 0 {
			missing = display.Count(float64(c.Missing))
		}
		table.Add(display.Cell{Text: c.Name, Style: display.Strong}, display.Cell{Text: reading},
			display.Cell{Text: missing, Right: true}, display.Cell{Text: strings.Join(result.Parents[c.Name], ", ")})
	}
	for _, h := range result.Hidden {
		table.Add(display.Cell{Text: h.Name, Style: display.Strong}, display.Cell{Text: fmt.Sprintf("hidden, %d states", len(h.States))},
			display.Cell{}, display.Cell{Text: strings.Join(result.Parents[h.Name], ", ")})
	}
	if more := len(result.Columns) - mostShown; more > 0 {
		table.Add(faint("...", fmt.Sprintf("%d more: see --json", more))...)
	}
}

func (a *app) printStrengths(strengths []learn.Strength) error {
	const weakestShown = 0.1
	if strengths == nil {
		return nil
	}
	table := a.table()
	table.Add(faint("arc", "direction", "strength")...)
	for _, s := range strengths {
		if s.Strength >= weakestShown {
			table.Add(display.Cell{Text: s.String()}, display.Cell{Text: fmt.Sprintf("%.2f", s.Direction)},
				display.Cell{Text: fmt.Sprintf("%.2f", s.Strength)}, display.Cell{Text: display.Bar(s.Strength, 20), Style: display.Belief})
		}
	}
	table.Add()
	return table.Write(a.stdout)
}
