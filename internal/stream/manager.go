package stream

import (
	"context"
	"slices"
	"sync"

	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/engine"
)

var alreadyActive = sqlerr.Condition{Name: "STREAMING_QUERY_ALREADY_ACTIVE", SQLState: "22023"}

// Manager is the queries of one session. Its zero value has none.
type Manager struct {
	starting sync.Mutex

	mu        sync.Mutex
	isClosed  bool
	active    []*Query
	ended     []*Query // the latest, of which clients may still ask
	listeners []*Listener
	// lastEnded is what AwaitAny reports, and anyEnded is closed when it changes.
	lastEnded *Query
	anyEnded  chan struct{}
}

const maxEnded = 1000

// Start checks a query, takes its checkpoint, and runs it until it is stopped or the manager is closed. It closes the sink in any case.
func (m *Manager) Start(ctx context.Context, session *engine.Session, d Definition) (*Query, error) {
	m.starting.Lock()
	defer m.starting.Unlock()
	if slices.ContainsFunc(m.Active(), func(q *Query) bool { return d.Name != "" && q.Name == d.Name && q.Status().IsActive }) {
		d.Sink.Close()
		return nil, alreadyActive.New("A query with the name %s is active in this session already.", d.Name)
	}
	r, err := newRun(ctx, session, d, m.publish)
	if err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.active = append(m.active, r.Query); m.isClosed {
		r.cancel()
	}
	go func() { m.finish(r, r.toEnd()) }()
	return r.Query, nil
}

func (m *Manager) finish(r *run, cause error) {
	q := r.Query
	q.mu.Lock()
	if q.status = (Status{Message: "Stopped"}); cause != nil {
		q.err = Failed.New("Query [id = %s, runId = %s] terminated with exception: %w", q.ID, q.RunID, cause)
		q.status.Message = "Terminated with exception: " + cause.Error()
	}
	q.mu.Unlock()
	r.reportEnd(cause)

	m.mu.Lock()
	defer m.mu.Unlock()
	m.active = slices.DeleteFunc(m.active, func(other *Query) bool { return other == q })
	m.ended = append(m.ended[max(len(m.ended)-maxEnded, 0):], q)
	if m.lastEnded == nil || cause != nil { // A failure is not hidden by a later stop.
		m.lastEnded = q
	}
	if m.anyEnded != nil {
		close(m.anyEnded)
		m.anyEnded = nil
	}
	close(q.ended)
}

// Active returns the queries that run.
func (m *Manager) Active() []*Query {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.active)
}

// Find returns a run of a query, which may have ended, or nil.
func (m *Manager) Find(runID string) *Query {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, q := range slices.Concat(m.active, m.ended) {
		if q.RunID == runID {
			return q
		}
	}
	return nil
}

// AwaitAny is Query.Wait for any query that has ended since the last Reset, or ends next.
func (m *Manager) AwaitAny(ctx context.Context) error {
	for {
		m.mu.Lock()
		if m.anyEnded == nil {
			m.anyEnded = make(chan struct{})
		}
		q, changed := m.lastEnded, m.anyEnded
		m.mu.Unlock()
		if q != nil {
			return q.Err()
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Reset has AwaitAny forget the queries that have ended.
func (m *Manager) Reset() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.lastEnded = nil
}

// Close stops all queries, and any that start later.
func (m *Manager) Close() {
	m.mu.Lock()
	m.isClosed = true
	m.mu.Unlock()
	for _, q := range m.Active() {
		_ = q.Stop(context.Background()) // That never ends.
	}
	m.EndListeners()
}
