package parquet_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/juncture/juncture/dataset"
	_ "github.com/juncture/juncture/dataset/parquet"
)

func Example() {
	var file bytes.Buffer
	w, err := dataset.NewWriter(&file, "parquet", []dataset.Field{{Name: "smoke"}})
	if err != nil {
		log.Fatal(err)
	}
	smoke := dataset.Column{Values: []string{"yes", "no"}, Codes: []int32{0, 1, 1}}
	if err := errors.Join(w.Write(&dataset.Rows{N: 3, Text: []dataset.Column{smoke}}), w.Close()); err != nil {
		log.Fatal(err)
	}

	r, err := dataset.NewReader(&file, "ward.parquet", dataset.Options{})
	if err != nil {
		log.Fatal(err)
	}
	table, err := dataset.ReadAll(context.Background(), r, dataset.TableOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(table.Names, table.Columns[0].Values, table.Columns[0].Codes)
	// Output: [smoke] [yes no] [0 1 1]
}
