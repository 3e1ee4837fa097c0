package cassandra

import (
	"bufio"
	"io"
	"strconv"
	"strings"

	"github.com/juncture/juncture/format/internal/flat"
	"github.com/juncture/juncture/mdp"
	"github.com/juncture/juncture/pomdp"
)

var keywords = strings.Fields("discount values states actions observations T O R uniform identity reward cost start include exclude reset")

type writer struct {
	*flat.Process
	out *bufio.Writer
}

// Write writes an MDP or, if hidden is not nil, the POMDP around it. The notes say what was renamed.
func Write(out io.Writer, m *mdp.Model, hidden *pomdp.Model) (notes []string, err error) {
	p, err := flat.New("Cassandra's format", m, hidden, keywords...)
	if err != nil {
		return nil, err
	}
	w := writer{p, bufio.NewWriterSize(out, 1<<16)}
	w.preamble()
	for c := range p.Choices {
		w.choice(c)
	}
	return p.Notes, w.out.Flush()
}

func (w *writer) preamble() {
	for line := range strings.FieldsFuncSeq(w.Name+"\n"+w.Comment, func(r rune) bool { return r < ' ' }) {
		w.out.WriteString("# " + line + "\n")
	}
	if w.Discount > 0 {
		w.entry("discount", w.Discount)
	}
	if w.Costs {
		w.out.WriteString("values: cost\n")
	} else {
		w.out.WriteString("values: reward\n")
	}
	w.declare("states", w.States)
	w.declare("actions", w.Actions)
	if w.Hidden != nil {
		w.declare("observations", w.Observations)
	}
	w.out.WriteString("start:")
	for s, p := range w.Start {
		if p == 1 && w.Hidden == nil { // other programs start an MDP only in one state
			w.out.WriteString(" " + w.States[s] + "\n\n")
			return
		}
	}
	for _, p := range w.Start {
		w.number(p)
	}
	w.out.WriteString("\n\n")
}

func (w *writer) declare(what string, names []string) {
	if flat.Numbered(names) {
		names = []string{strconv.Itoa(len(names))}
	}
	w.out.WriteString(what + ": " + strings.Join(names, " ") + "\n")
}

func (w *writer) choice(c flat.Choice) {
	action, state := w.Actions[c.Action], w.States[c.State]
	for o := c.First; o < c.End; o++ {
		w.entry("T", w.Probability[o], action, state, w.States[w.Next[o]])
	}
	if w.Hidden != nil {
		for seen, p := range w.Sights(c.Action, c.State) {
			w.entry("O", p, action, state, seen)
		}
	}
	if w.Paid == nil {
		w.reward(w.Reward[c.Index], action, state, "*", "*")
	}
	for o := c.First; o < c.End; o++ {
		next := int(w.Next[o])
		if w.Paid != nil {
			w.reward(w.Paid[o], action, state, w.States[next], "*")
		}
		if w.Hidden == nil || w.Hidden.SeenPaid[int32(o)] == nil {
			continue
		}
		gains := w.Hidden.SeenPaid[int32(o)]
		for seen := range w.Sights(c.Action, next) {
			w.entry("R", w.Own(gains[0]), action, state, w.States[next], seen)
			gains = gains[1:]
		}
	}
}

// reward writes a gain that is not zero. The last of the indices is for a POMDP.
func (w *writer) reward(gain float64, indices ...string) {
	if w.Hidden == nil {
		indices = indices[:3]
	}
	if gain != 0 {
		w.entry("R", w.Own(gain), indices...)
	}
}

func (w *writer) entry(heading string, x float64, indices ...string) {
	w.out.WriteString(heading)
	w.out.WriteByte(':')
	before := " "
	for _, index := range indices {
		w.out.WriteString(before)
		w.out.WriteString(index)
		before = " : "
	}
	w.number(x)
	w.out.WriteByte('\n')
}

// number uses no exponent, which the format's grammar lacks.
func (w *writer) number(x float64) {
	w.out.Write(strconv.AppendFloat(append(w.out.AvailableBuffer(), ' '), x, 'f', -1, 64))
}
