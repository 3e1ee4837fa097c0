package dataset

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/juncture/juncture/model"
)

// ReadFindings reads a table with the columns "variable" and "state", and returns its findings
// by the model's own names. A row whose state is missing gives none.
func ReadFindings(source io.Reader, file string, n *model.Network) (map[string]string, error) {
	columns := []string{"variable", "state"}
	want := expectColumns(columns)
	want.keepPadding = expectModel(n).keepPadding
	r, err := newReader(source, file, Options{KeepTotals: true}, want)
	if err != nil {
		return nil, err
	}
	var at [2]int
	for i, name := range columns {
		at[i] = slices.IndexFunc(r.Columns(), func(c string) bool { return strings.EqualFold(strings.TrimSpace(c), name) })
		if at[i] < 0 {
			return nil, r.Fault(0, errors.New(`a table of evidence needs the columns "variable" and "state"`))
		}
	}

	matcher, findings := NewMatcher(n, nil), map[string]string{}
	for block := new(Block); ; {
		if err := r.Read(block, 1024); errors.Is(err, io.EOF) {
			return findings, nil
		} else if err != nil {
			return nil, err
		}
		for row, line := range block.Lines {
			if err := matcher.addFinding(findings, block.Columns[at[0]].Cell(row), block.Columns[at[1]].Cell(row)); err != nil {
				return nil, r.Fault(line, err)
			}
		}
	}
}

func (m *Matcher) addFinding(findings map[string]string, name, cell string) error {
	if strings.TrimSpace(name+cell) == "" {
		return nil
	}
	v, err := m.Variable(name)
	if err == nil && v < 0 {
		_, err = m.network.Find(name)
	}
	if err != nil {
		return err
	}
	state, err := m.State(v, cell)
	if err != nil || state == Missing {
		return err
	}
	variable := &m.network.Variables[v]
	if earlier, ok := findings[variable.Name]; ok && earlier != variable.States[state] {
		return fmt.Errorf("%q is given as both %q and %q", variable.Name, earlier, variable.States[state])
	}
	findings[variable.Name] = variable.States[state]
	return nil
}
