package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/virga/virga/cluster"
	"github.com/virga/virga/internal/cluster/catalog"
	"github.com/virga/virga/internal/conf"
	"github.com/virga/virga/internal/driver/provision"
	"github.com/virga/virga/internal/driver/scheduler"
)

// goalKeys ask for the provisioner.
var goalKeys = []string{conf.Goal.Name, conf.Deadline.Name, conf.Budget.Name, conf.PlanFile.Name}

func isSet(values conf.Values, keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { _, set := values[key]; return set })
}

// marketOf returns nil unless a manager's instances come from a catalog.
func marketOf(manager cluster.Manager, values conf.Values) (*provision.Market, error) {
	renter, ok := manager.(cluster.Renter)
	if !ok || renter.Catalog() == nil {
		return nil, nil
	}
	types, err := catalog.Runnable(renter.Catalog())
	if err != nil {
		return nil, err
	}
	types.Probe = conf.Probe.Or(values, types.Probe)
	m := &provision.Market{Catalog: types, MaxCores: conf.MostCores.In(values), HasStore: conf.SharedStore.In(values) != "", Managed: conf.MemoryFraction.In(values)}
	if m.Lease = 3 * tickInterval.Seconds(); !types.IsTethered {
		const leastBeats = 4
		timeout := conf.NetworkTimeout.In(values)
		m.Lease, m.ShortLease = m.Lease+timeout.Seconds(), min(leastBeats*conf.HeartbeatInterval.In(values), timeout).Seconds()
	}
	return m, nil
}

// allocate picks the policy that the settings ask for, and returns the instances that a static one starts.
func (d *Driver) allocate(ctx context.Context, c *scheduler.Config) (static []cluster.Offer, err error) {
	if c.Market, err = marketOf(d.manager, d.conf); err != nil {
		return nil, err
	}
	c.HasStore, c.MaxFailedStarts = conf.SharedStore.In(d.conf) != "", conf.MaxWorkerFailures.In(d.conf)
	hasGoal, isReactive := isSet(d.conf, goalKeys...), conf.DynamicAllocation.In(d.conf)
	isSized := isSet(d.conf, conf.ExecutorInstances.Name, conf.ExecutorType.Name, conf.ExecutorCores.Name, conf.ExecutorMemory.Name)
	switch {
	case c.Market == nil && (hasGoal || isSet(d.conf, conf.Catalog.Name)):
		return nil, fmt.Errorf("the master %s has no machines to choose from; a goal, a deadline, a budget and a catalog need ec2://REGION, or --catalog with local-cluster, k8s:// or yarn",
			conf.Master.In(d.conf))
	case hasGoal && (isReactive || isSized):
		return nil, errors.New("with a goal, a deadline or a budget, virga picks the machines; leave out spark.dynamicAllocation.enabled and the number, type and size of executors")
	case c.Market != nil && !isReactive && !isSized:
		if c.Allocation = scheduler.Provisioned; conf.GoalScope.In(d.conf) != conf.EachAction {
			c.Budget = conf.Budget.In(d.conf)
		}
		if d.capacity = mostOf(c.Market); d.capacity.Count == 0 {
			return nil, conf.InvalidValue.New("%s is %d, and every type of the catalog has more cores.", conf.MostCores.Name, c.Market.MaxCores)
		}
		return nil, nil
	}
	if static, err = d.manager.Offers(ctx); err == nil && len(static) == 0 {
		err = errors.New("the cluster offers no workers")
	}
	if err != nil || !isReactive {
		return static, err
	}
	if scheme, _, _ := strings.Cut(conf.Master.In(d.conf), "["); scheme == "local" {
		d.warn("The setting " + conf.DynamicAllocation.Name + " has no effect with a local master.")
		return static, nil
	}
	c.Allocation = scheduler.Reactive
	c.Reaction, err = d.reaction(commonTo(static))
	d.capacity = cluster.Offer{Type: c.Reaction.Type, Count: c.Reaction.Max}
	return nil, err
}

// mostOf returns the largest cluster of one type.
func mostOf(m *provision.Market) (most cluster.Offer) {
	for _, t := range m.Types {
		if count := min(m.MaxCores/t.Cores, cmp.Or(t.Limit, m.MaxCores)); count*t.Cores > most.Count*most.Type.Cores {
			most = cluster.Offer{Type: t, Count: count}
		}
	}
	return most
}

// commonTo returns as many instances as some offers have, of a type that fits in the place of any.
func commonTo(offers []cluster.Offer) cluster.Offer {
	common := offers[0]
	for _, offer := range offers[1:] {
		common.Type.Cores, common.Type.Memory = min(common.Type.Cores, offer.Type.Cores), min(common.Type.Memory, offer.Type.Memory)
		if common.Count += offer.Count; common.Type.Name != offer.Type.Name {
			common.Type.Name = ""
		}
	}
	return common
}

func (d *Driver) reaction(offer cluster.Offer) (scheduler.Reaction, error) {
	most := offer.Count
	if _, canGrow := d.manager.(cluster.Renter); canGrow {
		most = max(conf.MostCores.In(d.conf)/offer.Type.Cores, 1)
	}
	r := scheduler.Reaction{
		Type: offer.Type, Min: conf.MinExecutors.In(d.conf), Max: min(conf.MaxExecutors.Or(d.conf, most), cmp.Or(offer.Type.Limit, conf.MaxInstances)),
		Backlog: conf.BacklogTimeout.In(d.conf), Idle: conf.IdleTimeout.In(d.conf), CachedIdle: conf.CachedIdleTimeout.In(d.conf), Ratio: conf.AllocationRatio.In(d.conf),
	}
	r.Sustained = conf.SustainedBacklogTimeout.Or(d.conf, r.Backlog)
	if r.Initial = max(r.Min, conf.InitialExecutors.In(d.conf), conf.ExecutorInstances.In(d.conf)); r.Initial > r.Max {
		return r, conf.InvalidValue.New("Dynamic allocation would start with %d executors, but may have only %d. Raise %s.", r.Initial, r.Max, conf.MaxExecutors.Name)
	}
	return r, nil
}
