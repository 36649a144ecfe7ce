package kept

import (
	"encoding/binary"

	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/job"
)

const enoughFrameBytes = 1 << 20

// Writer writes one task's rows. Chunks end at fixed rows, so that attempts which have the same rows agree on them.
type Writer struct {
	to     job.IO
	digest func(*vector.Batch) uint64
	held   *vector.Batch
	rows   int64 // that are written
	frame  []byte
}

// NewWriter returns a writer whose attempts are compared by the sum of digest over each chunk.
func NewWriter(to job.IO, columns []types.Type, digest func(*vector.Batch) uint64) *Writer {
	return &Writer{to: to, digest: digest, held: vector.NewBatch(nil, columns)}
}

// Add writes a copy of some rows.
func (w *Writer) Add(batch *vector.Batch) error {
	for left := vector.AllRows(batch.Rows); len(left) > 0; {
		room := vector.BatchSize - (int(w.rows%vector.BatchSize) + w.held.Rows)
		taken := min(room, len(left))
		if taken == batch.Rows {
			w.held.Append(batch)
		} else {
			w.held.AppendRows(batch, left[:taken])
		}
		if left = left[taken:]; taken == room || w.held.Size() > enoughFrameBytes {
			if err := w.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *Writer) flush() error {
	if w.held.Rows == 0 {
		return nil
	}
	defer w.held.Reset(0)
	w.frame = binary.NativeEndian.AppendUint32(w.frame[:0], uint32(w.held.Rows))
	for _, column := range w.held.Columns {
		start := len(w.frame)
		w.frame = column.Encode(binary.NativeEndian.AppendUint64(w.frame, 0))
		binary.NativeEndian.PutUint64(w.frame[start:], uint64(len(w.frame)-start-8))
	}
	chunk := min(w.rows/chunkRows, job.MaxChunks-1)
	w.rows += int64(w.held.Rows)
	return w.to.Write(int(chunk), w.frame, w.digest(w.held))
}

// Finish writes the last rows, and notes how many there were.
func (w *Writer) Finish() error {
	err := w.flush()
	w.to.Note(job.KeptRows(w.rows))
	return err
}
