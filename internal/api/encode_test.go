package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"testing"

	"github.com/juncture/juncture"
	"github.com/juncture/juncture/internal/testnet"
)

func TestEncodeWritesWhatTheLibraryWould(t *testing.T) {
	m, err := juncture.Compile(t.Context(), testnet.Asia(), juncture.Options{})
	if err != nil {
		t.Fatal(err)
	}
	marginals, errInfer := (&InferRequest{Joint: []string{"lung", "tub"}}).Answer(t.Context(), m)
	best, errMap := (&MapRequest{Top: 2}).Answer(t.Context(), m)
	batch, errBatch := (&BatchRequest{Cases: []Evidence{{}, {Findings: Findings{"tub": "yes", "either": "no"}}, {}}}).Answer(t.Context(), m)
	if err := errors.Join(errInfer, errMap, errBatch); err != nil {
		t.Fatal(err)
	}
	for _, result := range []any{marginals, best, batch, &InferResult{}} {
		got := bytes.NewBufferString("before ")
		want, _ := json.Marshal(result)
		if err := Encode(got, result); err != nil || got.String() != "before "+string(want)+"\n" {
			t.Errorf("got %s (%v), want %s", got, err, want)
		}
	}
}

func FuzzPlainRequestsReadAsOthersDo(f *testing.F) {
	for _, text := range []string{
		`{}`, `{"evidence": {"a": "x", "b": "\u00e9"}, "targets": ["c", "d"]}` + "\n", `{"targets": []}`, `{"evidence": {}}`,
		`{"evidence": {"a": "x", "a": "y"}}`, `{"evidence": {"a": 1}}`, `{"targets": ["a"], "targets": ["b"]}`, `{"targets": ["a",]}`,
		`{"targets": [null]}`, `{"targets": ["a" "b"]}`, `{"evidence": {"a": "x"}} {}`, `{"method": "hugin"}`, `{"evidence": null}`,
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var plain InferRequest
		var general struct{ InferRequest }
		if !plain.readPlain([]byte(text)) {
			return
		}
		err := Decode("request", []byte(text), &general)
		if len(general.Targets) == 0 {
			general.Targets = nil
		}
		if err != nil || !reflect.DeepEqual(plain, general.InferRequest) {
			t.Errorf("%s gives %+v, but in general %+v (%v)", text, plain, general, err)
		}
	})
}
