// Package ui serves the web UI: of a running application, of those in a folder of event logs, and of a standalone master.
package ui

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/virga/virga/internal/conf"
	"github.com/virga/virga/internal/driver"
	"github.com/virga/virga/internal/driver/eventlog"
	"github.com/virga/virga/internal/driver/scheduler"
	"github.com/virga/virga/internal/ui/api"
	"github.com/virga/virga/internal/ui/logs"
	"github.com/virga/virga/internal/ui/model"
	"github.com/virga/virga/internal/ui/page"
	"github.com/virga/virga/internal/ui/web"
)

// Live is the UI of a running application. A nil one is none.
type Live struct {
	server *web.Server
	// started is closed once driver is set, or stays nil for good.
	started chan struct{}
	driver  *driver.Driver

	mu  sync.Mutex
	app *model.Application
}

// StartDriver is driver.Start with the UI and the logs that the settings ask for.
// The port is taken first, so that no machine is rented for an application that cannot have the one that it names.
func StartDriver(ctx context.Context, values conf.Values, warn func(message string)) (*driver.Driver, *Live, error) {
	driver.ServeIfWorker() // A worker must not take the port.
	if err := values.Check(); err != nil {
		return nil, nil, err
	}
	var listeners []driver.Listener
	logger := logs.New(values, os.Stderr)
	if logs.AreWanted(values) {
		listeners = append(listeners, logs.Listener(logger))
	}
	l, err := listen(values)
	if errors.Is(err, web.ErrNoPort) {
		warn(fmt.Sprintf("There is no web UI, as %v.", err))
	} else if err != nil {
		return nil, nil, err
	}
	if l == nil {
		d, err := driver.Start(ctx, values, warn, listeners...)
		return d, nil, err
	}
	defer close(l.started)
	told := conf.Values{}
	maps.Copy(told, values)
	told[conf.UIAddress] = l.server.URL
	if l.driver, err = driver.Start(ctx, told, warn, append(listeners, l.apply)...); err != nil {
		l.Close()
		return nil, nil, err
	}
	if logs.AreWanted(values) {
		logger.Info("web UI", "application", l.driver.ID(), "url", l.server.URL)
	}
	return l.driver, l, nil
}

func listen(values conf.Values) (_ *Live, err error) {
	if !conf.UIEnabled.In(values) || conf.PlanFile.In(values) != "" {
		return nil, nil
	}
	l := &Live{started: make(chan struct{}), app: model.New(model.LimitsOf(values))}
	site := page.Site{Source: l, IsLive: true}
	if conf.UIMayCancel.In(values) {
		site.Cancel = func(job int) { l.driver.Cancel(scheduler.JobID(job)) }
	}
	l.server, err = web.Listen(values, conf.UIPort.Default, func(mux *http.ServeMux) {
		site.AddTo(mux)
		api.AddTo(mux, l)
		api.AddMetrics(mux, func(ctx context.Context, m *api.Metrics) error {
			return l.look(ctx, func(a *model.Application) error { m.OfApplication(a); return nil })
		})
	})
	if err != nil {
		return nil, err
	}
	return l, nil
}

// URL returns the address of its pages, or nothing.
func (l *Live) URL() string {
	if l == nil {
		return ""
	}
	return l.server.URL
}

// Announce tells a person where the UI is. It leaves a file or a pipe alone.
func (l *Live) Announce(to io.Writer) {
	if file, ok := to.(*os.File); ok && l != nil && term.IsTerminal(int(file.Fd())) {
		_, _ = fmt.Fprintln(to, "The web UI is at", l.URL())
	}
}

// Close frees its port.
func (l *Live) Close() {
	if l != nil {
		l.server.Close()
	}
}

func (l *Live) apply(entries []eventlog.Entry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, e := range entries {
		l.app.Apply(e)
	}
}

func (l *Live) look(ctx context.Context, look func(*model.Application) error) error {
	select {
	case <-l.started:
	case <-ctx.Done():
		return ctx.Err()
	}
	if l.driver == nil {
		return model.ErrNotFound
	}
	l.driver.Flush()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.app.Advance(time.Since(l.app.Time))
	return look(l.app)
}

// List implements model.Source.
func (l *Live) List(ctx context.Context) (all []model.Summary, _ error) {
	err := l.look(ctx, func(a *model.Application) error {
		all = append(all, a.Summary())
		return nil
	})
	return all, err
}

// View implements model.Source.
func (l *Live) View(ctx context.Context, id string, look func(*model.Application) error) error {
	return l.look(ctx, func(a *model.Application) error {
		if a.ID != id {
			return model.ErrNotFound
		}
		return look(a)
	})
}
