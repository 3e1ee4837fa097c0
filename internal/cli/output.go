package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/juncture/juncture/internal/api"
	"github.com/juncture/juncture/internal/display"
)

// note writes a message to standard error. Names from users' files cannot disturb the terminal.
func (a *app) note(format string, args ...any) {
	for line := range strings.Lines(fmt.Sprintf(format, args...)) {
		fmt.Fprintln(os.Stderr, display.Printable(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "  ")))
	}
}

// warn writes each warning to standard error.
func (a *app) warn(warnings ...string) {
	for _, warning := range warnings {
		a.note("warning: %s", warning)
	}
}

// table starts a table for standard output, in colour if that is a terminal that shows it.
func (a *app) table() *display.Table {
	understood := runtime.GOOS != "windows" || os.Getenv("WT_SESSION") != "" // the old console prints the escapes
	return &display.Table{Colour: understood && os.Getenv("NO_COLOR") == "" && isTerminal(os.Stdout)}
}

// printJSON writes result to standard output as one line.
func (a *app) printJSON(result any) error {
	var text bytes.Buffer
	err := api.Encode(&text, result)
	if err == nil {
		_, err = text.WriteTo(a.stdout)
	}
	return err
}

func isTerminal(f *os.File) bool {
	return term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb"
}

// checkOutput refuses to put both a file and a JSON report on standard output.
func (a *app) checkOutput(path string) error {
	if a.json && path == "-" {
		return usagef("--json and the file itself cannot both go to standard output")
	}
	return nil
}

// checkInputsSurvive refuses an output that is one of the command's arguments, or a file that a flag reads.
func checkInputsSurvive(cmd *cobra.Command, args []string) error {
	flags, inputs := cmd.Flags(), slices.Clone(args)
	if cmd.Name() == "fit" { // it may update its model, and checks the rest itself
		return nil
	}
	evidence, _ := flags.GetStringArray("evidence") // a flag that the command lacks is empty
	for _, name := range []string{"strategy", "policy", "observations"} {
		path, _ := flags.GetString(name)
		inputs = append(inputs, path)
	}
	output, _ := flags.GetString("output")
	curve, _ := flags.GetString("curve")
	inputs = append(inputs, evidence...)
	return cmp.Or(checkNotInput(output, inputs...), checkNotInput(curve, inputs...))
}

// checkNotInput refuses to write over one of the files that are read.
func checkNotInput(outputPath string, inputs ...string) error {
	output, err := os.Stat(outputPath)
	for _, path := range inputs {
		if input, _ := os.Stat(path); err == nil && output.Mode().IsRegular() && os.SameFile(input, output) {
			return usagef("the results would replace %s: write them to another file", path)
		}
	}
	return nil
}

// reportWritten ends a command whose result is a file.
func (a *app) reportWritten(path string, notes []string) error {
	for _, note := range notes {
		a.note("note: %s", note)
	}
	if !a.json {
		return nil
	}
	return a.printJSON(struct {
		Output string   `json:"output"`
		Notes  []string `json:"notes"`
	}{path, append([]string{}, notes...)})
}
