package cluster

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/juncture/juncture/internal/parallel"
	"github.com/juncture/juncture/model"
)

// A Round is what a job needs before it can go on.
type Round struct {
	// Pass is a question for every shard.
	Pass []byte `json:"pass,omitempty"`
	// Tasks are questions for any one worker each, which must be given all the files.
	Tasks [][]byte `json:"tasks,omitempty"`
}

// An Outcome is the end of a job.
type Outcome struct {
	Network *model.Network
	Report  any // an api.FitResult or an api.LearnResult
}

// A Job is a fit or a search that is under way. It serves one goroutine, and must be closed.
type Job struct {
	files   []string
	reading Reading
	stamps  map[int]stamp
	notes   [][]string // by file

	rounds  chan Round
	answers chan []byte
	waits   bool // for the answers to a round
	cancel  context.CancelFunc
	ended   chan struct{}
	outcome *Outcome
	err     error
	relay   parallel.Relay
}

// Files are the shards of a table, in the order in which their sums are added.
type Files struct {
	Reading
	Paths []string `json:"paths"`
}

func start(f Files, run func(context.Context, *Job) (*Outcome, error)) (*Job, error) {
	if len(f.Paths) == 0 {
		return nil, errors.New("there are no files")
	}
	ctx, cancel := context.WithCancel(context.Background())
	j := &Job{
		files: f.Paths, reading: f.Reading, stamps: map[int]stamp{}, notes: make([][]string, len(f.Paths)),
		rounds: make(chan Round), answers: make(chan []byte, 1), cancel: cancel, ended: make(chan struct{}),
	}
	j.reading.Missing = tokens(f.Missing)
	go func() {
		defer close(j.ended)
		j.relay.Guard(func() { j.outcome, j.err = run(ctx, j) })
	}()
	return j, nil
}

// Step takes the answers to the last round, end to end in any order, and returns the next round or else the outcome.
func (j *Job) Step(ctx context.Context, answers []byte) (Round, *Outcome, error) {
	if j.waits {
		j.waits = false
		j.answers <- answers
	}
	select {
	case round := <-j.rounds:
		j.waits = true
		return round, nil, nil
	case <-j.ended:
		j.relay.Raise()
		return Round{}, j.outcome, j.err
	case <-ctx.Done():
		return Round{}, nil, ctx.Err()
	}
}

// Close stops the job.
func (j *Job) Close() error {
	j.cancel()
	<-j.ended
	return nil
}

// pass returns each shard's answer.
func (j *Job) pass(ctx context.Context, q question) ([]*answer, error) {
	q.Reading = j.reading
	data, err := encode(q)
	if err != nil {
		return nil, err
	}
	answers, err := j.ask(ctx, Round{Pass: data}, len(j.files))
	for shard, a := range answers {
		j.notes[shard] = a.Notes
	}
	return answers, err
}

// ask waits for so many answers, and puts them in order.
func (j *Job) ask(ctx context.Context, round Round, expected int) ([]*answer, error) {
	var data *bytes.Reader
	for rounds := j.rounds; data == nil; {
		select {
		case rounds <- round:
			rounds = nil
		case all := <-j.answers:
			data = bytes.NewReader(all)
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	errCount := errors.New("a round needs each of its answers exactly once")
	answers := make([]*answer, expected)
	for data.Len() > 0 {
		var some []*answer
		if err := decode(data, &some); err != nil {
			return nil, err
		}
		for _, a := range some {
			if a.Place >= expected || answers[a.Place] != nil {
				return nil, errCount
			}
			if err := j.checkStamps(a); err != nil {
				return nil, err
			}
			answers[a.Place] = a
		}
	}
	if slices.Contains(answers, nil) {
		return nil, errCount
	}
	return answers, nil
}

// checkStamps refuses a shard that was rebuilt from other rows than it had.
func (j *Job) checkStamps(a *answer) error {
	for shard, now := range a.Stamps {
		if before, seen := j.stamps[shard]; seen && before != now {
			return &model.SourceError{File: j.files[shard], Err: errors.New("the file changed while the job ran")}
		}
		j.stamps[shard] = now
	}
	return nil
}

// readingNotes gives each note once, with the files that it concerns unless those are all.
func (j *Job) readingNotes() (notes []string) {
	files := map[string][]string{}
	for shard, own := range j.notes {
		for _, note := range own {
			if files[note] = append(files[note], j.files[shard]); len(files[note]) == 1 {
				notes = append(notes, note)
			}
		}
	}
	for i, note := range notes {
		if where := files[note]; len(where) == 1 {
			notes[i] = where[0] + ": " + note
		} else if len(where) < len(j.files) {
			notes[i] = fmt.Sprintf("%s and %d more: %s", where[0], len(where)-1, note)
		} else {
			notes[i] = "in each file: " + note
		}
	}
	return notes
}
