package approx

import (
	"context"
	"math"
	"slices"

	"github.com/juncture/juncture/internal/kernel"
	"github.com/juncture/juncture/internal/slab"
)

const (
	// damping is the share of its old logarithm that a message keeps.
	damping = 0.3
	// settledResidual is the disagreement between beliefs under which propagation has converged.
	settledResidual = 1e-9
	maxSweeps       = 1000
	// floor keeps a message that a loop of zeros drives down for ever from losing all precision.
	floor = -1e7
)

// loopy is belief propagation on a factor graph. Messages and beliefs are
// logarithms, in which -Inf marks a state that is proved impossible.
type loopy struct {
	*problem
	nodes   []node
	links   [][]link // by variable
	first   []int
	prior   []float64 // by state: the factors of one variable
	belief  []float64 // by state: the prior and all messages
	shares  []float64 // by state: the belief as a probability
	pending agenda
	updates int
	steps   float64

	cavity, joint, weights, sums, fresh []float64
}

// A node is a factor of several variables, with its message to each in turn.
type node struct {
	table
	messages []float64
}

type link struct {
	node    *node
	message []float64
}

// propagate passes messages, most urgent first, until they agree or the allowance is used up.
//
// See Elidan, McGraw and Koller (2006), "Residual belief propagation", UAI.
func (p *problem) propagate(ctx context.Context, a *allowance) (*estimate, error) {
	l := p.newLoopy()
	order, forest := l.spanningOrder()
	// One undamped pass each way is exact where there is no loop.
	for range 2 {
		slices.Reverse(order)
		for _, n := range order {
			if !l.update(n, 0) {
				return nil, errImpossible
			}
		}
	}
	for check := 0.0; !forest && l.pending.top() > settledResidual && l.updates < maxSweeps*len(l.nodes); {
		if l.steps >= check {
			if check += 1e6; a.used(l.steps) == 1 || ctx.Err() != nil {
				break
			}
		}
		v := l.pending.take()
		l.refresh(v)
		for _, link := range l.links[v] {
			if !l.update(link.node, damping) {
				return nil, errImpossible
			}
		}
	}
	e := &estimate{problem: p, marginals: l.shares, logZ: l.bethe()}
	e.Quality = Quality{Method: Loopy, EvidenceMethod: Loopy, Exact: forest, Lower: minusInf, Upper: math.Inf(1)}
	if !forest {
		e.Residual = min(l.pending.top(), 1)
	}
	e.Converged = e.Residual <= settledResidual
	e.EvidenceConverged, e.Iterations = e.Converged, max(l.updates/max(len(l.nodes), 1), 1)
	if e.logZ == minusInf {
		return nil, errImpossible
	}
	return e, ctx.Err()
}

// update sends all of a node's messages. It returns false if the node has no possible state.
func (l *loopy) update(n *node, keep float64) bool {
	if l.combine(n) == minusInf {
		return false
	}
	l.updates++
	l.steps += float64(len(n.scope) * (60 + 4*len(n.logs)))
	l.marginalise(n)
	at := 0
	for _, v := range n.scope {
		belief, shares := l.belief[l.first[v]:l.first[v+1]], l.shares[l.first[v]:]
		message, fresh, top, residual := n.messages[at:], l.fresh[at:][:len(belief)], minusInf, 0.0
		for s := range fresh {
			residual = max(residual, math.Abs(l.sums[at+s]-shares[s]))
			if fresh[s] > minusInf {
				fresh[s] -= l.cavity[at+s]
				top = max(top, fresh[s])
			}
		}
		for s, log := range fresh {
			if log -= top; keep > 0 && log > minusInf {
				log = max(keep*message[s]+(1-keep)*log, floor)
			}
			message[s], belief[s] = log, l.cavity[at+s]+log
		}
		l.normalise(v)
		l.pending.raise(v, residual)
		at += len(belief)
	}
	return true
}

// combine sets joint to the node's belief, scaled to sum to 1, and weights to its exponential.
// It returns the logarithm of the scale.
func (l *loopy) combine(n *node) float64 {
	l.cavity, l.joint = l.cavity[:0], append(l.joint[:0], n.logs...)
	stride := len(n.logs)
	for _, v := range n.scope {
		at := len(l.cavity)
		for _, log := range l.belief[l.first[v]:l.first[v+1]] {
			if log > minusInf {
				log -= n.messages[len(l.cavity)]
			}
			l.cavity = append(l.cavity, log)
		}
		stride /= l.sizes[v]
		for cells := l.joint; len(cells) > 0; {
			for _, log := range l.cavity[at:] {
				for i := range cells[:stride] {
					cells[i] += log
				}
				cells = cells[stride:]
			}
		}
	}
	l.weights = slab.Zeroed(l.weights, len(l.joint))
	top, sum := exponentials(l.weights, l.joint)
	if top == minusInf {
		return top
	}
	scale := top + math.Log(sum)
	for i := range l.joint {
		l.joint[i] -= scale
	}
	return scale
}

// marginalise sets sums to each variable's marginal under the node's belief, and fresh to their logarithms.
func (l *loopy) marginalise(n *node) {
	const precise = 1e-250 // a smaller sum may have lost terms to underflow
	l.sums, l.fresh = slab.Zeroed(l.sums, len(n.messages)), slab.Zeroed(l.fresh, len(n.messages))
	at, stride := 0, len(n.logs)
	for _, v := range n.scope {
		sums := l.sums[at:][:l.sizes[v]]
		stride /= len(sums)
		for cells := l.weights; len(cells) > 0; {
			for s := range sums {
				for _, w := range cells[:stride] {
					sums[s] += w
				}
				cells = cells[stride:]
			}
		}
		kernel.Log(l.fresh[at:][:len(sums)], sums)
		for s, sum := range sums {
			if sum < precise {
				l.fresh[at+s] = l.faintSum(s*stride, stride, len(sums))
			}
		}
		at += len(sums)
	}
}

// faintSum adds up, in logarithms, the cells of joint that have one state of a variable.
func (l *loopy) faintSum(start, stride, size int) float64 {
	var logs []float64
	for at := start; at < len(l.joint); at += stride * size {
		logs = append(logs, l.joint[at:at+stride]...)
	}
	return logSum(logs)
}

// refresh adds up v's belief anew, so that rounding errors do not gather in it.
func (l *loopy) refresh(v int) {
	belief := l.belief[l.first[v]:l.first[v+1]]
	copy(belief, l.prior[l.first[v]:])
	for _, link := range l.links[v] {
		kernel.AddScaled(belief, belief, link.message, 1)
	}
	l.normalise(v)
}

func (l *loopy) normalise(v int) {
	exponentials(l.shares[l.first[v]:l.first[v+1]], l.belief[l.first[v]:l.first[v+1]])
}

// bethe returns the Bethe estimate of ln Z.
func (l *loopy) bethe() float64 {
	total := l.constant
	for v, links := range l.links {
		l.refresh(v)
		sum := logSum(l.belief[l.first[v]:l.first[v+1]])
		if sum == minusInf {
			return sum
		}
		total += float64(1-len(links)) * sum
	}
	for i := range l.nodes {
		total += l.combine(&l.nodes[i])
	}
	return total
}
