package format_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/juncture/juncture/format"
)

func ExampleWrite() {
	const coin = `variable "first toss" { type discrete [2] { heads, tails }; }
		probability ("first toss") { table 0.5, 0.5; }`
	n, _, err := format.Read(strings.NewReader(coin), "coin.bif", "")
	if err != nil {
		log.Fatal(err)
	}
	notes, err := format.Write(os.Stdout, "dsc", n)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(notes)
	// Output:
	// belief network "unknown"
	// node first_toss {
	//   name : "first toss";
	//   type : discrete [ 2 ] = { "heads", "tails" };
	// }
	// probability ( first_toss ) {
	//    0.5, 0.5;
	// }
	// [variable "first toss" is renamed "first_toss"]
}

func ExampleReadDocument() {
	const file = `state,action,next_state,probability,reward
good,run,good,0.9,10
good,run,worn,0.1,10
worn,run,good,1,-5
`
	d, err := format.ReadDocument(context.Background(), strings.NewReader(file), "machine.csv", format.ReadOptions{Tables: true})
	if err != nil {
		log.Fatal(err)
	}
	if _, err := format.Export(os.Stdout, d, format.ExportOptions{Format: "mdp"}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// values: reward
	// states: good worn
	// actions: run
	// start: good
	//
	// T: run : good : good 0.9
	// T: run : good : worn 0.1
	// R: run : good : * 10
	// T: run : worn : good 1
	// R: run : worn : * -5
}
