// Package api is the one set of requests and results that the command line and
// other front ends share. Their JSON field names are part of the product's interface.
//
// Each kind of question has a file with its request, its result and the Answer
// method that leads from one to the other.
package api

import (
	"context"

	"github.com/juncture/juncture"
)

// A Request is a question with a result of type R. Answer does not change the
// request, and may be called for many requests on one model at once.
type Request[R any] interface {
	Answer(ctx context.Context, m *juncture.Model) (R, error)
}
