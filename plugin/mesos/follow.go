package mesos

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const (
	// Mesos may drop any call, so what has had no effect is said again this often.
	repeatInterval = 5 * time.Second
	firstPause     = 100 * time.Millisecond
	longestPause   = 15 * time.Second
)

// follow keeps the framework subscribed until ctx ends, and then tears it down.
func (m *manager) follow(ctx context.Context, s *subscription) {
	defer close(m.closed)
	for pause := firstPause; ; {
		began, err := time.Now(), m.serve(ctx, s)
		if ctx.Err() != nil {
			m.tearDown(s)
			return
		}
		s.end(err)
		if time.Since(began) > longestPause {
			pause = firstPause
		}
		if !isDismissal(err) {
			m.app.Warn(fmt.Sprintf("Workers go on, but none can be started until the Mesos master is back: %v.", err))
		}
		for ; err != nil; pause = min(2*pause, longestPause) {
			if isDismissal(err) {
				m.update(func() { m.abandon(err) })
				return
			}
			select {
			case <-time.After(pause):
				s, err = m.api.subscribe(ctx, m.info)
			case <-ctx.Done():
				return // Mesos removes the framework after its time-out.
			}
		}
	}
}

func (m *manager) tearDown(s *subscription) {
	defer s.end(nil)
	// The master may close the stream before it answers.
	if err := s.send(context.Background(), call{kind: "TEARDOWN"}); err != nil {
		m.app.Warn(fmt.Sprintf("Mesos keeps the framework for up to %v seconds: %v.", m.info.FailoverTimeout, err))
	}
}

func isDismissal(err error) bool {
	_, ok := errors.AsType[dismissal](err)
	return ok
}

// serve returns when ctx ends, or with the reason why the subscription is of no more use.
// A call that fails is such a reason: reconciling, on the next one, shows whether it was heard.
func (m *manager) serve(ctx context.Context, s *subscription) error {
	repeat := time.NewTicker(repeatInterval)
	defer repeat.Stop()
	calls := m.locked(m.restate)
	for {
		for _, c := range append(calls, m.locked(m.pending)...) {
			if err := s.send(s.ctx, c); err != nil {
				return err
			}
		}
		calls = nil
		select {
		case e, isOpen := <-s.events:
			if !isOpen {
				return context.Cause(s.ctx)
			}
			calls = m.locked(func() []call { return m.hear(e) })
		case <-repeat.C:
			calls = m.locked(m.repeat)
		case <-m.changed:
		case <-ctx.Done():
			return nil
		}
	}
}

func (m *manager) locked(decide func() []call) []call {
	m.mu.Lock()
	defer m.mu.Unlock()
	return decide()
}
