package standalone

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// localFile is a file to be uploaded. It is held open, so that it may be replaced meanwhile.
type localFile struct {
	file
	content *os.File
	size    int64
}

func openLocal(path string) (*localFile, error) {
	content, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	hash := sha256.New()
	size, err := io.Copy(hash, io.LimitReader(content, MaxFileBytes+1))
	if size > MaxFileBytes {
		err = fmt.Errorf("%s is larger than the limit of %d GiB", path, MaxFileBytes>>30)
	}
	if err != nil {
		return nil, errors.Join(err, content.Close())
	}
	return &localFile{file{filepath.Base(path), digest(hash.Sum(nil))}, content, size}, nil
}

func (f *localFile) close() { _ = f.content.Close() } // It was only read.

// lend makes the master keep a file until ctx ends, and sends it if need be.
func (s *session) lend(ctx context.Context, f *localFile) error {
	stream, err := uploadMethod.Ask(ctx, s.conn, open(piece{Digest: f.Digest, Size: f.size}))
	if err != nil {
		return err
	}
	if kept, err := stream.Receive(); kept || err != nil {
		return err
	}
	err = eachPiece(f.content, f.size, func(data []byte) error { return stream.Send(opening[piece]{Body: piece{Data: data}}) })
	if err == nil || errors.Is(err, io.EOF) {
		stream.CloseSend()
		_, err = stream.Receive()
	}
	return err
}

// download copies a file from the master, and checks it.
func (s *session) download(ctx context.Context, d digest, to io.Writer) error {
	ctx, cancel := s.bind(ctx)
	defer cancel()
	stream, err := downloadMethod.Ask(ctx, s.conn, open(d))
	hash := sha256.New()
	for err == nil {
		var data []byte
		if data, err = stream.Receive(); err == nil {
			_, err = io.MultiWriter(to, hash).Write(data)
		}
	}
	if !errors.Is(err, io.EOF) {
		return err
	}
	if digest(hash.Sum(nil)) != d {
		return errWrongDigest
	}
	return nil
}
