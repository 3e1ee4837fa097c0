package server

import (
	"bytes"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"reflect"
	"strings"
	"time"

	"github.com/juncture/juncture/internal/api"
	"github.com/juncture/juncture/internal/memlimit"
	"github.com/juncture/juncture/internal/service"
)

// answer turns a request into a call, and its result into a response.
func (s *Server) answer(w http.ResponseWriter, r *http.Request, rt *route) {
	began := time.Now()
	call := s.service.NewCall(rt.Operation)
	defer call.Close()
	err := s.checkToken(r)
	if err == nil {
		err = s.fill(call, w, r, rt)
	}
	var result any
	status := http.StatusOK
	switch {
	case err != nil:
	case rt.Has(service.Long):
		var job *service.Job
		if job, err = call.Start(r.Context()); err == nil {
			w.Header().Set("Location", "/v1/jobs/"+job.ID)
			result, status = job, http.StatusAccepted
		}
	default:
		result, err = call.Run(r.Context())
	}
	if time.Since(began) > time.Second { // the time to take the answer starts now
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(transferTime))
	}
	if err == nil {
		err = sendResult(w, status, result)
	}
	if err != nil {
		s.refuse(w, r, rt, began, err)
		return
	}
	s.record(r, rt, began, status, nil)
}

func (s *Server) fill(call *service.Call, w http.ResponseWriter, r *http.Request, rt *route) (err error) {
	call.Subject = r.PathValue("name")
	if rt.inBody() {
		if r.URL.RawQuery != "" {
			return fmt.Errorf("%s takes its request as a JSON body, and nothing after ? in the URL", rt.Name)
		}
		call.Request, err = s.readBody(call, w, r)
		return err
	}
	if call.Request, err = queryToJSON(r.URL.RawQuery, rt.Request); err != nil {
		return err
	}
	switch {
	case rt.Has(service.TakesFile) && strings.HasPrefix(r.Header.Get("Content-Type"), "multipart/"):
		return errors.New("send the file itself as the body, not a form: with curl, --data-binary @FILE")
	case rt.Has(service.TakesFile):
		if call.File, err = s.readBody(call, w, r); err == nil && lostItsLines(r, rt, call.File) {
			return errors.New("the table has no line ends: with curl, send it by --data-binary @FILE, since -d drops them")
		}
	case r.ContentLength != 0:
		return fmt.Errorf("%s takes its request after ? in the URL, and no body", rt.Name)
	}
	return err
}

// lostItsLines reports whether a table seems to have come from curl -d, and would be read as a header with no rows.
func lostItsLines(r *http.Request, rt *route, file []byte) bool {
	return r.Header.Get("Content-Type") == "application/x-www-form-urlencoded" && len(file) > 0 && file[0] != '{' &&
		!bytes.ContainsAny(file, "\r\n\x00") && api.Fields(rt.Request)["data_format"] != nil
}

func (s *Server) readBody(call *service.Call, w http.ResponseWriter, r *http.Request) (data []byte, err error) {
	body := r.Body
	if r.ContentLength < 0 {
		body = http.MaxBytesReader(w, body, s.opt.MaxBody)
	}
	if r.ContentLength <= s.opt.MaxBody {
		if data, err = call.Read(r.Context(), body, r.ContentLength); err == nil {
			return data, nil
		}
	}
	switch {
	case err == nil || errors.As(err, new(*http.MaxBytesError)):
		return nil, service.Errorf(tooLarge, "a request may have at most %s", memlimit.Format(float64(s.opt.MaxBody)))
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, service.Errorf(tooSlow, "a request must arrive within %v", transferTime)
	}
	return nil, fmt.Errorf("reading the request: %w", err)
}

// queryToJSON turns a URL's query into a request. Text stands as it is, a list of texts repeats its key, and any other value is JSON.
func queryToJSON(query string, request reflect.Type) ([]byte, error) {
	if query == "" {
		return nil, nil
	}
	values, err := url.ParseQuery(query)
	if err != nil {
		return nil, err
	}
	fields, object := api.Fields(request), map[string]any{}
	for key, texts := range values {
		switch t := fields[key]; {
		case t != nil && t.Kind() == reflect.Slice && isText(t.Elem()):
			object[key] = texts
		case len(texts) > 1:
			return nil, fmt.Errorf("%q is given twice", key)
		case t == nil || isText(t) || !json.Valid([]byte(texts[0])): // the decoder names what does not fit
			object[key] = texts[0]
		default:
			object[key] = json.RawMessage(texts[0])
		}
	}
	return json.Marshal(object)
}

func jsonName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}

// isText reports whether JSON holds the type as a string.
func isText(t reflect.Type) bool {
	return t.Kind() == reflect.String || implements[encoding.TextUnmarshaler](t) || implements[encoding.TextMarshaler](t)
}

func implements[I any](t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[I]())
}
