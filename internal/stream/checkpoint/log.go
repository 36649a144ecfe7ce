// Package checkpoint is the log by which a streaming query goes on after a restart. docs/streaming.md describes the layout.
//
// An entry is created only if its number is free. A run begins with an entry of its own, so any earlier one that still lives fails at its next.
package checkpoint

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/store"
	"github.com/virga/virga/internal/stream/state"
)

// The conditions of a checkpoint that cannot be used.
var (
	InUse    = sqlerr.Condition{Name: "CONCURRENT_STREAM_LOG_UPDATE", SQLState: "40000"}
	Foreign  = sqlerr.Condition{Name: "STREAMING_CHECKPOINT_OF_ANOTHER_QUERY", SQLState: "42K03"}
	unusable = sqlerr.Condition{Name: "STREAMING_CHECKPOINT_UNUSABLE", SQLState: "58030"}
)

// A snapshot is due after leastEntries if those have as many bytes as the last one, and after mostEntries anyway.
const leastEntries, mostEntries = 100, 1000

// Log is a checkpoint that one run holds.
type Log struct {
	folder, run string
	lease       *lease
	next        int64
	lastRun     string // which wrote the last entry that was read
	// claimed is this run's first entry, and claims those that must stay.
	claimed int64
	claims  []int64
	// These count from the last snapshot.
	entries, bytes, snapshotBytes int
}

// History is what a log says.
type History struct {
	// Snapshot is nil for a new query. It has been brought up to date, but for its positions, which Pieces are to advance.
	Snapshot *Snapshot
	Pieces   []map[int]json.RawMessage
	// Pending is a batch that was planned and not committed, and Staged its latest try at writing files. Each may be nil.
	Pending *Plan
	Staged  *Staged
}

// Open takes a checkpoint for a run of a query. It fails if another query has made it, or uses it.
func Open(ctx context.Context, location, run string, shape Shape) (*Log, *History, error) {
	folder, err := store.Resolve(location)
	if err != nil {
		return nil, nil, err
	}
	l := &Log{folder: strings.TrimSuffix(folder, "/"), run: run}
	history, err := l.readFor(ctx, shape)
	if err != nil {
		return nil, nil, err
	}
	if l.lease, err = takeLease(ctx, l.folder, run); err != nil {
		return nil, nil, l.explain(err)
	}
	if _, unread := store.ReadRecord(ctx, l.place(l.next)); unread == nil { // The run before has gone on until it let go.
		*l = Log{folder: l.folder, run: run, lease: l.lease}
		history, err = l.readFor(ctx, shape)
	}
	if err == nil {
		err = l.claim(ctx)
	}
	if err != nil {
		l.Close(ctx)
		return nil, nil, err
	}
	return l, history, nil
}

func (l *Log) readFor(ctx context.Context, shape Shape) (*History, error) {
	history, err := l.read(ctx)
	if err == nil && history.Snapshot != nil {
		if difference := history.Snapshot.Shape.Differs(shape); difference != "" {
			return nil, Foreign.New("The checkpoint %s belongs to another query: %s. Give this one a checkpointLocation of its own.", l.folder, difference)
		}
	}
	return history, err
}

// Folder returns where it is.
func (l *Log) Folder() string { return l.folder }

// StateFolder returns where the files of its states are.
func (l *Log) StateFolder() string { return l.folder + "/state" }

// Proof returns a path that exists on each machine that shares the checkpoint, or nothing if it is in a store that all reach.
func (l *Log) Proof() string {
	if !filepath.IsAbs(l.folder) {
		return ""
	}
	return l.place(l.claimed)
}

func (l *Log) place(number int64) string { return fmt.Sprintf("%s/log/%012d", l.folder, number) }

func (l *Log) list(ctx context.Context) (numbers []int64, _ error) {
	names, err := store.ListRecords(ctx, l.folder+"/log")
	for _, name := range names {
		if number, err := strconv.ParseInt(name, 10, 64); err == nil {
			numbers = append(numbers, number)
		}
	}
	return numbers, l.explain(err)
}

func (l *Log) read(ctx context.Context) (*History, error) {
	numbers, err := l.list(ctx)
	if err != nil {
		return nil, err
	}
	if len(numbers) == 0 {
		if _, err := store.ReadSmall(ctx, l.folder+"/metadata"); err == nil {
			return nil, Foreign.New("The checkpoint %s is Apache Spark's, which virga cannot go on from. Give this query a checkpointLocation of its own.", l.folder)
		}
		return &History{}, nil
	}
	l.next = numbers[len(numbers)-1] + 1
	var entries []entry // from the last, back to a snapshot
	for number := l.next - 1; number >= 0 && (entries == nil || entries[len(entries)-1].Snapshot == nil); number-- {
		data, err := store.ReadRecord(ctx, l.place(number))
		var e entry
		if err == nil {
			e, err = decode(data)
		}
		if err != nil {
			return nil, unusable.New("Cannot read the checkpoint's entry %s: %w.", l.place(number), err)
		}
		if entries = append(entries, e); e == (entry{Run: e.Run}) {
			l.claims = append(l.claims, number)
		}
		l.entries, l.bytes = l.entries+1, l.bytes+len(data)
	}
	h := &History{}
	l.lastRun = entries[0].Run
	for _, e := range slices.Backward(entries) {
		if !h.add(e) {
			return nil, unusable.New("The entries of the checkpoint %s do not follow from each other.", l.folder)
		}
	}
	if h.Snapshot != nil {
		l.claims = append(l.claims, h.Snapshot.Claims...)
	}
	return h, nil
}

// add reports whether an entry can follow those before it.
func (h *History) add(e entry) bool {
	switch {
	case e.Snapshot != nil:
		h.Snapshot = e.Snapshot
	case e.Plan != nil:
		h.Pending = e.Plan
		return h.Snapshot != nil && e.Plan.Batch == h.Snapshot.Last.Batch+1
	case e.Staged != nil:
		h.Staged = e.Staged
	case e.Commit != nil:
		if h.Pending == nil || len(e.Commit.Changes) != len(h.Snapshot.States) {
			return false
		}
		for i, change := range e.Commit.Changes {
			h.Snapshot.States[i].Apply(change)
			h.Snapshot.States[i].TakeChange()
		}
		h.Pieces, h.Snapshot.Last, h.Snapshot.Watermarks = append(h.Pieces, h.Pending.Pieces), *h.Pending, e.Commit.Watermarks
		h.Pending, h.Staged = nil, nil
	}
	return true
}

func (l *Log) claim(ctx context.Context) error {
	followsEnd := l.lease.handedOver != "" && l.lease.handedOver == l.lastRun
	if l.claimed = l.next; !followsEnd {
		l.claims = append(l.claims, l.claimed)
	}
	if err := l.append(ctx, entry{FollowsEnd: followsEnd}); err != nil {
		return err
	}
	// The number may have been free only because another run has used it, and trimmed it since.
	numbers, err := l.list(ctx)
	if err == nil && slices.ContainsFunc(numbers, func(number int64) bool { return number >= l.next }) {
		return l.explain(fs.ErrExist)
	}
	return err
}

func (l *Log) append(ctx context.Context, e entry) error {
	e.Run = l.run
	data, err := e.encode()
	if err == nil {
		err = store.CreateRecord(ctx, l.place(l.next), data)
	}
	if l.next, l.entries, l.bytes = l.next+1, l.entries+1, l.bytes+len(data); e.Snapshot != nil {
		l.entries, l.bytes, l.snapshotBytes = 0, 0, len(data)
	}
	return l.explain(err)
}

func (l *Log) explain(err error) error {
	if _, isExplained := errors.AsType[*sqlerr.Error](err); err == nil || isExplained || errors.Is(err, context.Canceled) {
		return err
	}
	if errors.Is(err, fs.ErrExist) {
		return InUse.New("The checkpoint %s is in use: another run has written to it. Only one can at a time.", l.folder)
	}
	return unusable.New("Cannot use the checkpoint %s: %w.", l.folder, err)
}

// Plan records a batch before it runs.
func (l *Log) Plan(ctx context.Context, p *Plan) error { return l.append(ctx, entry{Plan: p}) }

// Stage records a batch's files before they are committed.
func (l *Log) Stage(ctx context.Context, s *Staged) error { return l.append(ctx, entry{Staged: s}) }

// Commit records that the sink has a batch, and removes the files of states that it has made needless.
func (l *Log) Commit(ctx context.Context, watermarks []int64, states []*state.Table) error {
	commit, unused := &Commit{Watermarks: watermarks}, []string(nil)
	for _, table := range states {
		change, names := table.TakeChange()
		commit.Changes, unused = append(commit.Changes, change), append(unused, names...)
	}
	if err := l.append(ctx, entry{Commit: commit}); err != nil {
		return err
	}
	for _, name := range unused {
		_ = store.RemoveScratch(ctx, l.StateFolder()+"/"+name) // What stays is swept after a snapshot.
	}
	return nil
}

// IsSnapshotDue reports whether a restart would have too many entries to read.
func (l *Log) IsSnapshotDue() bool {
	return l.entries >= mostEntries || l.entries >= leastEntries && l.bytes >= l.snapshotBytes
}

// Snapshot records all that is known between two batches. The earlier entries, and the files that failed attempts
// have left, are needless from then on. Trim removes those, and may run while the query goes on.
func (l *Log) Snapshot(ctx context.Context, s Snapshot) (trim func(context.Context), _ error) {
	s.Claims, s.Last.Pieces = slices.Clone(l.claims), nil
	number, used := l.next, map[string]bool{}
	for _, table := range s.States {
		for _, file := range table.Files {
			used[file.Name] = true
		}
	}
	return func(ctx context.Context) { // What stays is removed after the next snapshot.
		numbers, _ := l.list(ctx)
		for _, old := range numbers {
			if old < number && old != l.claimed && !slices.Contains(s.Claims, old) {
				_ = store.RemoveScratch(ctx, l.place(old))
			}
		}
		names, _ := store.ListScratch(ctx, l.StateFolder())
		for _, name := range names {
			if batch, ok := state.BatchOf(name); ok && batch <= s.Last.Batch && !used[name] {
				_ = store.RemoveScratch(ctx, l.StateFolder()+"/"+name)
			}
		}
	}, l.append(ctx, entry{Snapshot: &s})
}

// Close lets another run take the checkpoint at once.
func (l *Log) Close(ctx context.Context) { l.lease.release(context.WithoutCancel(ctx)) }
