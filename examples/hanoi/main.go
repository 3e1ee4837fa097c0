// Hanoi solves the Towers of Hanoi with four pegs as a decision process that is explored from its rules.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"

	"github.com/juncture/juncture/examples/hanoi/towers"
	"github.com/juncture/juncture/mdp"
)

func main() {
	discs := flag.Int("discs", 10, "the number of discs, from 1 to 15")
	if flag.Parse(); *discs < 1 || *discs > 15 {
		log.Fatal("-discs must be from 1 to 15")
	}
	m, _, err := mdp.Explore(context.Background(), towers.World(*discs))
	if err != nil {
		log.Fatal(err)
	}
	solution, err := mdp.Solve(context.Background(), m, mdp.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d states, %g moves:", m.States.Len(), -solution.Value)
	for s := 0; !m.Ended(s); {
		action := solution.Policy.Act(m, 0, s, nil)
		fmt.Print(" ", m.Actions.Name(action))
		s = int(m.Next[m.Outcome(m.Choice(s, action), nil)]) // a certain move draws no lots
	}
	fmt.Println()
}
