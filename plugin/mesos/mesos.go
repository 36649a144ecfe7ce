// Package mesos runs workers as tasks of Apache Mesos, with the masters mesos://HOST:PORT and mesos://zk://HOST:PORT/PATH. Import it for that effect:
//
//	import _ "github.com/virga/virga/plugin/mesos"
//
// It speaks the v1 scheduler HTTP API, and has met only a fake of that.
package mesos

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/virga/virga/cluster"
	"github.com/virga/virga/internal/cluster/courier"
	"github.com/virga/virga/internal/conf"
	"github.com/virga/virga/internal/rpc"
)

const scheme = "mesos"

// releaseWait bounds the wait for word that a task is gone. One that is out of reach ends by itself.
const releaseWait = 10 * time.Second

func init() {
	cluster.Register(scheme, open)
	conf.Confine(scheme, ownKeys...)
}

// manager is a framework, whose tasks are an application's workers.
type manager struct {
	app     cluster.Application
	api     *api
	info    frameworkInfo
	offer   cluster.Offer
	host    string // where workers reach this process
	courier *courier.Server

	changed chan struct{} // wakes the subscriber
	close   context.CancelFunc
	closed  chan struct{}

	mu    sync.Mutex
	tasks []*task // that have not ended, the oldest first
	err   error   // why the framework is gone
	// isSuppressed says that the leader has been told to send no offers.
	isSuppressed bool
}

func open(ctx context.Context, app cluster.Application) (_ cluster.Manager, err error) {
	if app.Ticket == nil {
		return nil, errors.New("on Mesos a driver runs where it is started, so there is none to deploy, ask about or clear away: leave out --deploy-mode cluster")
	}
	m := &manager{app: app, changed: make(chan struct{}, 1), closed: make(chan struct{})}
	if m.api, err = newAPI(app.Master, app.Conf); err != nil {
		return nil, err
	}
	if m.info, err = infoOf(app); err != nil {
		return nil, err
	}
	first, err := m.api.subscribe(ctx, m.info)
	if err != nil {
		return nil, err
	}
	m.info.ID = &first.framework
	lasting, stop := context.WithCancel(context.WithoutCancel(ctx))
	m.close = stop
	go m.follow(lasting, first)
	if m.offer, err = m.size(ctx, first.leader); err == nil {
		err = m.listen(first.leader)
	}
	if err != nil {
		return nil, errors.Join(err, m.Close())
	}
	return m, nil
}

// listen starts to serve the driver's binary to the virga that an agent starts.
func (m *manager) listen(leader string) (err error) {
	values := m.app.Conf
	toward, err := rpc.HostToward(leader)
	if err != nil {
		return err
	}
	m.host = cmp.Or(conf.DriverHost.In(values), toward)
	address := net.JoinHostPort(cmp.Or(conf.DriverBindAddress.In(values), m.host), "0")
	if m.courier, err = courier.Serve(m.app.Executable, address, m.host, conf.NetworkTimeout.In(values)); err != nil {
		return fmt.Errorf("the driver cannot listen for its workers: %w", err)
	}
	return nil
}

func (m *manager) Offers(context.Context) ([]cluster.Offer, error) {
	return []cluster.Offer{m.offer}, nil
}

func (m *manager) Run(ctx context.Context, instance cluster.Instance) error {
	ticket, err := m.app.Ticket(instance, m.host)
	if err != nil {
		return err
	}
	t := &task{info: m.describe(instance, ticket), needs: needsOf(instance.Type, m.app.Conf), ended: make(chan error, 1)}
	m.update(func() {
		if m.tasks = append(m.tasks, t); m.err != nil {
			m.end(t, m.err)
		}
	})
	select {
	case err := <-t.ended:
		return err
	case <-ctx.Done():
	}
	m.update(func() {
		if t.isUnwanted = true; !t.isLaunched() {
			m.end(t, nil)
		}
	})
	select {
	case <-t.ended: //nolint:errcheck // It was killed, or has failed too late to matter.
	case <-time.After(releaseWait):
	}
	return context.Cause(ctx)
}

// update changes the tasks, and has the subscriber tell Mesos what follows from that.
func (m *manager) update(change func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change()
	select {
	case m.changed <- struct{}{}:
	default:
	}
}

func (m *manager) Close() error {
	m.close()
	<-m.closed
	if m.courier != nil {
		m.courier.Close()
	}
	m.api.transport.CloseIdleConnections()
	return nil
}
