package yarn

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/virga/virga/cluster"
	"github.com/virga/virga/internal/cluster/catalog"
	"github.com/virga/virga/internal/cluster/container"
	"github.com/virga/virga/internal/conf"
	"github.com/virga/virga/internal/hadoop/yarnapi"
	"github.com/virga/virga/plugin/yarn/internal/appmaster"
)

// Platform is a guess unless it is set, as YARN does not tell. A Linux machine with the cluster's settings is most likely like its nodes.
func (m *manager) Platform(context.Context) (string, error) {
	usual := "amd64"
	if runtime.GOOS == "linux" {
		usual = runtime.GOARCH
	}
	return "linux/" + architecture.Or(m.app.Conf, usual), nil
}

// Submit returns once YARN has accepted the application, which may then wait in its queue.
func (m *manager) Submit(ctx context.Context, d cluster.Driver) (status cluster.Status, _ error) {
	if err := checkDriver(d); err != nil {
		return status, err
	}
	values := conf.Values(maps.Clone(d.Conf))
	memory := conf.DriverMemory.Or(values, container.DefaultMemory)
	values[conf.DriverMemory.Name] = fmt.Sprint(memory, "b")
	size := resource(container.Driver.Overhead(values, container.DefaultShare).Plus(memory), container.DriverCores.In(values))

	driver := &appmaster.Driver{Args: [][]byte{[]byte(filepath.Base(d.Binary))}, Links: map[string]string{}}
	for _, arg := range d.Args {
		driver.Args = append(driver.Args, []byte(arg))
	}
	for name, value := range values.Family(driverEnv) {
		driver.Env = append(driver.Env, name+"="+value)
	}
	files := pack(values, driver.Links)
	files[appmaster.Program] = d.Binary
	_, report, err := m.submit(ctx, blueprint{
		values: values, files: files, master: need{size, "the driver and its overhead", "lower spark.driver.memory or spark.driver.cores"},
		attempts: 1, // A driver that started again would repeat what it had written.
		driver: func(id yarnapi.ApplicationID) *appmaster.Driver {
			values[conf.SubmissionID.Name] = id.String()
			driver.Env = append(driver.Env, values.Environment())
			return driver
		},
	})
	if err != nil {
		return status, err
	}
	return statusOf(report), nil
}

func checkDriver(d cluster.Driver) error {
	if system, _, _ := strings.Cut(d.Platform, "/"); system != "linux" {
		return fmt.Errorf("the binary is built for %s, but YARN's nodes must run Linux: submit its package, or build it with GOOS=linux", system)
	}
	for _, key := range []string{conf.DriverHost.Name, conf.DriverBindAddress.Name} {
		if d.Conf[key] != "" {
			return conf.InvalidValue.New("%s cannot be set with --deploy-mode cluster: a driver has its node's address.", key)
		}
	}
	// Without the plug-in, its main would run in the ApplicationMaster's place, with no arguments.
	binary, err := os.ReadFile(d.Binary)
	if err == nil && !bytes.Contains(binary, []byte(appmaster.Variable)) {
		return errors.New(`yarn masters need a plug-in. Add to the program: import _ "github.com/virga/virga/plugin/yarn"`)
	}
	return err
}

// pack returns the local files that the settings name, by their names in the container, and has the settings name them as the driver sees them.
func pack(values conf.Values, links map[string]string) map[string]string {
	files := map[string]string{}
	var names []string
	for i, path := range conf.Files.In(values) {
		file := fmt.Sprint("file-", i)
		files[file], links[file], names = path, filepath.Base(path), append(names, filepath.Base(path))
	}
	values[conf.Files.Name] = strings.Join(names, ",")
	if path := conf.Catalog.In(values); path != "" && path != catalog.BuiltIn {
		files["catalog"], values[conf.Catalog.Name] = path, "../catalog"
	}
	return files
}
