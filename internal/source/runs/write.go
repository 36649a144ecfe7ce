package runs

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math"
	"slices"

	"github.com/klauspost/compress/s2"

	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
)

// enoughChunkBytes ends a chunk of wide rows early.
const enoughChunkBytes = 1 << 20

// Writer writes a file, whose rows come in the order of their hashes.
type Writer struct {
	File
	out             io.Writer
	held            *vector.Batch
	plain, squeezed []byte
}

// NewWriter starts a file.
func NewWriter(name string, out io.Writer, columns []types.Type) (*Writer, error) {
	_, err := io.WriteString(out, signature)
	return &Writer{File: File{Name: name, Size: int64(len(signature))}, out: out, held: vector.NewBatch(nil, columns)}, err
}

// Add writes a copy of some rows.
func (w *Writer) Add(batch *vector.Batch) error {
	for left := vector.AllRows(batch.Rows); len(left) > 0; {
		taken := min(ChunkRows-w.held.Rows, len(left))
		w.held.AppendRows(batch, left[:taken])
		if left = left[taken:]; w.held.Rows == ChunkRows || w.held.Size() > enoughChunkBytes {
			if err := w.Flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

// Flush ends a chunk, as must be done after the last row.
func (w *Writer) Flush() error {
	if w.held.Rows == 0 {
		return nil
	}
	defer w.held.Reset(0)
	hashes, expiries := vector.Values[int64](w.held.Columns[HashColumn]), w.held.Columns[ExpiryColumn]
	chunk := Chunk{Offset: w.Size, Rows: w.held.Rows, MinHash: slices.Min(hashes), MaxHash: slices.Max(hashes), MinExpiry: math.MaxInt64}
	for row, expiry := range vector.Values[int64](expiries) {
		if !expiries.IsNull(row) {
			chunk.MinExpiry = min(chunk.MinExpiry, expiry)
		}
	}
	for _, column := range w.held.Columns {
		w.plain = appendColumn(w.plain[:0], column)
		if s2.MaxEncodedLen(len(w.plain)) < 0 {
			return errors.New("a value in a stream's state is over the limit of 4 GiB")
		}
		w.squeezed = slices.Grow(w.squeezed[:0], crc32.Size+s2.MaxEncodedLen(len(w.plain)))
		body := s2.Encode(w.squeezed[crc32.Size:cap(w.squeezed)], w.plain)
		stored := binary.LittleEndian.AppendUint32(w.squeezed, crc32.Checksum(body, castagnoli))[:crc32.Size+len(body)]
		if _, err := w.out.Write(stored); err != nil {
			return err
		}
		chunk.Sizes, w.Size = append(chunk.Sizes, int64(len(stored))), w.Size+int64(len(stored))
	}
	w.Chunks = append(w.Chunks, chunk)
	return nil
}
