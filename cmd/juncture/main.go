// Juncture answers questions about Bayesian and Markov networks, exactly.
// Run "juncture help" for its commands.
package main

import (
	"os"

	_ "github.com/juncture/juncture/cmd/juncture/internal/hugeheap" // for a quick start
	"github.com/juncture/juncture/internal/cli"
)

func main() { os.Exit(cli.Main()) }
