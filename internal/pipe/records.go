package pipe

import (
	"encoding/binary"
	"encoding/json"
	"io"
	"math"
	"slices"
	"sync"

	"github.com/juncture/juncture/dataset"
)

// records is the format in which tables go back to the parent, which views them as one array.
//
// Each row has a float64 for each numeric field, and then an int32 for each other: an index into that field's
// values, or -1 for a gap. It is padded to a multiple of eight bytes, so that the numbers can be used where they lie.
// After the rows come a [trailer] in JSON and its size in eight bytes. All is little-endian.
const records = "records"

var registerRecords = sync.OnceFunc(func() {
	dataset.Register(records, dataset.Codec{
		Create: newRecordSink,
	})
})

type trailer struct {
	Rows    int             `json:"rows"`
	Columns []*recordColumn `json:"columns"`
}

type recordColumn struct {
	Name   string   `json:"name"`
	Values []string `json:"values"` // null for numbers

	index map[string]int32 // into Values
}

type recordSink struct {
	trailer
	out     io.Writer
	texts   []*recordColumn
	numbers int

	block  []byte
	recode []int32
}

func newRecordSink(out io.Writer, fields []dataset.Field) (dataset.Sink, error) {
	s := &recordSink{out: out}
	for _, field := range fields {
		column := &recordColumn{Name: field.Name}
		if s.Columns = append(s.Columns, column); field.Numeric {
			s.numbers++
		} else {
			column.Values, column.index = []string{}, map[string]int32{"": dataset.Missing}
			s.texts = append(s.texts, column)
		}
	}
	return s, nil
}

func (s *recordSink) Write(rows *dataset.Rows) error {
	size := 8*s.numbers + 4*(len(s.texts)+len(s.texts)%2)
	s.block = slices.Grow(s.block[:0], rows.N*size)[:rows.N*size]
	for row := range rows.N {
		record := s.block[row*size:]
		for i, x := range rows.Numbers[row*s.numbers:][:s.numbers] {
			binary.LittleEndian.PutUint64(record[8*i:], math.Float64bits(x))
		}
	}
	for t, column := range s.texts {
		s.recode = append(s.recode[:0], dataset.Missing)
		for _, value := range rows.Text[t].Values {
			s.recode = append(s.recode, column.find(value))
		}
		for row, code := range rows.Text[t].Codes[:rows.N] {
			binary.LittleEndian.PutUint32(s.block[row*size+8*s.numbers+4*t:], uint32(s.recode[code+1]))
		}
	}
	s.Rows += rows.N
	_, err := s.out.Write(s.block)
	return err
}

func (c *recordColumn) find(value string) int32 {
	code, known := c.index[value]
	if !known {
		code = int32(len(c.Values))
		c.index[value], c.Values = code, append(c.Values, value)
	}
	return code
}

func (s *recordSink) Close() error {
	text, err := json.Marshal(s.trailer)
	if err == nil {
		_, err = s.out.Write(binary.LittleEndian.AppendUint64(text, uint64(len(text))))
	}
	return err
}
