package python

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"embed"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/function"
)

//go:embed worker/*.py
var sources embed.FS

var (
	raised  = sqlerr.Condition{Name: "PYTHON_EXCEPTION", SQLState: "38000"}
	crashed = sqlerr.Condition{Name: "PYTHON_WORKER_EXITED", SQLState: "38000"}
)

// A message is one of these bytes, its length in four, and its body. The worker's __main__.py is the other side.
const (
	setUp, compute, part, lastPart, callBack = 'S', 'C', 'P', 'L', 'B'
	someRows, done                           = 'R', 'D'
)

// process is an interpreter. It ends by itself when its pipe is closed, however this process ends.
type process struct {
	command           *exec.Cmd
	home              string
	requests, replies *os.File
	out               *bufio.Writer
	in                *bufio.Reader

	libraries string            // their digest
	ready     [sha256.Size]byte // the site that it is set up for
	expiry    *time.Timer
}

// Interpreter returns the Python that runs functions: PYSPARK_PYTHON, the one of the environment that virga is installed in, or python3.
func Interpreter() string {
	self, _ := os.Executable() // Without it, the last is found.
	beside, _ := exec.LookPath(filepath.Join(filepath.Dir(self), "python3"))
	return cmp.Or(os.Getenv("PYSPARK_PYTHON"), beside, "python3")
}

func start(libraries *function.Libraries) (_ *process, err error) {
	p := &process{libraries: libraries.Digest}
	if p.home, err = os.MkdirTemp("", "virga-python-"); err != nil {
		return nil, err
	}
	var theirs [2]*os.File
	if err = furnish(p.home, libraries); err == nil {
		theirs[0], p.requests, err = os.Pipe()
	}
	if err == nil {
		p.replies, theirs[1], err = os.Pipe()
	}
	if err == nil {
		p.command = exec.Command(Interpreter(), "-u", p.home)
		p.command.Stdout, p.command.Stderr, p.command.ExtraFiles = os.Stderr, os.Stderr, theirs[:]
		p.command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // Ctrl-C is for the query, which then ends this.
		err = p.command.Start()
	}
	if _, _ = theirs[0].Close(), theirs[1].Close(); err != nil { // Either may be nil.
		p.cleanUp()
		return nil, fmt.Errorf("cannot start Python; set PYSPARK_PYTHON to an interpreter that has pyspark: %w", err)
	}
	p.out, p.in = bufio.NewWriter(p.requests), bufio.NewReader(p.replies)
	return p, nil
}

func furnish(home string, libraries *function.Libraries) error {
	worker, err := fs.Sub(sources, "worker")
	if err == nil {
		err = os.CopyFS(home, worker)
	}
	for path, data := range libraries.Files {
		path = filepath.Join(home, path)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600))
	}
	return err
}

// call sends a request, and gives take each of the replies that hold rows.
func (p *process) call(s *site, kind byte, request []byte, take func(reply []byte) error) (err error) {
	if len(request) > math.MaxInt32 {
		return sqlerr.Unsupported.New("The arguments of one call of a Python function may have 2 GiB.")
	}
	spare := context.AfterFunc(s.ctx, p.kill)
	defer func() {
		if !spare() {
			err = s.ctx.Err()
		}
	}()
	if p.ready != s.key {
		p.write(setUp, s.setup)
		p.ready = s.key
	}
	p.write(kind, request)
	for err := p.out.Flush(); ; {
		var reply []byte
		if err == nil {
			kind, reply, err = p.read()
		}
		switch {
		case err != nil:
			p.kill()
			return crashed.New("The Python interpreter ended while it ran a function (%v). Its own output, if any, is in the server's log.", p.command.Wait())
		case kind == done:
			return nil
		case kind != someRows:
			return raised.New("%s", reply)
		}
		if err := take(reply); err != nil {
			return err
		}
	}
}

func (p *process) write(kind byte, body []byte) { // The writer keeps its first error for Flush.
	_, _ = p.out.Write(binary.LittleEndian.AppendUint32([]byte{kind}, uint32(len(body))))
	_, _ = p.out.Write(body)
}

func (p *process) read() (kind byte, body []byte, err error) {
	var head [5]byte
	if _, err = io.ReadFull(p.in, head[:]); err == nil {
		body = make([]byte, binary.LittleEndian.Uint32(head[1:]))
		_, err = io.ReadFull(p.in, body)
	}
	return head[0], body, err
}

func (p *process) kill() { _ = p.command.Process.Kill() } // It may have ended already.

func (p *process) end() {
	p.kill()
	_ = p.command.Wait() // It has been killed, and may have been waited for.
	p.cleanUp()
}

func (p *process) cleanUp() { _, _, _ = p.requests.Close(), p.replies.Close(), os.RemoveAll(p.home) } // Nothing depends on these.
