package approx

import "container/heap"

// An agenda is a heap of variables, by how far their beliefs have moved since their factors last heard.
type agenda struct {
	heap, place []int
	residual    []float64
}

func (a *agenda) top() float64 { return a.residual[a.heap[0]] }

func (a *agenda) take() int {
	v := a.heap[0]
	a.residual[v] = 0
	heap.Fix(a, 0)
	return v
}

func (a *agenda) raise(v int, by float64) {
	a.residual[v] += by
	heap.Fix(a, a.place[v])
}

func (a *agenda) Len() int           { return len(a.heap) }
func (a *agenda) Less(i, j int) bool { return a.residual[a.heap[i]] > a.residual[a.heap[j]] }
func (a *agenda) Push(any)           { panic("approx: an agenda never grows") }
func (a *agenda) Pop() any           { panic("approx: an agenda never shrinks") }

func (a *agenda) Swap(i, j int) {
	a.heap[i], a.heap[j] = a.heap[j], a.heap[i]
	a.place[a.heap[i]], a.place[a.heap[j]] = i, j
}
