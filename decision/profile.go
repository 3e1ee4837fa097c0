package decision

import "context"

// An Outcome is a total of the utilities, before any [Curve], with its probability.
type Outcome struct {
	Total       float64 `json:"total"`
	Probability float64 `json:"probability"`
}

// RiskProfile returns every total that the strategy can lead to, the worst first.
// The work grows with the number of different totals.
func (p *Problem) RiskProfile(ctx context.Context, strategy Strategy) ([]Outcome, error) {
	p = p.fork()
	terms, err := p.summands()
	if err != nil {
		return nil, err
	}
	if _, strategy, err = p.adopt(ctx, strategy); err != nil {
		return nil, err
	}
	if len(terms) > 2 {
		if profile, err := p.convolve(ctx, strategy, terms); profile != nil || err != nil {
			return profile, err
		}
	}
	total, err := p.merge("the risk profile", terms, false)
	if err != nil {
		return nil, err
	}
	total = p.abridge(total)
	joint, err := p.joint(ctx, strategy, total.Scope)
	if err != nil {
		return nil, err
	}
	var totals, chances []float64
	for i, chance := range joint {
		if chance > 0 {
			totals, chances = append(totals, total.Values[i]), append(chances, chance)
		}
	}
	levels := levelsOf(totals)
	profile := make([]Outcome, len(levels))
	for i, x := range totals {
		level := levelOf(levels, x)
		profile[level] = Outcome{levels[level], min(profile[level].Probability+chances[i], 1)}
	}
	return profile, nil
}
