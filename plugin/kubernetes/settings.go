package kubernetes

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/virga/virga/internal/cluster/container"
	"github.com/virga/virga/internal/conf"
)

const prefix = "spark.kubernetes."

// ownKeys begin the keys that have no effect with other masters.
var ownKeys = append([]string{prefix, "virga.kubernetes.", courierPort.Name}, container.Keys...)

var (
	kubeContext = conf.Declare(prefix+"context", "", conf.Text)
	namespace   = conf.Declare(prefix+"namespace", "", conf.Text)

	image          = conf.Declare(prefix+"container.image", "", conf.Text)
	pullPolicy     = conf.Declare(prefix+"container.image.pullPolicy", "", conf.Choice("Always", "IfNotPresent", "Never"))
	pullSecrets    = conf.Declare(prefix+"container.image.pullSecrets", nil, conf.List)
	schedulerName  = conf.Declare(prefix+"scheduler.name", "", conf.Text)
	scratchInRAM   = conf.Declare(prefix+"local.dirs.tmpfs", false, conf.Bool)
	overheadFactor = conf.Declare(prefix+"memoryOverheadFactor", container.DefaultShare, conf.Float(0, 100))

	driverPodName = conf.Declare(prefix+"driver.pod.name", "", conf.Text)
	courierPort   = conf.Declare("spark.driver.blockManager.port", 0, conf.Int(0, 65535))

	podNamePrefix = conf.Declare(prefix+"executor.podNamePrefix", "", conf.Text)
	gracePeriod   = conf.Declare(prefix+"executor.terminationGracePeriodSeconds", 0, timeOrNumberOf("s"))

	startTimeout   = conf.Declare(prefix+"allocation.executor.timeout", 10*time.Minute, timeOrNumberOf("ms"))
	pendingTimeout = conf.Declare("virga.kubernetes.pendingTimeout", 2*time.Minute, conf.Duration)
	leaseTerm      = conf.Declare("virga.kubernetes.lease", 2*time.Minute, leaseDuration)

	driverRole, workerRole = declareRole("driver", prefix+"driverEnv.", container.Driver), declareRole("executor", container.WorkerEnv, container.Worker)
)

// role has the keys that exist for both the driver and the workers.
type role struct {
	name   string // Spark's word for it
	memory *container.Role

	image, template, container, schedulerName, serviceAccount conf.Key[string]
	requestCores, limitCores                                  conf.Key[*resource.Quantity]

	// These begin families of keys.
	labels, annotations, nodeSelector, secrets, secretKeys, volumes, env string
}

const sharedNodeSelector = prefix + "node.selector."

func declareRole(name, env string, memory *container.Role) *role {
	own := prefix + name + "."
	return &role{
		name:           name,
		memory:         memory,
		image:          conf.Declare(own+"container.image", "", conf.Text),
		template:       conf.Declare(own+"podTemplateFile", "", conf.Text),
		container:      conf.Declare(own+"podTemplateContainerName", "", conf.Text),
		schedulerName:  conf.Declare(own+"scheduler.name", "", conf.Text),
		serviceAccount: conf.Declare(prefix+"authenticate."+name+".serviceAccountName", "", conf.Text),
		requestCores:   conf.Declare(own+"request.cores", nil, cores),
		limitCores:     conf.Declare(own+"limit.cores", nil, cores),
		labels:         own + "label.", annotations: own + "annotation.", nodeSelector: own + "node.selector.",
		secrets: own + "secrets.", secretKeys: own + "secretKeyRef.", volumes: own + "volumes.", env: env,
	}
}

func (r *role) families() []string {
	return []string{r.labels, r.annotations, r.nodeSelector, r.secrets, r.secretKeys, r.volumes, r.env}
}

// refusedKeys are the beginnings of those without whose effect a job would not do what was asked, and why.
var refusedKeys = map[string]string{
	prefix + "kerberos.":                 "pods get no Kerberos tickets",
	prefix + "hadoop.":                   "mount the ConfigMap with a pod template",
	prefix + "driver.pod.featureSteps":   "those are Java classes; use a pod template",
	prefix + "executor.pod.featureSteps": "those are Java classes; use a pod template",
	prefix + "trust.certificates":        "give the API server's authority in the kubeconfig file",
	prefix + "authenticate.driver.oauth": "a driver's pod uses its service account",
	prefix + "authenticate.driver.c":     "a driver's pod uses its service account",
	prefix + "authenticate.driver.mount": "a driver's pod uses its service account",
}

func checkKeys(values conf.Values, warn func(string)) error {
	families := slices.Concat(driverRole.families(), workerRole.families(), []string{sharedNodeSelector})
	return container.Vocabulary{Own: ownKeys, Families: families, Refused: refusedKeys}.Check(values, warn)
}

func cores(text string) (*resource.Quantity, error) {
	quantity, err := resource.ParseQuantity(text)
	if err != nil || quantity.Sign() <= 0 {
		return nil, errors.New("it must be a number of cores, as in 2, 0.5 or 500m")
	}
	return &quantity, nil
}

func timeOrNumberOf(unit string) func(string) (time.Duration, error) {
	return func(text string) (time.Duration, error) { return conf.Duration(container.WithUnit(text, unit)) }
}

func leaseDuration(text string) (time.Duration, error) {
	const shortest = 5 * time.Second // Kubernetes counts it in whole seconds.
	term, err := conf.Duration(text)
	if err == nil && term < shortest {
		err = fmt.Errorf("it must be at least %v", shortest)
	}
	return term, err
}
