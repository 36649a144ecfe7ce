package submit

import (
	"cmp"
	"context"
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/virga/virga/internal/client"
	"github.com/virga/virga/internal/conf"
	"github.com/virga/virga/internal/engine"
	"github.com/virga/virga/internal/function/python"
	"github.com/virga/virga/internal/render"
	"github.com/virga/virga/internal/server"
)

// PythonFiles are the modules and archives that a script and its functions can import.
var PythonFiles = conf.Declare("spark.submit.pyFiles", nil, conf.List)

//go:embed launch.py
var launcher string

// IsPython reports whether the application is a script, or is left out for a shell.
func (r Request) IsPython() bool {
	return r.App == "" || strings.EqualFold(filepath.Ext(shown(r.App)), ".py")
}

// asPython runs the script on the server that is its master, or else on one of its own.
func (r Request) asPython(ctx context.Context) (code int, err error) {
	dir, err := os.MkdirTemp("", "virga-submit-")
	if err != nil {
		return 0, err
	}
	defer staged{dir: dir}.remove()
	local := func(files ...string) (paths []string) {
		for _, file := range files {
			path, failure := localize(ctx, file, dir)
			paths, err = append(paths, path), cmp.Or(err, failure)
		}
		return paths
	}
	args, settings := []string{"-i", "-c", launcher}, conf.Values{}
	if r.App != "" {
		args = slices.Concat(args[1:], local(r.App), r.Args)
	}
	request := map[string]any{"pyfile": local(PythonFiles.In(r.Conf)...), "file": local(conf.Files.In(r.Conf)...), "settings": settings}
	if err != nil {
		return 0, err
	}
	url := conf.Master.In(r.Conf)
	if strings.HasPrefix(url, client.Scheme) {
		for key, value := range r.Conf {
			if !slices.Contains([]string{conf.Master.Name, conf.Files.Name, PythonFiles.Name}, key) {
				settings[key] = value
			}
		}
	} else {
		var stop func(failure error) error
		if url, stop, err = r.serve(ctx); err != nil {
			return 0, err
		}
		defer func() {
			failure := err
			if code != 0 {
				failure = fmt.Errorf("Python has ended with the exit code %d", code)
			}
			err = errors.Join(err, stop(failure))
		}()
	}
	text, _ := json.Marshal(request) // Strings always encode.
	command := exec.Command(cmp.Or(os.Getenv("PYSPARK_DRIVER_PYTHON"), python.Interpreter()), args...)
	command.Env = append(os.Environ(), "SPARK_REMOTE="+url, "SPARK_CONNECT_MODE_ENABLED=1", "VIRGA_PYTHON_REQUEST="+string(text))
	return r.await(ctx, command, func(err error) error {
		return fmt.Errorf("cannot start Python; set PYSPARK_PYTHON to an interpreter that has pyspark: %w", err)
	})
}

// serve starts a server that only the holder of its URL can use.
func (r Request) serve(ctx context.Context) (url string, stop func(failure error) error, _ error) {
	session, err := engine.NewSession(ctx, r.Conf, r.Warn)
	if err != nil {
		return "", nil, err
	}
	session.Driver.GovernProcess()
	session.UI.Announce(r.Err)
	token := rand.Text()
	s, err := server.Start(session, server.Options{Address: "127.0.0.1:0", Token: token})
	if err != nil {
		session.Driver.RecordFailure(err)
		return "", nil, errors.Join(err, session.Close())
	}
	_, port, _ := net.SplitHostPort(s.Address)
	// PySpark sends a token without TLS only to this name.
	return client.Scheme + "localhost:" + port + "/;token=" + token, func(failure error) error {
		s.Close()
		session.Driver.RecordFailure(failure)
		err := session.Close()
		_, _ = io.WriteString(r.Err, render.Bill(session.Driver.Bill())) // It is in the event log too.
		return err
	}, nil
}
