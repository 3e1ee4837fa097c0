package pipe

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/juncture/juncture/internal/service"
)

// A parent is the other end of a session.
type parent struct {
	t     *testing.T
	in    *io.PipeWriter
	out   *io.PipeReader
	ended chan error
}

type reply struct {
	id     uint64
	kind   kind
	fields string
	file   []byte
}

func start(t *testing.T, more func(*session) []*service.Operation) *parent {
	requests, in := io.Pipe()
	out, replies := io.Pipe()
	s, p := newSession(requests, replies, service.Options{}), &parent{t, in, out, make(chan error, 1)}
	if more != nil {
		for _, op := range more(s) {
			s.byName[op.Name] = op
		}
	}
	go func() { p.ended <- s.serve(t.Context()) }()
	t.Cleanup(func() { in.Close(); out.Close() })
	return p
}

func (p *parent) send(id uint64, parts ...string) {
	message := binary.LittleEndian.AppendUint64(nil, id)
	for _, part := range append(parts, "", "", "")[:4] {
		message = binary.LittleEndian.AppendUint64(message, uint64(len(part)))
	}
	if _, err := p.in.Write(append(message, strings.Join(parts, "")...)); err != nil {
		p.t.Fatal(err)
	}
}

func (p *parent) receive() reply {
	var header [4]uint64
	if err := binary.Read(p.out, binary.LittleEndian, &header); err != nil {
		p.t.Fatal(err)
	}
	body := make([]byte, header[2]+header[3])
	if _, err := io.ReadFull(p.out, body); err != nil {
		p.t.Fatal(err)
	}
	return reply{header[0], kind(header[1]), string(body[:header[2]]), body[header[2]:]}
}

// call checks that the reply is of a kind, and holds a text.
func (p *parent) call(want kind, text string, parts ...string) (r reply) {
	p.t.Helper()
	p.send(7, parts...)
	for r = p.receive(); r.kind == progressKind; {
		r = p.receive()
	}
	if r.id != 7 || r.kind != want || !strings.Contains(r.fields, text) {
		p.t.Fatalf("%q: got call %d, kind %d, %s; want kind %d with %s", parts[0], r.id, r.kind, r.fields, want, text)
	}
	return r
}

func buffers(header, cells string) string {
	return string(binary.LittleEndian.AppendUint32([]byte("JCOL"), uint32(len(header)))) + header + cells
}

func TestFaultsEndOnlyTheirCall(t *testing.T) {
	p := start(t, nil)
	p.call(errorKind, "no operation", "guess")
	p.call(resultKind, `"name":"asia"`, "load", "", `{"example": "asia.bif"}`)
	p.call(errorKind, `"impossible"`, "infer", "asia", `{"evidence": {"lung": "yes", "either": "no"}}`)
	const smoke = `{"rows": 2, "columns": [{"name": "smoke", "storage": "int8", "values": ["yes"]}]}`
	for _, file := range []string{
		"", buffers(smoke, "\x00"), buffers(smoke, "\x00\x00\x00"), buffers(smoke, "\x00\x01"), buffers(smoke, "\xfe\x00"),
		buffers(strings.Replace(smoke, "int8", "int32", 1), "\x00\x00\x00\x00\x00\x00\x00\x80"),
		buffers(strings.Replace(smoke, "int8", "int9", 1), ""),
	} {
		p.call(errorKind, "do not agree", "predict", "asia", `{"data_format": "buffers"}`, file)
	}
	p.call(resultKind, `"log_evidence":-0.693`, "infer", "asia", `{"evidence": {"smoke": "yes"}, "targets": ["lung"]}`)
}

func TestBuffersInAndRecordsOut(t *testing.T) {
	p := start(t, nil)
	p.call(resultKind, "", "load", "", `{"example": "asia.bif"}`)
	file := buffers(`{"rows": 3, "columns": [{"name": "smoke", "storage": "int8", "values": ["unused", "no", "yes"]}]}`, "\x02\xff\x01")
	data := p.call(resultKind, "1 empty", "predict", "asia", `{"data_format": "buffers", "to": "records", "targets": ["lung"]}`, file).file

	const size = 3*8 + 2*4
	var end trailer
	if err := json.Unmarshal(data[3*size:len(data)-8], &end); err != nil || end.Rows != 3 || !slices.Equal(end.Columns[0].Values, []string{"yes", "no"}) {
		t.Fatalf("the trailer is %q: %v", data[3*size:], err)
	}
	for row, want := range []float64{0.1, 0.055, 0.01} {
		record := data[row*size:][:size]
		got := math.Float64frombits(binary.LittleEndian.Uint64(record))
		if !(math.Abs(got-want) < 1e-12) || string(record[24:]) != "\x01\x00\x00\x00\xff\xff\xff\xff" {
			t.Errorf("row %d has %v and the codes %x; want %v, the second state and no error", row, got, record[24:], want)
		}
	}
}

func TestLongWorkReportsAndEndsWithThePipe(t *testing.T) {
	cancelled := make(chan struct{})
	p := start(t, func(*session) []*service.Operation {
		return []*service.Operation{service.Define("wait", 0, func(ctx context.Context, c *service.Call, _ *none) (*none, error) {
			c.Progress(service.Progress{Stage: "waiting"})
			<-ctx.Done()
			close(cancelled)
			return nil, ctx.Err()
		})}
	})
	p.send(1, "wait")
	p.call(resultKind, "bif", "formats")
	if r := p.receive(); r.id != 1 || r.kind != progressKind || !strings.Contains(r.fields, "waiting") {
		t.Errorf("got %+v, want progress", r)
	}
	p.in.Close()
	<-cancelled
	if err := <-p.ended; err != nil {
		t.Error(err)
	}
}

type counter struct {
	count  int
	closed chan<- int
}

func (c *counter) Close() error {
	c.closed <- c.count
	return nil
}

func TestOperationsKeepState(t *testing.T) {
	closed := make(chan int, 2)
	p := start(t, func(s *session) []*service.Operation {
		return []*service.Operation{
			service.Define("open", 0, func(context.Context, *service.Call, *none) (string, error) {
				return s.kept.add(&counter{closed: closed}), nil
			}),
			service.Define("count", 0, func(_ context.Context, c *service.Call, _ *none) (int, error) {
				n, err := find[*counter](&s.kept, c.Subject)
				if err != nil {
					return 0, err
				}
				n.count++
				return n.count, nil
			}),
		}
	})
	p.call(resultKind, `"1"`, "open")
	p.call(resultKind, `"2"`, "open")
	p.call(resultKind, "1", "count", "1")
	p.call(resultKind, "2", "count", "1")
	p.call(resultKind, "{}", "release", "1")
	p.call(errorKind, "not_found", "count", "1")
	p.in.Close()
	if first, second := <-closed, <-closed; first != 2 || second != 0 {
		t.Errorf("closed counters at %d and %d, want 2 and 0", first, second)
	}
}
