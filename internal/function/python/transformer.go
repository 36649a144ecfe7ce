package python

import (
	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/function"
)

// A group goes to Python in parts of about this size.
const partRows, partBytes = 10_000 - vector.BatchSize, 32 << 20

// maxThreads is more than a task has.
const maxThreads = 1000

// Transformer streams each group through one call of a function.
type Transformer struct{ Definition Definition }

func (t Transformer) String() string { return t.Definition.Name }

// Start implements function.Transformer.
func (t Transformer) Start(at function.TransformSite) (function.Transformation, error) {
	if t.Definition.Kind == ForEach {
		t.Definition.Partition = at.Task*maxThreads + at.Thread
	}
	s, err := newSite(at.Env, t.Definition.Encode(), at.In, types.Struct(at.Out...), at.Out)
	return &transformation{site: s}, err
}

type transformation struct {
	*site
	busy *process // while a group has been sent in part
}

func (t *transformation) Add(batch *vector.Batch, emit func(*vector.Batch) error) error {
	if t.pending.Append(batch); t.pending.Rows < partRows && t.pending.Size() < partBytes {
		return nil
	}
	return t.sendPart(part, emit)
}

func (t *transformation) EndGroup(emit func(*vector.Batch) error) error {
	err := t.sendPart(lastPart, emit)
	if err == nil {
		t.busy.release()
		t.busy = nil
	}
	return err
}

func (t *transformation) sendPart(kind byte, emit func(*vector.Batch) error) (err error) {
	if t.busy == nil {
		if t.busy, err = take(t.site); err != nil {
			return err
		}
	}
	if err = t.send(t.busy, kind, emit); err != nil {
		t.busy = nil
	}
	return err
}

func (t *transformation) Close() {
	if t.busy != nil {
		t.busy.end()
	}
}
