package standalone

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/virga/virga/internal/rpc"
)

// Why a master is not the one to talk to.
var (
	errSilent  = errors.New("it does not answer")
	errDeposed = errors.New("another has been elected since")
)

// endpoint is one of the masters in a URL.
type endpoint struct {
	address string
	conn    *rpc.Conn
	err     error // nil while it is the active one
}

// session is the time for which a client obeys one master.
type session struct {
	*endpoint
	timeout time.Duration
	ctx     context.Context
	end     context.CancelFunc
}

// bind returns a context that also ends with the session.
func (s *session) bind(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	detach := context.AfterFunc(s.ctx, cancel)
	return ctx, func() { detach(); cancel() }
}

func (s *session) ask[T, Reply any](ctx context.Context, method rpc.Method[opening[T], Reply], request T) (reply Reply, err error) {
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	stream, err := method.Ask(ctx, s.conn, open(request))
	if err != nil {
		return reply, err
	}
	return stream.Receive()
}

// watch follows a master's standing. All are watched at once, so one that is frozen is left as soon as another is elected.
func (c *Client) watch(e *endpoint) {
	for ; c.ctx.Err() == nil; sleep(c.ctx, redialInterval) {
		ctx, cancel := context.WithCancel(c.ctx)
		stream, err := standingMethod.Ask(ctx, e.conn, open(struct{}{}))
		for err == nil {
			var s standing
			if s, err = stream.Receive(); err == nil {
				c.note(e, s, nil)
			}
		}
		cancel()
		c.note(e, standing{}, err)
	}
}

// note takes news of a master. One with an earlier term than another has had is never obeyed, whatever it believes.
func (c *Client) note(e *endpoint, s standing, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch isElected := s.Term != (term{}); {
	case err != nil:
	case !s.IsActive:
		err = errStandby
	case isElected && s.Term.isBefore(c.latest):
		err = errDeposed
	case !isElected && len(c.masters) > 1:
		err = rpc.Refusal(fmt.Sprintf("the master at %s takes no part in an election, so it cannot be one of several: start each with %s=%s", e.address, recoveryMode.Name, byZooKeeper))
	}
	if old := c.session; old != nil && (old.endpoint == e || err == nil) {
		old.end()
		c.session, old.err = nil, errDeposed
	}
	if e.err = err; err == nil {
		c.session, c.latest = &session{endpoint: e, timeout: c.timeout}, s.Term
		c.session.ctx, c.session.end = context.WithCancel(c.ctx)
	}
	close(c.changed)
	c.changed = make(chan struct{})
}

// isWaiting reports whether a master may yet turn out to be the active one, without being started or mended.
func isWaiting(err error) bool {
	return errors.Is(err, errSilent) || errors.Is(err, errStandby) || errors.Is(err, errDeposed)
}

// active waits for an election, but fails at once if no master can be reached.
func (c *Client) active(ctx context.Context) (*session, error) {
	late := time.After(c.timeout)
	for isLate := false; ; {
		s, changed, err := c.look(isLate)
		if s != nil || err != nil {
			return s, err
		}
		select {
		case <-changed:
		case <-late:
			isLate = true
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// look returns the session, or else what to wait for, or else what is wrong with each master.
func (c *Client) look(isLate bool) (_ *session, changed <-chan struct{}, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.session != nil && c.ctx.Err() == nil || !isLate && slices.ContainsFunc(c.masters, func(e *endpoint) bool { return isWaiting(e.err) }) {
		return c.session, c.changed, nil
	}
	err = c.ctx.Err()
	for _, e := range c.masters {
		if cause := c.explain(e.address, e.err); err == nil {
			err = cause
		} else if cause != nil {
			err = fmt.Errorf("%w; %w", err, cause)
		}
	}
	return nil, nil, err
}
