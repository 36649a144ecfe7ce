package yarn

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/virga/virga/internal/conf"
	"github.com/virga/virga/internal/hadoop/yarnapi"
	"github.com/virga/virga/internal/rpc"
	"github.com/virga/virga/plugin/yarn/internal/appmaster"
)

const (
	// kind is the type under which YARN lists our applications.
	kind = "VIRGA"
	// endWait is how long a process that is leaving waits for YARN.
	endWait = 30 * time.Second
)

// application is one of YARN's.
type application struct {
	*manager
	id      yarnapi.ApplicationID
	staging string // the URL of its folder
	secret  string
}

// blueprint is what differs between the deploy modes.
type blueprint struct {
	values   conf.Values
	master   need
	attempts int
	// files are local paths, by their names in the ApplicationMaster's container.
	files map[string]string
	// driver is nil in client mode.
	driver func(yarnapi.ApplicationID) *appmaster.Driver
}

// submit returns once YARN has accepted a new application. If it fails, it leaves nothing.
func (m *manager) submit(ctx context.Context, b blueprint) (_ *application, report yarnapi.Report, _ error) {
	root, err := m.stagingRoot()
	if err != nil {
		return nil, report, err
	}
	id, largest, err := m.client.NewApplication(ctx)
	if err != nil {
		return nil, report, err
	}
	m.checkQueue(ctx, b.values)
	if err := errors.Join(m.checkWorkers(largest), b.master.check(largest)); err != nil {
		return nil, report, err
	}
	folder := root.JoinPath(id.String())
	files, err := stage(ctx, m.site, folder, b.files)
	if err != nil {
		return nil, report, fmt.Errorf("cannot put the program in %s, which %s can change: %w", root, stagingDir.Name, err)
	}
	a := &application{manager: m, id: id, staging: folder.String(), secret: rpc.NewSecret()}
	if err = a.handIn(ctx, b, files); err == nil {
		report, err = a.await(ctx, func(r yarnapi.Report) bool { return r.State >= yarnapi.Accepted })
	}
	if err == nil && report.State == yarnapi.Failed {
		err = endOf(report)
	}
	if err != nil {
		a.ensureEnded()
		return nil, report, err
	}
	return a, report, nil
}

// checkQueue speaks up before the upload. It cannot refuse: only a submission shows what the scheduler makes of a name.
func (m *manager) checkQueue(ctx context.Context, values conf.Values) {
	if name := values[queue.Name]; name != "" {
		if isThere, err := m.client.HasQueue(ctx, name); err == nil && !isThere {
			m.warn(fmt.Sprintf("YARN has no queue %q. Unless its scheduler makes one or picks another, it will refuse the application.", name))
		}
	}
}

func (a *application) handIn(ctx context.Context, b blueprint, files map[string]yarnapi.File) error {
	charter := &appmaster.Charter{
		Secret: a.secret, Timeout: conf.NetworkTimeout.In(b.values), Wait: masterWait.In(b.values), Staging: a.staging,
		Files: map[string]yarnapi.File{appmaster.Program: files[appmaster.Program], appmaster.SiteFile: files[appmaster.SiteFile]},
	}
	if b.driver != nil {
		charter.Driver = b.driver(a.id)
	}
	launch, err := charter.Launch(files)
	if err != nil {
		return err
	}
	err = a.client.Submit(ctx, yarnapi.Submission{
		ID: a.id, Name: conf.AppName.In(b.values), Kind: kind, Queue: queue.In(b.values), Tags: tags.In(b.values), Priority: priority.In(b.values),
		Attempts: maxAttempts.Or(b.values, b.attempts), Master: yarnapi.Ask{Size: b.master.size, Label: masterLabel.In(b.values)}, Launch: launch,
	})
	if err != nil {
		return fmt.Errorf("YARN has not taken the application: %w", err)
	}
	return nil
}

// await returns the first report that is as wanted, or of an application that has ended.
func (a *application) await(ctx context.Context, isWanted func(yarnapi.Report) bool) (report yarnapi.Report, err error) {
	began, isSaid := time.Now(), false
	err = poll(ctx, func() (bool, error) {
		report, err = a.client.Report(ctx, a.id)
		isOver := err != nil || report.State >= yarnapi.Finished || isWanted(report)
		if !isOver && !isSaid && report.State == yarnapi.Accepted && time.Since(began) > appmaster.SlowStart {
			isSaid = true
			a.warn(fmt.Sprintf("%v waits for its ApplicationMaster to start. YARN says: %s.", a.id, appmaster.Brief(report.Diagnostics)))
		}
		return isOver, err
	})
	return report, err
}

// poll asks less and less often.
func poll(ctx context.Context, isDone func() (bool, error)) error {
	for began := time.Now(); ; {
		if done, err := isDone(); done || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(min(20*time.Millisecond+time.Since(began)/10, time.Second)):
		}
	}
}

func endOf(report yarnapi.Report) error {
	return fmt.Errorf("YARN has ended %v: %s", report.ID, statusOf(report).Cause)
}

// kill returns once the application has ended. One that had ended keeps its outcome.
func (a *application) kill(ctx context.Context) error {
	return poll(ctx, func() (bool, error) { return a.client.Kill(ctx, a.id) })
}

// ensureEnded does what an ApplicationMaster that never started, or is out of reach, has left undone.
func (a *application) ensureEnded() {
	ctx, cancel := context.WithTimeoutCause(context.Background(), endWait, fmt.Errorf("the ResourceManager has not answered in %v", endWait))
	defer cancel()
	if err := a.kill(ctx); err != nil && !yarnapi.IsUnknown(err) {
		a.warn(fmt.Sprintf("%v may not have ended: %v.", a.id, err))
	}
	a.removeStaging()
}

func (a *application) removeStaging() {
	if err := appmaster.RemoveStaging(a.site, a.staging); err != nil {
		a.warn(fmt.Sprintf("The application's files stay until virga reap removes them: %v.", err))
	}
}
