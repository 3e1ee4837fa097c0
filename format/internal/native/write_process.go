package native

import (
	"io"
	"slices"
	"strconv"

	"github.com/juncture/juncture/format/internal/yamltree"
	"github.com/juncture/juncture/mdp"
	"github.com/juncture/juncture/pomdp"
)

type processWriter struct {
	*yamltree.Writer
	*mdp.Terms
	states []string
	gain   string // the key: "reward" or "cost"
	names  []string
}

// WriteProcessYAML writes an MDP or, if hidden is not nil, the POMDP around it.
func WriteProcessYAML(out io.Writer, m *mdp.Model, hidden *pomdp.Model) (notes []string, err error) {
	return writeProcess(out, yamltree.NewYAML(), m, hidden)
}

// WriteProcessJSON is [WriteProcessYAML] for JSON.
func WriteProcessJSON(out io.Writer, m *mdp.Model, hidden *pomdp.Model) (notes []string, err error) {
	return writeProcess(out, yamltree.NewJSON(), m, hidden)
}

func writeProcess(out io.Writer, tree *yamltree.Writer, m *mdp.Model, hidden *pomdp.Model) (notes []string, err error) {
	w := processWriter{Writer: tree, Terms: &m.Terms, states: make([]string, m.States.Len()), gain: "reward"}
	for s := range w.states {
		w.states[s] = m.States.Name(s)
	}
	if m.Costs {
		w.gain = "cost"
	}
	h := header{decisionProcess, m.Name, m.Comment}
	if hidden != nil {
		h.kind = hiddenProcess
	}
	h.write(tree)
	w.terms()
	w.stage("states", m, nil)
	if before := m; m.Varies() {
		w.Open("changes")
		for step, later := range m.Changes {
			w.stage(strconv.Itoa(step), later, before)
			before = later
		}
		w.Close()
	}
	if hidden != nil {
		w.observations(hidden)
		w.views(hidden)
	}
	if hidden != nil && hidden.SeenPaid != nil {
		notes = append(notes, "rewards that depend on the observation are written as their mean, which keeps the value of every policy")
	}
	return notes, w.Finish(out)
}

func (w *processWriter) terms() {
	if w.Discount > 0 {
		w.Number("discount", w.Discount)
	}
	if w.Horizon > 0 {
		w.Number("horizon", float64(w.Horizon))
	}
	var states []int32
	var probabilities []float64
	for s, p := range w.Start {
		if p > 0 {
			states, probabilities = append(states, int32(s)), append(probabilities, p)
		}
	}
	w.distribution("start", w.States, states, probabilities)
}

// distribution writes a certain outcome by its name alone.
func (w *processWriter) distribution(key string, names mdp.Names, outcomes []int32, probabilities []float64) {
	w.names = w.names[:0]
	for _, o := range outcomes {
		w.names = append(w.names, names.Name(int(o)))
	}
	if len(outcomes) == 1 {
		w.Text(key, w.names[0])
	} else {
		w.NamedNumbers(key, w.names, probabilities)
	}
}

func (w *processWriter) pay(gain float64) {
	if gain != 0 {
		w.Number(w.gain, w.Own(gain))
	}
}

// stage writes the states that differ from those before, or all if that is nil.
func (w *processWriter) stage(key string, m, before *mdp.Model) {
	w.Open(key)
	for s, name := range w.states {
		if before != nil && slices.Equal(movesOf(m, s), movesOf(before, s)) {
			continue
		}
		w.Open(name)
		if before == nil && m.Final != nil && m.Final[s] != 0 {
			w.Open("final")
			w.pay(m.Final[s])
			w.Close()
		}
		if m.Action[m.First[s]] != mdp.Stop {
			w.Open("actions")
			for c := m.First[s]; c < m.First[s+1]; c++ {
				w.choice(m, c)
			}
			w.Close()
		}
		w.Close()
	}
	w.Close()
}

func movesOf(m *mdp.Model, state int) (moves []move) {
	for c := int(m.First[state]); c < int(m.First[state+1]); c++ {
		for o := int(m.Row[c]); o < int(m.Row[c+1]); o++ {
			moves = append(moves, move{action: int(m.Action[c]), next: int(m.Next[o]), probability: m.Probability[o], gain: m.Pays(c, o)})
		}
	}
	return moves
}

func (w *processWriter) choice(m *mdp.Model, c int32) {
	action, first, end := w.Actions.Name(int(m.Action[c])), m.Row[c], m.Row[c+1]
	if end-first == 1 && m.Reward[c] == 0 {
		w.Text(action, w.states[m.Next[first]])
		return
	}
	w.Open(action)
	if m.Paid == nil || slices.Min(m.Paid[first:end]) == slices.Max(m.Paid[first:end]) {
		w.distribution("next", w.States, m.Next[first:end], m.Probability[first:end])
		w.pay(m.Reward[c])
	} else {
		w.Open("next")
		for o := first; o < end; o++ {
			w.NamedNumbers(w.states[m.Next[o]], []string{"probability", w.gain}, []float64{m.Probability[o], w.Own(m.Paid[o])})
		}
		w.Close()
	}
	w.Close()
}

func (w *processWriter) observations(m *pomdp.Model) {
	w.Open("observations")
	for a := range w.Actions.Len() {
		first, _ := m.Sights(a, 0)
		blind := len(first) == 1
		for s := 1; s < len(w.states) && blind; s++ {
			seen, _ := m.Sights(a, s)
			blind = slices.Equal(seen, first)
		}
		if blind {
			w.Text(w.Actions.Name(a), m.Observations.Name(int(first[0])))
			continue
		}
		w.Open(w.Actions.Name(a))
		for s, name := range w.states {
			seen, probabilities := m.Sights(a, s)
			w.distribution(name, m.Observations, seen, probabilities)
		}
		w.Close()
	}
	w.Close()
}

func (w *processWriter) views(m *pomdp.Model) {
	if m.View == nil {
		return
	}
	members := make([][]string, m.Views.Len())
	for s, view := range m.View {
		members[view] = append(members[view], w.states[s])
	}
	w.Open("views")
	for view, states := range members {
		w.Texts(m.Views.Name(view), states)
	}
	w.Close()
}
