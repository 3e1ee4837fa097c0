package cli

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/juncture/juncture/internal/api"
	"github.com/juncture/juncture/internal/atomicfile"
	"github.com/juncture/juncture/internal/display"
)

func (a *app) simulateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "simulate FILE",
		Short: "Run a policy, or learn one by acting, and report its mean return",
		Long: `Run a policy on a decision process, and report its mean return with a 95% confidence interval.

The policy is the one that plan finds, unless --policy names a saved one or
--learner learns one by trial, without sight of the model.`,
		Example: `  juncture simulate examples/maintenance.yaml
  juncture simulate examples/maintenance.yaml --policy policy.csv
  juncture simulate examples/maintenance.yaml --learner q-learning --curve curve.svg
  juncture simulate examples/tiger.pomdp --observations -`,
		Args: arguments("FILE"),
	}
	request, flags := new(api.SimulateRequest), cmd.Flags()
	f := declarePlanFlags(cmd, &request.PlanRequest)
	policy := flags.String("policy", "", "run the policy in this `FILE`")
	curve := flags.String("curve", "", "draw the learning curve to an SVG `FILE`")
	observations := flags.String("observations", "", "answer each observation in this `FILE` with the next action of a POMDP's policy")
	flags.IntVarP(&request.Episodes, "episodes", "n", 0, "run the policy `N` times (default 10000; for a POMDP 1000)")
	flags.IntVar(&request.Steps, "steps", 0, "cut an episode off after `N` steps (default: when the rest no longer counts)")
	flags.StringVar(&request.Learner, "learner", "", "learn the policy by this `METHOD`: "+strings.Join(api.Learners.Names, " or "))
	flags.IntVar(&request.Training, "training", 0, "learn for `N` episodes (default 1000)")
	completeFlag(cmd, "learner", oneOf(api.Learners.Names...))
	cmd.MarkFlagsMutuallyExclusive("policy", "learner", "method")
	for _, other := range []string{"learner", "episodes", "steps", "output"} {
		cmd.MarkFlagsMutuallyExclusive("observations", other)
	}

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := a.checkSimulateFlags(request, cmd.Flags().Changed, *curve, f.output); err != nil {
			return err
		}
		if *policy == "-" && args[0] == "-" {
			return usagef("the policy cannot share standard input with the model")
		}
		if *observations == "-" && (*policy == "-" || args[0] == "-") {
			return usagef("the observations cannot share standard input with the model or the policy")
		}
		planner, err := a.loadPlanner(cmd, args[0], f)
		if err == nil && *policy != "" {
			request.Given, err = readPolicy(cmd.Context(), planner, *policy)
		}
		if err != nil {
			return err
		}
		if *observations != "" {
			return a.followObservations(cmd.Context(), planner, request.Given, f, *observations)
		}
		p := a.progress("simulating")
		result, err := request.Answer(cmd.Context(), planner, a.planOptions(f, p))
		if p.finish(); err == nil && *curve != "" {
			err = atomicfile.Write(*curve, result.Curve().WriteSVG)
		}
		if err == nil {
			err = a.writePolicy(cmd.Context(), f.output, result.Runner)
		}
		if err != nil || f.output == "-" || *curve == "-" {
			return err
		}
		return a.printSimulation(result)
	}
	return cmd
}

func (a *app) checkSimulateFlags(r *api.SimulateRequest, given func(flag string) bool, curve, output string) error {
	if err := r.SettleLearner(); err != nil {
		return usageError{err}
	}
	switch {
	case given("episodes") && r.Episodes < 2:
		return usagef("--episodes must be at least 2, for a confidence interval")
	case given("steps") && r.Steps < 1, given("training") && r.Training < 1:
		return usagef("--steps and --training must be at least 1")
	case r.Learner == "" && (curve != "" || given("training")):
		return usagef("--curve and --training go with --learner")
	case curve != "" && curve != "-" && !strings.HasSuffix(strings.ToLower(curve), ".svg"):
		return usagef("the curve is drawn as SVG, so its file must end in .svg")
	case curve == "-" && output == "-":
		return usagef("the curve and the policy cannot both go to standard output")
	}
	return a.checkOutput(curve)
}

func readPolicy(ctx context.Context, p api.Planner, path string) (api.Runner, error) {
	if path == "-" {
		return p.ReadPolicy(ctx, os.Stdin, "standard input")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return p.ReadPolicy(ctx, file, path)
}

func (a *app) printSimulation(r *api.SimulateResult) error {
	if r.Unfinished > 0 {
		a.warn(fmt.Sprintf("%d of %d episodes were cut off before their end, and count only that far: --steps sets the limit", r.Unfinished, r.Episodes))
	}
	if a.json {
		return a.printJSON(r)
	}
	const digits = 6
	table, planned := a.table(), "planned value"
	addFact(table, "mean "+r.Objective, amount(r.Mean, digits))
	addFact(table, "95% interval", amount(r.Low, digits)+" to "+amount(r.High, digits))
	addStart(table, r.Start)
	addFact(table, "episodes", fmt.Sprintf("%s, of %s steps on average", display.Count(float64(r.Episodes)), amount(r.MeanSteps, 4)))
	if r.Learner != "" {
		addFact(table, "learnt by", fmt.Sprintf("%s, in %s episodes", r.Learner, display.Count(float64(len(r.Returns)))))
		planned = "best possible"
	}
	if r.Planned != nil {
		addFact(table, planned, amount(*r.Planned, digits))
	}
	return table.Write(a.stdout)
}
