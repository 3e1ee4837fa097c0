package pipe

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/juncture/juncture/internal/api"
	"github.com/juncture/juncture/internal/memlimit"
	"github.com/juncture/juncture/internal/service"
)

// A request is a header and four parts. The header has five little-endian numbers of
// eight bytes: the client's number for the call, and the size of each part.
type request struct {
	id                 uint64
	operation, subject string
	fields, file       []byte // JSON, and a model or a table
}

// A reply has a header of four such numbers: the call's, a kind, and the sizes of the JSON and the file that follow.
type kind uint64

const (
	resultKind   kind = iota
	errorKind         // a [service.Error]
	progressKind      // a [service.Progress], after which the call goes on
)

// readRequest returns [io.EOF] if the stream ends, even within a request: the client has then gone.
func readRequest(in *bufio.Reader) (*request, error) {
	var header [5 * 8]byte
	if err := readFull(in, header[:]); err != nil {
		return nil, err
	}
	var parts [4][]byte
	for i := range parts {
		size := binary.LittleEndian.Uint64(header[8*(i+1):])
		if size > 1<<20 && size > uint64(memlimit.Default()) {
			return nil, fmt.Errorf("a request of %s is more than half of the memory", memlimit.Format(float64(size)))
		}
		parts[i] = make([]byte, size)
		if err := readFull(in, parts[i]); err != nil {
			return nil, err
		}
	}
	return &request{binary.LittleEndian.Uint64(header[:]), string(parts[0]), string(parts[1]), parts[2], parts[3]}, nil
}

func readFull(in io.Reader, data []byte) error {
	_, err := io.ReadFull(in, data)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return io.EOF
	}
	return err
}

// split divides a result into what goes as JSON, and a file.
//
// The numbers of a posterior go as a file of float64s, since Python takes longer to read them as text than
// the engine does to find them. The marginals come first, in the order of the targets, and then any joint.
func split(result any) (fields any, file []byte) {
	switch r := result.(type) {
	case *service.File:
		return map[string][]string{"notes": append([]string{}, r.Notes...)}, r.Data
	case *api.InferResult:
		for _, m := range r.Marginals {
			file = appendNumbers(file, m.Probabilities)
		}
		if r.Marginals = nil; r.Joint != nil {
			file, r.Joint.Probabilities = appendNumbers(file, r.Joint.Probabilities), nil
		}
	}
	return result, file
}

func appendNumbers(file []byte, numbers []float64) []byte {
	if need := 8 * len(numbers); need > cap(file)-len(file) {
		file = slices.Grow(file, max(need, len(file), 256))
	}
	for _, x := range numbers {
		file = binary.NativeEndian.AppendUint64(file, math.Float64bits(x))
	}
	return file
}

func writeReply(out *bufio.Writer, id uint64, k kind, fields, file []byte) error {
	header := out.AvailableBuffer()
	for _, n := range [...]uint64{id, uint64(k), uint64(len(fields)), uint64(len(file))} {
		header = binary.LittleEndian.AppendUint64(header, n)
	}
	out.Write(header)
	out.Write(fields)
	out.Write(file)
	return out.Flush()
}
