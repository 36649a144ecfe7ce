package exec

import (
	"encoding/binary"

	"github.com/virga/virga/internal/block"
	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/exec/hashtable"
	"github.com/virga/virga/internal/job"
	"github.com/virga/virga/internal/ship"
)

// A frame is a count of rows, up to a batch, and then each column's encoding. If the count is 0, a deferredError follows.
const frameHeaderBytes = 2

// deferredError is what a task met after the rows that it sent before.
type deferredError struct {
	sqlerr.Condition
	Span    sqlerr.Span
	Message string
}

func writeError(to job.IO, e *sqlerr.Error) error {
	encoded, err := ship.Marshal(deferredError{e.Condition, e.Span, e.Unwrap().Error()})
	if err != nil {
		return err
	}
	return to.Write(0, append(make([]byte, frameHeaderBytes), encoded...), 0)
}

// frameWriter encodes rows for one thread.
type frameWriter struct {
	to job.IO
	// digested are the columns by which attempts are compared, if compared is set.
	compared bool
	digested []int

	buffer  []byte
	hasher  hashtable.Hasher
	columns []*vector.Vector
}

// write takes flat columns whose lists have no elements but their own.
func (w *frameWriter) write(partition int, batch *vector.Batch) error {
	w.buffer = binary.NativeEndian.AppendUint16(w.buffer[:0], uint16(batch.Rows))
	for _, column := range batch.Columns {
		w.buffer = column.Encode(w.buffer)
	}
	return w.to.Write(partition, w.buffer, w.digest(batch))
}

func (w *frameWriter) digest(batch *vector.Batch) (sum uint64) {
	if w.compared {
		for _, hash := range w.hasher.Hash(at(batch.Columns, w.digested, &w.columns), batch.Rows, digestSeed) {
			sum += hash
		}
	}
	return sum
}

// decodeFrame fills batch, whose long strings stay in the frame, or returns the error that the frame holds.
func decodeFrame(frame []byte, batch *vector.Batch) error {
	rest := frame[frameHeaderBytes:]
	if batch.Rows = int(binary.NativeEndian.Uint16(frame)); batch.Rows == 0 {
		decoded, err := ship.Unmarshal(rest)
		if e, ok := decoded.(deferredError); ok {
			return e.At(e.Span, "%s", e.Message)
		}
		return err
	}
	for _, column := range batch.Columns {
		rest = column.Decode(rest)
	}
	return nil
}

// EachBatch calls f with the rows in the output of a fragment's task. A batch is valid only during the call.
func EachBatch(frames block.Frames, columns []types.Type, f func(*vector.Batch) error) error {
	batch := vector.NewBatch(nil, columns)
	return block.Each(frames, func(frame []byte) error {
		if err := decodeFrame(frame, batch); err != nil {
			return err
		}
		return f(batch)
	})
}
