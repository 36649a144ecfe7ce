package job

import (
	"slices"

	"github.com/virga/virga/internal/block"
)

// MaxChunks is the most partitions that a task of a Kept writes.
const MaxChunks = 1 << 15

// Kept is rows that a job has left on the workers, for as long as it is reachable.
// Each task has written them in order, to one partition after another.
type Kept struct {
	// Vertices make them again if they are lost. The last one wrote them.
	Vertices []Vertex
	// Rows has how many each of its tasks wrote.
	Rows []int64
	// Own has the sets of those of the vertices that no earlier job had.
	Own []block.Set
	// Held is what those vertices need to stay reachable.
	Held any
}

// KeptRows is the note of a task that writes a Kept.
type KeptRows int64

// Set returns the ID of the vertex that wrote the rows.
func (k *Kept) Set() block.Set { return k.Vertices[len(k.Vertices)-1].ID }

// Edge returns the edge by which a vertex reads the rows.
func (k *Kept) Edge() Edge { return Edge{From: k.Set(), Partitions: MaxChunks, Pattern: Broadcast} }

// AppendTo adds those of its vertices that a list lacks.
func (k *Kept) AppendTo(vertices []Vertex) []Vertex {
	for _, v := range k.Vertices {
		if !slices.ContainsFunc(vertices, func(other Vertex) bool { return other.ID == v.ID }) {
			vertices = append(vertices, v)
		}
	}
	return vertices
}

// Count takes a task's note, if it is a KeptRows.
func (k *Kept) Count(subtask int, note any) {
	if rows, ok := note.(KeptRows); ok {
		k.Rows = append(k.Rows, make([]int64, max(subtask+1-len(k.Rows), 0))...)
		k.Rows[subtask] = int64(rows)
	}
}
