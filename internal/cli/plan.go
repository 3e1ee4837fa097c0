package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/juncture/juncture/internal/api"
	"github.com/juncture/juncture/internal/atomicfile"
	"github.com/juncture/juncture/internal/display"
	"github.com/juncture/juncture/internal/enum"
	"github.com/juncture/juncture/mdp"
	"github.com/juncture/juncture/pomdp"
)

// planFlags are those that plan and simulate share.
type planFlags struct {
	request *api.PlanRequest
	time    time.Duration
	output  string
}

func (a *app) planCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plan FILE",
		Short: "Find the best policy of a Markov decision process",
		Long: `Find the best policy of a Markov decision process, with a bound on the error.

FILE is in Cassandra's format (.mdp), in juncture's own (.yaml, .json), or a table with the
columns state, action, next_state, probability and reward. Without probabilities, it is a log.

If the state is hidden (.pomdp, .pomdpx, or "kind: pomdp"), the result is a policy with a lower and
an upper bound. The search does a fixed amount of work, or goes on for --time.`,
		Example: `  juncture plan examples/maintenance.yaml
  juncture plan examples/maintenance.yaml --horizon 12 -o policy.csv
  juncture plan examples/gridworld.csv --discount 0.9 --method em
  juncture plan examples/tiger.pomdp -o policy.json`,
		Args: arguments("FILE"),
	}
	f := declarePlanFlags(cmd, new(api.PlanRequest))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		planner, err := a.loadPlanner(cmd, args[0], f)
		if err != nil {
			return err
		}
		p := a.progress("planning")
		result, err := f.request.Answer(cmd.Context(), planner, a.planOptions(f, p))
		if p.finish(); err != nil {
			return err
		}
		if err := a.writePolicy(cmd.Context(), f.output, result.Runner); err != nil || f.output == "-" {
			return err
		}
		return a.printPlan(result, f.output != "")
	}
	return cmd
}

func declarePlanFlags(cmd *cobra.Command, r *api.PlanRequest) *planFlags {
	f, flags := &planFlags{request: r}, cmd.Flags()
	flags.Float64Var(&r.Discount, "discount", 0, "weigh each later step by `G`, above 0 and at most 1 (default: the file's)")
	flags.IntVar(&r.Horizon, "horizon", 0, "stop after `N` steps (default: the file's, or never)")
	flags.StringVar(&r.Start, "start", "", "start in this `STATE` (default: as the file says)")
	flags.Float64Var(&r.Epsilon, "epsilon", 0, "bound the error of the values by `E` (default 1e-7; for a POMDP 1e-4; less if all rewards are below 1)")
	seen, hidden := enum.Strings(mdp.Methods()), enum.Strings(pomdp.Methods())
	flags.StringVar(&r.Method, "method", "", "plan by this `METHOD`: "+strings.Join(seen, ", ")+"; for a POMDP "+strings.Join(hidden, ", "))
	flags.BoolVar(&r.Deterministic, "deterministic", false, "with em, try only policies that do not draw lots")
	flags.BoolVar(&r.Stationary, "stationary", false, "with em and a horizon, use one rule for all steps")
	flags.DurationVar(&f.time, "time", 0, "plan for at most this long, such as 10s, and report the bound reached")
	flags.StringVarP(&f.output, "output", "o", "", "write the policy to a `FILE`: .csv, .tsv, .json, .jsonl or .parquet; for a POMDP .json, .alpha or .policy")
	completeFlag(cmd, "method", oneOf(slices.Concat(seen, hidden[1:])...))
	return f
}

func (f *planFlags) check(given func(flag string) bool) error {
	switch r := f.request; {
	case given("discount") && !(r.Discount > 0 && r.Discount <= 1):
		return usagef("--discount must be above 0 and at most 1, but is %g", r.Discount)
	case given("horizon") && (r.Horizon < 1 || r.Horizon > math.MaxInt32):
		return usagef("--horizon must be from 1 to %d, but is %d", math.MaxInt32, r.Horizon)
	case given("epsilon") && (!(r.Epsilon > 0) || math.IsInf(r.Epsilon, 0)):
		return usagef("--epsilon must be a positive number, but is %g", r.Epsilon)
	case f.time < 0:
		return usagef("--time must not be negative")
	case (r.Deterministic || r.Stationary) && !strings.EqualFold(r.Method, mdp.EM.String()):
		return usagef("--deterministic and --stationary go with --method em")
	}
	return nil
}

// loadPlanner reads a process, and checks the flags against it.
func (a *app) loadPlanner(cmd *cobra.Command, path string, f *planFlags) (api.Planner, error) {
	if err := errors.Join(f.check(cmd.Flags().Changed), a.checkOutput(f.output)); err != nil {
		return nil, err
	}
	process, err := a.loadDocument(cmd.Context(), path, true)
	if err != nil {
		return nil, err
	}
	planner, err := f.request.Planner(process)
	if errors.Is(err, mdp.ErrNoDiscount) {
		return nil, usagef("%s gives neither a discount nor a horizon: add --discount or --horizon", path)
	} else if err != nil {
		return nil, err
	}
	if err := planner.Check(f.request, f.output); err != nil {
		return nil, usageError{err}
	}
	return planner, nil
}

func (a *app) planOptions(f *planFlags, p *progress) api.PlanOptions {
	return api.PlanOptions{Threads: a.threads, MaxBytes: int64(a.maxMemory), Seed: a.seed, Time: f.time, Progress: p.update}
}

// writePolicy does nothing if the path is empty.
func (a *app) writePolicy(ctx context.Context, path string, r api.Runner) error {
	if path == "" {
		return nil
	}
	p := a.progress("writing")
	defer p.finish()
	return atomicfile.Write(path, func(w io.Writer) error { return r.WritePolicy(interruptibleWriter{ctx, w}, path) })
}

// printPlan leaves out the policy if it has been saved.
func (a *app) printPlan(r *api.PlanResult, saved bool) error {
	if r.MDPPlan != nil && saved {
		r.Brief()
	}
	if r.MDPPlan != nil && !r.Converged {
		a.warn(fmt.Sprintf("not converged: the values and the policy may be up to %.3g from the best", r.ErrorBound))
	}
	if a.warnOfGap(r); a.json {
		return a.printJSON(r)
	}
	summary := a.table()
	addFact(summary, "expected "+r.Objective, amount(r.Value, headlineDigits))
	addStart(summary, r.Start)
	addFact(summary, "discount", fmt.Sprint(r.Discount))
	if r.Horizon > 0 {
		addFact(summary, "horizon", display.Count(float64(r.Horizon)))
	}
	addFact(summary, "method", r.Method)
	if r.POMDPPlan != nil {
		return a.printPOMDPPlan(summary, r)
	}
	return a.printMDPPlan(summary, r, saved)
}

func addStart(t *display.Table, state string) {
	addFact(t, "start", cmp.Or(state, "drawn from several states"))
}

func addFact(t *display.Table, name, text string) { t.Add(heading(name), display.Cell{Text: text}) }
