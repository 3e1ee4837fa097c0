package native

import (
	"slices"

	"github.com/juncture/juncture/format/internal/lex"
	"github.com/juncture/juncture/format/internal/yamltree"
	"github.com/juncture/juncture/internal/distribution"
	"github.com/juncture/juncture/mdp"
	"github.com/juncture/juncture/model"
)

// A processReader reads the states of a decision process. Gains are rewards less costs.
type processReader struct {
	*yamltree.Document
	file           string
	terms          mdp.Terms
	states         map[string]int
	names          []string // of the states
	actions        map[string]int
	actionNames    []string
	rewards, costs bool // which of the two words the file has used
	warnings       []string
	moves          lex.Arena[move]
}

// A move is a transition of some state, as the file gives it.
type move struct {
	line, action, next int
	probability, gain  float64
}

// A stage holds the moves of each state, from some step on.
type stage struct {
	step  int
	moves [][]move
}

// readProcess reads an MDP or a POMDP into doc.
func readProcess(doc *Document, d *yamltree.Document, h header, top yamltree.Fields) (err error) {
	r := processReader{Document: d, file: doc.File, actions: map[string]int{}}
	if doc.MDP, err = r.process(h, top); err == nil && h.kind == hiddenProcess {
		doc.POMDP, err = r.hide(doc.MDP, top)
	}
	doc.Warnings = r.warnings
	return err
}

func (r *processReader) process(h header, top yamltree.Fields) (*mdp.Model, error) {
	d := r.Document
	r.terms = mdp.Terms{Name: h.name, Comment: h.comment, Discount: d.Number(top.Get("discount")), Horizon: r.step(top.Get("horizon"))}
	if top.Get("discount") != nil && !(r.terms.Discount > 0 && r.terms.Discount <= 1) {
		d.Expected(top.Get("discount"), "a discount above 0 and at most 1")
	}
	d.Need(d.Root, top, "states")
	names := make([]string, 0, top.Get("states").Len())
	r.states = make(map[string]int, cap(names))
	for name := range d.Pairs(top.Get("states"), "the name of each state as a key") {
		if _, repeated := r.states[name.Value]; repeated || name.Value == "" {
			d.Fail(name, "the state %.60q is given twice, or has no name", name.Value)
		}
		r.states[name.Value], names = len(names), append(names, d.Text(name, ""))
	}
	r.names, r.terms.States = names, mdp.Listed(names...)
	stages := []stage{{0, r.readStates(top.Get("states"), make([][]move, len(names)), "final")}}
	r.start(top.Get("start"))
	for key, states := range d.Pairs(top.Get("changes"), "steps as keys, each with the states that change") {
		before, step := stages[len(stages)-1], r.step(key)
		if step <= before.step {
			d.Fail(key, "changes must come at rising steps")
		}
		size := len(before.moves)
		for _, moves := range before.moves {
			size += len(moves)
		}
		if d.Reserve(key.Line(), size, "changes") {
			stages = append(stages, stage{step, r.readStates(states, slices.Clone(before.moves))})
		}
	}
	if d.Err() != nil {
		return nil, d.Err()
	}
	return r.build(stages)
}

// step reads a whole number from 1.
func (r *processReader) step(n *node) int {
	x := r.Number(n)
	if n != nil && (x < 1 || x != float64(int32(x))) {
		r.Expected(n, "a whole number of steps, from 1")
		return 0
	}
	return int(x)
}

func (r *processReader) state(n *node) int {
	s, ok := r.states[r.Name(n, "the name of a state")]
	if !ok && r.Err() == nil {
		_, err := r.terms.States.Find("state", n.Value)
		r.Fail(n, "%w", err)
	}
	return s
}

// byState visits a mapping whose keys are states.
func (r *processReader) byState(n *node, what string, visit func(s int, key, value *node)) {
	listed := make([]int, 0, 16)
	for key, value := range r.Pairs(n, what) {
		s := len(listed) // most files list all states in order
		if s >= len(r.names) || r.names[s] != key.Value {
			s = r.state(key)
		}
		if listed = append(listed, s); r.Err() == nil {
			visit(s, key, value)
		}
	}
	if s, found := repeated(listed); found {
		seen := false
		for key := range r.Pairs(n, what) {
			if key.Value == r.names[s] && seen {
				r.Fail(key, "the state %.60q is given twice", key.Value)
			}
			seen = seen || key.Value == r.names[s]
		}
	}
}

// start is uniform by default, since the order of keys means nothing.
func (r *processReader) start(n *node) {
	if len(r.states) == 0 || r.Err() != nil {
		return
	}
	if n == nil || isUniform(n) && !slices.Contains(r.names, n.Value) {
		r.terms.Start = slices.Repeat([]float64{1 / float64(len(r.states))}, len(r.states))
		return
	}
	r.About(`"start"`)
	r.terms.Start = make([]float64, len(r.states))
	if !yamltree.IsScalar(n) {
		r.byState(n, "a state, or states with their probabilities", func(s int, _, p *node) { r.terms.Start[s] = r.Number(p) })
	} else if s := r.state(n); r.Err() == nil {
		r.terms.Start[s] = 1
	}
	if _, err := distribution.Normalise(r.terms.Start); err != nil {
		r.Fail(n, "the distribution %w", err)
	}
	r.About("")
}

// gain reads the keys reward and cost.
func (r *processReader) gain(fields yamltree.Fields) float64 {
	r.rewards, r.costs = r.rewards || fields.Get("reward") != nil, r.costs || fields.Get("cost") != nil
	return r.Number(fields.Get("reward")) - r.Number(fields.Get("cost"))
}

// readStates replaces the moves of each state that n lists.
func (r *processReader) readStates(n *node, moves [][]move, moreKeys ...string) [][]move {
	keys := append([]string{"actions", "reward", "cost"}, moreKeys...)
	var list []move
	r.byState(n, "the name of each state as a key", func(s int, name, body *node) {
		r.About("state %.60q", name.Value)
		if yamltree.IsBlank(body) {
			body = nil
		}
		fields := r.Fields(body, keys...)
		if fields.Get("final") != nil {
			if r.terms.Final == nil {
				r.terms.Final = make([]float64, len(moves))
			}
			r.terms.Final[s] = r.gain(r.Fields(fields.Get("final"), "reward", "cost"))
		}
		gain, seen := r.gain(fields), map[string]bool{}
		for action, body := range r.Pairs(fields.Get("actions"), "the name of each action as a key") {
			if seen[action.Value] || action.Value == "" {
				r.Fail(action, "the action %.60q is given twice, or has no name", action.Value)
			}
			seen[action.Value], list = true, r.readAction(list, action, body, gain)
		}
		moves[s], list = r.moves.Clone(list), list[:0]
		if len(seen) == 0 && gain != 0 {
			r.Fail(name, "without actions the process ends here, so nothing is paid: put the amount on the transitions that lead here")
		}
		r.About("")
	})
	return moves
}

// readAction appends an action's moves. Each gains what its state does, and its action, and itself.
func (r *processReader) readAction(moves []move, name, body *node, gain float64) []move {
	action, known := r.actions[name.Value]
	if !known {
		action = len(r.actionNames)
		r.actions[name.Value], r.actionNames = action, append(r.actionNames, r.Text(name, ""))
	}
	next := body
	if !yamltree.IsScalar(body) {
		fields := r.Fields(body, "next", "reward", "cost")
		r.Need(name, fields, "next")
		next, gain = fields.Get("next"), gain+r.gain(fields)
	}
	if yamltree.IsScalar(next) {
		return append(moves, move{name.Line(), action, r.state(next), 1, gain})
	}
	before := len(moves)
	r.byState(next, "a state, or states with their probabilities", func(s int, _, probability *node) {
		own := 0.0
		if yamltree.IsMapping(probability) {
			fields := r.Fields(probability, "probability", "reward", "cost")
			r.Need(probability, fields, "probability")
			probability, own = fields.Get("probability"), r.gain(fields)
		}
		moves = append(moves, move{name.Line(), action, s, r.Number(probability), gain + own})
	})
	if len(moves) == before {
		r.Fail(name, "the action %.60q leads nowhere", name.Value)
	}
	return moves
}

func (r *processReader) build(stages []stage) (whole *mdp.Model, err error) {
	r.terms.Actions, r.terms.Costs = mdp.Listed(r.actionNames...), r.costs && !r.rewards
	for s, gain := range r.terms.Final {
		r.terms.Final[s] = r.terms.Own(gain)
	}
	for _, stage := range stages {
		b := mdp.Builder{Terms: r.terms, File: r.file}
		for s, moves := range stage.moves {
			for _, m := range moves {
				b.Line = m.line
				b.Add(s, m.action, m.next, m.probability, b.Own(m.gain))
			}
		}
		m, err := b.Build()
		if err != nil {
			return nil, err
		}
		r.warnings = slices.Compact(append(r.warnings, b.Warnings()...))
		if whole == nil {
			whole = m
		} else if whole, err = whole.Then(stage.step, m); err != nil {
			return nil, &model.SourceError{File: r.file, Err: err}
		}
	}
	return whole, nil
}
