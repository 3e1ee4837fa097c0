// Package cluster fits and learns from tables whose files are spread over processes.
//
// A [Job] runs the usual algorithm, and stops whenever that needs the data. It then has a round of questions,
// which a scheduler carries to the [Worker]s without reading them. Each question says all that is needed
// to answer it from the files alone, so any worker can take over any shard at any time.
package cluster

import (
	"bytes"
	"encoding/gob"
	"fmt"

	"github.com/juncture/juncture/fit"
	"github.com/juncture/juncture/internal/count"
	"github.com/juncture/juncture/learn"
)

// Reading says how every file of a job is read.
type Reading struct {
	Format   string `json:"data_format,omitempty"`
	Sheet    string `json:"sheet,omitempty"`
	Encoding string `json:"encoding,omitempty"`
	// Missing replaces the usual tokens for a missing cell.
	Missing []string `json:"missing,omitempty"`
}

// A question has a Reading, and one of the fields from Census on.
type question struct {
	Reading
	Weight, Intervention string
	// Schema, once it is agreed, says how a learner's shards become data.
	Schema *learn.Schema
	// Filling, if set, makes the question one about that data with its gaps filled.
	Filling *filling

	Census    *learn.DataOptions
	Extent    bool
	Queries   []count.Query
	Expect    *expectation
	Replicate *replicate
}

// A filling has the arguments of [fit.Complete].
type filling struct {
	Network []byte // its variables, encoded
	Draws   float64
	Seeds   []uint64 // by shard
}

// An expectation asks for an E-step.
type expectation struct {
	Given   []byte      // the network's variables, encoded, since only a new shard reads them
	Request []byte      // an api.FitRequest, as JSON
	Tables  [][]float64 // in place of the given ones
}

type replicate struct {
	Number  int
	Options learn.Options
}

// An answer has the field that matches its question.
type answer struct {
	Place  int           // the number of the shard, or of the replicate
	Stamps map[int]stamp // of the files behind it
	Notes  []string      // on reading them

	Census     learn.Census
	Extent     count.Extent
	Counts     []count.Cells
	Statistics *fit.Statistics
	Class      [][2]int
}

// A stamp tells a file from a later version of it.
type stamp struct{ Size, Modified int64 }

func encode(message any) ([]byte, error) {
	var data bytes.Buffer
	err := gob.NewEncoder(&data).Encode(message)
	return data.Bytes(), err
}

// decode reads one message, and leaves r at the next.
func decode(r *bytes.Reader, message any) error {
	if err := gob.NewDecoder(r).Decode(message); err != nil {
		return fmt.Errorf("a message between the processes cannot be read; do all have the same version of juncture? %w", err)
	}
	return nil
}

// tokens keeps an empty list of tokens from arriving as nil, which would mean the usual ones.
func tokens(missing []string) []string {
	if missing != nil && len(missing) == 0 {
		return []string{""}
	}
	return missing
}
