package graph

import "github.com/juncture/juncture/internal/enum"

// A Heuristic is the rule by which a greedy pass picks the next vertex to eliminate.
// Under every rule, a vertex whose neighbours are already all linked goes first.
type Heuristic int

// The heuristics. Each but Auto picks the vertex with the least of what it names.
const (
	Auto            Heuristic = iota // whichever does best within Options.Effort
	MinFill                          // links added
	WeightedMinFill                  // links added, each weighing the product of its ends' states
	MinSize                          // cells in the table of the vertex and its neighbours
	MinNeighbours                    // neighbours
)

var heuristics = enum.Names[Heuristic]{Kind: "heuristic", Names: []string{"auto", "min-fill", "weighted-min-fill", "min-size", "min-neighbours"}}

// String returns the name that [ParseHeuristic] reads, such as "min-fill".
func (h Heuristic) String() string { return heuristics.String(h) }

// ParseHeuristic returns the heuristic with the given name. It ignores case, hyphens,
// underscores and spaces, and takes the empty name for [Auto].
func ParseHeuristic(name string) (Heuristic, error) { return heuristics.Parse(name) }
