package server

import (
	"bytes"
	"cmp"
	"fmt"
	"log/slog"
	"mime"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"sync"
	"time"

	"github.com/juncture/juncture/internal/api"
	"github.com/juncture/juncture/internal/service"
)

// The faults that only HTTP has.
const (
	unauthorised service.Code = "unauthorised"
	wrongMethod  service.Code = "wrong_method"
	tooLarge     service.Code = "too_large"
	tooSlow      service.Code = "too_slow"
)

var statuses = map[service.Code]int{
	service.BadInput:   http.StatusBadRequest,
	unauthorised:       http.StatusUnauthorized,
	service.Forbidden:  http.StatusForbidden,
	service.NotFound:   http.StatusNotFound,
	wrongMethod:        http.StatusMethodNotAllowed,
	tooSlow:            http.StatusRequestTimeout,
	service.Conflict:   http.StatusConflict,
	tooLarge:           http.StatusRequestEntityTooLarge,
	service.Impossible: http.StatusUnprocessableEntity,
	service.Limit:      http.StatusUnprocessableEntity,
	service.Cancelled:  499, // the client has gone, so only the log and the metrics see this
	service.Internal:   http.StatusInternalServerError,
	service.Busy:       http.StatusServiceUnavailable,
	service.Timeout:    http.StatusServiceUnavailable,
}

// Values of headers, made once.
var (
	jsonType   = []string{"application/json"}
	noSniffing = []string{"nosniff"}
	noStoring  = []string{"no-store"}
)

func send(w http.ResponseWriter, status int, mediaType []string, body []byte) {
	header := w.Header()
	header["Content-Type"], header["Cache-Control"], header["Content-Length"] = mediaType, noStoring, []string{strconv.Itoa(len(body))}
	w.WriteHeader(status)
	_, _ = w.Write(body) // nobody is left to tell of a failure
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// sendResult sends all of a result, or fails having sent nothing.
func sendResult(w http.ResponseWriter, status int, result any) error {
	const largestKept = 1 << 20
	if file, ok := result.(*service.File); ok {
		sendFile(w, file)
		return nil
	}
	b := buffers.Get().(*bytes.Buffer)
	b.Reset()
	if err := api.Encode(b, result); err != nil {
		return service.Errorf(service.Internal, "writing the result: %v", err)
	}
	if send(w, status, jsonType, b.Bytes()); b.Cap() <= largestKept {
		buffers.Put(b)
	}
	return nil
}

// mediaTypes has nothing that a browser would run, as it might XML.
var mediaTypes = map[string]string{
	".json": "application/json", ".jsonl": "application/jsonl", ".parquet": "application/vnd.apache.parquet",
	".csv": "text/csv; charset=utf-8", ".tsv": "text/tab-separated-values; charset=utf-8",
}

const notesHeader = "Juncture-Notes"

func sendFile(w http.ResponseWriter, file *service.File) {
	const mostNotes, longestNote = 12, 300 // clients and proxies bound the headers
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": file.Name}))
	for i, note := range file.Notes {
		if i == mostNotes {
			w.Header().Add(notesHeader, url.PathEscape(fmt.Sprintf("and %d more notes", len(file.Notes)-i)))
			break
		}
		if short := fmt.Sprintf("%.*s", longestNote, note); short != note {
			note = short + "…"
		}
		w.Header().Add(notesHeader, url.PathEscape(note))
	}
	send(w, http.StatusOK, []string{cmp.Or(mediaTypes[path.Ext(file.Name)], "text/plain; charset=utf-8")}, file.Data)
}

// A failure is the body of every response that is not a success.
type failure struct {
	Error service.Error `json:"error"`
}

func (s *Server) refuse(w http.ResponseWriter, r *http.Request, rt *route, began time.Time, err error) {
	fault := service.ErrorOf(err)
	switch fault.Code {
	case service.Busy:
		w.Header().Set("Retry-After", "1")
	case unauthorised:
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	_ = sendResult(w, statuses[fault.Code], failure{*fault}) // text always encodes
	s.record(r, rt, began, statuses[fault.Code], fault)
}

// record counts a request and logs it. A fault's message may quote the evidence, so it is left out unless the fault is the server's.
func (s *Server) record(r *http.Request, rt *route, began time.Time, status int, fault *service.Error) {
	took := time.Since(began)
	rt.tally.add(status, took)
	level := slog.LevelDebug
	switch {
	case status >= http.StatusInternalServerError:
		level = slog.LevelError
	case fault != nil:
		level = slog.LevelInfo
	}
	if !s.opt.Log.Enabled(r.Context(), level) {
		return
	}
	fields := []any{"method", r.Method, "path", r.URL.Path, "status", status, "seconds", took.Seconds(), "client", r.RemoteAddr}
	if fault != nil {
		fields = append(fields, "code", fault.Code)
	}
	if level == slog.LevelError && fault != nil {
		fields = append(fields, "error", fault.Message)
	}
	s.opt.Log.Log(r.Context(), level, "request", fields...)
}
