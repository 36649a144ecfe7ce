package store

import (
	"context"
	"errors"
	"path"
)

// Resume finishes an append whose writer may have died after it staged some files, of which there is at least one.
// It reports whether they are in the folder. If they are not, they never will be.
//
// It is safe even if the writer lives on, since both commit the same files, and each of those can be published once.
func Resume(ctx context.Context, w Write, files []Staged) (isCommitted bool, _ error) {
	v, folder, err := locate(ctx, w.Folder)
	if err != nil {
		return false, err
	}
	c := &commit{volume: v, Target: Target{Path: w.Folder, Mode: Append}, writer: writer{folder, w.Writer}}
	if isCommitted, err = c.isPublished(ctx, files[0]); isCommitted || err != nil {
		return isCommitted, c.explain(err)
	}
	failure := c.finish(ctx, files)
	if isCommitted, err = c.isPublished(ctx, files[0]); !isCommitted && err == nil && !errors.Is(failure, errSwept) {
		err = failure
	}
	return isCommitted, c.explain(err)
}

func (c *commit) isPublished(ctx context.Context, file Staged) (bool, error) {
	if last, err := c.settle(ctx, c.folder); last == c.id || err != nil {
		return err == nil, err
	}
	_, err := c.stat(ctx, path.Join(c.folder, file.Name))
	return err == nil, unlessMissing(err)
}
