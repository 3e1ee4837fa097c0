package uai

import (
	"strconv"

	"github.com/juncture/juncture/format/internal/lex"
	"github.com/juncture/juncture/model"
)

// ReadEvidence parses an .evid file: a count, then that many pairs of a variable
// and its state. The older layout, which first counts the cases, must hold one case.
func ReadEvidence(file string, data []byte) (model.Evidence, error) {
	s := lex.New(file, lex.Decode(data), syntax)
	var numbers, lines []int
	for s.Peek() != lex.End {
		lines = append(lines, s.Line())
		numbers = append(numbers, s.Count("a whole number"))
	}
	first := 1 // where the pairs start
	if len(numbers)%2 == 0 && len(numbers) > 0 && numbers[0] == 1 {
		first = 2
	}
	if len(numbers) > 0 && len(numbers) != first+2*numbers[first-1] {
		s.FailAt(lines[first-1], "the count %d is followed by %d numbers, not %d: the file must hold one case, with a variable and a state for each finding",
			numbers[first-1], len(numbers)-first, 2*numbers[first-1])
	}
	findings := map[string]string{}
	for i := first; i < len(numbers) && s.Err() == nil; i += 2 {
		variable, state := strconv.Itoa(numbers[i]), strconv.Itoa(numbers[i+1])
		if earlier, seen := findings[variable]; seen && earlier != state {
			s.FailAt(lines[i], "variable %s is given both the states %s and %s", variable, earlier, state)
		}
		findings[variable] = state
	}
	if s.Err() != nil {
		return model.Evidence{}, s.Err()
	}
	return model.Evidence{Findings: findings}, nil
}
