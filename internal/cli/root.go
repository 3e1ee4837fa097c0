package cli

import (
	"bufio"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/juncture/juncture/format"
	"github.com/juncture/juncture/internal/memlimit"
)

// An app holds what every command shares: the global flags and the output streams.
type app struct {
	json      bool
	format    string   // of the model file; "" goes by its extension
	threads   int      // 0 means all cores
	maxMemory byteSize // 0 means [memlimit.Default]
	seed      uint64

	heuristic heuristic // these two are set by [app.orderFlags]
	thorough  bool

	stdout  *bufio.Writer // Main flushes it and reports a failed write
	running bool          // the command line was understood, so later errors are not about usage
	drain   atomic.Int64  // nanoseconds for which the command may go on working after Ctrl-C
}

func newApp() *app { return &app{stdout: bufio.NewWriterSize(os.Stdout, 1<<16)} }

// A command makes a subcommand of the given name.
type command struct {
	name string
	make func(*app) *cobra.Command
}

// groups lists the commands under the headings that help shows.
var groups = []struct {
	title    string
	commands []command
}{
	{"Infer", []command{
		{"infer", (*app).inferCommand},
		{"map", (*app).mapCommand},
		{"explain", (*app).explainCommand},
		{"predict", (*app).predictCommand},
		{"sample", (*app).sampleCommand},
	}},
	{"Decide and plan", []command{
		{"decide", (*app).decideCommand},
		{"plan", (*app).planCommand},
		{"simulate", (*app).simulateCommand},
	}},
	{"Reason over time", []command{
		{"filter", (*app).filterCommand},
		{"unroll", (*app).unrollCommand},
	}},
	{"Learn from data", []command{
		{"learn", (*app).learnCommand},
		{"fit", (*app).fitCommand},
		{"validate", (*app).validateCommand},
		{"score", (*app).scoreCommand},
		{"compare", (*app).compareCommand},
	}},
	{"Inspect and share models", []command{
		{"info", (*app).infoCommand},
		{"convert", (*app).convertCommand},
		{"draw", (*app).drawCommand},
		{"serve", (*app).serveCommand},
		{"pipe", (*app).pipeCommand},
	}},
}

// addCommands adds the one that the first argument names, or else all. Declaring every flag would take a tenth of a short run.
func (a *app) addCommands(root *cobra.Command, args []string) {
	for _, group := range groups {
		for _, c := range group.commands {
			if len(args) > 0 && c.name == args[0] {
				root.AddCommand(c.make(a))
				return
			}
		}
	}
	for _, group := range groups {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title + ":"})
		for _, c := range group.commands {
			cmd := c.make(a)
			cmd.GroupID = group.title
			root.AddCommand(cmd)
		}
	}
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "juncture",
		Short: "Infer, decide and learn with discrete graphical models",
		Long: `Infer, decide and learn with discrete graphical models.

A file's format comes from its extension, with .gz allowed; - is standard input or output.
Exit status: 0 done, 1 bad input or impossible evidence, 2 bad usage, 3 a limit would be passed.`,
		Example: `  juncture infer examples/asia.bif -e smoke=yes -e xray=yes
  juncture predict examples/asia.bif examples/patients.csv -t lung
  juncture decide examples/oil.yaml
  juncture learn examples/deliveries.csv -o deliveries.yaml
  juncture serve examples`,
		Version:           version(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: a.start,
	}
	cobra.EnableCommandSorting = false // help lists the most used first
	root.SetOut(a.stdout)
	root.SetFlagErrorFunc(explainFlag)
	a.addCommands(root, os.Args[1:])

	flags := root.PersistentFlags()
	flags.BoolVar(&a.json, "json", false, "print one JSON object, at full precision")
	flags.StringVar(&a.format, "format", "", "read the model in this `format`, whatever its extension")
	flags.IntVar(&a.threads, "threads", 0, "use `N` threads (default: all cores)")
	flags.Var(&a.maxMemory, "max-memory", "keep tables within a `size` such as 4GiB (default: half of the memory)")
	flags.Uint64Var(&a.seed, "seed", 0, "seed `N` for samples and searches; equal seeds give equal results")
	completeFlag(root, "format", oneOf(format.Names()...))
	return root
}

// start checks the flags and prepares the runtime, just before a command runs.
func (a *app) start(cmd *cobra.Command, args []string) error {
	if err := cmd.ValidateRequiredFlags(); err != nil {
		return err
	}
	if err := cmd.ValidateFlagGroups(); err != nil {
		return err
	}
	if err := checkInputsSurvive(cmd, args); err != nil {
		return err
	}
	if a.threads < 0 {
		return fmt.Errorf("--threads must not be negative, but is %d", a.threads)
	}
	if a.threads > 0 && a.threads < runtime.GOMAXPROCS(0) {
		runtime.GOMAXPROCS(a.threads) // the garbage collector keeps to the limit too
	}
	a.running = true
	return nil
}

// version is the module's version as the Go tool recorded it.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// A byteSize is a flag that holds a size such as 4GiB.
type byteSize int64

func (b *byteSize) Type() string { return "size" }

func (b *byteSize) String() string {
	if *b == 0 {
		return ""
	}
	return memlimit.Format(float64(*b))
}

func (b *byteSize) Set(text string) error {
	size, err := memlimit.Parse(text)
	*b = byteSize(size)
	return err
}
