package format

import (
	"fmt"

	"github.com/juncture/juncture/belief"
	"github.com/juncture/juncture/decision/tree"
	"github.com/juncture/juncture/mdp"
	"github.com/juncture/juncture/model"
	"github.com/juncture/juncture/pomdp"
)

// A Document is whatever a file holds. It has exactly one of Network, Beliefs, Tree and MDP.
type Document struct {
	File, Name string
	Network    *model.Network
	Beliefs    *belief.Model
	Tree       *tree.Node
	MDP        *mdp.Model
	POMDP      *pomdp.Model // beside its MDP, if the state is hidden
	Warnings   []string
}

// AsNetwork returns the network, or an error that says what the file holds instead.
func (d *Document) AsNetwork() (*model.Network, error) {
	if d.Network == nil {
		return nil, d.isNo("a network")
	}
	return d.Network, nil
}

// AsProcess returns the MDP, or an error that says what the file holds instead.
func (d *Document) AsProcess() (*mdp.Model, error) {
	if d.MDP == nil {
		return nil, d.isNo("a decision process")
	}
	return d.MDP, nil
}

func (d *Document) isNo(wanted string) error {
	holds, use := "a network", "infer, decide and filter take one"
	switch {
	case d.Beliefs != nil:
		holds, use = "belief functions", "infer takes them"
	case d.Tree != nil:
		holds, use = "a decision tree", "decide and draw take one"
	case d.MDP != nil:
		holds, use = "a decision process", "plan and simulate take one"
	}
	return &model.SourceError{File: d.File, Err: fmt.Errorf("the file holds %s, not %s: %s", holds, wanted, use)}
}
