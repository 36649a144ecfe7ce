// Package state is the driver's index of what a stream's operators keep.
//
// A table is runs of files that never change, each sorted by the hash of the key. A batch marks rows as deleted, and adds a run.
// Tasks read and write the files themselves, so no worker owns any state, and none has to fit in memory.
package state

import (
	"maps"
	"slices"

	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/source/runs"
	"github.com/virga/virga/internal/store"
)

// Table is the state of one operator, or of one side of a join. Its JSON is a stored format.
type Table struct {
	Files []*File `json:"files"`
	// Numbered is how many files it has ever had.
	Numbered int64 `json:"numbered"`
	// Passed is how many rows a limit has let by.
	Passed int64 `json:"passed,omitzero"`

	change Change // since the last commit
	unused []string
}

// File is one of a run's.
type File struct {
	runs.File
	Number int64 `json:"number"`
	// Run is the number of the first file that was written with it.
	Run     int64                 `json:"run"`
	Deleted map[int]vector.Bitmap `json:"deleted,omitzero"` // by chunk
}

// Change is what a batch has done to a table, in this order.
type Change struct {
	// Deleted has a word of bits for each 64 ids.
	Deleted map[int64]uint64 `json:"deleted,omitzero"`
	Dropped []int64          `json:"dropped,omitzero"`
	Added   []runs.File      `json:"added,omitzero"`
	Passed  int64            `json:"passed,omitzero"`
}

// Apply makes a change. A batch may do so in parts, of which at most one adds files.
func (t *Table) Apply(c Change) {
	byNumber := make(map[int64]*File, len(t.Files))
	for _, f := range t.Files {
		byNumber[f.Number] = f
	}
	for word, bits := range c.Deleted {
		byNumber[word*64>>runs.FileShift].delete(int(word*64%(1<<runs.FileShift)), bits)
		if t.change.Deleted == nil {
			t.change.Deleted = map[int64]uint64{}
		}
		t.change.Deleted[word] |= bits
	}
	for _, number := range c.Dropped {
		t.unused = append(t.unused, byNumber[number].Name)
		maps.DeleteFunc(t.change.Deleted, func(word int64, _ uint64) bool { return word*64>>runs.FileShift == number })
	}
	t.Files = slices.DeleteFunc(t.Files, func(f *File) bool { return slices.Contains(c.Dropped, f.Number) })
	for i, added := range c.Added {
		t.Files = append(t.Files, &File{File: added, Number: t.Numbered + int64(i), Run: t.Numbered})
	}
	t.Numbered, t.Passed = t.Numbered+int64(len(c.Added)), t.Passed+c.Passed
	t.change.Dropped, t.change.Added = append(t.change.Dropped, c.Dropped...), append(t.change.Added, c.Added...)
	t.change.Passed += c.Passed
}

// TakeChange returns all that was applied since the last call, and the names of the files that it has made needless.
func (t *Table) TakeChange() (c Change, unused []string) {
	c, unused = t.change, t.unused
	t.change, t.unused = Change{}, nil
	return c, unused
}

func (f *File) delete(first int, bits uint64) {
	chunk := first / runs.ChunkRows
	if f.Deleted == nil {
		f.Deleted = map[int]vector.Bitmap{}
	}
	if f.Deleted[chunk] == nil {
		f.Deleted[chunk] = make(vector.Bitmap, vector.BitmapWords(f.Chunks[chunk].Rows))
	}
	f.Deleted[chunk][first%runs.ChunkRows/64] |= bits
}

// rows returns how many were written, and how many of those are left.
func (f *File) rows() (written, live int64) {
	for _, chunk := range f.Chunks {
		written += int64(chunk.Rows)
	}
	live = written
	for _, deleted := range f.Deleted {
		live -= int64(deleted.Count())
	}
	return written, live
}

// Size returns the rows that are left, and the bytes and the chunks of all files.
func (t *Table) Size() (rows, bytes int64, chunks int) {
	for _, f := range t.Files {
		_, live := f.rows()
		rows, bytes, chunks = rows+live, bytes+f.Size, chunks+len(f.Chunks)
	}
	return rows, bytes, chunks
}

// Pick returns the chunks of some files in a folder that pass a test, and have rows left.
func Pick(folder string, files []*File, test func(runs.Chunk) bool) (parts []runs.Part) {
	for _, f := range files {
		var picked []runs.Picked
		for i, chunk := range f.Chunks {
			if test(chunk) && f.Deleted[i].Count() < chunk.Rows {
				picked = append(picked, runs.Picked{Chunk: chunk, FirstID: f.Number<<runs.FileShift + int64(i)*runs.ChunkRows, Deleted: slices.Clone(f.Deleted[i])})
			}
		}
		for some := range slices.Chunk(picked, runs.ChunksPerPart) {
			parts = append(parts, runs.Part{File: store.File{Path: folder + "/" + f.Name, Size: f.Size}, Chunks: some})
		}
	}
	return parts
}

// MayHash returns the test of whether a chunk may have one of some hashes, which are sorted.
func MayHash(hashes []int64) func(runs.Chunk) bool {
	return func(chunk runs.Chunk) bool {
		at, _ := slices.BinarySearch(hashes, chunk.MinHash)
		return at < len(hashes) && hashes[at] <= chunk.MaxHash
	}
}

// MayBeDue returns the test of whether a chunk may have rows that expire by some time.
func MayBeDue(time int64) func(runs.Chunk) bool {
	return func(chunk runs.Chunk) bool { return chunk.MinExpiry <= time }
}

// Any is the test that all chunks pass.
func Any(runs.Chunk) bool { return true }
