package yarn

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/virga/virga/internal/cluster/container"
	"github.com/virga/virga/internal/conf"
	"github.com/virga/virga/internal/hadoop"
)

const (
	prefix = "spark.yarn."
	// These begin families of keys.
	driverEnv, siteOverrides = prefix + "appMasterEnv.", "spark.hadoop.yarn."
)

var (
	queue       = conf.Declare(prefix+"queue", "default", conf.Text)
	tags        = conf.Declare(prefix+"tags", nil, conf.List)
	priority    = conf.Declare(prefix+"priority", 0, conf.Int(0, math.MaxInt32))
	maxAttempts = conf.Declare(prefix+"maxAppAttempts", 0, conf.Int(1, math.MaxInt32))
	stagingDir  = conf.Declare(prefix+"stagingDir", "/user", conf.Text)

	// The ApplicationMaster needs little, but a NodeManager may hold its virtual memory to 2.1 times this.
	masterMemory = conf.Declare(prefix+"am.memory", 1<<30, container.SizeOrMebibytes)
	masterCores  = conf.Declare(prefix+"am.cores", 1, conf.Int(1, conf.MaxCores))
	masterWait   = conf.Declare(prefix+"am.waitTime", 100*time.Second, conf.Duration)
	masterLabel  = conf.Declare(prefix+"am.nodeLabelExpression", "", conf.Text)
	workerLabel  = conf.Declare(prefix+"executor.nodeLabelExpression", "", conf.Text)

	architecture   = conf.Declare("virga.yarn.architecture", "", conf.Text)
	pendingTimeout = conf.Declare("virga.yarn.pendingTimeout", 0, conf.Duration)
)

const noKerberos, onlyMemoryAndCores = "virga has no Kerberos", "containers have only memory and cores"

var vocabulary = container.Vocabulary{
	Own:      append([]string{prefix, "virga.yarn.", "spark.kerberos.", siteOverrides}, container.Keys...),
	Families: []string{container.WorkerEnv, driverEnv, siteOverrides},
	Refused: map[string]string{
		"spark.kerberos.keytab": noKerberos, "spark.kerberos.principal": noKerberos, prefix + "keytab": noKerberos, prefix + "principal": noKerberos,
		prefix + "am.resource.": onlyMemoryAndCores, prefix + "driver.resource.": onlyMemoryAndCores, prefix + "executor.resource.": onlyMemoryAndCores,
		prefix + "dist.":         "send files with --files",
		prefix + "exclude.nodes": "choose nodes with " + workerLabel.Name,
	},
}

// loadSite reads Hadoop's settings. Those in YARN's folder override the others, and the application's override both.
func loadSite(values conf.Values) (hadoop.Site, error) {
	const yarnFile = "yarn-site.xml"
	site, isFound := hadoop.Site{}, false
	var folders []string
	for _, variable := range []string{"HADOOP_CONF_DIR", "YARN_CONF_DIR"} {
		folder := os.Getenv(variable)
		if folder == "" {
			continue
		}
		folders = append(folders, folder)
		for _, name := range []string{"core-site.xml", "hdfs-site.xml", yarnFile} {
			err := site.Read(filepath.Join(folder, name))
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
			isFound = isFound || err == nil && name == yarnFile
		}
	}
	if folders == nil {
		return nil, errors.New("the master yarn needs HADOOP_CONF_DIR or YARN_CONF_DIR to name the folder with the cluster's " + yarnFile)
	} else if !isFound {
		return nil, fmt.Errorf("the master yarn needs the cluster's %s, which is not in %s", yarnFile, strings.Join(folders, " or "))
	}
	overrides := values.ForStores()
	maps.DeleteFunc(overrides, func(key, _ string) bool { return !strings.HasPrefix(key, "yarn.") })
	maps.Copy(site, overrides)
	if site.Expand(); strings.EqualFold(site["hadoop.security.authentication"], "kerberos") {
		return nil, hadoop.ErrKerberos
	}
	return site, nil
}
