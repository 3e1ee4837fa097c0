package cli

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/juncture/juncture/fit"
	"github.com/juncture/juncture/internal/atomicfile"
	"github.com/juncture/juncture/model"
)

func (a *app) saveStatistics(s *fit.Statistics, fitter *fit.Fitter, path string, notes []string) error {
	if err := atomicfile.Write(path, func(w io.Writer) error { return s.Write(w, fitter.Start()) }); err != nil {
		return err
	}
	if s.Skipped > 0 {
		notes = append(notes, fmt.Sprintf("impossible rows that were left out: %d", s.Skipped))
	}
	return a.reportWritten(path, notes)
}

func (a *app) merge(fitter *fit.Fitter, paths []string, f *fitFlags, began time.Time) error {
	total := fit.NewStatistics(fitter.Start())
	for _, path := range paths {
		s, err := readStatistics(path, fitter.Start())
		if err == nil {
			err = total.Add(s)
		}
		if err != nil {
			return err
		}
	}
	if f.statistics {
		return a.saveStatistics(total, fitter, f.output, nil)
	}
	result, err := fitter.Merge(total)
	if err != nil {
		return err
	}
	if !result.Converged {
		result.Notes = append(result.Notes, "some rows are incomplete, so this is one iteration of EM, and the log-likelihood is that before it")
	}
	return a.reportFit(result, f, began)
}

func readStatistics(path string, n *model.Network) (s *fit.Statistics, err error) {
	file := os.Stdin
	if path != "-" {
		if file, err = os.Open(path); err != nil {
			return nil, err
		}
		defer file.Close()
	}
	if s, err = fit.ReadStatistics(file, n); err != nil {
		return nil, &model.SourceError{File: path, Err: err}
	}
	return s, nil
}
