package dataset_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/juncture/juncture/dataset"
)

func ExampleReadAll() {
	const file = "Ward 3\nsmoke;weight\nyes;70,5\nno;?\nyes;82\n"
	r, err := dataset.NewReader(strings.NewReader(file), "ward.csv", dataset.Options{})
	if err != nil {
		log.Fatal(err)
	}
	table, err := dataset.ReadAll(context.Background(), r, dataset.TableOptions{})
	if err != nil {
		log.Fatal(err)
	}
	weights, err := table.Columns[1].Numbers()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(table.Names[0], table.Columns[0].Values, table.Columns[0].Codes)
	fmt.Println(table.Names[1], weights, table.Columns[1].Codes)
	fmt.Println(dataset.DescribeGaps(table.Gaps))
	// Output:
	// smoke [yes no] [0 1 0]
	// weight [70.5 82] [0 -1 1]
	// cells read as missing: 1 "?"
}
