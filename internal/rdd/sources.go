package rdd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/virga/virga/internal/block"
	"github.com/virga/virga/internal/rdd/lines"
	"github.com/virga/virga/internal/store"
)

// maxSplitBytes is the most text that a partition gets by default.
const maxSplitBytes = 32 << 20

// bytesPerValue makes a size of a number of values. Only the ratio of two such sizes matters.
const bytesPerValue = 8

// fixedSource returns a source whose layout is known at once.
func fixedSource[T any](app *App, c *call, parts int, values uint64, op operator[T], held any) *Data[T] {
	d := &Data[T]{newSource(app, c)}
	d.layOut = func(context.Context) (layout, error) {
		return layout{parts: parts, source: bytesPerValue * int64(min(values, 1<<56))}, nil
	}
	d.compile = func(s *stage) any {
		s.plan.held = append(s.plan.held, held)
		return op
	}
	return d
}

// share returns where a part starts when n things are cut evenly.
func share(n uint64, part, parts int) uint64 {
	high, low := bits.Mul64(n, uint64(part))
	start, _ := bits.Div64(high, low, uint64(parts))
	return start
}

// Parallelize returns a data set of a copy of some values.
func Parallelize[T any](app *App, values []T, partitions []int) *Data[T] {
	c, l := newCall(), app.newLease()
	parts, n := cmp.Or(c.partitions(partitions...), app.Parallelism()), uint64(len(values))
	for part := 0; part < parts && carries[T](c); part++ {
		c.refuse(putOnDriver(l, part, values[share(n, part, parts):share(n, part+1, parts)]))
	}
	return fixedSource(app, c, parts, n, fromDriver[T]{l.set}, l)
}

func putOnDriver[T any](l *lease, part int, values []T) error {
	w := l.driver.Blocks().NewWriter(block.ID{Set: l.set, Part: part}, block.InMemoryOrDisk)
	defer w.Abort()
	return protect(func() {
		encodeAll(slices.Values(values), func(frame []byte) error { return w.Write(0, frame) })
		w.Commit().Release()
	})
}

type fromDriver[T any] struct{ Set block.Set }

func (o fromDriver[T]) compute(t *task, part int, yield func(T) bool) {
	decodeAll(t, t.FromDriver(block.ID{Set: o.Set, Part: part}), yield)
}

// Range returns the numbers from start up to end, in steps.
func Range(app *App, start, end, step int64, partitions []int) *Data[int64] {
	c := newCall()
	op := numbers{Start: start, Step: step, Parts: cmp.Or(c.partitions(partitions...), app.Parallelism())}
	switch {
	case step == 0:
		c.refuse(errors.New("the step must not be 0"))
	case step > 0 && start < end:
		op.Count = (uint64(end-start)-1)/uint64(step) + 1
	case step < 0 && start > end:
		op.Count = (uint64(start-end)-1)/uint64(-step) + 1
	}
	return fixedSource(app, c, op.Parts, op.Count, op, nil)
}

type numbers struct {
	Start, Step int64
	Count       uint64
	Parts       int
}

func (o numbers) compute(t *task, part int, yield func(int64) bool) {
	for i, end := share(o.Count, part, o.Parts), share(o.Count, part+1, o.Parts); i < end && yield(o.Start+int64(i)*o.Step); i++ {
		t.checkCancelled()
	}
}

// TextFile returns the lines of the files at a path.
func TextFile(app *App, path string, partitions []int) *Data[string] {
	return fromText(app, path, partitions, lines.Cut, func(splits [][]lines.Split) operator[string] { return textLines{splits} })
}

// WholeTextFiles returns the path and the text of each file at a path.
func WholeTextFiles(app *App, path string, partitions []int) *Data[Pair[string, string]] {
	return fromText(app, path, partitions, lines.Deal, func(splits [][]lines.Split) operator[Pair[string, string]] { return wholeTexts{splits} })
}

func fromText[T any](app *App, path string, partitions []int, cut func([]store.File, int) [][]lines.Split, reading func([][]lines.Split) operator[T]) *Data[T] {
	c := newCall()
	parts := c.partitions(partitions...)
	d := &Data[T]{newSource(app, c)}
	var op operator[T]
	d.layOut = func(ctx context.Context) (layout, error) {
		files, err := lines.List(app.driver.WithStores(ctx), path)
		if err != nil {
			return layout{}, fmt.Errorf("%s: %w", c.name, err)
		}
		if cores := app.Parallelism(); parts == 0 {
			// Whole rounds keep every core busy to the end.
			parts = cores * int(lines.Size(files)/maxSplitBytes/int64(cores)+1)
		}
		op = reading(cut(files, parts))
		return layout{parts: parts, source: lines.Size(files), stored: lines.Size(files)}, nil
	}
	d.compile = func(*stage) any { return op }
	return d
}

type textLines struct{ Splits [][]lines.Split }

func (o textLines) compute(t *task, part int, yield func(string) bool) {
	check(lines.Read(t.ctx, t.Budget, o.Splits[part], func(line string) bool {
		t.checkCancelled()
		return yield(line)
	}))
}

type wholeTexts struct{ Splits [][]lines.Split }

func (o wholeTexts) compute(t *task, part int, yield func(Pair[string, string]) bool) {
	check(lines.ReadWhole(t.ctx, t.Budget, o.Splits[part], func(path, text string) bool { return yield(Pair[string, string]{path, text}) }))
}
