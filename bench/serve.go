package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/juncture/juncture"
	"github.com/juncture/juncture/internal/api"
	"github.com/juncture/juncture/jtree"
)

func (b *bench) serve(ctx context.Context) (*table, error) {
	const connections, parts, distinct = 32, 5, 2000
	perPart := int(200_000 * min(b.budget.Seconds(), 1))
	t := &table{
		note: "Single-target queries on alarm, each with a fifth of the variables observed, over 32 connections on loopback. The load\n" +
			"generator shares the cores, and checks every answer's text against the library's. The server's memory is read after each part.",
		subject: "Requests",
		columns: []column{{"A second", count}, {"Median, ms", measure}, {"p99, ms", measure}, {"Megabytes", measure}},
	}
	return t, b.eachNetwork(func(n *network) error {
		if n.name != "alarm" {
			return nil
		}
		exchanges, err := n.exchanges(ctx, distinct, true)
		if err != nil {
			return err
		}
		cpu, err := b.withServer(ctx, []string{n.path}, func(address string, _ int) error {
			for part := 1; part <= parts; part++ {
				began := time.Now()
				times, err := drive(address, exchanges, connections, perPart)
				took := time.Since(began)
				memory, errMemory := serverMemory(address)
				if err = cmp.Or(err, errMemory); err != nil {
					return err
				}
				t.add("To "+count.format(float64(part*perPart)), float64(perPart)/took.Seconds(), times[perPart/2], times[perPart*99/100], memory/1e6)
			}
			return nil
		})
		t.note += fmt.Sprintf("\nThe server took %.1f microseconds of CPU time for each request.", 1e3*milliseconds(cpu)/float64(parts*perPart))
		return err
	})
}

func (b *bench) click(ctx context.Context) (*table, error) {
	const requests = 40
	t := &table{
		note:    "Milliseconds from sending a case, with a fifth of the variables observed anew, to holding the JSON of all marginals.",
		subject: "Network",
		columns: []column{{"Median", measure}, {"Slowest", measure}, {"Kilobytes", count}},
	}
	return t, b.eachNetwork(func(n *network) error {
		if !slices.Contains([]string{"alarm", "andes", "munin"}, n.name) {
			return nil
		}
		exchanges, err := n.exchanges(ctx, requests, false)
		if err != nil {
			return err
		}
		_, err = b.withServer(ctx, []string{n.path}, func(address string, _ int) error {
			times, err := drive(address, exchanges, 1, requests)
			if err == nil {
				t.add(n.name, times[requests/2], times[requests-1], float64(len(exchanges[0].answer))/1e3)
			}
			return err
		})
		return err
	})
}

// An exchange is a whole HTTP request, and the body that must come back.
type exchange struct{ request, answer []byte }

func (n *network) exchanges(ctx context.Context, count int, oneTarget bool) (list []exchange, err error) {
	m, err := juncture.Compile(ctx, n.Network, juncture.Options{})
	if err != nil {
		return nil, err
	}
	for row := range slices.Chunk(n.cases(0, count).States, len(n.Variables)) {
		request := api.InferRequest{Evidence: api.Evidence{Findings: api.Findings{}}}
		for _, v := range n.rng.Perm(len(row)) {
			if variable := &n.Variables[v]; row[v] != jtree.Unobserved {
				request.Findings[variable.Name] = variable.States[row[v]]
			} else if oneTarget {
				request.Targets = []string{variable.Name}
			}
		}
		result, errAnswer := request.Answer(ctx, m)
		body, errBody := json.Marshal(request)
		var answer bytes.Buffer
		if err := cmp.Or(errAnswer, errBody, api.Encode(&answer, result)); err != nil {
			return nil, err
		}
		const form = "POST /v1/models/%s/infer HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s"
		list = append(list, exchange{fmt.Appendf(nil, form, n.name, len(body), body), answer.Bytes()})
	}
	return list, nil
}

// withServer runs serve with some arguments on loopback during some work, and returns the server's CPU time.
func (b *bench) withServer(ctx context.Context, args []string, work func(address string, pid int) error) (time.Duration, error) {
	cmd := exec.CommandContext(ctx, b.binary, append([]string{"serve", "--addr", "127.0.0.1:0", "--json", "--log-level", "warn"}, args...)...)
	cmd.Stderr, cmd.Env = os.Stderr, append(os.Environ(), "JUNCTURE_TOKEN=")
	stdout, err := cmd.StdoutPipe()
	if err = cmp.Or(err, cmd.Start()); err != nil {
		return 0, err
	}
	var ready struct{ URL string }
	if err = json.NewDecoder(stdout).Decode(&ready); err == nil {
		err = work(strings.TrimPrefix(ready.URL, "http://"), cmd.Process.Pid)
	}
	_ = cmd.Process.Kill()
	_ = cmd.Wait() // which reports the kill
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), err
}

// drive sends so many requests, each as soon as a connection is free, and returns their milliseconds, sorted.
func drive(address string, exchanges []exchange, connections, requests int) ([]float64, error) {
	times := make([]float64, requests)
	var next atomic.Int64
	var clients errgroup.Group
	for range connections {
		clients.Go(func() error {
			conn, err := net.Dial("tcp", address)
			if err != nil {
				return err
			}
			defer conn.Close()
			reader := bufio.NewReaderSize(conn, 1<<20)
			for i := int(next.Add(1) - 1); i < requests; i = int(next.Add(1) - 1) {
				began := time.Now()
				if err := exchanges[i%len(exchanges)].perform(conn, reader); err != nil {
					return err
				}
				times[i] = milliseconds(time.Since(began))
			}
			return nil
		})
	}
	err := clients.Wait()
	slices.Sort(times)
	return times, err
}

// perform does without net/http's client, which would take more of the cores than the server does.
func (x *exchange) perform(conn net.Conn, reader *bufio.Reader) error {
	if _, err := conn.Write(x.request); err != nil {
		return err
	}
	length := 0
	for first := true; ; first = false {
		line, err := reader.ReadSlice('\n')
		if err != nil {
			return err
		}
		if line = bytes.TrimSpace(line); len(line) == 0 {
			break
		}
		if first && string(line) != "HTTP/1.1 200 OK" {
			return fmt.Errorf("the server said %s", line)
		}
		if value, ok := bytes.CutPrefix(line, []byte("Content-Length: ")); ok {
			length, _ = strconv.Atoi(string(value)) // a wrong length shows below
		}
	}
	body, err := reader.Peek(length)
	if err == nil && !bytes.Equal(body, x.answer) {
		return fmt.Errorf("the answer is %.300s, not %.300s", body, x.answer)
	}
	_, _ = reader.Discard(len(body))
	return err
}

func serverMemory(address string) (float64, error) {
	response, err := http.Get("http://" + address + "/metrics")
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	match := regexp.MustCompile(`(?m)^juncture_memory_bytes (\d+)$`).FindSubmatch(text)
	if match == nil {
		return 0, cmp.Or(err, errors.New("the metrics do not give the memory"))
	}
	return strconv.ParseFloat(string(match[1]), 64)
}
