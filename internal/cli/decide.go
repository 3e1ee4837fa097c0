package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/juncture/juncture/decision"
	"github.com/juncture/juncture/internal/api"
	"github.com/juncture/juncture/model"
)

// decideFlags are those that the request cannot take as they are.
type decideFlags struct {
	curve, strategy, output string
	tests                   pairs
	time                    time.Duration
	tree, limited           bool
}

// readableRows is the length of the longest policy that is printed whole for a person.
const readableRows = 40

func (a *app) decideCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "decide DIAGRAM",
		Short: "Find the best policy for each decision of an influence diagram or a decision tree",
		Long: `Find the best policy for each decision of an influence diagram.

During a case, give what has been seen and the decisions that have been taken with
-e. A long policy is summarised; -o writes every policy whole.`,
		Example: `  juncture decide examples/oil.yaml
  juncture decide examples/oil.yaml -e Test=yes -e Result=diffuse
  juncture decide examples/oil.yaml --risk-profile --utility exponential:200
  juncture decide examples/oil.yaml --information
  juncture decide examples/oil.yaml -o policies.json`,
		Args: arguments("DIAGRAM"),
	}
	request, evidence, f := new(api.DecideRequest), a.evidenceFlags(cmd), new(decideFlags)
	a.declareDecideFlags(cmd, request, f)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := a.checkDecideFlags(request, f, append([]string{args[0]}, evidence.files...)); err != nil {
			return err
		}
		doc, err := a.loadAnyCase(cmd.Context(), args[0], evidence, &request.Evidence)
		if err != nil {
			return err
		}
		if cmd.Flags().Changed("limited-memory") {
			request.LimitedMemory = &f.limited
		}
		if doc.Tree != nil || f.tree {
			return a.decideTree(cmd, doc, request)
		}
		n, err := doc.AsNetwork()
		if err != nil {
			return err
		}
		if err := f.read(n, request); err != nil {
			return err
		}
		p := a.progress("deciding")
		result, err := request.Answer(cmd.Context(), n, decision.Options{
			MaxBytes: int64(a.maxMemory), Threads: a.threads, Seed: a.seed, Time: f.time, Progress: p.update,
		})
		if p.finish(); errors.As(err, new(*decision.OrderError)) {
			return fmt.Errorf("%w (--order or --limited-memory)", err)
		}
		if err == nil && f.output != "" {
			err = a.writePolicies(cmd.Context(), f.output, n, result.Whole())
		}
		switch {
		case err != nil || f.output == "-":
			return err
		case a.json:
			return a.printJSON(result)
		}
		return a.printAdvice(n, request, result)
	}
	return cmd
}

func (a *app) declareDecideFlags(cmd *cobra.Command, request *api.DecideRequest, f *decideFlags) {
	flags := cmd.Flags()
	flags.BoolVar(&f.limited, "limited-memory", false, "let each decision know only its parents (default: as the file declares)")
	flags.StringArrayVar(&request.Order, "order", nil, "take the decisions in this order, seeing any chance variables between them: `A,B,C`")
	flags.DurationVar(&f.time, "time", 0, "with limited memory, search for this long, such as 1m (default: a fixed amount of work)")
	flags.StringVar(&f.curve, "utility", "", "the utility of money: `CURVE` is exponential:TOLERANCE, logarithmic:WEALTH or table:AMOUNT=UTILITY,...")
	flags.StringVar(&f.strategy, "strategy", "", "evaluate the strategy in a JSON `FILE`, in place of finding the best")
	flags.BoolVar(&request.RiskProfile, "risk-profile", false, "show the distribution of the total utility")
	flags.BoolVar(&request.Marginals, "marginals", false, "show each variable's probabilities under the strategy")
	a.targetFlag(cmd, &request.Targets, "show the probabilities of `VAR` under the strategy (repeatable)")
	flags.BoolVar(&request.Information, "information", false, "rank what it is worth to observe each variable before each decision")
	flags.StringArrayVar(&request.Observe, "observe", nil, "value perfect information on `VAR` (repeatable)")
	flags.Var(&f.tests, "test", "value a test of a variable, by its accuracy or its readings in each state: `VAR=0.9` or VAR=0.9,0.1/0.2,0.8")
	flags.StringArrayVar(&request.Before, "before", nil, "value information only before this `DECISION` (repeatable)")
	flags.BoolVar(&f.tree, "tree", false, "expand the diagram into a decision tree, and roll that back")
	flags.IntVar(&request.MaxListed, "max-listed", 0, fmt.Sprintf("summarise a policy of more than `N` situations (default %d, or %d with --json)", readableRows, api.DefaultMaxListed))
	flags.StringVarP(&f.output, "output", "o", "", "write every policy whole to a `FILE`: .json, .csv, .tsv or .parquet")
	for _, name := range []string{"order", "observe", "before"} {
		completeFlag(cmd, name, a.completeNames(variablesOf))
	}
	completeFlag(cmd, "test", a.completeNames(pairsOf))
	for _, name := range []string{"information", "observe", "test", "before"} {
		cmd.MarkFlagsMutuallyExclusive("strategy", name)
	}
}

// checkDecideFlags finds the faults that need no model. The inputs are the other files that will be read.
func (a *app) checkDecideFlags(request *api.DecideRequest, f *decideFlags, inputs []string) (err error) {
	switch {
	case request.MaxListed < 0 || f.time < 0:
		return usagef("--max-listed and --time must not be negative")
	case f.strategy == "-" && slices.Contains(inputs, "-"):
		return usagef("the strategy cannot share standard input with the model or the evidence")
	case request.MaxListed == 0 && !a.json:
		request.MaxListed = readableRows
	}
	if f.curve != "" {
		if request.Utility, err = decision.ParseCurve(f.curve); err != nil {
			return usagef("--utility: %w", err)
		}
	}
	if _, err := policyFormat(f.output); err != nil {
		return usageError{err}
	}
	return a.checkOutput(f.output)
}

// read completes the request with what needs the model.
func (f *decideFlags) read(n *model.Network, request *api.DecideRequest) error {
	for _, names := range []*[]string{&request.Order, &request.Targets, &request.Observe, &request.Before} {
		*names = splitNames(n, *names)
	}
	request.Tests = map[string][][]float64{}
	for _, text := range f.tests {
		name, readings, err := parseTest(n, text)
		if err != nil {
			return err
		}
		if request.Tests[name] != nil {
			return usagef("--test names %q twice", name)
		}
		request.Tests[name] = readings
	}
	if f.strategy == "" {
		return nil
	}
	read, source := func() ([]byte, error) { return os.ReadFile(f.strategy) }, f.strategy
	if f.strategy == "-" {
		read, source = func() ([]byte, error) { return io.ReadAll(os.Stdin) }, "standard input"
	}
	data, err := read()
	if err != nil {
		return err
	}
	request.Strategy = new(api.Strategy)
	return api.Decode(source, data, request.Strategy)
}

// parseTest reads VAR=0.9,0.1/0.2,0.8, or VAR=0.9 for a test that names the true state
// that often and otherwise any other.
func parseTest(n *model.Network, text string) (name string, readings [][]float64, err error) {
	at := strings.LastIndexByte(text, '=')
	v, err := n.Find(text[:at])
	if err != nil {
		return "", nil, err
	}
	for list := range strings.SplitSeq(text[at+1:], "/") {
		var row []float64
		for word := range strings.SplitSeq(list, ",") {
			x, err := strconv.ParseFloat(strings.TrimSpace(word), 64)
			if row = append(row, x); err != nil || !(x >= 0 && x <= 1) {
				return "", nil, fmt.Errorf("in the test of %q, %q is not a probability", text[:at], word)
			}
		}
		readings = append(readings, row)
	}
	if states := len(n.Variables[v].States); len(readings) == 1 && len(readings[0]) == 1 && states > 1 {
		accuracy := readings[0][0]
		readings = make([][]float64, states)
		for state := range readings {
			readings[state] = slices.Repeat([]float64{(1 - accuracy) / float64(states-1)}, states)
			readings[state][state] = accuracy
		}
	}
	return text[:at], readings, nil
}
