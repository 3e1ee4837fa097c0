package api

import (
	"bytes"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/juncture/juncture/internal/jsonscan"
	"github.com/juncture/juncture/model"
)

// Decode reads a request from one JSON object. A field that the request does not
// have is refused, since ignoring it would answer another question. The error is
// a [*model.SourceError], and file only names the source in it.
func Decode(file string, data []byte, request any) error {
	if r, ok := request.(*InferRequest); ok && r.readPlain(data) {
		return nil
	}
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	fault := func(offset int64, err error) error {
		return &model.SourceError{File: file, Line: lineAt(data, offset), Err: err}
	}
	if !utf8.Valid(data) {
		return fault(0, errors.New("the text is not UTF-8"))
	}
	if !bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		return fault(0, errors.New(`expected a JSON object, such as {"evidence": {"smoke": "yes"}}`))
	}

	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(request)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fault(syntax.Offset, err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		// The path also names the Go structs that a field lies in.
		path := slices.DeleteFunc(strings.Split(mismatch.Field, "."), func(name string) bool { return name != strings.ToLower(name) })
		return fault(mismatch.Offset, fmt.Errorf("the field %q has this %s where %s belongs", strings.Join(path, "."), mismatch.Value, kindOf(mismatch.Type)))
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fault(int64(len(bytes.TrimSpace(data))), errors.New("the text ends before the JSON object does"))
	}
	if err != nil {
		if field, unknown := strings.CutPrefix(err.Error(), "json: unknown field "); unknown {
			err = unknownField(field, request)
		}
		return fault(memberOffset(data, err), err)
	}
	if rest := bytes.TrimLeft(data[decoder.InputOffset():], " \t\r\n"); len(rest) > 0 {
		return fault(int64(len(data)-len(rest)+1), errors.New("more follows the JSON object, but only one case is taken"))
	}
	return nil
}

func unknownField(quoted string, request any) error {
	names := slices.Sorted(maps.Keys(Fields(reflect.TypeOf(request).Elem())))
	switch {
	case len(names) == 0:
		return fmt.Errorf("unknown field %s: there are none", quoted)
	case slices.Contains(names, "evidence"):
		return fmt.Errorf(`unknown field %s: the fields are %s; findings go in {"evidence": {VAR: STATE}}`, quoted, strings.Join(names, ", "))
	}
	return fmt.Errorf("unknown field %s: the fields are %s", quoted, strings.Join(names, ", "))
}

// Fields returns the type of each field that a request has in JSON.
func Fields(request reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	for _, field := range reflect.VisibleFields(request) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			fields[name] = field.Type
		}
	}
	return fields
}

// kindOf names a type as JSON has it.
func kindOf(t reflect.Type) string {
	switch kind := t.Kind(); {
	case kind == reflect.String || reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return "a string"
	case kind == reflect.Pointer:
		return kindOf(t.Elem())
	case kind == reflect.Bool:
		return "true or false"
	case kind == reflect.Float64:
		return "a number"
	case kind == reflect.Slice || kind == reflect.Array:
		return "a list"
	case kind == reflect.Map || kind == reflect.Struct:
		return "an object"
	}
	return "a whole number"
}

// readPlain is a short cut for the commonest request: one line with only findings and targets, all strings.
// Reflection would take longer to read it than the engine does to answer. Any other text leaves r as it was.
func (r *InferRequest) readPlain(data []byte) bool {
	var (
		s        jsonscan.Scanner
		findings Findings
		targets  []string
	)
	s.Reset(bytes.TrimRight(data, "\r\n"))
	for field := range s.Keys() {
		switch {
		case string(field) == "evidence" && findings == nil:
			for variable := range s.Keys() {
				if s.Peek() != '"' || findings.set(string(variable), string(s.Text())) != nil {
					return false
				}
			}
		case string(field) == "targets" && targets == nil:
			for range s.Items() {
				if s.Peek() != '"' {
					return false
				}
				targets = append(targets, string(s.Text()))
			}
		default:
			return false
		}
	}
	if s.End() != nil {
		return false
	}
	r.Findings, r.Targets = findings, targets
	return true
}

// members visits each member of a valid JSON object. Unlike a map, it shows a key that is repeated.
func members(object []byte, visit func(key string, value json.RawMessage) error) error {
	whole := object
	if bytes.ContainsAny(object, "\r\n") { // the scanner reads one line
		var line bytes.Buffer
		if err := json.Compact(&line, object); err != nil {
			return err
		}
		object = line.Bytes()
	}
	var s jsonscan.Scanner
	switch s.Reset(object); s.Peek() {
	case 'n':
		return nil
	case '{':
	default:
		return fmt.Errorf("expected an object with variables for keys, not %.40s", object)
	}
	for key := range s.Keys() {
		if value := s.Raw(); value != nil {
			if err := visit(string(key), value); err != nil {
				return &memberError{object: bytes.Clone(whole), key: string(key), error: err}
			}
		}
	}
	return s.End()
}

// A memberError is a fault at a key of one of the objects in a request.
type memberError struct {
	field  string // the request's field that holds the object, if that is known
	object []byte // and otherwise the object's text
	key    string
	error
}

func (e *memberError) Unwrap() error { return e.error }

// memberOffset returns where the key of a [memberError] ends in the request's text, or 0.
func memberOffset(request []byte, err error) int64 {
	fault, ok := errors.AsType[*memberError](err)
	if !ok {
		return 0
	}
	start := int64(bytes.Index(request, fault.object))
	if fault.object == nil {
		start = keyEnd(request, func(key string) bool { return strings.EqualFold(key, fault.field) }) // as encoding/json matches
		start += int64(bytes.IndexByte(request[start:], '{'))
	}
	if start <= 0 {
		return 0
	}
	return start + keyEnd(request[start:], func(key string) bool { return key == fault.key })
}

// keyEnd returns the offset after the last wanted key of the object that text starts with, or 0.
func keyEnd(text []byte, wanted func(key string) bool) (offset int64) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	_, err := decoder.Token()
	for ; err == nil && decoder.More(); err = decoder.Decode(new(json.RawMessage)) {
		token, _ := decoder.Token() // a fault shows again in Decode
		if key, ok := token.(string); ok && wanted(key) {
			offset = decoder.InputOffset()
		}
	}
	return offset
}

// lineAt returns the line of the byte before offset, or 0 if there is none.
func lineAt(text []byte, offset int64) int {
	if offset <= 0 {
		return 0
	}
	return 1 + bytes.Count(text[:min(offset, int64(len(text)))-1], []byte("\n"))
}
