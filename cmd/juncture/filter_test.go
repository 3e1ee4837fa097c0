package main

import (
	"bufio"
	"context"
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// Each line is sent only once the one before is answered, so any that is held back stalls the test.
func TestFilterAnswersEachLineAtOnce(t *testing.T) {
	for _, c := range []struct {
		flags        []string
		header, line string
		want         string
	}{
		{nil, "", `{"reading": 1}`, `"action":{"move":"right"}`},
		{nil, "reading\n", "1", ",right,"},
		{[]string{"--act-first", "--json"}, "reading\n", "?", `"action":{"move":"right"}`},
	} {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		cmd := exec.CommandContext(ctx, "juncture", append([]string{"filter", "../../examples/cells.yaml", "-"}, c.flags...)...)
		in, _ := cmd.StdinPipe()
		out, _ := cmd.StdoutPipe()
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		answers := bufio.NewScanner(out)
		if c.flags != nil && (!answers.Scan() || !strings.HasPrefix(answers.Text(), `{"step":0,`)) {
			t.Fatalf("the first action is %q", answers.Text())
		}
		fmt.Fprint(in, c.header)
		for step := range 20 {
			fmt.Fprintln(in, c.line)
			if step == 0 && c.flags == nil && c.header != "" {
				answers.Scan() // the results' own header
			}
			if !answers.Scan() || !strings.Contains(answers.Text(), c.want) {
				t.Fatalf("%s: step %d got %q", c.line, step+1, answers.Text())
			}
		}
		in.Close()
		if err := cmd.Wait(); err != nil {
			t.Fatal(err)
		}
	}
}
