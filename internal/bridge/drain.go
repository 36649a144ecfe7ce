package bridge

import (
	"iter"
	"reflect"

	"github.com/virga/virga/internal/data/gotype"
	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/exec"
	"github.com/virga/virga/internal/job"
)

type batchDrain struct{ Columns []types.Type }

func (d batchDrain) Write(to job.IO, batches iter.Seq[*vector.Batch]) error {
	w := exec.NewKeeper(to, d.Columns)
	for batch := range batches {
		if err := w.Add(batch); err != nil {
			return err
		}
	}
	return w.Finish()
}

type valueDrain[T any] struct{}

func (valueDrain[T]) Write(to job.IO, values iter.Seq[T]) error {
	encoder, err := gotype.NewEncoder(reflect.TypeFor[T]())
	if err != nil {
		return err
	}
	w := exec.NewKeeper(to, types.Of(encoder.Columns))
	unfailing := func(yield func(T, error) bool) { values(func(v T) bool { return yield(v, nil) }) }
	for batch, err := range gotype.Batches(encoder, unfailing) {
		if err != nil {
			return job.Permanent{Err: err}
		}
		if err := w.Add(batch); err != nil {
			return err
		}
	}
	return w.Finish()
}
