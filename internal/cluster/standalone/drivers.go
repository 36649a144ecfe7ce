package standalone

import (
	"context"
	"fmt"
	"slices"

	"github.com/virga/virga/cluster"
	"github.com/virga/virga/internal/conf"
)

// Platform returns the GOOS/GOARCH that has the most of the cluster's cores.
func (m *manager) Platform(ctx context.Context) (best string, err error) {
	rooms, err := m.client.survey(ctx, m.app.Conf, m.app.Warn, func([]room) error { return nil })
	cores := map[string]int{}
	for _, r := range rooms {
		if cores[r.Host.Platform] += r.Host.Type.Cores; cores[r.Host.Platform] > cores[best] {
			best = r.Host.Platform
		}
	}
	return best, err
}

// Submit uploads a driver and queues it, unless it or its workers can never fit.
func (m *manager) Submit(ctx context.Context, d cluster.Driver) (cluster.Status, error) {
	memory := conf.DriverMemory.In(d.Conf)
	_, err := m.client.survey(ctx, d.Conf, m.app.Warn, func(rooms []room) error {
		if _, err := demandOf(d.Conf).plan(rooms, d.Platform); err != nil {
			return err
		}
		if !slices.ContainsFunc(rooms, func(r room) bool { return r.Host.Platform == d.Platform && r.Host.Type.Memory >= memory }) {
			return fmt.Errorf("no daemon has the %s that %s asks for", describe(0, memory), conf.DriverMemory.Name)
		}
		return nil
	})
	if err != nil {
		return cluster.Status{}, err
	}
	var locals []*localFile
	var files []file
	for _, path := range append([]string{d.Binary}, conf.Files.In(d.Conf)...) {
		f, err := openLocal(path)
		if err != nil {
			return cluster.Status{}, err
		}
		defer f.close()
		locals, files = append(locals, f), append(files, f.file)
	}
	// A driver mostly waits, so it takes no core: it could otherwise keep its own workers from starting.
	l := launch{
		claim{ID: newID("driver"), Name: conf.AppName.In(d.Conf), Driver: true, Supervised: Supervise.In(d.Conf), Platform: d.Platform, Type: cluster.Type{Memory: memory}},
		program{Binary: files[0], Files: files[1:], Args: d.Args, Conf: withoutCredentials(d.Conf)},
	}
	var status cluster.Status
	err = m.client.do(ctx, func(ctx context.Context, s *session) (err error) {
		for _, f := range locals {
			if err := s.lend(ctx, f); err != nil {
				return fmt.Errorf("cannot upload %s: %w", f.Name, err)
			}
		}
		status, err = s.ask(ctx, submitMethod, l)
		return err
	})
	return status, err
}

// Status returns what the master knows of a driver.
func (m *manager) Status(ctx context.Context, id string) (cluster.Status, error) {
	return ask(ctx, m.client, statusMethod, inquiry{ID: id})
}

// Kill stops a driver, and returns its status once it is no longer known to run.
func (m *manager) Kill(ctx context.Context, id string) (cluster.Status, error) {
	status, err := ask(ctx, m.client, statusMethod, inquiry{ID: id, Kill: true})
	for err == nil && status.State == cluster.Running {
		sleep(ctx, redialInterval)
		status, err = m.Status(ctx, id)
	}
	return status, err
}
