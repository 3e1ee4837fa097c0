package service

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestDraftsLapseAndSaveSafely(t *testing.T) {
	const coin = `{"variables": [{"name": "coin", "kind": "chance", "states": ["h", "t"], "parents": %s, "table": [0.25, 0.75]}]}`
	folder, s := t.TempDir(), New(Options{})
	defer s.Close()
	if err := s.Open(t.Context(), folder, ""); err != nil {
		t.Fatal(err)
	}
	run := func(name, subject, request string) (any, Code) {
		for _, op := range Operations() {
			if op.Name != name {
				continue
			}
			c := s.NewCall(op)
			defer c.Close()
			c.Subject, c.Request = subject, []byte(request)
			result, err := c.Run(t.Context())
			if err != nil {
				return nil, ErrorOf(err).Code
			}
			return result, ""
		}
		return nil, NotFound
	}
	if _, code := run("draft", "", fmt.Sprintf(coin, "[7]")); code != BadInput {
		t.Errorf("a parent that is not there gives %q", code)
	}
	var names []string
	for range keptDrafts + 1 {
		result, _ := run("draft", "", fmt.Sprintf(coin, "[]"))
		names = append(names, result.(*Draft).ID)
	}
	if listed := s.models.list(); len(listed) > 0 {
		t.Errorf("drafts are listed: %v", listed)
	}
	for _, step := range []struct {
		draft, request string
		want           Code
	}{
		{names[0], `{"file": "coin.yaml"}`, NotFound},
		{names[1], `{}`, BadInput},
		{names[1], `{"file": "../coin.yaml"}`, BadInput},
		{names[1], `{"file": "coin.yaml"}`, ""},
		{names[2], `{"file": "coin.yaml"}`, Conflict},
		{names[2], `{"model": "coin", "version": "old"}`, Conflict},
	} {
		if _, code := run("save-draft", step.draft, step.request); code != step.want {
			t.Errorf("saving with %s gives %q, want %q", step.request, code, step.want)
		}
	}
	if _, err := os.Stat(filepath.Join(folder, "coin.yaml")); err != nil {
		t.Error(err)
	}
}
