package graph

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/juncture/juncture/internal/testnet"
	"github.com/juncture/juncture/model"
)

// A target is a public network and the least total table size that other programs found for it.
type target struct {
	name string
	size float64
}

func targets(t testing.TB) (all []target) {
	data, err := os.ReadFile(testnet.Corpus(t, "..", "peers", "inference.tsv"))
	if err != nil {
		t.Skip("no table of sizes beside the corpus:", err)
	}
	for _, line := range strings.Split(strings.TrimSpace(string(data)), "\n")[1:] {
		fields := strings.Split(line, "\t")
		size, err := strconv.ParseFloat(fields[7], 64)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, target{fields[0], size})
	}
	return all
}

func instanceOf(n *model.Network) (in instance) {
	for v, variable := range n.Variables {
		in.cards = append(in.cards, len(variable.States))
		if !n.Markov {
			in.scopes = append(in.scopes, append([]int{v}, variable.Parents...))
		}
	}
	for _, f := range n.Factors {
		in.scopes = append(in.scopes, f.Scope)
	}
	return in
}

// ReadModel is set from outside the package, because package format depends on this one.
var ReadModel func(path, formatName string) (*model.Network, []string, error)

func readInstance(t testing.TB, path ...string) instance {
	n, _, err := ReadModel(testnet.Corpus(t, path...), "")
	if err != nil {
		t.Fatal(err)
	}
	return instanceOf(n)
}

func (g target) read(t testing.TB) instance { return readInstance(t, "networks", g.name+".bif.gz") }

func TestSearchMatchesTheBestKnownSizes(t *testing.T) {
	var s Searcher
	for _, g := range targets(t) {
		// Thorough takes the same steps and then more.
		effort := map[string]float64{"diabetes": 4e8, "link": 2e8}[g.name] + 2e7
		if _, size := g.read(t).solve(t, &s, Options{Effort: effort}); size > 1.02*g.size {
			t.Errorf("%s: size %v, want at most 2%% over %v", g.name, size, g.size)
		}
	}
}

// readUAI returns a competition instance in which each observed variable has one state.
func readUAI(t testing.TB, file string) instance {
	in := readInstance(t, "uai", file)
	path := testnet.Corpus(t, "uai", strings.TrimSuffix(file, ".gz")+".evid")
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	numbers := strings.Fields(string(data)) // counts, then pairs of a variable and its state
	for i := 2 - len(numbers)%2; i < len(numbers); i += 2 {
		in.cards[testnet.Must(strconv.Atoi(numbers[i]))] = 1
	}
	return in
}
