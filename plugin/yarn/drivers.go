package yarn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"time"

	"github.com/virga/virga/cluster"
	"github.com/virga/virga/internal/hadoop/yarnapi"
	"github.com/virga/virga/plugin/yarn/internal/appmaster"
)

// retention is how long Reap spares the files of an application that YARN does not know, which may be on its way in.
const retention = 24 * time.Hour

func (m *manager) report(ctx context.Context, text string) (report yarnapi.Report, _ error) {
	id, err := yarnapi.ParseApplicationID(text)
	if err != nil {
		return report, err
	}
	switch report, err = m.client.Report(ctx, id); {
	case yarnapi.IsUnknown(err):
		return report, fmt.Errorf("the ResourceManager knows no %v", id)
	case err == nil && report.Kind != kind:
		return report, fmt.Errorf("%v is not one of virga's, but has the type %s", id, report.Kind)
	}
	return report, err
}

func (m *manager) Status(ctx context.Context, id string) (cluster.Status, error) {
	report, err := m.report(ctx, id)
	if err != nil {
		return cluster.Status{}, err
	}
	return statusOf(report), nil
}

// Kill removes the application's files too, as its ApplicationMaster gets no time for that.
func (m *manager) Kill(ctx context.Context, id string) (status cluster.Status, _ error) {
	report, err := m.report(ctx, id)
	if err != nil {
		return status, err
	}
	a := &application{manager: m, id: report.ID}
	if err := a.kill(ctx); err != nil {
		return status, err
	}
	if root, err := m.stagingRoot(); err != nil {
		m.warn(fmt.Sprintf("The application's files stay: %v.", err))
	} else {
		a.staging = root.JoinPath(a.id.String()).String()
		a.removeStaging()
	}
	return m.Status(ctx, id)
}

func statusOf(r yarnapi.Report) cluster.Status {
	s := cluster.Status{ID: r.ID.String(), Name: r.Name, Host: r.Host, Cause: appmaster.Brief(r.Diagnostics), Output: "yarn logs -applicationId " + r.ID.String()}
	switch {
	case r.State == yarnapi.Killed:
		s.State, s.Cause = cluster.Killed, cmp.Or(s.Cause, "it was killed")
	case r.State == yarnapi.Finished && r.Outcome == yarnapi.Success:
		s.State = cluster.Finished
	case r.State >= yarnapi.Finished:
		s.State, s.Cause = cluster.Failed, cmp.Or(s.Cause, "YARN gives no reason")
	case r.State == yarnapi.Running:
		s.State, s.UI = cluster.Running, r.Tracking
	default:
		s.State = cluster.Queued
	}
	return s
}

// Reap removes the files of the user's applications that have ended without a word, as when YARN's own tools kill them.
func (m *manager) Reap(ctx context.Context, onlyList bool) (reaped []string, _ error) {
	root, err := m.stagingRoot()
	if err != nil {
		return nil, err
	}
	files, err := m.site.OpenHDFS(root.Host)
	if err != nil {
		return nil, err
	}
	defer files.Close()
	entries, err := files.ReadDir(root.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		isStale, err := m.isStale(ctx, entry)
		if isStale && !onlyList {
			err = files.RemoveAll(path.Join(root.Path, entry.Name()))
		}
		if err != nil {
			return reaped, err
		}
		if isStale {
			reaped = append(reaped, fmt.Sprintf("the folder %s, whose application is over", root.JoinPath(entry.Name())))
		}
	}
	return reaped, nil
}

func (m *manager) isStale(ctx context.Context, folder fs.DirEntry) (bool, error) {
	id, err := yarnapi.ParseApplicationID(folder.Name())
	if err != nil {
		return false, nil
	}
	report, err := m.client.Report(ctx, id)
	if !yarnapi.IsUnknown(err) {
		return err == nil && report.State >= yarnapi.Finished, err
	}
	info, err := folder.Info()
	return err == nil && time.Since(info.ModTime()) > retention, err
}
