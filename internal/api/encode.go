package api

import (
	"bytes"
	"encoding/json"

	"github.com/juncture/juncture/internal/jsonscan"
)

// Encode adds a result to b as one line of JSON, with the same text in every front end. If it fails, b holds a part.
func Encode(b *bytes.Buffer, result any) error {
	// encoding/json reads all that a MarshalJSON method returns once more, which takes longer than most queries.
	// So the long member is written here, and a field of the same name hides it from the encoder.
	switch r := result.(type) {
	case *InferResult:
		return encodeAfter(b, "marginals", r.Marginals, struct {
			*InferResult
			Marginals *int `json:"marginals,omitempty"`
		}{InferResult: r})
	case *MapResult:
		return encodeAfter(b, "assignment", r.Assignment, struct {
			*MapResult
			Assignment *int `json:"assignment,omitempty"`
		}{MapResult: r})
	case *BatchResult:
		return encodeBatch(b, r.Results)
	}
	encoder := json.NewEncoder(b)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(result)
}

func encodeBatch(b *bytes.Buffer, results []CaseResult) (err error) {
	b.WriteString(`{"results":[`)
	for i, r := range results {
		if i > 0 {
			b.WriteByte(',')
		}
		if r.Marginals == nil {
			err = Encode(b, r)
		} else {
			err = encodeAfter(b, "marginals", r.Marginals, CaseResult{LogEvidence: r.LogEvidence})
		}
		if err != nil {
			return err
		}
		b.Truncate(b.Len() - len("\n"))
	}
	b.WriteString("]}\n")
	return nil
}

// encodeAfter writes one object with the given member, and then those of rest, which must have some.
func encodeAfter(b *bytes.Buffer, key string, value json.Marshaler, rest any) error {
	text, err := value.MarshalJSON()
	if err != nil {
		return err
	}
	b.Write(append(jsonscan.AppendString(append(b.AvailableBuffer(), '{'), key), ':'))
	b.Write(text)
	joint := b.Len()
	if err := Encode(b, rest); err != nil {
		return err
	}
	b.Bytes()[joint] = ','
	return nil
}
