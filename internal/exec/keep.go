package exec

import (
	"slices"

	"github.com/virga/virga/internal/block"
	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/job"
	"github.com/virga/virga/internal/source/kept"
)

// NewKeeper returns the writer of a task's rows for later jobs. Its attempts are compared by all columns.
func NewKeeper(to job.IO, columns []types.Type) *kept.Writer {
	digests := &frameWriter{compared: true}
	for i := range columns {
		digests.digested = append(digests.digested, i)
	}
	return kept.NewWriter(to, columns, digests.digest)
}

func (r *task) fetchKept(vertex block.Set, producer int, chunks block.Range) block.Frames {
	return r.Read(len(r.Inputs)+slices.Index(r.Kept, vertex), block.One(producer), chunks)
}
