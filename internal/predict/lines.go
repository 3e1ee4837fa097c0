package predict

import (
	"io"
	"slices"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/internal/column"
	"github.com/juncture/juncture/internal/decimal"
	"github.com/juncture/juncture/internal/jsonscan"
)

// ownKeys are those that a result may have.
var ownKeys = []string{"marginals", "log_evidence", "method", "exact", "error"}

// members holds the JSON members that pass through, each with a comma after it.
type members struct {
	text     []byte
	ends     []int    // of each row; empty for cases from a table
	lateKeys []string // that the file's first lines lack
}

func (m *members) reset()  { m.text, m.ends, m.lateKeys = m.text[:0], m.ends[:0], m.lateKeys[:0] }
func (m *members) endRow() { m.ends = append(m.ends, len(m.text)) }

// A linesOutput prints each result as one line of JSON, shaped like the answer to a single query.
type linesOutput struct {
	out       io.Writer
	names     []string // of what passes through
	types     []dataset.Type
	labels    []string
	marginals *decimal.Template
	end       string
}

func (r *run) newLines(out io.Writer) *linesOutput {
	o := &linesOutput{out: out, names: r.passedNames(ownKeys), types: r.types, end: `,"method":` + jsonscan.Quote(r.Method) + `,"exact":true}` + "\n"}
	for _, name := range o.names {
		o.labels = append(o.labels, jsonscan.Quote(name)+":")
	}
	var labels []string
	before := `"marginals":{`
	for _, v := range r.reported {
		variable := &r.tree.Network().Variables[v]
		before += jsonscan.Quote(variable.Name) + ":{"
		for _, state := range variable.States {
			labels, before = append(labels, before+jsonscan.Quote(state)+":"), ","
		}
		before = "},"
	}
	o.marginals = decimal.NewTemplate(labels, "null")
	return o
}

// label returns what is printed before a value that passes through. The column of a late key is -1.
func (o *linesOutput) label(key string, c int) string {
	if c >= 0 {
		return o.labels[c]
	}
	for slices.Contains(ownKeys, key) || slices.Contains(o.names, key) {
		key += column.ClashMark
	}
	return jsonscan.Quote(key) + ":"
}

func (o *linesOutput) encode(j *job) {
	text, start := j.text[:0], 0
	for row, err := range j.results.Errors {
		text = append(text, '{')
		if len(j.members.ends) > 0 {
			text, start = append(text, j.members.text[start:j.members.ends[row]]...), j.members.ends[row]
		}
		for c := range j.columns {
			text = append(o.types[c].AppendJSON(append(text, o.labels[c]...), j.columns[c].Cell(row)), ',')
		}
		if err != nil {
			text = append(jsonscan.AppendString(append(text, `"error":`...), err.Error()), "}\n"...)
			continue
		}
		text = o.marginals.Append(text, j.results.Probabilities[row*o.marginals.Len():])
		text = decimal.Append(append(text, `}},"log_evidence":`...), j.results.LogEvidence[row])
		text = append(text, o.end...)
	}
	j.text = text
}

func (o *linesOutput) write(j *job) error {
	_, err := o.out.Write(j.text)
	return err
}

func (o *linesOutput) close() error { return nil }
