package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// A question is one use of an operation, which can be put through each interface.
type question struct {
	Operation string         `json:"operation"`
	Model     string         `json:"model"` // a path, unless the operation takes no model
	Table     string         `json:"table"` // a path, if it takes a table
	Fields    map[string]any `json:"fields"`
	// Cases has the evidence of each run, or nil, so that no answer can be reused. The first run is not timed.
	Cases []map[string]string `json:"cases"`

	flags []string // what Fields says, for the command line
}

// leastTime returns the milliseconds of the quickest run but the first, in the CPU time of one process.
func (q *question) leastTime(pid int, run func(findings map[string]string) error) (float64, error) {
	best := math.Inf(1)
	for i, findings := range q.Cases {
		runtime.GC()
		before := cpuTime(pid)
		if err := run(findings); err != nil {
			return 0, err
		}
		if i > 0 {
			best = min(best, milliseconds(cpuTime(pid)-before))
		}
	}
	return best, nil
}

// throughFrontEnds returns the milliseconds of CPU time on the command line, over HTTP and from Python.
func (b *bench) throughFrontEnds(ctx context.Context, q *question) ([]float64, error) {
	command, errCommand := b.throughCommand(ctx, q)
	served, errServed := b.throughHTTP(ctx, q)
	python, errPython := b.throughPython(ctx, q)
	return []float64{command, served, python}, cmp.Or(errCommand, errServed, errPython)
}

func (b *bench) writeJSON(name string, value any) (path string, err error) {
	path = filepath.Join(b.scratch, name)
	text, err := json.Marshal(value)
	return path, cmp.Or(err, os.WriteFile(path, text, 0o600))
}

func (b *bench) throughCommand(ctx context.Context, q *question) (float64, error) {
	best := math.Inf(1)
	for _, findings := range q.Cases[1:] {
		args := slices.DeleteFunc([]string{q.Operation, q.Model, q.Table, "--threads=1"}, func(arg string) bool { return arg == "" })
		if findings != nil {
			path, err := b.writeJSON("evidence.json", map[string]any{"evidence": findings})
			if args = append(args, "--evidence", path); err != nil {
				return 0, err
			}
		}
		var stderr strings.Builder
		cmd := exec.CommandContext(ctx, b.binary, append(args, q.flags...)...)
		cmd.Stderr = &stderr
		if err := cmd.Run(); err != nil {
			return 0, fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
		}
		best = min(best, milliseconds(cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()))
	}
	return best, nil
}

func (b *bench) throughPython(ctx context.Context, q *question) (float64, error) {
	path, err := b.writeJSON("question.json", q)
	if err != nil {
		return 0, err
	}
	var took peerTiming
	err = b.peer(ctx, &took, "time_question.py", b.binary, path)
	return took.Milliseconds, err
}

func (b *bench) throughHTTP(ctx context.Context, q *question) (took float64, err error) {
	route, args := "/v1/"+q.Operation, []string{"--threads=1"}
	if q.Model != "" {
		name, _, _ := strings.Cut(filepath.Base(q.Model), ".")
		route, args = "/v1/models/"+name+"/"+q.Operation, append(args, q.Model)
	}
	_, err = b.withServer(ctx, args, func(address string, pid int) (err error) {
		took, err = q.leastTime(pid, func(findings map[string]string) error {
			query, body, err := q.request(findings)
			if err != nil {
				return err
			}
			return post("http://"+address, route+query, body)
		})
		return err
	})
	return took, err
}

// request returns the end of the URL, and the body.
func (q *question) request(findings map[string]string) (query string, body []byte, err error) {
	if q.Table == "" {
		fields := map[string]any{}
		if maps.Copy(fields, q.Fields); findings != nil {
			fields["evidence"] = findings
		}
		body, err = json.Marshal(fields)
		return "", body, err
	}
	values := url.Values{"file": {filepath.Base(q.Table)}}
	for key, value := range q.Fields {
		if list, ok := value.([]string); ok {
			values[key] = list
		} else {
			values.Set(key, fmt.Sprint(value))
		}
	}
	body, err = os.ReadFile(q.Table)
	return "?" + values.Encode(), body, err
}

// post takes the whole answer to a request, and waits for the job if it starts one.
func post(server, route string, body []byte) error {
	response, err := http.Post(server+route, "", bytes.NewReader(body))
	for err == nil {
		var text []byte
		text, err = io.ReadAll(response.Body)
		response.Body.Close()
		if err != nil || response.StatusCode >= http.StatusBadRequest {
			return cmp.Or(err, fmt.Errorf("%s: %s", route, text))
		}
		if response.StatusCode == http.StatusOK && response.Request.Method == http.MethodPost {
			return nil
		}
		var job struct{ ID, State string }
		if err := json.Unmarshal(text, &job); err != nil || job.State == "done" {
			return err
		}
		if job.State == "failed" {
			return fmt.Errorf("%s: %s", route, text)
		}
		response, err = http.Get(server + "/v1/jobs/" + job.ID + "?wait=30")
	}
	return err
}
