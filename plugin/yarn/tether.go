package yarn

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/virga/virga/internal/conf"
	"github.com/virga/virga/internal/hadoop/yarnapi"
	"github.com/virga/virga/internal/rpc"
	"github.com/virga/virga/plugin/yarn/internal/appmaster"
)

// link is a driver's connection to one ApplicationMaster.
type link struct {
	appmaster.Welcome
	conn   *rpc.Conn
	stream *rpc.Stream[appmaster.Word, appmaster.Welcome]
	// host is this machine's address toward the cluster's nodes.
	host   string
	broken chan struct{}
}

func (m *manager) attach(ctx context.Context, to appmaster.Contact) (_ *link, err error) {
	l := &link{broken: make(chan struct{})}
	credentials, err := rpc.FromSecret(to.Secret)
	if err != nil {
		return nil, err
	}
	if l.conn, err = rpc.Dial(to.Address, credentials, conf.NetworkTimeout.In(m.app.Conf)); err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, l.conn.Close)()
	if l.host, err = rpc.HostToward(to.Address); err == nil {
		l.stream, err = appmaster.Attach.Ask(context.WithoutCancel(ctx), l.conn, appmaster.Word{UI: m.app.Conf[conf.UIAddress]})
	}
	if err == nil {
		l.Welcome, err = l.stream.Receive()
	}
	if err != nil {
		l.conn.Close()
		return nil, fmt.Errorf("cannot reach the ApplicationMaster at %s: %w", to.Address, err)
	}
	go func() {
		_, _ = l.stream.Receive() // Nothing more is sent.
		close(l.broken)
	}()
	return l, nil
}

// tether keeps a driver linked to its ApplicationMaster, and to those that YARN starts in that one's place.
type tether struct {
	stop    context.CancelFunc
	stopped chan struct{}

	mu   sync.Mutex
	link *link
	// err says why there will be no other link.
	err error
	// changed is closed when either is set.
	changed chan struct{}
}

func (m *manager) hold(first *link, next func(context.Context) (*link, error)) error {
	ctx, stop := context.WithCancel(context.Background())
	m.tether = &tether{stop: stop, stopped: make(chan struct{}), link: first, changed: make(chan struct{})}
	go m.tether.mend(ctx, next)
	return m.checkWorkers(first.Largest)
}

// mend does not wait until a worker is wanted, as a new ApplicationMaster would not wait that long.
func (t *tether) mend(ctx context.Context, next func(context.Context) (*link, error)) {
	defer close(t.stopped)
	for t.err == nil {
		select {
		case <-ctx.Done():
			return
		case <-t.link.broken:
			t.link.conn.Close()
		}
		l, err := next(ctx)
		t.mu.Lock()
		close(t.changed)
		t.link, t.err, t.changed = l, err, make(chan struct{})
		t.mu.Unlock()
	}
}

// current waits for a link that is whole.
func (t *tether) current(ctx context.Context) (*link, error) {
	for {
		t.mu.Lock()
		l, err, changed := t.link, t.err, t.changed
		t.mu.Unlock()
		if err != nil {
			return nil, err
		}
		select {
		case <-l.broken:
		default:
			return l, nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// cut has the last word, and waits until the ApplicationMaster has acted on it.
func (t *tether) cut(failure string) {
	t.stop()
	if <-t.stopped; t.link == nil {
		return
	}
	defer t.link.conn.Close()
	if t.link.stream.Send(appmaster.Word{Failure: failure}) == nil {
		select {
		case <-t.link.broken:
		case <-time.After(endWait):
		}
	}
}

// joinParent is the start of a driver in cluster mode.
func (m *manager) joinParent(ctx context.Context) error {
	l, err := m.attach(ctx, *parent)
	if err != nil {
		return err
	}
	return m.hold(l, func(context.Context) (*link, error) { return nil, errors.New("the ApplicationMaster is gone") })
}

// startOwn is the start of a driver in client mode.
func (m *manager) startOwn(ctx context.Context) (err error) {
	size := resource(masterMemory.In(m.app.Conf), masterCores.In(m.app.Conf))
	m.own, _, err = m.submit(ctx, blueprint{
		values: m.app.Conf, files: map[string]string{appmaster.Program: m.app.Executable},
		master: need{size, "the ApplicationMaster", "lower " + masterMemory.Name + " or " + masterCores.Name},
	})
	if err != nil {
		return err
	}
	l, err := m.own.find(ctx, true)
	if err != nil {
		return err
	}
	return m.hold(l, func(ctx context.Context) (*link, error) { return m.own.find(ctx, false) })
}

// find waits for an ApplicationMaster that answers. If the first does not, a firewall is the likely cause. Later ones may be dead, and not yet missed.
func (a *application) find(ctx context.Context, isFirst bool) (l *link, fault error) {
	report, err := a.await(ctx, func(r yarnapi.Report) bool {
		if r.State != yarnapi.Running || r.Master == "" {
			return false
		}
		l, fault = a.attach(ctx, appmaster.Contact{Address: r.Master, Secret: a.secret})
		return fault == nil || isFirst
	})
	switch {
	case err != nil:
		return nil, err
	case report.State >= yarnapi.Finished:
		return nil, endOf(report)
	case fault != nil:
		return nil, fmt.Errorf("%w. If this machine cannot reach the nodes, use --deploy-mode cluster", fault)
	}
	return l, nil
}
