package kubernetes

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/virga/virga/internal/conf"
)

const (
	// scratchVolume begins the name of a user's volume that is for scratch files.
	scratchVolume = "spark-local-dir-"
	scratchPath   = "/scratch"
)

func mount(pod *core.Pod, source core.VolumeSource, at core.VolumeMount) {
	pod.Spec.Volumes = append(pod.Spec.Volumes, core.Volume{Name: at.Name, VolumeSource: source})
	container := mainContainer(pod)
	container.VolumeMounts = append(container.VolumeMounts, at)
}

// addScratch gives the program and its spills a place, as the image may have none that can be written to.
func addScratch(pod *core.Pod, values conf.Values) error {
	container := mainContainer(pod)
	dir := conf.LocalDir.In(values)
	if dir != "" && !path.IsAbs(dir) {
		return conf.InvalidValue.New("%s must be an absolute path on Kubernetes.", conf.LocalDir.Name)
	}
	i := slices.IndexFunc(container.VolumeMounts, func(m core.VolumeMount) bool {
		holds := strings.HasPrefix(cmp.Or(dir, scratchPath)+"/", path.Clean(m.MountPath)+"/")
		return holds || dir == "" && strings.HasPrefix(m.Name, scratchVolume)
	})
	if i >= 0 {
		dir = container.VolumeMounts[i].MountPath
	} else {
		dir = cmp.Or(dir, scratchPath)
		empty := &core.EmptyDirVolumeSource{}
		if scratchInRAM.In(values) {
			empty.Medium = core.StorageMediumMemory
		}
		mount(pod, core.VolumeSource{EmptyDir: empty}, core.VolumeMount{Name: "virga-scratch", MountPath: dir})
	}
	if !slices.ContainsFunc(container.Env, func(v core.EnvVar) bool { return v.Name == "TMPDIR" }) {
		container.Env = append(container.Env, core.EnvVar{Name: "TMPDIR", Value: dir})
	}
	return nil
}

// volumeKeys are the settings of one volume, by what follows TYPE.NAME. in their keys. Reading one removes it.
type volumeKeys struct {
	unread  map[string]string
	mistake error
}

func (v *volumeKeys) optional(key string) string {
	defer delete(v.unread, key)
	return v.unread[key]
}

func (v *volumeKeys) required(key string) string {
	if v.unread[key] == "" {
		v.mistake = cmp.Or(v.mistake, errors.New("it needs "+key))
	}
	return v.optional(key)
}

func (v *volumeKeys) size(text string) *resource.Quantity {
	size, err := resource.ParseQuantity(text)
	if err != nil && text != "" {
		v.mistake = cmp.Or(v.mistake, errors.New("options.sizeLimit must be a size as Kubernetes writes it, such as 100Gi"))
	}
	return &size
}

// addVolumes reads the keys of the form TYPE.NAME.mount.* and TYPE.NAME.options.*.
func (r *role) addVolumes(pod *core.Pod, values conf.Values) error {
	volumes := map[string]bool{}
	for key := range values.Family(r.volumes) {
		parts := strings.SplitN(key, ".", 3)
		if len(parts) < 3 {
			return conf.InvalidValue.New("%s%s must go on as TYPE.NAME.mount.path does.", r.volumes, key)
		}
		volumes[parts[0]+"."+parts[1]] = true
	}
	for _, volume := range slices.Sorted(maps.Keys(volumes)) {
		kind, name, _ := strings.Cut(volume, ".")
		v := &volumeKeys{unread: values.Family(r.volumes + volume + ".")}
		source := v.source(kind)
		readOnly, err := conf.Bool(cmp.Or(v.optional("mount.readOnly"), "false"))
		if err != nil {
			v.mistake = cmp.Or(v.mistake, errors.New("mount.readOnly must be true or false"))
		}
		mount(pod, source, core.VolumeMount{
			Name: name, MountPath: v.required("mount.path"), ReadOnly: readOnly, SubPath: v.optional("mount.subPath"), SubPathExpr: v.optional("mount.subPathExpr"),
		})
		if len(v.unread) > 0 {
			v.mistake = cmp.Or(v.mistake, fmt.Errorf("%s is not supported", slices.Min(slices.Collect(maps.Keys(v.unread)))))
		}
		if v.mistake != nil {
			return conf.InvalidValue.New("Cannot use the volume %s%s: %w.", r.volumes, volume, v.mistake)
		}
	}
	return nil
}

func (v *volumeKeys) source(kind string) (s core.VolumeSource) {
	switch kind {
	case "hostPath":
		s.HostPath = &core.HostPathVolumeSource{Path: v.required("options.path"), Type: new(core.HostPathType(v.optional("options.type")))}
	case "nfs":
		s.NFS = &core.NFSVolumeSource{Server: v.required("options.server"), Path: v.required("options.path")}
	case "emptyDir":
		s.EmptyDir = &core.EmptyDirVolumeSource{Medium: core.StorageMedium(v.optional("options.medium"))}
		if limit := v.optional("options.sizeLimit"); limit != "" {
			s.EmptyDir.SizeLimit = v.size(limit)
		}
	case "persistentVolumeClaim":
		if claim := v.required("options.claimName"); claim != "OnDemand" {
			s.PersistentVolumeClaim = &core.PersistentVolumeClaimVolumeSource{ClaimName: claim}
			break
		}
		// Kubernetes makes and removes such a claim with its pod.
		s.Ephemeral = &core.EphemeralVolumeSource{VolumeClaimTemplate: &core.PersistentVolumeClaimTemplate{Spec: core.PersistentVolumeClaimSpec{
			AccessModes: []core.PersistentVolumeAccessMode{core.ReadWriteOnce}, StorageClassName: new(v.required("options.storageClass")),
			Resources: core.VolumeResourceRequirements{Requests: core.ResourceList{core.ResourceStorage: *v.size(v.required("options.sizeLimit"))}},
		}}}
	default:
		v.mistake = errors.New("its type must be hostPath, nfs, emptyDir or persistentVolumeClaim; a pod template can have others")
	}
	return s
}
