package juncture

import (
	"context"

	"github.com/juncture/juncture/decision"
)

// Decide finds the best policy for each decision of an influence diagram that is still
// open. A finding on a decision says that it has been taken. Package decision also
// evaluates other strategies, gives risk profiles and values information.
func Decide(ctx context.Context, diagram *Network, evidence Evidence, opt decision.Options) (*decision.Solution, error) {
	problem, err := decision.New(ctx, diagram, evidence, opt)
	if err != nil {
		return nil, err
	}
	return problem.Solve(ctx)
}
