package state

import (
	"cmp"
	"slices"

	"github.com/virga/virga/internal/source/runs"
)

// maxRuns bounds how many chunks one key is looked for in.
const maxRuns = 8

type run struct {
	files         []*File
	written, live int64
}

// Worn returns the files whose remaining rows should go into the next run: those of runs that are tiny or mostly deleted, and,
// if there are too many, the smallest. Each of those is at most twice all before it, so a row is rewritten only a few times.
func (t *Table) Worn() (files []*File, live int64) {
	var all []*run
	for i, f := range t.Files {
		if i == 0 || f.Run != t.Files[i-1].Run {
			all = append(all, &run{})
		}
		last := all[len(all)-1]
		written, left := f.rows()
		last.files, last.written, last.live = append(last.files, f), last.written+written, last.live+left
	}
	take := func(r *run) { files, live = append(files, r.files...), live+r.live }
	all = slices.DeleteFunc(all, func(r *run) bool {
		isWorn := r.live < runs.ChunkRows/2 || 2*r.live < r.written
		if isWorn {
			take(r)
		}
		return isWorn
	})
	if len(all) >= maxRuns {
		slices.SortStableFunc(all, func(a, b *run) int { return cmp.Compare(a.live, b.live) })
		for i := 0; i < len(all) && (i < 2 || all[i].live <= 2*live); i++ {
			take(all[i])
		}
	}
	return files, live
}
