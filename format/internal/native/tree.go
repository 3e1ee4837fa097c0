package native

import (
	"cmp"

	"github.com/juncture/juncture/decision/tree"
	"github.com/juncture/juncture/format/internal/yamltree"
	"github.com/juncture/juncture/model"
)

func (r *reader) tree(top yamltree.Fields) (*tree.Node, error) {
	r.Need(r.Root, top, "tree")
	root, fields := new(tree.Node), r.Fields(top.Get("tree"), "decision", "chance", "branches", "payoff")
	r.Need(top.Get("tree"), fields, "branches")
	r.fork(root, top.Get("tree"), fields)
	return root, r.Err()
}

// fork reads a node's payoff and all that follows it.
func (r *reader) fork(into *tree.Node, n *node, fields yamltree.Fields) {
	name := cmp.Or(fields.Get("decision"), fields.Get("chance"))
	into.Payoff, into.Name, into.Decision = r.Number(fields.Get("payoff")), r.Text(name, "a name"), fields.Get("decision") != nil
	switch {
	case into.Decision && fields.Get("chance") != nil:
		r.Fail(name, `give "decision" or "chance", not both`)
	case name == nil && fields.Get("branches") != nil:
		r.Fail(n, `the branches need a "decision" or a "chance" that names their fork`)
	}
	for key, value := range r.Pairs(fields.Get("branches"), "the name of each branch as a key") {
		r.About("branch %.60q of %.60q", key.Value, into.Name)
		into.Branches = append(into.Branches, r.branch(key, value, into.Decision))
	}
	if r.About(""); name != nil && len(into.Branches) == 0 {
		r.Fail(name, "%q has no branches", into.Name)
	}
	if err := into.CheckFork(); err != nil {
		r.Fail(name, "%w", err)
	}
}

func (r *reader) branch(key, value *node, option bool) tree.Node {
	if r.branches++; r.branches >= tree.MaxNodes {
		r.Fail(key, "%w: a tree may have %d nodes", model.ErrLimit, tree.MaxNodes)
	}
	branch := tree.Node{Branch: r.Text(key, "")}
	if option && yamltree.IsScalar(value) {
		branch.Payoff = r.Number(value)
		return branch
	}
	fields := r.Fields(value, "probability", "payoff", "decision", "chance", "branches")
	if !option {
		r.Need(key, fields, "probability")
	} else if p := fields.Get("probability"); p != nil {
		r.Fail(p, "an option of a decision cannot have a probability")
	}
	branch.Probability = r.Number(fields.Get("probability"))
	r.fork(&branch, key, fields)
	return branch
}
