package rdd

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/virga/virga/internal/block"
)

// maxReplays is how often one action runs a loop again.
const maxReplays = 3

// severed is a cached data set that has forgotten how it was made.
type severed struct {
	*node
	set block.Set
}

// cut is a place where a loop's lineage ends. No task can make its blocks again, but the driver can.
type cut struct {
	blocks atomic.Pointer[severed]
	replay func(context.Context) (*severed, error)
	turn   chan struct{}
}

func newCut(blocks *severed, replay func(context.Context) (*severed, error)) *cut {
	c := &cut{replay: replay, turn: make(chan struct{}, 1)}
	c.blocks.Store(blocks)
	return c
}

// read makes the blocks an input of a stage's current operator.
func (c *cut) read(s *stage) int {
	blocks := c.blocks.Load()
	s.plan.losses = append(s.plan.losses, &lostError{c, blocks})
	return s.read(blocks.node, block.One)
}

// replace makes lost blocks again, unless another action has done so.
func (c *cut) replace(ctx context.Context, lost *severed) error {
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if c.blocks.Load() != lost {
		return nil
	}
	again, err := c.replay(ctx)
	if err == nil && again.parts != lost.parts {
		err = fmt.Errorf("%s: the loop had to run again, and gave %d partitions in place of %d", lost.call.name, again.parts, lost.parts)
	}
	if err != nil {
		return err
	}
	c.blocks.Store(again)
	lost.app.driver.Release(lost.set)
	return nil
}

// replaying runs a job, and again after it has made the blocks whose loss has ended the last.
func replaying(ctx context.Context, run func() error) error {
	for replays := map[*cut]int{}; ; {
		err := run()
		lost, ok := errors.AsType[*lostError](err)
		if !ok || replays[lost.cut] == maxReplays {
			return err
		}
		replays[lost.cut]++
		if err := lost.cut.replace(ctx, lost.blocks); err != nil {
			return err
		}
	}
}

// gone is what a severed data set computes where a block is missing.
type gone[T any] struct{ Set block.Set }

// lossNote tells the driver of that.
type lossNote struct{ Set block.Set }

func (o gone[T]) compute(t *task, _ int, _ func(T) bool) {
	check(t.Send(lossNote(o)))
	// Only a query over the RDD gets here. It has no way to run the loop.
	Fail(errors.New("every worker that had a partition of the result of Iterate is lost: make the DataFrame from the RDD again"))
}

// lostError ends a job that needs blocks of which no copy is left.
type lostError struct {
	cut    *cut
	blocks *severed
}

func (e *lostError) Error() string {
	return e.blocks.call.name + ": every worker that had a partition of its result is lost"
}

func (p *plan) explainLoss(message any) error {
	for _, loss := range p.losses {
		if message == (lossNote{loss.blocks.set}) {
			return loss
		}
	}
	return nil
}
