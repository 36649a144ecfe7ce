package store

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"time"
)

// commit is a write as its driver sees it.
type commit struct {
	volume
	Target
	writer
	before    map[string]entry // what an overwrite found when it began
	mayBeMade bool             // so that the staged files must stay
}

func (c *commit) write() Write { return Write{Folder: c.root + c.folder, Writer: c.id} }

func (c *commit) explain(cause error) error { return c.write().explain(cause) }

func (c *commit) begin(ctx context.Context) error {
	if err := c.settleAbove(ctx); err != nil {
		return err
	}
	if err := c.tidy(ctx, c.folder); err != nil {
		return err
	}
	exists, err := c.exists(ctx, c.folder)
	switch {
	case err != nil:
		return err
	case exists && c.Mode == MustBeNew:
		return pathExists.New("Path %s already exists. Remove it, or write to another.", c.root+c.folder)
	case exists && c.removes():
		if err := c.noteFiles(ctx); err != nil {
			return err
		}
	}
	c.writer = newWriter(c.folder, !exists)
	return c.enrol(ctx, c.writer)
}

// settleAbove finishes the commits of the tables of which the folder may be a partition.
func (c *commit) settleAbove(ctx context.Context) error {
	return each(above(c.folder), func(_ int, folder string) error {
		j, err := c.journalAbove(ctx, folder)
		if j != nil {
			_, err = c.settle(ctx, folder)
		}
		return err
	})
}

func (c *commit) finish(ctx context.Context, files []Staged) error {
	if err := c.secure(ctx, c.writer, files); err != nil {
		return unlessSwept(err)
	}
	for try := range maxTries {
		j, err := c.draft(ctx, files)
		if err == nil {
			// From here on, stopping half-way would only leave work for others.
			err = c.propose(context.WithoutCancel(ctx), j)
		}
		if !errors.Is(err, errOvertaken) {
			return err
		}
		time.Sleep(rand.N(time.Duration(try+1) * time.Millisecond))
	}
	return errTooBusy
}

func (c *commit) draft(ctx context.Context, files []Staged) (j *journal, err error) {
	j = &journal{Version: journalVersion, Writer: c.id, Add: files}
	if j.After, err = c.settle(ctx, c.folder); err != nil {
		return nil, err
	}
	// Of two uploads to a key, S3 may keep the one that began last. So the mark begins after the one that it replaces.
	j.Mark, err = c.write().Stage(ctx, markName, 0, func(out *bufio.Writer) error {
		_, err := out.WriteString(c.id)
		return err
	})
	if err != nil {
		return nil, err
	}
	if err := c.secure(ctx, c.writer, []Staged{j.Mark}); err != nil {
		return nil, unlessSwept(err)
	}
	return j, cmp.Or(c.plan(ctx, j), ctx.Err())
}

var (
	errOvertaken = errors.New("another commit came first")
	errSwept     = errors.New("its staged files were removed before the commit")
	// errUncertain marks a request that failed but may yet take effect.
	errUncertain = errors.New("the store did not confirm it")
)

// propose tries to commit a journal, and to carry it out.
func (c *commit) propose(ctx context.Context, j *journal) error {
	if err := c.renew(ctx, c.writer); err != nil {
		return unlessSwept(err)
	}
	text, _ := json.Marshal(j) // Strings always encode.
	created := c.createJournal(ctx, c.writer, text)
	if isMissing(created) {
		return unlessSwept(created)
	}
	// Even a creation that reports failure may have happened, so the folder is asked.
	c.mayBeMade = true
	last, err := c.settle(ctx, c.folder)
	if last == c.id {
		return nil
	}
	// Only carrying out the journal takes the mark out of staging.
	isPending := true
	if err == nil {
		isPending, err = c.isStaged(ctx, c.writer, j.Mark)
	}
	if err == nil && isPending && errors.Is(created, errUncertain) {
		err = created
	}
	switch {
	case err != nil:
		return fmt.Errorf("%w. If the commit was made, virga reads the new files, and the next write puts them in place", withoutPath(err))
	case !isPending:
		_ = c.discard(ctx, c.writer, nil)
		return nil
	}
	if c.mayBeMade = false; created == nil || errors.Is(created, fs.ErrExist) {
		return errOvertaken
	}
	return created
}

func unlessSwept(err error) error {
	if isMissing(err) {
		return errSwept
	}
	return err
}
