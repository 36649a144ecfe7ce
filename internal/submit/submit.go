// Package submit starts an application: as a child of this process, or on a cluster.
package submit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/virga/virga/internal/cluster/standalone"
	"github.com/virga/virga/internal/conf"
)

const thisPlatform = runtime.GOOS + "/" + runtime.GOARCH

// Request is an application to be started.
type Request struct {
	// App is a Python script, a Go package, a binary, or the URL of a script or a binary.
	App  string
	Args []string
	// Conf has passed Check.
	Conf conf.Values

	In       io.Reader
	Out, Err io.Writer
	Warn     func(message string)
}

// Check returns an error for a request that cannot work, without building or fetching anything.
func (r Request) Check() error {
	if err := r.Conf.Check(); err != nil {
		return err
	}
	if master := conf.Master.In(r.Conf); conf.DeployMode.In(r.Conf) == "cluster" && !HasCluster(master) {
		return fmt.Errorf("--deploy-mode cluster needs %s, not %s", ClusterMaster, shown(master))
	}
	if r.App != "" && standalone.Supervise.In(r.Conf) && (conf.DeployMode.In(r.Conf) != "cluster" || !strings.HasPrefix(conf.Master.In(r.Conf), "spark:")) {
		return errors.New("--supervise needs --deploy-mode cluster and a master spark://HOST:PORT")
	}
	if r.App != "" && r.IsPython() && conf.DeployMode.In(r.Conf) == "cluster" {
		return errors.New("a Python script runs here, even when its queries run on a cluster: leave out --deploy-mode cluster")
	}
	if !r.IsPython() && len(PythonFiles.In(r.Conf)) > 0 {
		return errors.New("--py-files is for a Python script")
	}
	return checkLanguage(r.App)
}

// staged is an application whose files are all on this machine.
type staged struct {
	dir      string // has those that were built or fetched
	binary   string
	platform string // empty unless it is a Go binary
	conf     conf.Values
}

func (s staged) remove() { _ = os.RemoveAll(s.dir) } // There is nobody left to tell.

// stage finds, fetches or builds the application's binary, for a platform, and its files.
func (r Request) stage(ctx context.Context, platform string) (s staged, err error) {
	if s.dir, err = os.MkdirTemp("", "virga-submit-"); err != nil {
		return s, err
	}
	var paths []string
	named := map[string]string{}
	for _, file := range conf.Files.In(r.Conf) {
		path, err := localize(ctx, file, s.dir)
		if err != nil {
			return s, fmt.Errorf("cannot use one of --files: %w", err)
		}
		if strings.Contains(path, ",") {
			return s, fmt.Errorf("cannot use %s as one of --files, as its path has a comma", path)
		}
		if other, taken := named[filepath.Base(path)]; taken {
			return s, fmt.Errorf("--files has both %s and %s, but files are known by their base names", shown(other), shown(file))
		}
		named[filepath.Base(path)], paths = file, append(paths, path)
	}
	if s.binary, err = r.binary(ctx, platform, s.dir); err != nil {
		return s, err
	}
	s.platform, s.conf = platformOf(s.binary), conf.Values{}
	maps.Copy(s.conf, r.Conf)
	s.conf[conf.AppName.Name] = cmp.Or(r.Conf[conf.AppName.Name], filepath.Base(s.binary))
	if paths != nil {
		s.conf[conf.Files.Name] = strings.Join(paths, ",")
	}
	return s, nil
}
