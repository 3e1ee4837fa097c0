package uai

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/juncture/juncture/format/internal/lex"
	"github.com/juncture/juncture/model"
)

// A File is one of the three parts of a diagram. Its Name is for messages.
type File struct {
	Name string
	Data []byte
}

// IsDiagram reports whether a .uai file is headed ID, and so needs [ReadDiagram].
func IsDiagram(data []byte) bool {
	return lex.New("", data[:min(len(data), 1<<16)], syntax).Keyword("ID")
}

// ReadDiagram parses an influence diagram from its tables (.uai), the kinds of its
// variables and tables (.id) and its order (.pvo). The utility in table 7 is named u7.
// Each decision observes the one before it, and the chance variables between the two.
func ReadDiagram(tables, kinds, order File) (*model.Network, []string, error) {
	id := lex.New(kinds.Name, kinds.Data, syntax)
	variablesLine, isDecision := id.Line(), marks(id, "variables", "C", "D")
	tablesLine, isUtility := id.Line(), marks(id, "tables", "P", "U")
	if id.Peek() != lex.End {
		id.Expected("the end of the file after the last table's letter")
	}

	r := reader{Scanner: lex.New(tables.Name, tables.Data, syntax), b: model.Builder{File: tables.Name}}
	if !r.Keyword("ID") {
		r.Expected(`"ID"`)
	}
	if count := r.Count("the number of variables"); count != len(isDecision) {
		id.FailAt(variablesLine, "%d variables are marked, but %s has %d", len(isDecision), tables.Name, count)
	}
	if err := cmp.Or(r.Err(), id.Err()); err != nil {
		return nil, nil, err
	}
	r.cards = r.Indexed(&r.b, len(isDecision), func(v int) model.Kind {
		if isDecision[v] {
			return model.Decision
		}
		return model.Chance
	})
	scopes := r.scopes(func(table int) bool { return table < len(isUtility) && !isUtility[table] })
	if len(scopes) != len(isUtility) {
		id.FailAt(tablesLine, "%d tables are marked, but %s has %d", len(isUtility), tables.Name, len(scopes))
	}
	pvo := lex.New(order.Name, order.Data, lex.Syntax{Punctuation: ";", Comment: '#'})
	blocks := readBlocks(pvo, isDecision)
	if err := cmp.Or(r.Err(), id.Err(), pvo.Err()); err != nil {
		return nil, nil, err
	}

	r.observe(blocks, isDecision)
	r.tables(scopes, func(index int, scope []int, values []float64) {
		switch {
		case isUtility[index]:
			r.b.Add(model.Variable{Name: "u" + strconv.Itoa(index), Kind: model.Utility, Parents: scope, Table: values})
		case isDecision[scope[len(scope)-1]]:
			id.FailAt(tablesLine, "table %d is marked P, but its last variable, %d, is a decision", index, scope[len(scope)-1])
		default:
			r.conditional(scope, values)
		}
	})
	if id.Err() != nil {
		return nil, nil, id.Err()
	}
	return r.Build(&r.b)
}

// marks reads a count and that many letters, and returns which are the second of the two.
func marks(s *lex.Scanner, what, plain, marked string) []bool {
	var list []bool
	for count := s.Count("the number of " + what); len(list) < count && s.Err() == nil; {
		is := s.Keyword(marked)
		if !is && !s.Keyword(plain) {
			s.Expected(plain + " or " + marked + " for each of the " + strconv.Itoa(count) + " " + what)
		}
		list = append(list, is)
	}
	return list
}

// readBlocks returns the blocks of an order, which lists the latest first.
func readBlocks(s *lex.Scanner, isDecision []bool) [][]int {
	if count := s.Count("the number of variables"); count != len(isDecision) {
		s.Fail("the order is for %d variables, but the diagram has %d", count, len(isDecision))
	}
	s.Expect(';')
	count := s.Count("the number of blocks")
	s.Expect(';')
	var blocks [][]int
	listed := make([]bool, len(isDecision))
	for len(blocks) < count && s.Err() == nil {
		var block []int
		for s.Before(';') {
			switch v := s.Count(`the index of a variable, or ";"`); {
			case s.Err() != nil:
			case v >= len(listed):
				s.Fail("there is no variable %d: the diagram has %d, counted from 0", v, len(listed))
			case listed[v]:
				s.Fail("variable %d is listed twice", v)
			case len(block) > 0 && isDecision[v] != isDecision[block[0]]:
				s.Fail("this block mixes decisions and chance variables: %d and %d", block[0], v)
			default:
				listed[v], block = true, append(block, v)
			}
		}
		blocks = append(blocks, block)
	}
	if s.Peek() != lex.End {
		s.Expected("the end of the file after the last block")
	}
	if v := slices.Index(listed, false); v >= 0 {
		s.FailAt(0, "the order leaves out variable %d", v)
	}
	return blocks
}

// observe gives the order to the arcs, which every format for diagrams can hold.
func (r *reader) observe(blocks [][]int, isDecision []bool) {
	var news []int
	r.b.At(0)
	for _, block := range slices.Backward(blocks) {
		for _, v := range block {
			if isDecision[v] {
				r.b.Observes(v, news)
				news = nil
			}
			news = append(news, v)
		}
	}
}
