package standalone

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/virga/virga/cluster"
	"github.com/virga/virga/internal/cluster/process"
	"github.com/virga/virga/internal/conf"
)

// run fetches a program, runs it, and removes all that is left of it but a driver's working folder.
func (d *daemon) run(ctx context.Context, s *session, l launch) error {
	if l.Claim.Platform != thisPlatform {
		return fmt.Errorf("the binary is built for %s, but the daemon runs on %s", l.Claim.Platform, thisPlatform)
	}
	scratch, err := os.MkdirTemp(d.dir.own.Name(), "process-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }() // Whatever stays goes with the daemon's folder.
	binary := filepath.Join(scratch, l.Program.Binary.Name)
	remove, err := d.provide(ctx, s, l.Program.Binary, scratch)
	defer remove()
	if err != nil {
		return err
	}
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, secretVariable+"=") })
	base := exec.Cmd{Path: binary, Args: l.Program.Args, Env: append(env, "TMPDIR="+scratch)}
	if l.Claim.Driver {
		return d.runDriver(ctx, s, l, &base)
	}
	base.Dir, base.Stdout, base.Stderr = scratch, d.Output, d.Output
	base.Env = append(base.Env, cluster.TicketVariable+"="+l.Program.Ticket)
	return execute(ctx, &base)
}

func (d *daemon) runDriver(ctx context.Context, s *session, l launch, base *exec.Cmd) error {
	base.Dir = filepath.Join(d.dir.drivers, l.Claim.ID)
	if err := os.MkdirAll(base.Dir, 0o700); err != nil {
		return err
	}
	for name, stream := range map[string]*io.Writer{"stdout": &base.Stdout, "stderr": &base.Stderr} {
		output, err := os.OpenFile(filepath.Join(base.Dir, name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
		if err != nil {
			return err
		}
		defer func() { _ = output.Close() }() // Only the child writes to it.
		*stream = output
	}
	var names []string
	for _, f := range l.Program.Files {
		remove, err := d.provide(ctx, s, f, base.Dir)
		defer remove()
		if err != nil {
			return err
		}
		names = append(names, f.Name)
	}
	// The driver reaches the master as its daemon does, which may not be as its submitter did.
	values := conf.Values{}
	maps.Copy(values, l.Program.Conf)
	maps.Copy(values, d.client.identity.settings)
	values[conf.Master.Name], values[conf.SubmissionID.Name], values[conf.Files.Name] = d.Master, l.Claim.ID, strings.Join(names, ",")
	base.Env = append(base.Env, values.Environment())
	if l.Claim.Supervised {
		return d.supervise(ctx, l.Claim.ID, base)
	}
	return execute(ctx, base)
}

// provide makes one of the master's files appear in a folder, until remove is called.
func (d *daemon) provide(ctx context.Context, s *session, f file, dir string) (remove func(), err error) {
	remove, err = d.dir.link(f.Digest, filepath.Join(dir, f.Name), func(to io.Writer) error { return s.download(ctx, f.Digest, to) })
	if err != nil {
		err = fmt.Errorf("the daemon cannot fetch %s: %w", f.Name, err)
	}
	return remove, err
}

// execute runs a command like base, and then kills whatever that has started.
func execute(ctx context.Context, base *exec.Cmd) error {
	for {
		command := exec.CommandContext(ctx, base.Path, base.Args...)
		command.Dir, command.Env, command.Stdout, command.Stderr = base.Dir, base.Env, base.Stdout, base.Stderr
		command.SysProcAttr = process.Tied()
		err := process.Run(command)
		if command.Process != nil {
			_ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL) // The group is usually empty.
		}
		// A child that was forked while the binary was being written holds it open for a moment.
		if !errors.Is(err, syscall.ETXTBSY) || !sleep(ctx, redialInterval) {
			return err
		}
	}
}
