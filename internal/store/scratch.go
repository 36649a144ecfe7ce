package store

import (
	"context"
	"errors"
	"io"
	"path"
	"slices"
)

// Scratch files belong to one application, and nobody reads one before it is told of it. So they need no commit.

// scratchPartBytes is how much of a scratch file one request writes. With less, the requests would cost more than the machines that wait for them.
const scratchPartBytes = 32 << 20

// WriteScratch makes a scratch file, or replaces it in one step.
func WriteScratch(ctx context.Context, location string, produce func(io.Writer) error) error {
	v, absolute, err := locate(ctx, location)
	if err != nil {
		return err
	}
	return v.writeScratch(ctx, absolute, produce)
}

// Sync makes a scratch file durable.
func Sync(ctx context.Context, location string) error {
	v, absolute, err := locate(ctx, location)
	if files, ok := v.backend.(fileBackend); ok {
		return files.Sync(absolute, path.Dir(absolute), path.Dir(path.Dir(absolute)))
	}
	return err
}

// ListScratch returns the names of the files beneath a folder, in order. Unlike List, it looks for no commits.
func ListScratch(ctx context.Context, location string) (names []string, _ error) {
	v, folder, err := locate(ctx, location)
	if err != nil {
		return nil, err
	}
	entries, err := v.walk(ctx, folder, scope{wants: always, enters: always})
	for _, e := range entries {
		if e.kind == regularKind {
			names = append(names, e.name)
		}
	}
	slices.Sort(names)
	return names, unlessMissing(err)
}

// OpenScratch opens a scratch file, and returns its size. Each read of it is one request.
func OpenScratch(ctx context.Context, location string, knownSize int64) (_ Reader, size int64, _ error) {
	v, absolute, err := locate(ctx, location)
	if size = knownSize; err == nil && size == 0 {
		var found entry
		found, err = v.stat(ctx, absolute)
		size = found.size
	}
	if err != nil {
		return nil, 0, ReadError(location, err)
	}
	opened, err := v.open(ctx, absolute, File{Size: size})
	if remote, ok := opened.(*rangeReader); ok {
		opened = directReader{remote}
	}
	return opened, size, ReadError(location, err)
}

// OpenGrowing opens a scratch file that may have been added to since it was listed.
func OpenGrowing(ctx context.Context, file File) (Reader, error) {
	v, absolute, err := locate(ctx, file.Path)
	if err != nil {
		return nil, err
	}
	if files, ok := v.backend.(fileBackend); ok {
		opened, _, err := files.Open(ctx, absolute)
		return opened, ReadError(file.Path, err)
	}
	opened, _, err := OpenScratch(ctx, file.Path, file.Size)
	return opened, err
}

type directReader struct{ *rangeReader }

func (r directReader) ReadAt(buffer []byte, offset int64) (int, error) {
	if err := r.fetch(r.ctx, offset, buffer); err != nil {
		return 0, err
	}
	return len(buffer), nil
}

// RemoveScratch removes a scratch file, or a folder of them.
func RemoveScratch(ctx context.Context, location string) error {
	v, absolute, err := locate(ctx, location)
	if err != nil {
		return err
	}
	return unlessMissing(v.removeAll(ctx, absolute))
}

func (b fileBackend) writeScratch(_ context.Context, name string, produce func(io.Writer) error) error {
	draft := path.Join(path.Dir(name), "."+path.Base(name)+".draft")
	if err := errors.Join(b.MkdirAll(path.Dir(name)), unlessMissing(b.Remove(draft))); err != nil {
		return err
	}
	file, err := b.Create(draft)
	if err != nil {
		return err
	}
	if err := errors.Join(produce(file), file.Close()); err != nil {
		return err
	}
	return b.Rename(draft, name)
}

// scratchUpload starts an upload only for a file of more than one part.
type scratchUpload struct{ uploading }

func (u *scratchUpload) Write(data []byte) (_ int, err error) {
	if u.upload.ID == "" && len(u.filling)+len(data) > scratchPartBytes {
		if u.upload.ID, err = u.bucket.StartUpload(u.ctx, u.upload.Key); err != nil {
			return 0, err
		}
	}
	return u.uploading.Write(data)
}

func (b uploader) writeScratch(ctx context.Context, name string, produce func(io.Writer) error) (err error) {
	u := &scratchUpload{uploading{ctx: ctx, bucket: b.Bucket, upload: Upload{Key: keyOf(name)}, leastPart: scratchPartBytes}}
	if err = produce(u); u.upload.ID == "" {
		if err != nil {
			return err
		}
		return b.Put(ctx, u.upload.Key, u.filling)
	}
	if err == nil {
		_, err = u.finish()
	}
	if err == nil {
		err = b.CompleteUpload(ctx, u.upload, u.receipt.Parts)
	}
	if err != nil {
		u.abort()
	}
	return err
}

func (b blobObjects) writeScratch(ctx context.Context, name string, produce func(io.Writer) error) error {
	p := b.startPut(ctx, keyOf(name))
	if err := produce(p); err != nil {
		p.abort()
		return err
	}
	_, err := p.finish()
	return err
}
