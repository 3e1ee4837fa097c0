// Bench measures juncture beside its peers and prints Markdown tables. The script
// bench/run installs the peers and starts it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"runtime"
	"slices"
	"time"
)

// A section is one comparison. It fills in a table.
type section struct {
	name, title string
	measure     func(*bench, context.Context) (*table, error)
}

var sections = []section{
	{"marginals", "All marginals", (*bench).marginals},
	{"threads", "Two threads", (*bench).threads},
	{"target", "One target", (*bench).target},
	{"cold", "A cold start", (*bench).cold},
	{"size", "Junction tree size", (*bench).size},
	{"memory", "Peak memory", (*bench).memory},
	{"reading", "Reading a model", (*bench).reading},
	{"limits", "Near the machine's limits", (*bench).limits},
	{"em", "EM", (*bench).em},
	{"dask", "EM on two workers", (*bench).dask},
	{"csv", "Reading CSV", (*bench).csv},
	{"climbing", "Hill climbing", (*bench).climbing},
	{"structure", "The default search for arcs", (*bench).structure},
	{"large", "Learning from large tables", (*bench).largeTables},
	{"validation", "Cross-validation", (*bench).validation},
	{"uai", "The UAI 2014 set", (*bench).competitionMarginals},
	{"probable", "The most probable state", (*bench).probable},
	{"wide", "Wide models", (*bench).wide},
	{"serve", "The service under load", (*bench).serve},
	{"click", "All marginals over HTTP", (*bench).click},
	{"repaint", "Click to repaint in the workbench", (*bench).repaint},
	{"python", "One query from Python", (*bench).pythonQuery},
	{"frames", "A frame from Python", (*bench).pythonFrame},
	{"scale", "All marginals on awkward shapes", (*bench).scale},
	{"shapes", "Other queries on awkward shapes", (*bench).scaleOthers},
	{"overhead", "Other operations through each interface", (*bench).overhead},
	{"sampling", "Sampling", (*bench).sampling},
	{"sequences", "Sequences", (*bench).sequences},
	{"decide", "Influence diagrams", (*bench).decide},
	{"pomdp", "POMDPs", (*bench).pomdps},
	{"derivatives", "Sensitivity to every parameter", (*bench).derivatives},
	{"planning", "Markov decision processes", (*bench).planning},
	{"hanoi", "A million states from their rules", (*bench).hanoi},
}

// A bench holds the settings that every section shares.
type bench struct {
	binary, python, shared, scratch string
	only                            *regexp.Regexp
	budget                          time.Duration
}

func main() {
	log.SetFlags(0)
	b := new(bench)
	flag.StringVar(&b.binary, "binary", "", "the juncture `program` (set by bench/run)")
	flag.StringVar(&b.python, "python", "", "a Python `program` that has the peers (set by bench/run)")
	flag.StringVar(&b.shared, "shared", "", "the `folder` with corpus/ and peers/ (set by bench/run)")
	flag.StringVar(&b.scratch, "scratch", "", "a `folder` for temporary files (set by bench/run)")
	flag.DurationVar(&b.budget, "budget", time.Second, "how long each timed loop should run")
	only := flag.String("only", "", "measure only the networks whose whole name matches this `regexp`")
	peak := flag.Bool(peakFlag, false, "run the arguments as a command, and print its peak memory in bytes")
	flag.Usage = usage
	flag.Parse()

	var err error
	if *peak {
		err = printPeak(flag.Args())
	} else {
		err = b.run(context.Background(), *only, flag.Args())
	}
	if err != nil {
		log.Fatal(err)
	}
}

func usage() {
	log.Print("usage: bench/run [flag]... [section]...\n\nSections:")
	for _, s := range sections {
		log.Printf("  %-10s %s", s.name, s.title)
	}
	log.Print("\nFlags:")
	flag.PrintDefaults()
}

// run prints the named sections, or all. One that fails does not stop the others.
func (b *bench) run(ctx context.Context, only string, names []string) (err error) {
	if slices.Contains([]string{b.binary, b.python, b.shared, b.scratch}, "") {
		return errors.New("start this program with bench/run")
	}
	if only == "" {
		only = ".*"
	}
	if b.only, err = regexp.Compile("^(?:" + only + ")$"); err != nil {
		return err
	}
	for _, name := range names {
		if !slices.ContainsFunc(sections, func(s section) bool { return s.name == name }) {
			return fmt.Errorf("there is no section %q (flags go first): see bench/run -help", name)
		}
	}

	fmt.Printf("Measured on %s with %d cores, and built with %s.\n", processor(), runtime.NumCPU(), runtime.Version())
	var faults []error
	for _, s := range sections {
		if len(names) > 0 && !slices.Contains(names, s.name) {
			continue
		}
		log.Printf("== %s", s.name)
		if t, err := s.measure(b, ctx); err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", s.name, err))
		} else {
			fmt.Printf("\n## %s\n\n%s", s.title, t)
		}
	}
	return errors.Join(faults...)
}

// processor names the CPU where the system tells it, and otherwise the architecture.
func processor() string {
	info, _ := os.ReadFile("/proc/cpuinfo")
	if match := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(info); match != nil {
		return string(match[1])
	}
	return runtime.GOARCH
}
