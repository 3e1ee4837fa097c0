package approx

import "slices"

// A proposal draws the variables in the reverse of their elimination, each from
// the product of all that its bucket holds. The messages in it look ahead to the
// variables that are still to come, and to the zeros among them.
type proposal struct {
	*relaxation
	sites   []site
	sent    []site // by variable: the messages of a bucket that was split, as a site with one choice
	lastUse []int  // by variable: the last site to read it
	steps   float64
	isWary  bool
}

func (r *relaxation) proposal() *proposal {
	n := len(r.sizes)
	q := &proposal{relaxation: r, sites: make([]site, n), sent: make([]site, n), lastUse: make([]int, n)}
	for v := range n {
		q.sites[v], q.sent[v].choices, q.lastUse[v] = r.siteOf(v), 1, v
	}
	place := func(t table) {
		v := slices.Min(t.scope)
		q.sites[v].add(t, r.sizes)
		for _, u := range t.scope {
			q.lastUse[u] = min(q.lastUse[u], v)
		}
	}
	for _, f := range r.factors {
		place(f.table)
	}
	for i, message := range r.messages {
		if len(message.scope) > 0 {
			place(message)
		}
		if v := r.minis[i].scope[0]; len(r.bucket(v)) > 1 {
			q.sent[v].add(message, r.sizes)
		}
	}
	for v := range n {
		if q.steps += q.sites[v].steps(); q.sent[v].terms != nil {
			q.steps += 2 * q.sent[v].steps()
		}
	}
	return q
}

// start returns the logarithm of the weight that every particle starts with.
func (q *proposal) start() float64 {
	total := q.constant
	for _, message := range q.messages {
		if len(message.scope) == 0 {
			total += message.logs[0]
		}
	}
	return total
}

// particleBytes is the most memory that one particle takes.
func (q *proposal) particleBytes() float64 {
	if q.isWary {
		return float64(4*len(q.sites)+40) + q.waryBytes()
	}
	return float64(2*(len(q.sites)+q.splits) + 40)
}
