// Package runs is the files in which a stream keeps its state, and the table of some of their chunks.
//
// A file is its signature, and then chunks of rows in the order of their keys' hashes. A chunk is each column, compressed with S2,
// after its CRC-32C. The index of the chunks is kept apart, so that a reader fetches only those that may have its keys.
package runs

import (
	"encoding/binary"
	"hash/crc32"

	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
)

const signature = "virga state 1\n"

// The first columns of a file. The others are its operator's own.
const (
	HashColumn   = iota // a bigint that is not NULL
	ExpiryColumn        // a bigint: the time at which a row is due, or NULL for never
)

// A row's id is its file's number, its chunk's number and its place there. It is the column after a file's last.
const (
	rowBits   = 11
	ChunkRows = 1 << rowBits
	FileShift = 32
)

// File is the index of a file.
type File struct {
	Name   string  `json:"name"`
	Size   int64   `json:"size"`
	Chunks []Chunk `json:"chunks"`
}

// Chunk is the index of a chunk.
type Chunk struct {
	Offset    int64   `json:"offset"`
	Sizes     []int64 `json:"sizes"` // of the columns
	Rows      int     `json:"rows"`
	MinHash   int64   `json:"minHash"`
	MaxHash   int64   `json:"maxHash"`
	MinExpiry int64   `json:"minExpiry"`
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// appendColumn encodes a vector that Append made, in little-endian order: its length, any bitmap of NULLs, its
// values, and its children. A string's value is its length, and the bytes follow. A list's is its start and its length.
func appendColumn(out []byte, v *vector.Vector) []byte {
	out = append(binary.LittleEndian.AppendUint32(out, uint32(v.Len())), byte(vector.Bit(v.Nulls != nil)))
	for i := 0; v.Nulls != nil && i < vector.BitmapWords(v.Len()); i++ {
		out = binary.LittleEndian.AppendUint64(out, v.Nulls[i])
	}
	if v.Type.Layout() == types.LayoutBytes {
		views := vector.Values[vector.View](v)
		for _, view := range views {
			out = binary.LittleEndian.AppendUint32(out, uint32(view.Len()))
		}
		for i := range views {
			out = append(out, views[i].Bytes()...)
		}
	} else {
		out = append(out, v.Bytes()...) // Every machine that virga runs on is little-endian.
	}
	for _, child := range v.Children {
		out = appendColumn(out, child)
	}
	return out
}

// readColumn undoes appendColumn, and returns the rest. Long strings stay in the input.
func readColumn(in []byte, v *vector.Vector) []byte {
	v.Reset(int(binary.LittleEndian.Uint32(in)))
	hasNulls := in[4] != 0
	in = in[5:]
	for i := 0; hasNulls && i < vector.BitmapWords(v.Len()); i++ {
		v.WritableNulls()[i], in = binary.LittleEndian.Uint64(in), in[8:]
	}
	if v.Type.Layout() == types.LayoutBytes {
		views, lengths := vector.Values[vector.View](v), in
		in = in[4*len(views):]
		for i := range views {
			length := binary.LittleEndian.Uint32(lengths[4*i:])
			views[i], in = vector.ViewOf(in[:length]), in[length:]
		}
	} else {
		in = in[copy(v.Bytes(), in):]
	}
	for _, child := range v.Children {
		in = readColumn(in, child)
	}
	return in
}
