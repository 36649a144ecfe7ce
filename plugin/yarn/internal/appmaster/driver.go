package appmaster

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/virga/virga/internal/cluster/process"
)

const (
	// parentVariable tells a driver in cluster mode of the ApplicationMaster that has started it.
	parentVariable = "VIRGA_YARN_MASTER"
	// workingFolder is the driver's, inside the container's. There, users' files can have any names.
	workingFolder = "work"
)

// Driver is a program to be run beside the ApplicationMaster.
type Driver struct {
	// Args begin with its name. They are bytes, as JSON would change those that are not UTF-8.
	Args [][]byte
	// Env is added to the container's environment.
	Env []string
	// Links has the names that the driver knows the container's files by.
	Links map[string]string
}

// Contact is how a driver reaches an ApplicationMaster.
type Contact struct{ Address, Secret string }

// TakeParent returns the ApplicationMaster that has started this process, or nil. The programs that this one starts will have none.
func TakeParent() (parent *Contact) {
	_ = json.Unmarshal([]byte(os.Getenv(parentVariable)), &parent) // It is usually not set.
	_ = os.Unsetenv(parentVariable)
	return parent
}

// runDriver returns why the driver has failed, if it has.
func (m *master) runDriver(address string) error {
	if err := os.Mkdir(workingFolder, 0o700); err != nil {
		return err
	}
	for file, name := range m.Driver.Links {
		if err := os.Symlink(filepath.Join("..", file), filepath.Join(workingFolder, name)); err != nil {
			return err
		}
	}
	contact, _ := json.Marshal(Contact{address, m.Secret}) // Strings always encode.
	// It stays in this process's group, which is what a NodeManager ends.
	command := &exec.Cmd{Path: filepath.Join("..", Program), Dir: workingFolder, Stdout: os.Stdout, Stderr: os.Stderr, SysProcAttr: process.Tied()}
	command.Env = append(append(command.Environ(), m.Driver.Env...), parentVariable+"="+string(contact))
	for _, arg := range m.Driver.Args {
		command.Args = append(command.Args, string(arg))
	}
	runtime.LockOSThread() // The child is tied to the thread that starts it.
	err := command.Run()
	if _, hasRun := errors.AsType[*exec.ExitError](err); err != nil && !hasRun {
		return fmt.Errorf("its driver did not start: %w", err)
	}
	if word := m.lastWord.Load(); err != nil && word != nil && word.Failure != "" {
		return fmt.Errorf("its driver has ended with %w: %s", err, word.Failure)
	} else if err != nil {
		return fmt.Errorf("its driver has ended with %w", err)
	}
	return nil
}
