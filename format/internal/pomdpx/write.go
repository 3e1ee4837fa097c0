package pomdpx

import (
	"cmp"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/juncture/juncture/format/internal/flat"
	"github.com/juncture/juncture/format/internal/xmltree"
	"github.com/juncture/juncture/mdp"
	"github.com/juncture/juncture/pomdp"
)

type writer struct {
	*xmltree.Writer
	*flat.Process
}

// Write writes a POMDP with one variable each for its states, actions and observations.
// The notes say what was renamed or averaged.
func Write(out io.Writer, m *mdp.Model, hidden *pomdp.Model) (notes []string, err error) {
	if hidden == nil || m.Discount == 0 && m.Horizon == 0 {
		return nil, errors.New("the model needs observations and a discount to be written as POMDPX")
	}
	p, err := flat.New("POMDPX", m, hidden, "null")
	if err != nil {
		return nil, err
	}
	if m.Costs {
		p.Notes = append(p.Notes, "costs are written as negative rewards: POMDPX has no costs")
	}
	if m.Paid != nil || hidden.SeenPaid != nil {
		p.Notes = append(p.Notes, "each action's rewards are written as their mean, which keeps the value of every policy")
	}
	w := writer{xmltree.NewWriter(out), p}
	w.Open("pomdpx", "version", "1.0", "id", cmp.Or(m.Name, "model"))
	w.Text("Description", m.Comment)
	w.Floats("Discount", []float64{m.Discount})
	w.Open("Variable")
	w.variable(p.States, "StateVar", "vnamePrev", "state", "vnameCurr", "next", "fullyObs", "false")
	w.variable(p.Observations, "ObsVar", "vname", "observation")
	w.variable(p.Actions, "ActionVar", "vname", "action")
	w.Empty("RewardVar", "vname", "reward")
	w.Close()
	w.functions()
	return p.Notes, w.Finish()
}

// variable gives a letter to values that are only numbered, as the format does.
func (w *writer) variable(values []string, name string, attributes ...string) {
	w.Open(name, attributes...)
	if flat.Numbered(values) {
		for i := range values {
			values[i] = strings.ToLower(name[:1]) + values[i]
		}
		w.Text("NumValues", strconv.Itoa(len(values)))
	} else {
		w.Text("ValueEnum", strings.Join(values, " "))
	}
	w.Close()
}

func (w *writer) functions() {
	w.table("InitialStateBelief", "CondProb", "state", "null", func() { w.entry("ProbTable", "-", w.Start...) })
	w.table("StateTransitionFunction", "CondProb", "next", "action state", func() {
		for c := range w.Choices {
			for o := c.First; o < c.End; o++ {
				w.entry("ProbTable", w.pair(c)+" "+w.States[w.Next[o]], w.Probability[o])
			}
		}
	})
	w.table("ObsFunction", "CondProb", "observation", "action next", func() {
		for c := range w.Choices {
			for seen, p := range w.Sights(c.Action, c.State) {
				w.entry("ProbTable", w.pair(c)+" "+seen, p)
			}
		}
	})
	w.table("RewardFunction", "Func", "reward", "action state", func() {
		w.entry("ValueTable", "* *", 0)
		for c := range w.Choices {
			if gain := w.Reward[c.Index]; gain != 0 {
				w.entry("ValueTable", w.pair(c), gain)
			}
		}
	})
}

func (w *writer) pair(c flat.Choice) string { return w.Actions[c.Action] + " " + w.States[c.State] }

func (w *writer) table(section, form, variable, parents string, entries func()) {
	w.Open(section)
	w.Open(form)
	w.Text("Var", variable)
	w.Text("Parent", parents)
	w.Open("Parameter", "type", "TBL")
	entries()
	w.Close()
	w.Close()
	w.Close()
}

func (w *writer) entry(form, instance string, numbers ...float64) {
	w.Open("Entry")
	w.Text("Instance", instance)
	w.Floats(form, numbers)
	w.Close()
}
