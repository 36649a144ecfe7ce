package standalone

import (
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"

	"golang.org/x/sys/unix"
)

const ownDirPattern = "virga-daemon-*"

// workDir is a daemon's place on disk. Several daemons may share one: each has a
// folder in it that it keeps locked, and removes those that dead ones have left.
type workDir struct {
	own     *os.File // The system drops its lock however the daemon ends.
	drivers string   // drivers' working folders, which stay

	mu     sync.Mutex
	cached map[digest]*cachedFile
}

type cachedFile struct {
	users    int
	fetching sync.Mutex
	whole    bool
}

func openWorkDir(root string) (*workDir, error) {
	root, err := filepath.Abs(root)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(root, 0o700); err != nil {
		return nil, err
	}
	// This lock keeps another daemon from sweeping the new folder before that is locked.
	turn, err := lock(root, unix.LOCK_EX)
	if err != nil {
		return nil, err
	}
	defer func() { _ = turn.Close() }()
	entries, err := turn.Readdirnames(0)
	if err != nil {
		return nil, err
	}
	for _, name := range entries {
		if ours, _ := filepath.Match(ownDirPattern, name); !ours {
			continue
		}
		if left, err := lock(filepath.Join(root, name), unix.LOCK_EX|unix.LOCK_NB); err == nil {
			if err := errors.Join(os.RemoveAll(left.Name()), left.Close()); err != nil {
				return nil, err
			}
		}
	}
	path, err := os.MkdirTemp(root, ownDirPattern)
	if err != nil {
		return nil, err
	}
	own, err := lock(path, unix.LOCK_EX)
	return &workDir{own: own, drivers: filepath.Join(root, "drivers"), cached: map[digest]*cachedFile{}}, err
}

func lock(path string, how int) (*os.File, error) {
	dir, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(dir.Fd()), how); err != nil {
		return nil, errors.Join(&os.PathError{Op: "lock", Path: path, Err: err}, dir.Close())
	}
	return dir, nil
}

func (w *workDir) close() error { return errors.Join(os.RemoveAll(w.own.Name()), w.own.Close()) }

func (w *workDir) pathOf(d digest) string {
	return filepath.Join(w.own.Name(), hex.EncodeToString(d[:]))
}

// link makes a symbolic link to a file, which is fetched unless another process has it.
// The function that it returns, even with an error, removes the link, and the file after its last user.
func (w *workDir) link(d digest, link string, fetch func(io.Writer) error) (remove func(), err error) {
	path := w.pathOf(d)
	w.mu.Lock()
	if w.cached[d] == nil {
		w.cached[d] = &cachedFile{}
	}
	f := w.cached[d]
	f.users++
	w.mu.Unlock()

	f.fetching.Lock()
	if !f.whole {
		err = writeProgram(path, fetch)
		f.whole = err == nil
	}
	f.fetching.Unlock()
	if err == nil {
		_ = os.Remove(link) // A supervised driver may have run in this folder before.
		err = os.Symlink(path, link)
	}
	return func() {
		if target, _ := os.Readlink(link); target == path { // A driver may have put its own file there.
			_ = os.Remove(link)
		}
		w.mu.Lock()
		defer w.mu.Unlock()
		if f.users--; f.users == 0 {
			delete(w.cached, d)
			_ = os.Remove(path) // Whatever stays goes with the daemon's folder.
		}
	}, err
}

func writeProgram(path string, fetch func(io.Writer) error) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o700)
	if err != nil {
		return err
	}
	return errors.Join(fetch(f), f.Close())
}
