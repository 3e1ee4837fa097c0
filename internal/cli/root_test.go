package cli

import (
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/juncture/juncture/internal/api"
	"github.com/juncture/juncture/internal/service"
)

// otherwise lists the flags that are not a field's name, in the singular and with hyphens. An empty name marks one that no request has.
var otherwise = map[string]string{
	"finding": "evidence", "time": "seconds",
	// These are about files and streams.
	"output": "", "curve": "", "merge": "", "statistics": "", "unroll to": "", "learn to": "", "fit to": "", "act-first": "",
	// A served model is compiled once, for all requests.
	"heuristic": "", "thorough": "",
}

func TestCommandsAndOperationsAreAlike(t *testing.T) {
	operations := service.Operations()
	for _, cmd := range newApp().rootCommand().Commands() {
		at := slices.IndexFunc(operations, func(op *service.Operation) bool { return op.Name == cmd.Name() })
		if at < 0 {
			if !slices.Contains([]string{"convert", "serve", "pipe"}, cmd.Name()) {
				t.Errorf("the service has no operation %q", cmd.Name())
			}
			continue
		}
		fields := api.Fields(operations[at].Request)
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			name := strings.ReplaceAll(flag.Name, "-", "_")
			for _, key := range []string{flag.Name, cmd.Name() + " " + flag.Name} {
				if other, listed := otherwise[key]; listed {
					name = other
				}
			}
			if name != "" && fields[name] == nil && fields[name+"s"] == nil {
				t.Errorf("%s --%s has no field in the request", cmd.Name(), flag.Name)
			}
		})
	}
}
