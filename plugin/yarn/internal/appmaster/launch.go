// Package appmaster is what runs in YARN's containers: the ApplicationMaster, and the start of a worker.
//
// The ApplicationMaster is the application's own binary. It gets containers for a driver, which it starts itself in cluster mode.
// It outlives that driver, so it can tell YARN how the application has ended, and remove its files.
package appmaster

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/virga/virga/internal/hadoop"
	"github.com/virga/virga/internal/hadoop/ipc"
	"github.com/virga/virga/internal/hadoop/yarnapi"
)

const (
	// Variable is set in virga's containers, until their program has seen it.
	Variable = "VIRGA_YARN_CONTAINER"
	// Program and SiteFile are the files that every container has.
	Program, SiteFile = "virga-program", "hadoop/core-site.xml"

	tokensVariable = "HADOOP_TOKEN_FILE_LOCATION"
	secretName     = "virga"
	version        = 1
	// maxOrderBytes leaves room within the 1 MiB that a ResourceManager can store of an application in ZooKeeper.
	maxOrderBytes = 512 << 10
)

// orders travel among a container's credentials. So no secret is in its script or its logs, and no user's text meets a shell.
type orders struct {
	Version int
	User    string
	// Master is nil for a worker, which is given Env.
	Master *Charter
	Env    map[string]string
}

// Charter is all that an ApplicationMaster is told.
type Charter struct {
	// Secret is the one that a driver must have.
	Secret string
	// Timeout is how long a driver may be silent, and Wait how long one in client mode may take to call.
	Timeout, Wait time.Duration
	// Staging is the URL of the application's folder, which has the Files of every container.
	Staging string
	Files   map[string]yarnapi.File
	// Driver is nil in client mode.
	Driver *Driver
}

// Launch returns that of the ApplicationMaster, which has some files beside those of every container.
func (c *Charter) Launch(files map[string]yarnapi.File) (yarnapi.Launch, error) {
	return orders{Master: c}.launch(files)
}

func (o orders) launch(files map[string]yarnapi.File) (yarnapi.Launch, error) {
	o.Version, o.User = version, hadoop.User()
	text, _ := json.Marshal(o) // Strings and numbers always encode.
	if len(text) > maxOrderBytes {
		return yarnapi.Launch{}, fmt.Errorf("the arguments, settings and variables take more than the limit of %d KiB: send the large ones with --files", maxOrderBytes>>10)
	}
	return yarnapi.Launch{
		Command: "exec ./" + Program + " 1><LOG_DIR>/stdout 2><LOG_DIR>/stderr", Env: map[string]string{Variable: "1"},
		Files: files, Credentials: ipc.EncodeSecret(secretName, text),
	}, nil
}

// ServeIfAsked never returns in a process that YARN has started. That becomes the ApplicationMaster, or starts anew as a worker.
func ServeIfAsked() {
	if os.Getenv(Variable) == "" {
		return
	}
	if err := obey(); err != nil {
		fmt.Fprintln(os.Stderr, "virga:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

func obey() error {
	o, token, err := readOrders()
	if err != nil {
		return fmt.Errorf("cannot read the container's orders: %w", err)
	}
	// YARN removes the container's folder, however its process ends.
	home, err := os.Getwd()
	if err != nil {
		return err
	}
	scratch := filepath.Join(home, "tmp")
	err = errors.Join(
		os.MkdirAll(scratch, 0o700), os.Unsetenv(Variable), os.Unsetenv(tokensVariable),
		setenv(map[string]string{"TMPDIR": scratch, "HADOOP_CONF_DIR": filepath.Join(home, filepath.Dir(SiteFile)), hadoop.UserVariable: o.User}), setenv(o.Env),
	)
	switch {
	case err != nil:
		return err
	case o.Master != nil:
		return serve(o.Master, token)
	}
	// The runtime and other packages have read their variables already.
	return syscall.Exec(Program, os.Args, os.Environ())
}

func readOrders() (o orders, scheduler *ipc.Token, _ error) {
	file, err := os.ReadFile(os.Getenv(tokensVariable))
	if err != nil {
		return o, nil, err
	}
	credentials, err := ipc.DecodeCredentials(file)
	if err == nil {
		err = json.Unmarshal(credentials.Secrets[secretName], &o)
	}
	if err == nil && o.Version != version {
		err = fmt.Errorf("they have the format %d, but this program reads %d: submit it with the release of virga that it is built with", o.Version, version)
	}
	return o, credentials.Tokens[yarnapi.SchedulerToken], err
}

func setenv(variables map[string]string) error {
	for name, value := range variables {
		if err := os.Setenv(name, value); err != nil {
			return fmt.Errorf("cannot set the variable %q: %w", name, err)
		}
	}
	return nil
}
