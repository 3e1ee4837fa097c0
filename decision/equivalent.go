package decision

import "math"

// CertaintyEquivalent returns the sure total that is as good as a lottery. Its
// probabilities must be positive and sum to 1. A total of -Inf stands for ruin, and
// so does the result. It fails for a total that a [Tabulated] curve does not span.
func (c *Curve) CertaintyEquivalent(lottery ...Outcome) (float64, error) {
	if c.tolerance != 0 {
		return c.exponentialMean(lottery), nil
	}
	mean := 0.0
	for _, o := range lottery {
		value, err := c.value(o.Total)
		if err != nil {
			return 0, err
		}
		mean += o.Probability * value
	}
	if len(lottery) == 1 && finite(mean) {
		return lottery[0].Total, nil // without the rounding of going there and back
	}
	return c.amount(mean), nil
}

// exponentialMean measures from the total that weighs most, so that nothing overflows.
func (c *Curve) exponentialMean(lottery []Outcome) float64 {
	pivot := lottery[0].Total
	for _, o := range lottery {
		if (o.Total < pivot) == (c.tolerance > 0) {
			pivot = o.Total
		}
	}
	var sum, lessOne float64
	for _, o := range lottery {
		x := (pivot - o.Total) / c.tolerance
		sum, lessOne = sum+o.Probability*math.Exp(x), lessOne+o.Probability*math.Expm1(x)
	}
	if sum > 0.5 {
		return pivot - c.tolerance*math.Log1p(lessOne)
	}
	return pivot - c.tolerance*math.Log(sum)
}

// Worth returns what a sure total is worth.
func (c *Curve) Worth(total float64) (Worth, error) {
	value, err := c.value(total)
	if err != nil {
		return Worth{}, err
	}
	w, err := c.worth(value)
	return Worth{w.ExpectedUtility, total}, err
}

// value turns a total into what the solver maximises.
func (c *Curve) value(total float64) (float64, error) {
	if c.bends() {
		return c.utility(total)
	}
	return total, nil
}
