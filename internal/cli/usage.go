package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/juncture/juncture/internal/spelling"
	"github.com/juncture/juncture/model"
)

// withWayOut says which command takes a model that was refused, or how to give several values.
func withWayOut(err error) error {
	if unknown, is := errors.AsType[*model.NameError](err); is && strings.Contains(unknown.Name, ",") &&
		(strings.Contains(unknown.Name, "=") || strings.Contains(unknown.Name, "->")) {
		return fmt.Errorf("%w (to give several, repeat the flag)", err)
	}
	switch lack, is := errors.AsType[*model.FeatureError](err); {
	case is && lack.Feature == model.TwoSlices:
		return fmt.Errorf("%w: follow a sequence with 'juncture filter', or write some steps out with 'juncture unroll'", err)
	case is && lack.Feature == model.Decisions && lack.Target == "plain inference":
		return fmt.Errorf("%w: 'juncture decide' solves it, and with --marginals shows its probabilities", err)
	}
	return err
}

// A usageError is a fault in the command line that only the command itself can see.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// arguments accepts exactly the named positional arguments, and says which is missing.
func arguments(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < len(names):
			return fmt.Errorf("%s needs the argument %s", cmd.Name(), names[len(args)])
		case len(args) > len(names) && strings.Contains(args[len(names)], "=") && cmd.Flags().ShorthandLookup("e") != nil:
			return fmt.Errorf("unexpected argument %q: each finding goes after an -e of its own", args[len(names)])
		case len(args) > len(names):
			return fmt.Errorf("unexpected argument %q", args[len(names)])
		}
		return nil
	}
}

// showUsage follows a fault in the command line.
func (a *app) showUsage(cmd *cobra.Command) {
	if cmd.HasParent() {
		a.note("Usage: %s", cmd.UseLine())
	}
	a.note("Run '%s --help' for more.", cmd.CommandPath())
}

// explainFlag puts the flag parser's faults in a user's terms.
func explainFlag(cmd *cobra.Command, err error) error {
	if unknown, is := errors.AsType[*pflag.NotExistError](err); is {
		if word := unknown.GetSpecifiedShortnames(); word != "" && cmd.Flag(word) != nil {
			return fmt.Errorf("-%s needs two dashes: --%[1]s", word)
		} else if word != "" {
			return fmt.Errorf("%s has no flag -%s", cmd.Name(), unknown.GetSpecifiedName())
		}
		var names []string
		cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
		name := "--" + unknown.GetSpecifiedName()
		return fmt.Errorf("%s has no flag %s; nearest: %s", cmd.Name(), name, strings.Join(spelling.Nearest(name, names, 3), ", "))
	}
	invalid, is := errors.AsType[*pflag.InvalidValueError](err)
	if !is {
		return err
	}
	flag, cause := invalid.GetFlag(), invalid.Unwrap()
	switch kind := flag.Value.Type(); {
	case errors.Is(cause, strconv.ErrRange):
		cause = errors.New("it is out of range")
	case kind == "duration":
		cause = errors.New("give a time with its unit, such as 10s or 2m")
	case kind == "float64":
		cause = errors.New("give a plain number, such as 0.95")
	case kind == "int" || kind == "int64" || kind == "uint64":
		cause = errors.New("give a whole number, in digits alone")
	}
	return fmt.Errorf("--%s %q: %w", flag.Name, invalid.GetValue(), cause)
}
