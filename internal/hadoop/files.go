package hadoop

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net"
	"strings"
	"syscall"
	"time"

	"github.com/colinmarc/hdfs/v2"

	"github.com/virga/virga/internal/store"
)

// Files is a connection to HDFS, and a store.FileSystem.
type Files struct{ client *hdfs.Client }

// explain gives package os's errors for the exceptions that the library leaves, and drops their Java stacks.
func explain(err error) error {
	exception, ok := errors.AsType[remoteError](err)
	if !ok {
		return err
	}
	message, _, _ := strings.Cut(exception.Message(), "\n")
	switch {
	case strings.HasSuffix(exception.Exception(), ".FileNotFoundException"):
		return fs.ErrNotExist
	case strings.HasSuffix(exception.Exception(), ".ParentNotDirectoryException"), strings.Contains(message, "is not a directory"):
		return syscall.ENOTDIR
	case strings.Contains(message, "directory is not empty"):
		return syscall.ENOTEMPTY
	}
	return errors.New(strings.TrimSuffix(message, "."))
}

type remoteError interface {
	error
	hdfs.Error
}

func (f Files) Stat(path string) (fs.FileInfo, error) {
	info, err := f.client.Stat(path)
	return info, explain(err)
}

func (f Files) ReadDir(path string) ([]fs.DirEntry, error) {
	folder, err := f.client.Open(path)
	if err != nil {
		return nil, explain(err)
	}
	if !folder.Stat().IsDir() {
		return nil, syscall.ENOTDIR
	}
	infos, err := folder.Readdir(0)
	entries := make([]fs.DirEntry, len(infos))
	for i, info := range infos {
		entries[i] = fs.FileInfoToDirEntry(info)
	}
	return entries, explain(err)
}

func (f Files) Open(ctx context.Context, path string) (store.Reader, fs.FileInfo, error) {
	info, err := f.Stat(path)
	if err != nil {
		return nil, nil, err
	}
	// The library's readers have a position, so each request opens its own.
	return store.NewRangeReader(ctx, info.Size(), func(_ context.Context, offset int64, buffer []byte) error {
		file, err := f.client.Open(path)
		if err != nil {
			return explain(err)
		}
		defer file.Close()                            //nolint:errcheck // Nothing was written, so nothing can be lost.
		_ = file.SetDeadline(time.Now().Add(timeout)) // It has no connection yet that could refuse.
		_, err = file.ReadAt(buffer, offset)
		// The blocks are sought by name too, so the file must be the same afterwards.
		switch now, missing := f.Stat(path); {
		case missing != nil:
			return missing
		case fileID(now) != fileID(info):
			return store.ErrChanged
		case err != nil:
			return &net.OpError{Op: "read from", Net: "HDFS", Err: errors.New(explain(err).Error())}
		}
		return nil
	}), info, nil
}

func fileID(info fs.FileInfo) uint64 { return info.Sys().(*hdfs.FileStatus).GetFileId() }

func (f Files) Create(path string) (io.WriteCloser, error) {
	file, err := f.client.Create(path)
	return writer{file}, explain(err)
}

type writer struct{ file *hdfs.FileWriter }

func (w writer) Write(data []byte) (int, error) {
	_ = w.file.SetDeadline(time.Now().Add(timeout)) // The write reports a broken connection.
	n, err := w.file.Write(data)
	return n, explain(err)
}

// Close waits until the name node has heard of the last block.
func (w writer) Close() error {
	_ = w.file.SetDeadline(time.Now().Add(timeout))
	for pause := time.Millisecond; ; pause *= 2 {
		if err := w.file.Close(); !errors.Is(err, hdfs.ErrReplicating) || pause > timeout {
			return explain(err)
		}
		time.Sleep(pause)
	}
}

// MkdirPrivate makes a folder that only its owner may enter, in one that exists.
func (f Files) MkdirPrivate(path string) error { return explain(f.client.Mkdir(path, 0o700)) }

// Close ends the connection.
func (f Files) Close() { _ = f.client.Close() } // Each file has reported its own errors.

func (f Files) MkdirAll(path string) error   { return explain(f.client.MkdirAll(path, 0o755)) }
func (f Files) Rename(from, to string) error { return explain(f.client.Rename(from, to)) }
func (f Files) Remove(path string) error     { return explain(f.client.Remove(path)) }
func (f Files) RemoveAll(path string) error  { return explain(f.client.RemoveAll(path)) }
func (f Files) Touch(path string) error {
	return explain(f.client.Chtimes(path, time.Now(), time.Now()))
}

// Sync has nothing to do: a closed file is on all its replicas, and the name node logs each change before it answers.
func (Files) Sync(...string) error { return nil }
