// Package container has what the managers share whose processes run in containers of a size that they ask for.
package container

import (
	"fmt"
	"slices"

	"github.com/virga/virga/cluster"
	"github.com/virga/virga/internal/cluster/catalog"
	"github.com/virga/virga/internal/conf"
)

// Mebibyte is the unit in which containers are sized.
const Mebibyte = 1 << 20

// These are as in Spark.
const (
	DefaultMemory  = 1 << 30
	DefaultShare   = 0.1
	defaultWorkers = 2
)

// Overhead is the memory that a container has beyond its process's budget: a share of that budget, or a floor if that is more, and a fixed part.
type Overhead struct {
	share        float64
	floor, fixed int64
}

// Overhead returns the role's, which has the usual share unless the settings give one.
func (r *Role) Overhead(values conf.Values, usualShare float64) (o Overhead) {
	if r == Worker {
		o.fixed = pythonMemory.In(values)
	}
	if given := r.overhead.Or(values, -1); given >= 0 {
		o.floor = given
		return o
	}
	o.share, o.floor = r.overheadFactor.Or(values, usualShare), r.minOverhead.In(values)
	return o
}

// Plus returns the memory of the container for a budget.
func (o Overhead) Plus(budget int64) int64 {
	return budget + max(int64(o.share*float64(budget))/Mebibyte*Mebibyte, o.floor) + o.fixed
}

// Less returns the budget in a container.
func (o Overhead) Less(container int64) int64 {
	container -= o.fixed
	return min(int64(float64(container)/(1+o.share))/Mebibyte*Mebibyte, container-o.floor)
}

// Workers turns a catalog of containers into one of the workers in them.
func (o Overhead) Workers(containers *cluster.Catalog) (*cluster.Catalog, error) {
	const leastBudget = 16 * Mebibyte
	workers := *containers
	workers.Types = slices.Clone(containers.Types)
	for i, t := range containers.Types {
		if workers.Types[i].Memory = o.Less(t.Memory); workers.Types[i].Memory < leastBudget {
			return nil, fmt.Errorf("the overhead leaves a worker next to none of the %d MiB of the catalog's type %q: give it more, or lower %s",
				t.Memory/Mebibyte, t.Name, Worker.minOverhead.Name)
		}
	}
	return &workers, nil
}

// Shape returns the container that holds a worker. The catalog of containers may be nil.
func (o Overhead) Shape(worker cluster.Type, containers *cluster.Catalog) cluster.Type {
	if containers != nil {
		if shape, found := containers.Find(worker.Name); found {
			return shape
		}
	}
	worker.Memory = o.Plus(worker.Memory)
	return worker
}

// Offers returns the workers of an application of a fixed size. The catalog of workers may be nil.
func Offers(workers *cluster.Catalog, values conf.Values) ([]cluster.Offer, error) {
	if workers != nil {
		return catalog.Offers(workers, values)
	}
	t := cluster.Type{Cores: conf.ExecutorCores.Or(values, 1), Memory: conf.ExecutorMemory.Or(values, DefaultMemory)}
	return []cluster.Offer{{Type: t, Count: conf.ExecutorInstances.Or(values, defaultWorkers)}}, nil
}
