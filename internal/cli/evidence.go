package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/juncture/juncture/internal/api"
	"github.com/juncture/juncture/model"
)

// evidenceFlags are the flags that describe one case.
type evidenceFlags struct {
	findings, likelihoods, jeffrey, interventions pairs
	files                                         []string
}

func (a *app) evidenceFlags(cmd *cobra.Command) *evidenceFlags {
	f, flags := new(evidenceFlags), cmd.Flags()
	flags.VarP(&f.findings, "finding", "e", "observe `VAR=STATE` (repeatable)")
	flags.Var(&f.likelihoods, "likelihood", "weigh the states of a variable, in declared order: `VAR=0.2,0.8` (repeatable)")
	flags.Var(&f.jeffrey, "jeffrey", "make a variable end up with this distribution: `VAR=0.2,0.8` (repeatable)")
	flags.Var(&f.interventions, "do", "force `VAR=STATE`, whatever its causes are (repeatable)")
	flags.StringArrayVar(&f.files, "evidence", nil, "read evidence from a `FILE`: .json, .evid, or a table of variable,state")
	completeFlag(cmd, "finding", a.completeNames(findingsOf))
	completeFlag(cmd, "likelihood", a.completeNames(pairsOf))
	completeFlag(cmd, "jeffrey", a.completeNames(pairsOf))
	completeFlag(cmd, "do", a.completeNames(findingsOf))
	return f
}

func (f *evidenceFlags) given() bool {
	return len(f.findings)+len(f.likelihoods)+len(f.jeffrey)+len(f.interventions)+len(f.files) > 0
}

// loadCase reads a model, and the evidence about it into e.
func (a *app) loadCase(ctx context.Context, path string, f *evidenceFlags, e *api.Evidence) (*model.Network, error) {
	doc, err := a.loadAnyCase(ctx, path, f, e)
	if err != nil {
		return nil, err
	}
	return doc.AsNetwork()
}

func (f *evidenceFlags) read(n *model.Network, e *api.Evidence) error {
	for _, path := range f.files {
		if err := readEvidenceFile(n, e, path); err != nil {
			return err
		}
	}
	return cmp.Or(f.findings.each(func(text string) error { return e.Findings.Parse(n, text) }),
		f.likelihoods.each(e.Likelihoods.Parse), f.jeffrey.each(e.Jeffrey.Parse),
		f.interventions.each(func(text string) error { return e.Interventions.Parse(n, text) }))
}

func readEvidenceFile(n *model.Network, e *api.Evidence, path string) error {
	if path == "-" {
		return e.Read(n, os.Stdin, "standard input")
	}
	file, err := os.Open(path)
	if errors.Is(err, os.ErrNotExist) && strings.Contains(path, "=") {
		return usagef("--evidence takes a file, and there is none named %q; a finding goes after -e", path)
	}
	if err != nil {
		return err
	}
	defer file.Close()
	return e.Read(n, file, path)
}

// pairs is a repeatable flag of the form VAR=VALUE. Only the model can tell where the two divide.
type pairs []string

func (p *pairs) Type() string   { return "pair" }
func (p *pairs) String() string { return strings.Join(*p, " ") }

func (p *pairs) Set(text string) error {
	if !strings.Contains(text, "=") {
		return errors.New(`it needs a variable, "=" and a value`)
	}
	*p = append(*p, text)
	return nil
}

func (p *pairs) each(parse func(text string) error) error {
	for _, text := range *p {
		if err := parse(text); err != nil {
			return err
		}
	}
	return nil
}

// targetFlag adds -t to a command.
func (a *app) targetFlag(cmd *cobra.Command, targets *[]string, usage string) {
	cmd.Flags().StringArrayVarP(targets, "target", "t", nil, usage)
	completeFlag(cmd, "target", a.completeNames(variablesOf))
}

// splitNames takes a word that is no variable's name, but has commas, for a list of names.
func splitNames(n *model.Network, words []string) (names []string) {
	for _, word := range words {
		if _, err := n.Find(word); err == nil {
			names = append(names, word)
			continue
		}
		for name := range strings.SplitSeq(word, ",") {
			names = append(names, api.Unpadded(n, name))
		}
	}
	return names
}
