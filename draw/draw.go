// Package draw makes pictures of a model: the network, with its posteriors if
// they are given, and the graphs on the way to its junction tree. A [Drawing] is
// written as SVG, laid out by package layout, or as DOT for Graphviz.
package draw

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/juncture/juncture/graph"
	"github.com/juncture/juncture/internal/layout"
	"github.com/juncture/juncture/model"
)

// MaxLinks is the most undirected links that a drawing may need. They grow with the
// square of a family's size, so a small model can ask for very many.
const MaxLinks = 1_000_000

// A Drawing is a graph with its text and its styles, ready to be written.
type Drawing struct {
	title     string
	nodes     []node
	links     []link
	positions []layout.Point // the model's own, if it has one for every node
}

type node struct {
	style    *nodeStyle
	lines    []string // printable, like all text here
	tooltip  string
	bars     []bar
	observed bool
}

type link struct {
	from, to int
	style    *linkStyle
}

// Options says what is known about a network. Options{} draws the graph alone.
type Options struct {
	// Marginals holds a distribution for each variable that is to show bars, by index.
	Marginals [][]float64
	// Evidence marks the variables that have a finding or a likelihood.
	Evidence model.Evidence
}

// Network draws n: chance variables as ovals, decisions as boxes and utilities as
// diamonds. In a Markov network, variables that share a factor are linked.
func Network(n *model.Network, opt Options) (*Drawing, error) {
	d := variables(n)
	for v, marginal := range opt.Marginals {
		if marginal == nil {
			continue
		}
		if v >= len(n.Variables) || len(marginal) != len(n.Variables[v].States) {
			return nil, fmt.Errorf("marginal %d does not fit the model", v)
		}
		d.nodes[v].style, d.nodes[v].bars = cardStyle, bars(n.Variables[v].States, marginal)
	}
	for v := range n.Variables {
		_, found := opt.Evidence.Findings[n.Variables[v].Name]
		_, weighed := opt.Evidence.Likelihoods[n.Variables[v].Name]
		_, revised := opt.Evidence.Jeffrey[n.Variables[v].Name]
		_, forced := opt.Evidence.Interventions[n.Variables[v].Name]
		d.nodes[v].observed = found || weighed || revised || forced
	}
	d.addArcs(n, arcStyle)
	d.colourHubs()
	return d, d.linkScopes(scopes(n.Factors), plainStyle)
}

// Moral draws the moral graph of n: its arcs without their direction, and a link
// between any two parents of one child.
func Moral(n *model.Network) (*Drawing, error) {
	if n.Markov {
		return Network(n, Options{})
	}
	d := variables(n)
	d.addArcs(n, plainArcStyle)
	var parents [][]int
	for _, v := range n.Variables {
		if v.Kind != model.Decision { // what a decision observes shares no table
			parents = append(parents, v.Parents)
		}
	}
	return d, d.linkScopes(parents, moralStyle)
}

// Triangulated draws the moral graph with the fill-in links that tree needed. The
// tree is over the variables of [model.Network.Potentials], auxiliary ones included.
func Triangulated(n *model.Network, tree *graph.JunctionTree) (*Drawing, error) {
	potentials, err := n.Potentials()
	if err != nil {
		return nil, err
	}
	if err := checkLinks(tree.Cliques, tree.Separators); err != nil {
		return nil, err
	}
	d := variables(n)
	for v := len(n.Variables); v < len(potentials.Cards); v++ {
		d.positions = nil
		d.nodes = append(d.nodes, node{style: auxiliaryStyle, lines: []string{caption(n, v)}})
	}
	sharing := plainStyle
	if potentials.Directed {
		sharing = moralStyle
		for v, family := range potentials.Factors {
			for _, parent := range family.Scope[:len(family.Scope)-1] {
				d.links = append(d.links, link{parent, v, plainArcStyle})
			}
		}
	}
	if err := d.linkScopes(scopes(potentials.Factors), sharing); err != nil {
		return nil, err
	}
	for _, pair := range tree.FillIns() {
		d.links = append(d.links, link{pair[0], pair[1], fillInStyle})
	}
	return d, nil
}

// JunctionTree draws the cliques of tree, with a separator on each link. The tree
// is over the variables of [model.Network.Potentials].
func JunctionTree(n *model.Network, tree *graph.JunctionTree) *Drawing {
	d := &Drawing{title: shorten(n.Name, longestTooltip)}
	for _, clique := range tree.Cliques {
		d.nodes = append(d.nodes, node{style: cliqueStyle, lines: list(n, clique)})
	}
	for clique, parent := range tree.Parent {
		if parent >= 0 {
			separator := len(d.nodes)
			d.nodes = append(d.nodes, node{style: separatorStyle, lines: list(n, tree.Separators[clique])})
			d.links = append(d.links, link{parent, separator, plainStyle}, link{separator, clique, plainStyle})
		}
	}
	return d
}

// variables starts a drawing with a node for each variable.
func variables(n *model.Network) *Drawing {
	d := &Drawing{title: shorten(n.Name, longestTooltip), nodes: make([]node, len(n.Variables))}
	for i, v := range n.Variables {
		d.nodes[i] = node{style: kindStyles[v.Kind], lines: []string{caption(n, i)}, tooltip: shorten(v.Name, longestTooltip)}
		if v.Position != nil {
			d.positions = append(d.positions, layout.Point(*v.Position))
		}
	}
	if len(d.positions) < len(d.nodes) {
		d.positions = nil
	}
	return d
}

func (d *Drawing) addArcs(n *model.Network, style *linkStyle) {
	for child, v := range n.Variables {
		for _, parent := range v.Parents {
			arc := link{parent, child, style}
			if v.Kind == model.Decision {
				arc.style = informationStyle
			}
			d.links = append(d.links, arc)
		}
	}
}

// colourHubs gives the arcs of each variable with many children a colour, so
// that the eye can follow them where bundles cross.
func (d *Drawing) colourHubs() {
	const manyChildren = 6
	children := make([]int, len(d.nodes))
	for _, l := range d.links {
		children[l.from]++
	}
	styles, hubs := make([]*linkStyle, len(d.nodes)), 0
	for v, count := range children {
		if count >= manyChildren {
			style := *arcStyle
			style.colour = hubColours[hubs%len(hubColours)]
			styles[v], hubs = &style, hubs+1
		}
	}
	for i, l := range d.links {
		if hubs > 1 && l.style == arcStyle && styles[l.from] != nil {
			d.links[i].style = styles[l.from]
		}
	}
}

// linkScopes links every two nodes that share a scope and have no link yet.
func (d *Drawing) linkScopes(scopes [][]int, style *linkStyle) error {
	if err := checkLinks(scopes, nil); err != nil || len(scopes) == 0 {
		return err
	}
	pair := func(u, v int) [2]int { return [2]int{min(u, v), max(u, v)} }
	linked := make(map[[2]int]bool, len(d.links))
	for _, l := range d.links {
		linked[pair(l.from, l.to)] = true
	}
	for _, scope := range scopes {
		for i, u := range scope {
			for _, v := range scope[i+1:] {
				if !linked[pair(u, v)] {
					linked[pair(u, v)] = true
					d.links = append(d.links, link{u, v, style})
				}
			}
		}
	}
	return nil
}

// checkLinks refuses sets that have too many pairs, not counting again those in their overlaps.
func checkLinks(sets, overlaps [][]int) error {
	pairs := func(sets [][]int) (count float64) {
		for _, set := range sets {
			count += float64(len(set)) * float64(len(set)-1) / 2
		}
		return count
	}
	if count := pairs(sets) - pairs(overlaps); count > MaxLinks {
		return fmt.Errorf("%w: the drawing needs up to %.0f links, and at most %d are drawn", model.ErrLimit, count, MaxLinks)
	}
	return nil
}

func scopes(factors []model.Factor) [][]int {
	all := make([][]int, len(factors))
	for i, f := range factors {
		all[i] = f.Scope
	}
	return all
}

// A bar is one row of a variable's posterior.
type bar struct {
	state       string
	probability float64
}

// bars has a row for each state or, if they are many, for the likeliest and one for the rest.
func bars(states []string, marginal []float64) []bar {
	const mostRows = 12
	shown := make([]int, len(states))
	for s := range shown {
		shown[s] = s
	}
	var rest []int
	if len(states) > mostRows {
		slices.SortStableFunc(shown, func(s, t int) int { return cmp.Compare(marginal[t], marginal[s]) })
		shown, rest = shown[:mostRows-1], shown[mostRows-1:]
		slices.Sort(shown)
	}
	var rows []bar
	for _, s := range shown {
		rows = append(rows, bar{shorten(states[s], longestState), marginal[s]})
	}
	if len(rest) > 0 {
		others := bar{state: fmt.Sprintf("(%d others)", len(rest))}
		for _, s := range rest {
			others.probability += marginal[s]
		}
		rows = append(rows, others)
	}
	return rows
}
