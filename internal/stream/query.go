// Package stream runs Structured Streaming's queries, a batch at a time. Each batch is a few ordinary jobs.
package stream

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/sql/ast"
	"github.com/virga/virga/internal/sql/plan"
	"github.com/virga/virga/internal/stream/incremental"
)

// Failed is the condition of a query that has ended with an error.
var Failed = sqlerr.Condition{Name: "STREAM_FAILED", SQLState: "XXKST"}

// Definition is a query as a program asks for it.
type Definition struct {
	Name    string
	Rows    ast.Relation
	Mode    incremental.Mode
	Trigger Trigger
	// Checkpoint is empty for one that is removed when the query ends.
	Checkpoint string
	Sink       Sink
}

// Trigger says when batches run. The zero value runs one as soon as there are rows.
type Trigger struct {
	Interval time.Duration
	// IsBounded ends the query when it has read what was there at its start. IsOnce has it read that in one batch.
	IsBounded, IsOnce bool
}

// Status says what a query is doing.
type Status struct {
	Message                                    string
	IsDataAvailable, IsTriggerActive, IsActive bool
}

// Query is one run of a query.
type Query struct {
	ID, RunID, Name string

	cancel context.CancelFunc
	ended  chan struct{}
	woken  chan struct{} // has it look for rows at once

	mu       sync.Mutex
	status   Status
	err      error
	progress []string // as JSON
	analyzed plan.Node
	// caughtUp is closed when a search that starts from now on finds nothing to do.
	caughtUp chan struct{}
}

// Status returns what it is doing now.
func (q *Query) Status() Status {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.status
}

func (q *Query) setStatus(message string, isDataAvailable, isTriggerActive bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.status = Status{message, isDataAvailable, isTriggerActive, true}
}

// Err returns why it has failed, or nil.
func (q *Query) Err() error {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.err
}

// Progress returns the reports of its latest batches, as JSON.
func (q *Query) Progress() []string {
	q.mu.Lock()
	defer q.mu.Unlock()
	return slices.Clone(q.progress)
}

// Explain returns the plan of its latest batch.
func (q *Query) Explain() string {
	q.mu.Lock()
	defer q.mu.Unlock()
	return plan.Format(q.analyzed)
}

// Wait returns when it has ended, with any error of its own, or when the context has.
func (q *Query) Wait(ctx context.Context) error {
	select {
	case <-q.ended:
		return q.Err()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Stop ends it, and waits for that. A batch that is under way is run again by the next start.
func (q *Query) Stop(ctx context.Context) error {
	q.cancel()
	select {
	case <-q.ended:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// CatchUp returns when the sink has all that had arrived, or as Wait does.
func (q *Query) CatchUp(ctx context.Context) error {
	q.mu.Lock()
	if q.caughtUp == nil {
		q.caughtUp = make(chan struct{})
	}
	caughtUp := q.caughtUp
	q.mu.Unlock()
	select {
	case q.woken <- struct{}{}:
	default:
	}
	select {
	case <-caughtUp:
		return nil
	case <-q.ended:
		return q.Err()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// takeWaiters returns the channel of those who have called CatchUp so far, or nil.
func (q *Query) takeWaiters() chan struct{} {
	q.mu.Lock()
	defer q.mu.Unlock()
	waiters := q.caughtUp
	q.caughtUp = nil
	return waiters
}
