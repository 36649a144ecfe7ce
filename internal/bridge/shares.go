package bridge

import (
	"context"
	"iter"

	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/exec"
	"github.com/virga/virga/internal/job"
)

// shares runs a plan within the tasks of an RDD, a share in each.
type shares struct{ code exec.Fragment }

// run pulls the batches, so that a panic in yield does not pass through the plan, which would take it for its own.
func (s shares) run(ctx context.Context, lent job.Task, part int, yield func(*vector.Batch) bool) error {
	var err error
	next, stop := iter.Pull(func(send func(*vector.Batch) bool) {
		lent.Subtask, lent.Cores, lent.IO = part, 1, &handover{IO: lent.IO, send: send}
		err = s.code.Run(ctx, lent)
	})
	defer stop()
	for batch, more := next(); more; batch, more = next() {
		if !yield(batch) {
			return nil
		}
	}
	return err
}

// handover takes what a plan sends, and drops its figures, which are not the task's.
type handover struct {
	job.IO
	send      func(*vector.Batch) bool
	flattener vector.Flattener
}

func (*handover) Count(int, int64) {}
func (*handover) Note(any)         {}

func (h *handover) Send(message any) error {
	batch, ok := message.(*vector.Batch)
	if !ok || batch.Rows == 0 {
		return nil
	}
	if !h.send(&vector.Batch{Rows: batch.Rows, Columns: h.flattener.Flatten(batch.Columns)}) {
		return job.ErrUnwanted
	}
	return nil
}
