package xlsx_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/juncture/juncture/dataset"
	_ "github.com/juncture/juncture/dataset/xlsx"
)

func Example() {
	r, err := dataset.Open("testdata/ward.xlsx", dataset.Options{})
	if err != nil {
		log.Fatal(err)
	}
	table, err := dataset.ReadAll(context.Background(), r, dataset.TableOptions{})
	if err := errors.Join(err, r.Close()); err != nil {
		log.Fatal(err)
	}
	fmt.Println(table.Names, table.Columns[0].Values, table.Columns[0].Codes)
	// Output: [smoke cough] [yes no] [0 1 1]
}
