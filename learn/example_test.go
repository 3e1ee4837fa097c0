package learn_test

import (
	"context"
	"fmt"
	"log"

	"github.com/juncture/juncture/dataset"
	"github.com/juncture/juncture/fit"
	"github.com/juncture/juncture/learn"
)

func Example() {
	ctx := context.Background()
	source, err := dataset.Open("../examples/lifts.csv", dataset.Options{})
	if err != nil {
		log.Fatal(err)
	}
	table, err := dataset.ReadAll(ctx, source, dataset.TableOptions{})
	if source.Close(); err != nil {
		log.Fatal(err)
	}
	_, data, err := learn.Prepare(table, learn.DataOptions{Weight: "count"})
	if err != nil {
		log.Fatal(err)
	}
	found, err := learn.Structure(ctx, data, learn.Options{Tiers: [][]string{{"battery"}, {"gauge"}}})
	if err != nil {
		log.Fatal(err)
	}
	fitted, err := data.Fit(ctx, found.Parents, fit.Options{})
	if err != nil {
		log.Fatal(err)
	}
	arcs, _ := learn.ArcsOf(fitted.Network)
	fmt.Printf("%v\nBIC %.3f, optimal: %v\n", arcs, found.Score, found.Optimal)
	// Output:
	// [battery -> gauge battery -> moves liftable -> moves]
	// BIC -149.816, optimal: true
}
