package appmaster

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"net/url"
	"os"
	"sync/atomic"
	"time"

	"github.com/virga/virga/internal/hadoop"
	"github.com/virga/virga/internal/hadoop/ipc"
	"github.com/virga/virga/internal/hadoop/yarnapi"
	"github.com/virga/virga/internal/rpc"
)

type master struct {
	*Charter
	allocator *allocator
	// welcome is set once isRegistered is closed.
	welcome      Welcome
	isRegistered chan struct{}

	hasDriver atomic.Bool
	// lastWord is that of the session that has ended last, in cluster mode.
	lastWord atomic.Pointer[Word]
	// outcome gets nil or the failure. The first counts.
	outcome chan error
}

// serve returns nil once YARN has the application's outcome. After an error, YARN may make another attempt.
func serve(charter *Charter, token *ipc.Token) error {
	site := hadoop.Site{}
	if err := site.Read(SiteFile); err != nil {
		return err
	}
	scheduler, err := yarnapi.NewScheduler(site, token)
	if err != nil {
		return err
	}
	credentials, err := rpc.FromSecret(charter.Secret)
	if err != nil {
		return err
	}
	m := &master{Charter: charter, isRegistered: make(chan struct{}), outcome: make(chan error, 1)}
	host := os.Getenv("NM_HOST")
	server, err := rpc.Listen(net.JoinHostPort(host, "0"), credentials, m.Timeout, Attach.Handle(m.attend), Run.Handle(m.runWorker))
	if err != nil {
		return fmt.Errorf("the ApplicationMaster cannot listen: %w", err)
	}
	m.allocator = newAllocator(scheduler, host, int(netip.MustParseAddrPort(server.Address).Port()))
	if m.welcome.Largest, err = m.allocator.register(context.Background()); err != nil {
		return fmt.Errorf("the ApplicationMaster cannot register: %w", err)
	}
	close(m.isRegistered)

	if m.Driver != nil {
		go func() { m.conclude(m.runDriver(server.Address)) }()
	} else {
		time.AfterFunc(m.Wait, func() {
			if !m.hasDriver.Load() {
				m.conclude(fmt.Errorf("its driver has not called within %v", m.Wait))
			}
		})
	}
	ctx, stop := context.WithCancel(context.Background())
	var failure error
	go func() {
		failure = <-m.outcome
		stop()
	}()
	if err := m.allocator.run(ctx); ctx.Err() == nil {
		return fmt.Errorf("the ApplicationMaster cannot go on with its ResourceManager: %w", err)
	}
	if err := RemoveStaging(site, m.Staging); err != nil {
		slog.Warn("the application's files stay", "error", err)
	}
	return m.allocator.finish(context.Background(), failure)
}

func (m *master) conclude(failure error) {
	select {
	case m.outcome <- failure:
	default:
	}
}

// attend follows a driver's session. In client mode, the application ends with it.
func (m *master) attend(stream *rpc.Stream[Welcome, Word]) error {
	<-m.isRegistered
	first, err := stream.Receive()
	if err != nil {
		return err
	}
	m.hasDriver.Store(true)
	m.allocator.track(first.UI)
	var last Word
	if err = stream.Send(m.welcome); err == nil {
		last, err = stream.Receive()
	}
	switch {
	case m.Driver != nil:
		m.lastWord.Store(&last)
		return nil
	case err != nil:
		m.conclude(errors.New("its driver has died, or is cut off"))
	case last.Failure != "":
		m.conclude(errors.New(last.Failure))
	default:
		m.conclude(nil)
	}
	// The driver waits for this process's exit, which comes when YARN has the outcome.
	<-stream.Context().Done()
	return nil
}

// RemoveStaging removes an application's folder, if it is still there.
func RemoveStaging(site hadoop.Site, folder string) error {
	u, err := url.Parse(folder)
	if err != nil {
		return err
	}
	files, err := site.OpenHDFS(u.Host)
	if err == nil {
		defer files.Close()
		err = files.RemoveAll(u.Path)
	}
	if err != nil {
		return fmt.Errorf("cannot remove %s: %w", folder, err)
	}
	return nil
}
