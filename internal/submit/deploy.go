package submit

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/virga/virga/cluster"
	"github.com/virga/virga/internal/client"
	"github.com/virga/virga/internal/cluster/catalog"
	"github.com/virga/virga/internal/conf"
)

// ClusterMaster names, in messages, the masters that can run a driver.
const ClusterMaster = "the master of a cluster, such as spark://HOST:PORT, yarn, k8s://URL or ec2://REGION"

// HasCluster reports whether a master is other than this machine or a Spark Connect server.
func HasCluster(master string) bool {
	return !strings.HasPrefix(master, "local") && !strings.HasPrefix(master, client.Scheme)
}

// OnCluster sends the application to the cluster, which runs its driver.
func (r Request) OnCluster(ctx context.Context) (cluster.Status, error) {
	return r.withDeployer(ctx, func(deployer cluster.Deployer) (status cluster.Status, _ error) {
		platform, err := deployer.Platform(ctx)
		if err != nil {
			return status, err
		}
		s, err := r.stage(ctx, platform)
		defer s.remove()
		if err != nil {
			return status, err
		}
		if s.platform == "" {
			return status, fmt.Errorf("%s is not a Go binary, and only those run on a cluster", shown(r.App))
		}
		return deployer.Submit(ctx, cluster.Driver{Binary: s.binary, Platform: s.platform, Args: r.Args, Conf: s.conf})
	})
}

// Status returns what the cluster knows of a driver.
func (r Request) Status(ctx context.Context, id string) (cluster.Status, error) {
	return r.withDeployer(ctx, func(deployer cluster.Deployer) (cluster.Status, error) { return deployer.Status(ctx, id) })
}

// Kill ends a driver on the cluster.
func (r Request) Kill(ctx context.Context, id string) (cluster.Status, error) {
	return r.withDeployer(ctx, func(deployer cluster.Deployer) (cluster.Status, error) { return deployer.Kill(ctx, id) })
}

// Open connects to the request's cluster without becoming an application of it.
func (r Request) Open(ctx context.Context) (_ cluster.Manager, err error) {
	app := cluster.Application{Name: conf.AppName.In(r.Conf), Master: conf.Master.In(r.Conf), Conf: maps.Clone(r.Conf), Warn: r.Warn}
	if path := conf.Catalog.In(r.Conf); path != "" {
		if app.Catalog, err = catalog.Load(path); err != nil {
			return nil, err
		}
	}
	return cluster.Open(ctx, app)
}

func (r Request) withDeployer(ctx context.Context, use func(cluster.Deployer) (cluster.Status, error)) (status cluster.Status, err error) {
	manager, err := r.Open(ctx)
	if err != nil {
		return status, err
	}
	defer func() { err = errors.Join(err, manager.Close()) }()
	deployer, ok := manager.(cluster.Deployer)
	if !ok {
		return status, fmt.Errorf("the master %s cannot run a driver", shown(conf.Master.In(r.Conf)))
	}
	return use(deployer)
}
