package model

import (
	"errors"
	"fmt"

	"github.com/juncture/juncture/internal/position"
)

// ErrLimit is the cause of every error that says that a limit on size, memory
// or work would be passed. Test for it with [errors.Is].
var ErrLimit = errors.New("a limit would be passed")

// ErrImpossible is the cause of every error that says that evidence, an observation or a row
// of data has probability zero. Test for it with [errors.Is]; each package's own error has the details.
var ErrImpossible = errors.New("the evidence is impossible")

// MaxTableSize is the most cells that one table of a model may have.
const MaxTableSize = 1 << 28

// TableSize returns the product of cards, or an [ErrLimit] if that is more than [MaxTableSize].
func TableSize(cards ...int) (int, error) {
	size := 1
	for _, card := range cards {
		if card > MaxTableSize || int64(size)*int64(card) > MaxTableSize {
			return 0, fmt.Errorf("%w: a table may have at most %d cells", ErrLimit, MaxTableSize)
		}
		size *= max(card, 0)
	}
	return size, nil
}

// A SourceError locates a fault in an input file. It prints as:
//
//	asia.bif:41: P(dysp | bronc=yes, either=no) sums to 0.9, not 1
type SourceError struct {
	File string // "" if the input has no name
	Line int    // from 1; 0 if the fault has no one place
	Err  error
}

func (e *SourceError) Error() string { return position.Prefix(e.File, e.Line) + e.Err.Error() }

func (e *SourceError) Unwrap() error { return e.Err }
