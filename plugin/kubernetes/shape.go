package kubernetes

import (
	"fmt"
	"maps"

	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/virga/virga/cluster"
	"github.com/virga/virga/internal/cluster/container"
	"github.com/virga/virga/internal/conf"
)

func (r *role) overheadIn(values conf.Values) container.Overhead {
	return r.memory.Overhead(values, overheadFactor.In(values))
}

// lessOverhead turns a catalog of pods into one of workers.
func lessOverhead(c *cluster.Catalog, values conf.Values) (*cluster.Catalog, error) {
	for _, t := range c.Types {
		if _, err := nodeLabels(t); err != nil {
			return nil, err
		}
	}
	return workerRole.overheadIn(values).Workers(c)
}

func nodeLabels(t cluster.Type) (labels.Set, error) {
	set, err := labels.ConvertSelectorToLabelsMap(t.NodeSelector)
	if err != nil {
		return nil, fmt.Errorf("the nodeSelector of the catalog's type %q must have the form LABEL=VALUE,...: %w", t.Name, err)
	}
	return set, nil
}

// shapeOf returns the pod that holds a worker.
func (m *manager) shapeOf(worker cluster.Type) cluster.Type {
	return workerRole.overheadIn(m.app.Conf).Shape(worker, m.app.Catalog)
}

// size gives a pod its resources and its nodes. Cores have no limit unless one is set, as the process heeds its own number.
func (r *role) size(pod *core.Pod, shape cluster.Type, values conf.Values) error {
	memory, resources := *resource.NewQuantity(shape.Memory, resource.BinarySI), &mainContainer(pod).Resources
	requests, limits := core.ResourceList{core.ResourceMemory: memory}, core.ResourceList{core.ResourceMemory: memory}
	requests[core.ResourceCPU] = *r.requestCores.Or(values, resource.NewQuantity(int64(shape.Cores), resource.DecimalSI))
	if limit := r.limitCores.In(values); limit != nil {
		limits[core.ResourceCPU] = *limit
	}
	if shape.Disk > 0 {
		requests[core.ResourceEphemeralStorage] = *resource.NewQuantity(shape.Disk, resource.BinarySI)
	}
	resources.Requests, resources.Limits = merged(resources.Requests, requests), merged(resources.Limits, limits)

	own, err := nodeLabels(shape)
	pod.Spec.NodeSelector = merged(pod.Spec.NodeSelector, values.Family(sharedNodeSelector), values.Family(r.nodeSelector), own)
	for label, needed := range map[string]string{core.LabelOSStable: "linux", core.LabelArchStable: shape.Architecture} {
		if asked, ok := pod.Spec.NodeSelector[label]; ok && asked != needed {
			return fmt.Errorf("the nodes are to have %s=%s, but the program is built for %s", label, asked, needed)
		}
		pod.Spec.NodeSelector[label] = needed
	}
	return err
}

// merged returns a new map, in which later ones override earlier ones.
func merged[M ~map[K]V, K comparable, V any](all ...M) M {
	sum := M{}
	for _, m := range all {
		maps.Copy(sum, m)
	}
	return sum
}
