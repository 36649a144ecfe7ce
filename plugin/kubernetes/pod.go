package kubernetes

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	core "k8s.io/api/core/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/virga/virga/cluster"
	"github.com/virga/virga/internal/conf"
)

// The labels of every pod. Those that Spark has too keep its names, for the policies and dashboards that select by them.
const (
	managerLabel, managerName = "app.kubernetes.io/managed-by", "virga"

	roleLabel    = "spark-role"
	appLabel     = "spark-app-selector"
	appNameLabel = "spark-app-name"
	typeLabel    = "virga-type"
)

var (
	podType    = meta.TypeMeta{APIVersion: "v1", Kind: "Pod"}
	secretType = meta.TypeMeta{APIVersion: "v1", Kind: "Secret"}
)

// pod returns the role's template with the settings put over it. It has no name yet.
func (r *role) pod(id string, shape cluster.Type, values conf.Values) (*core.Pod, error) {
	pod, container, err := r.readTemplate(values)
	if err != nil {
		return nil, err
	}
	own := map[string]string{managerLabel: managerName, roleLabel: r.name, appLabel: id, appNameLabel: slug(conf.AppName.In(values)), typeLabel: slug(shape.Name)}
	for label := range values.Family(r.labels) {
		if _, taken := own[label]; taken {
			return nil, conf.InvalidValue.New("%s%s cannot be set: virga sets that label itself.", r.labels, label)
		}
	}
	pod.TypeMeta, pod.Status = podType, core.PodStatus{}
	pod.ObjectMeta = meta.ObjectMeta{
		Labels:      merged(pod.Labels, values.Family(r.labels), own),
		Annotations: merged(pod.Annotations, values.Family(r.annotations), map[string]string{containerAnnotation: container.Name}),
	}

	if container.Image = cmp.Or(r.image.In(values), image.In(values), container.Image); container.Image == "" {
		return nil, fmt.Errorf("pods need an image: set %s to one that is built from deploy/Dockerfile", image.Name)
	}
	container.ImagePullPolicy = cmp.Or(core.PullPolicy(pullPolicy.In(values)), container.ImagePullPolicy, core.PullIfNotPresent)
	container.TerminationMessagePolicy = core.TerminationMessageFallbackToLogsOnError
	spec := &pod.Spec
	for _, name := range pullSecrets.In(values) {
		spec.ImagePullSecrets = append(spec.ImagePullSecrets, core.LocalObjectReference{Name: name})
	}
	spec.RestartPolicy = core.RestartPolicyNever
	spec.SchedulerName = cmp.Or(r.schedulerName.In(values), schedulerName.In(values), spec.SchedulerName)
	spec.ServiceAccountName = cmp.Or(r.serviceAccount.In(values), spec.ServiceAccountName)
	return pod, cmp.Or(r.size(pod, shape, values), r.addSecrets(pod, values), r.addVolumes(pod, values), addScratch(pod, values))
}

// addSecrets refers to Secrets that the user has made.
func (r *role) addSecrets(pod *core.Pod, values conf.Values) error {
	container := mainContainer(pod)
	paths, keys := values.Family(r.secrets), values.Family(r.secretKeys)
	for i, name := range slices.Sorted(maps.Keys(paths)) {
		source := core.VolumeSource{Secret: &core.SecretVolumeSource{SecretName: name}}
		mount(pod, source, core.VolumeMount{Name: fmt.Sprint("virga-secret-", i), MountPath: paths[name], ReadOnly: true})
	}
	for _, variable := range slices.Sorted(maps.Keys(keys)) {
		name, key, ok := strings.Cut(keys[variable], ":")
		if !ok {
			return conf.InvalidValue.New("%s%s must have the form SECRET:KEY.", r.secretKeys, variable)
		}
		selector := &core.SecretKeySelector{LocalObjectReference: core.LocalObjectReference{Name: name}, Key: key}
		container.Env = append(container.Env, core.EnvVar{Name: variable, ValueFrom: &core.EnvVarSource{SecretKeyRef: selector}})
	}
	return nil
}

// slug makes any text fit for a name or a label, with room for endings.
func slug(text string) string {
	const longest = 36
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	text = strings.Join(words, "-")
	return strings.TrimRight(text[:min(len(text), longest)], "-")
}
