package kubernetes

import (
	"cmp"
	"context"
	"debug/buildinfo"
	"errors"
	"fmt"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/version"

	"github.com/virga/virga/cluster"
	"github.com/virga/virga/internal/cluster/catalog"
	"github.com/virga/virga/internal/cluster/container"
	"github.com/virga/virga/internal/cluster/courier"
	"github.com/virga/virga/internal/conf"
)

// Platform is that of the nodes that the settings select, or else the API server's own. Listing nodes would need a cluster-wide right.
func (m *manager) Platform(ctx context.Context) (string, error) {
	values := conf.Values(m.app.Conf)
	template, _, err := driverRole.readTemplate(values)
	if err != nil {
		return "", err
	}
	selector := merged(template.Spec.NodeSelector, values.Family(sharedNodeSelector), values.Family(driverRole.nodeSelector))
	architecture := selector[core.LabelArchStable]
	if m.catalog != nil {
		architecture = cmp.Or(architecture, m.catalog.Types[0].Architecture)
	}
	if architecture != "" {
		return "linux/" + architecture, nil
	}
	var server version.Info
	err = m.api.do(ctx, m.api.client.Get().AbsPath("/version"), &server)
	return server.Platform, err
}

// Submit starts the driver's pod and sends it the program. It leaves no pod if it fails.
func (m *manager) Submit(ctx context.Context, d cluster.Driver) (status cluster.Status, _ error) {
	if err := checkPlugin(d.Binary); err != nil {
		return status, err
	}
	pod, err := m.driverPod(d)
	if err != nil {
		return status, err
	}
	parcel, err := m.pack(d, pod.Name)
	defer parcel.Close() //nolint:staticcheck // One that has failed may have open files too.
	if err != nil {
		return status, err
	}
	f, err := m.api.launch(ctx, pod)
	if err != nil {
		return status, err
	}
	if err = m.awaitStart(ctx, f); err == nil {
		err = f.deliver(ctx, parcel)
	}
	if err != nil {
		return status, errors.Join(fmt.Errorf("the driver did not start: %w", err), f.remove(ctx))
	}
	return statusOf(f.pod), nil
}

// checkPlugin finds early the commonest case of a program that could start no workers.
func checkPlugin(binary string) error {
	info, err := buildinfo.ReadFile(binary)
	if err == nil && !slices.ContainsFunc(info.Deps, func(m *debug.Module) bool { return m.Path == "k8s.io/client-go" }) {
		return errors.New(`k8s:// masters need a plug-in. Add to the program: import _ "github.com/virga/virga/plugin/kubernetes"`)
	}
	return err
}

func (m *manager) driverPod(d cluster.Driver) (*core.Pod, error) {
	values := conf.Values(d.Conf)
	system, architecture, _ := strings.Cut(d.Platform, "/")
	if system != "linux" {
		return nil, fmt.Errorf("the binary is built for %s, but pods run Linux: submit its package, or build it with GOOS=linux", system)
	}
	for _, key := range []string{conf.DriverHost.Name, conf.DriverBindAddress.Name} {
		if values[key] != "" {
			return nil, conf.InvalidValue.New("%s cannot be set with --deploy-mode cluster: a driver has its pod's address.", key)
		}
	}
	// A mistake in the workers' settings would otherwise show only in the driver's log.
	if _, err := m.workerPod(cluster.Instance{}, architecture); err != nil {
		return nil, err
	}
	id := newID(conf.AppName.In(values))
	memory := driverRole.overheadIn(values).Plus(conf.DriverMemory.Or(values, container.DefaultMemory))
	pod, err := driverRole.pod(id, cluster.Type{Cores: container.DriverCores.In(values), Memory: memory, Architecture: architecture}, values)
	if err != nil {
		return nil, err
	}
	pod.Name = cmp.Or(driverPodName.In(values), id+"-driver")
	pod.Annotations[nameAnnotation] = conf.AppName.In(values)
	main := mainContainer(pod)
	main.Stdin, main.StdinOnce, main.TTY = true, true, false
	main.Env = append(main.Env, core.EnvVar{Name: courier.Variable, Value: courier.FromInput})
	return pod, nil
}

// pack puts the arguments, the settings and the variables in the parcel too, as they may be secret.
func (m *manager) pack(d cluster.Driver, podName string) (parcel *courier.Parcel, err error) {
	parcel = &courier.Parcel{Args: d.Args}
	values := withoutConnection(d.Conf)
	values[namespace.Name], values[driverPodName.Name], values[conf.SubmissionID.Name] = m.api.namespace, podName, m.api.namespace+":"+podName
	values[conf.DriverMemory.Name] = fmt.Sprint(conf.DriverMemory.Or(values, container.DefaultMemory), "b")

	var names []string
	err = parcel.AddProgram(d.Binary)
	for _, path := range conf.Files.In(values) {
		names = append(names, filepath.Base(path))
		err = cmp.Or(err, parcel.Add(courier.WorkingFolder+"/"+filepath.Base(path), path))
	}
	values[conf.Files.Name] = strings.Join(names, ",")
	for key, path := range map[string]string{workerRole.template.Name: workerRole.templatePath(values), conf.Catalog.Name: conf.Catalog.In(values)} {
		if path != "" && path != catalog.BuiltIn {
			values[key] = "../settings/" + key
			err = cmp.Or(err, parcel.Add("settings/"+key, path))
		}
	}
	for name, value := range values.Family(driverRole.env) {
		parcel.Env = append(parcel.Env, name+"="+value)
	}
	parcel.Env = append(parcel.Env, values.Environment())
	return parcel, err
}
