package layout_test

import (
	"context"
	"fmt"
	"log"

	"github.com/juncture/juncture/internal/layout"
)

func ExampleLayered() {
	box := layout.Node{Width: 80, Height: 30}
	placed, err := layout.Layered(context.Background(), layout.Graph{
		Nodes: []layout.Node{box, box, box},
		Edges: []layout.Edge{{From: 0, To: 1}, {From: 0, To: 2}},
	})
	if err != nil {
		log.Fatal(err)
	}
	parent, first, second := placed.Centres[0], placed.Centres[1], placed.Centres[2]
	fmt.Println("the parent is above:", parent.Y < first.Y)
	fmt.Println("the children are level:", first.Y == second.Y)
	// Output:
	// the parent is above: true
	// the children are level: true
}
