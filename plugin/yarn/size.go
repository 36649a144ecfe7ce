package yarn

import (
	"fmt"

	"github.com/virga/virga/cluster"
	"github.com/virga/virga/internal/cluster/catalog"
	"github.com/virga/virga/internal/cluster/container"
	"github.com/virga/virga/internal/hadoop/yarnapi"
)

// adoptCatalog takes the application's types for the sizes of containers.
func (m *manager) adoptCatalog() (err error) {
	if m.app.Catalog == nil {
		return nil
	}
	for _, t := range m.app.Catalog.Types {
		if t.NodeSelector != "" {
			return fmt.Errorf("the catalog's type %q has a nodeSelector, which is for Kubernetes: use %s", t.Name, workerLabel.Name)
		}
	}
	if m.catalog, err = m.overhead.Workers(m.app.Catalog); err == nil && m.app.Ticket != nil {
		m.catalog, err = catalog.Runnable(m.catalog)
	}
	return err
}

func resource(memory int64, cores int) yarnapi.Resource {
	return yarnapi.Resource{Mebibytes: (memory + container.Mebibyte - 1) / container.Mebibyte, Cores: int64(cores)}
}

// sizeOf returns the container that holds a worker.
func (m *manager) sizeOf(worker cluster.Type) yarnapi.Resource {
	shape := m.overhead.Shape(worker, m.app.Catalog)
	return resource(shape.Memory, shape.Cores)
}

// need is a container that an application will ask for.
type need struct {
	size         yarnapi.Resource
	what, remedy string
}

// checkWorkers returns an error if a worker would be larger than a container can be.
func (m *manager) checkWorkers(largest yarnapi.Resource) error {
	if m.catalog == nil {
		offers, _ := container.Offers(nil, m.app.Conf) // Only a catalog can fail it.
		return need{m.sizeOf(offers[0].Type), "a worker and its overhead", "lower spark.executor.memory or spark.executor.cores"}.check(largest)
	}
	for _, t := range m.catalog.Types {
		if err := (need{m.sizeOf(t), fmt.Sprintf("the catalog's type %q", t.Name), "take it out of the catalog"}).check(largest); err != nil {
			return err
		}
	}
	return nil
}

// check takes zero for a limit that is not known.
func (n need) check(largest yarnapi.Resource) error {
	if largest != (yarnapi.Resource{}) && (n.size.Mebibytes > largest.Mebibytes || n.size.Cores > largest.Cores) {
		return fmt.Errorf("the container for %s needs %v, but YARN allows at most %v: %s, or have yarn.scheduler.maximum-allocation-mb and -vcores raised",
			n.what, n.size, largest, n.remedy)
	}
	return nil
}
