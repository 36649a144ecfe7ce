package stream

import (
	"context"
	"slices"
)

// EventKind says what has happened to a query.
type EventKind uint8

// The kinds.
const (
	Progressed EventKind = iota
	Idled
	Ended
)

// Event is one of Spark's, as JSON.
type Event struct {
	Kind EventKind
	JSON string
}

// maxUnheard is how far a listener may fall behind. Past that, it misses all but the ends of queries, as in Spark.
const maxUnheard = 10_000

// Listener gets the events of a manager's queries, in order.
type Listener struct {
	manager *Manager
	woken   chan struct{}
	// The manager's lock guards these.
	unheard  []Event
	hasEnded bool
}

// Listen returns a listener, which must be closed.
func (m *Manager) Listen() *Listener {
	m.mu.Lock()
	defer m.mu.Unlock()
	l := &Listener{manager: m, woken: make(chan struct{}, 1)}
	m.listeners = append(m.listeners, l)
	return l
}

func (m *Manager) publish(e Event) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, l := range m.listeners {
		if len(l.unheard) < maxUnheard || e.Kind == Ended {
			l.unheard = append(l.unheard, e)
			l.wake()
		}
	}
}

// EndListeners has each listener end once it has had the events so far.
func (m *Manager) EndListeners() {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, l := range m.listeners {
		l.hasEnded = true
		l.wake()
	}
	m.listeners = nil
}

func (l *Listener) wake() {
	select {
	case l.woken <- struct{}{}:
	default:
	}
}

// Next waits for some events. It returns none at the listener's end, or with the context's error.
func (l *Listener) Next(ctx context.Context) ([]Event, error) {
	for {
		l.manager.mu.Lock()
		events, hasEnded := l.unheard, l.hasEnded
		l.unheard = nil
		l.manager.mu.Unlock()
		if events != nil || hasEnded {
			return events, nil
		}
		select {
		case <-l.woken:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// Close stops keeping events for it.
func (l *Listener) Close() {
	l.manager.mu.Lock()
	defer l.manager.mu.Unlock()
	l.manager.listeners = slices.DeleteFunc(l.manager.listeners, func(other *Listener) bool { return other == l })
}
