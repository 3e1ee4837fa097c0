package cli

import (
	"context"
	"slices"

	"github.com/juncture/juncture/decision/tree"
	"github.com/juncture/juncture/format"
	"github.com/juncture/juncture/internal/api"
	"github.com/juncture/juncture/model"
)

// loadAnyCase reads a file of any kind, and the evidence about it into e.
func (a *app) loadAnyCase(ctx context.Context, path string, f *evidenceFlags, e *api.Evidence) (*format.Document, error) {
	if path == "-" && slices.Contains(f.files, "-") {
		return nil, usagef("the model and the evidence cannot both come from standard input")
	}
	doc, err := a.loadDocument(ctx, path, false)
	if err == nil && doc.MDP != nil {
		_, err = doc.AsNetwork()
	}
	if err != nil || !f.given() {
		return doc, err
	}
	names := doc.Network
	if doc.Beliefs != nil {
		names = doc.Beliefs.Frame
	} else if doc.Tree != nil {
		if names, err = forks(doc.Tree); err != nil {
			return nil, err
		}
	}
	return doc, f.read(names, e)
}

// forks returns a variable for each name of a fork, whose states are the branches that it has anywhere.
func forks(root *tree.Node) (*model.Network, error) {
	var names []string
	states, listed := map[string][]string{}, map[[2]string]bool{}
	for queue := []*tree.Node{root}; len(queue) > 0; queue = queue[1:] {
		fork := queue[0]
		for i := range fork.Branches {
			branch := &fork.Branches[i]
			if states[fork.Name] == nil {
				names = append(names, fork.Name)
			}
			if pair := [2]string{fork.Name, branch.Branch}; !listed[pair] {
				listed[pair], states[fork.Name] = true, append(states[fork.Name], branch.Branch)
			}
			queue = append(queue, branch)
		}
	}
	b := model.Builder{Markov: true}
	for _, name := range names {
		b.Variable(name, states[name]...)
	}
	return b.Build()
}
