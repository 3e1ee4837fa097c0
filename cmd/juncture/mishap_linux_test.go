package main

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// A job is a command line, on which OUT stands for a file with the given name.
type job struct {
	line, out string
	long      string // more words, with which it writes for long enough to be caught at it
}

var jobs = []job{
	{line: "infer examples/ising.uai -t 0"},
	{line: "map examples/asia.bif --top 3"},
	{line: "explain examples/asia.bif -t lung -e xray=yes -o OUT", out: "out.svg"},
	{line: "predict examples/asia.bif examples/patients.csv -o OUT", out: "out.parquet"},
	{line: "sample examples/asia.bif -n 20000 -o OUT", out: "out.csv", long: "-n 100000000"},
	{line: "predict examples/asia.bif examples/patients.csv --impute -o OUT", out: "out.csv"},
	{line: "sample examples/umbrella.yaml --steps 4 -o OUT", out: "out.jsonl", long: "-n 100000000"},
	{line: "decide examples/party-or-friend-tree.yaml"},
	{line: "draw examples/party-or-friend-tree.yaml -o OUT", out: "out.svg"},
	{line: "infer examples/leak.yaml"},
	{line: "infer examples/asia.bif --method gibbs -t lung"},
	{line: "decide examples/oil.yaml -o OUT", out: "out.json"},
	{line: "plan examples/maintenance.yaml -o OUT", out: "out.csv"},
	{line: "plan examples/hidden-wear.yaml -o OUT", out: "out.json"},
	{line: "simulate examples/tiger.pomdp -n 50 -o OUT", out: "out.alpha"},
	{line: "simulate examples/maintenance.yaml -n 50 --learner q-learning --training 20 --curve OUT", out: "out.svg"},
	{line: "filter examples/umbrella.yaml examples/umbrella.csv -o OUT", out: "out.csv.gz"},
	{line: "unroll examples/umbrella.yaml --steps 3 -o OUT", out: "out.yaml"},
	{line: "learn examples/deliveries.csv --bootstrap 4 -o OUT", out: "out.yaml"},
	{line: "fit examples/asia.bif examples/patients.csv --runs 3 -o OUT", out: "out.bif"},
	{line: "fit examples/asia.bif examples/patients.csv --statistics -o OUT", out: "out.json"},
	{line: "validate examples/deliveries.csv -t late --folds 2"},
	{line: "score examples/lifts.csv --weight count --model examples/robot.bif"},
	{line: "compare examples/asia.bif examples/asia.bif"},
	{line: "info examples/asia.bif"},
	{line: "convert examples/asia.bif OUT", out: "out.xdsl"},
	{line: "draw examples/asia.bif --bars -o OUT", out: "out.svg"},
}

const earlier = "the user's earlier file"

// A trial is one run of a job, whose output is alone in a folder and exists already.
type trial struct {
	*exec.Cmd
	t              *testing.T
	out            string
	stdout, stderr strings.Builder
}

func (j job) trial(t *testing.T, more string) *trial {
	r := &trial{t: t, out: filepath.Join(t.TempDir(), "out"+strings.TrimPrefix(j.out, "out"))}
	must(t, os.WriteFile(r.out, []byte(earlier), 0o666))
	args := strings.Fields(j.line + " " + more)
	for i := range args {
		args[i] = strings.Replace(args[i], "OUT", r.out, 1)
	}
	r.Cmd = command(t, "../..", args...)
	r.Stdout, r.Stderr = &r.stdout, &r.stderr
	return r
}

// fails checks how a trial ended.
func (r *trial) fails(err error, wantStatus int, message string) {
	r.t.Helper()
	if status(err) != wantStatus || !strings.Contains(r.stderr.String(), message) {
		r.t.Errorf("%s: got status %d and %q, want %d and %q", r, status(err), &r.stderr, wantStatus, message)
	}
}

// leaves checks that the output holds some content, and has nothing beside it.
func (r *trial) leaves(content string) {
	r.t.Helper()
	if files, _ := os.ReadDir(filepath.Dir(r.out)); len(files) != 1 || readText(r.t, r.out) != content {
		r.t.Errorf("%s: left %v, with %.60q in place of %.60q", r, files, readText(r.t, r.out), content)
	}
}

// result is all that a successful trial gave, less the times and paths.
func (r *trial) result() string {
	r.t.Helper()
	if err := r.Run(); err != nil {
		r.t.Fatalf("%s: %v: %s", r, err, &r.stderr)
	}
	return regexp.MustCompile(`"(\w+_seconds|output)":[^,}]+`).ReplaceAllString(r.stdout.String(), "") + readText(r.t, r.out)
}

// signalWhileWriting waits until the trial has put some bytes in a new file beside its output.
func (r *trial) signalWhileWriting(signal os.Signal) error {
	must(r.t, r.Start())
	for start := time.Now(); time.Since(start) < 20*time.Second; time.Sleep(time.Millisecond) {
		files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", r.Process.Pid))
		for _, file := range files {
			path, _ := os.Readlink(file)
			if info, err := os.Stat(file); err == nil && info.Size() > int64(len(earlier)) && filepath.Dir(path) == filepath.Dir(r.out) {
				must(r.t, r.Process.Signal(signal))
				return r.Wait()
			}
		}
	}
	r.t.Fatalf("%s was not seen writing", r)
	return nil
}

func TestEveryCommandHasAJob(t *testing.T) {
	for _, name := range commandNames(t) {
		if !strings.Contains(fmt.Sprint(jobs), "{"+name+" ") && name != "serve" {
			t.Errorf("%s has no line in jobs", name)
		}
	}
}

func TestMishaps(t *testing.T) {
	for _, j := range jobs {
		t.Run(strings.Fields(j.line)[0], func(t *testing.T) {
			t.Parallel()
			first := j.trial(t, "--json --seed 7 --threads 1")
			if first.result() != j.trial(t, "--json --seed 7 --threads 5").result() {
				t.Error("the result depends on the number of threads")
			}

			r := j.trial(t, "--json --seed 7")
			full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
			must(t, err)
			defer full.Close()
			r.Stdout = full
			r.fails(r.Run(), 1, "no space left on device")
			r.leaves(readText(t, first.out)) // the report follows the file

			reader, closed, err := os.Pipe()
			must(t, errors.Join(err, reader.Close()))
			defer closed.Close()
			r = j.trial(t, "--json")
			r.Stdout = closed
			r.fails(r.Run(), 141, "pipe was closed")
			r = j.trial(t, "--seed 7")
			r.Stderr = closed
			r.fails(r.Run(), 0, "")
			r.leaves(readText(t, first.out))

			r = j.trial(t, "--max-memory 64B")
			if err := r.Run(); err != nil {
				r.fails(err, 3, "a limit would be passed")
				r.leaves(earlier)
			}
			testInterruptWhileReading(t, j)
			if j.out != "" {
				testWriting(t, j)
			}
		})
	}
}

func testWriting(t *testing.T, j job) {
	// A limit on the size of files fails a write just where a full disk would.
	r := j.trial(t, "")
	r.Path, r.Args = "/bin/sh", append([]string{"sh", "-c", `ulimit -f 0 && exec "$@"`, "sh"}, r.Args...)
	r.fails(r.Run(), 1, "write "+r.out+": file too large")
	r.leaves(earlier)

	if words := strings.Fields(j.line); words[0] != "convert" && words[0] != "fit" { // those may rewrite a model
		dir := folderWithExamples(t)
		r = job{line: strings.Replace(j.line, "OUT", words[1], 1)}.trial(t, "")
		r.Dir = dir
		r.fails(r.Run(), 2, "would replace "+words[1])
	}
	testOnlyARenameTouchesTheOutput(t, j)
	if j.long == "" {
		return
	}
	r = j.trial(t, j.long)
	r.fails(r.signalWhileWriting(os.Interrupt), 130, "interrupted")
	r.leaves(earlier)

	r = j.trial(t, j.long)
	r.fails(r.signalWhileWriting(os.Kill), -1, "")
	if unnamed, err := os.OpenFile(filepath.Dir(r.out), os.O_WRONLY|unix.O_TMPFILE, 0o600); err == nil {
		must(t, unnamed.Close())
		r.leaves(earlier)
	} else if readText(t, r.out) != earlier { // on this file system the draft has a name, and stays
		t.Error("a kill changed the earlier file")
	}
}

// testOnlyARenameTouchesTheOutput shows that a kill at any moment leaves the earlier file or the whole new one.
func testOnlyARenameTouchesTheOutput(t *testing.T, j job) {
	r := j.trial(t, "")
	watch, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	must(t, err)
	defer unix.Close(watch)
	_, err = unix.InotifyAddWatch(watch, filepath.Dir(r.out), unix.IN_MODIFY|unix.IN_CREATE|unix.IN_DELETE|unix.IN_MOVE)
	must(t, errors.Join(err, r.Run()))
	events := make([]byte, 1<<16)
	size, err := unix.Read(watch, events)
	must(t, err)
	var masks []uint32
	for events = events[:size]; len(events) > 0; {
		end := unix.SizeofInotifyEvent + binary.NativeEndian.Uint32(events[12:])
		if name := events[unix.SizeofInotifyEvent:end]; unix.ByteSliceToString(name) == filepath.Base(r.out) {
			masks = append(masks, binary.NativeEndian.Uint32(events[4:]))
		}
		events = events[end:]
	}
	if len(masks) != 1 || masks[0] != unix.IN_MOVED_TO {
		t.Errorf("%s: the output had the events %#x", r, masks)
	}
}

func TestMishapsOfTheServer(t *testing.T) {
	j := job{line: "serve examples/asia.bif --addr 127.0.0.1:0"}
	r := j.trial(t, "")
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	must(t, err)
	defer full.Close()
	r.Stdout = full
	r.fails(r.Run(), 1, "no space left on device")

	r = j.trial(t, "--max-memory 64B")
	r.fails(r.Run(), 3, "a limit would be passed")

	// It outlives the reader of its log, and Ctrl-C is how it is meant to end.
	reader, closed, err := os.Pipe()
	must(t, errors.Join(err, reader.Close()))
	defer closed.Close()
	r = j.trial(t, "")
	r.Stdout, r.Stderr = nil, closed
	stdout, err := r.StdoutPipe()
	must(t, errors.Join(err, r.Start()))
	_, err = stdout.Read(make([]byte, 100))
	must(t, errors.Join(err, r.Process.Signal(os.Interrupt)))
	r.fails(r.Wait(), 0, "")
}

// testInterruptWhileReading holds the job's first file back in a named pipe until Ctrl-C has come.
// The job is then so quick that it may never look for that, but must still not replace its output.
func testInterruptWhileReading(t *testing.T, j job) {
	input := strings.Fields(j.line)[1]
	fifo := filepath.Join(t.TempDir(), filepath.Base(input))
	must(t, unix.Mkfifo(fifo, 0o600))
	j.line = strings.Replace(j.line, input, fifo, 1)
	r := j.trial(t, "")
	must(t, r.Start())
	w, err := os.OpenFile(fifo, os.O_WRONLY, 0) // returns once the job is reading, with its signal handler in place
	must(t, err)
	must(t, r.Process.Signal(os.Interrupt))
	time.Sleep(200 * time.Millisecond)
	_, _ = w.WriteString(readText(t, "../../"+input)) // the job may have gone
	must(t, w.Close())
	r.fails(r.Wait(), 130, "interrupted")
	r.leaves(earlier)
}
