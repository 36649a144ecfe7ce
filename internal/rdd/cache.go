package rdd

import (
	"errors"

	"github.com/virga/virga/internal/block"
	"github.com/virga/virga/internal/rdd/extsort"
)

// Level says how partitions are kept.
type Level struct {
	Where block.Level
	// Decoded keeps Go values while they are in memory.
	Decoded bool
	Copies  int
}

type cache struct {
	*lease
	level Level
	err   error
	// wrap returns the operator that reads the cache, or fills it from another.
	wrap func(otherwise any) any
}

// Persist makes actions keep the partitions that they compute. It drops those that are kept at another level.
func Persist[T any](d *Data[T], level Level) {
	if d.err != nil {
		return
	}
	c := newCall()
	if carries[T](c); level.Copies == 0 {
		c.refuse(errors.New("the storage level is none of those that virga declares"))
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.cache == nil || d.cache.level != level {
		l := d.newLease()
		d.app.driver.Name(l.set, c.name)
		d.setCache(&cache{l, level, c.err, func(otherwise any) any { return &cached[T]{l.set, level, otherwise.(operator[T])} }})
	}
}

// Unpersist drops the kept partitions.
func (n *node) Unpersist() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.setCache(nil)
}

func (n *node) setCache(c *cache) {
	if n.cache != nil {
		n.cache.release()
	}
	n.cache = c
}

type cached[T any] struct {
	Set       block.Set
	Level     Level
	Otherwise operator[T]
}

func (o *cached[T]) compute(t *task, part int, yield func(T) bool) {
	id := block.ID{Set: o.Set, Part: part}
	b := t.Cached(id)
	// Once a value has gone out it is too late to compute the partition instead, so a block is checked first.
	if b != nil && b.Object == nil && b.EachFrame(block.All, func(int, []byte) error { return nil }) != nil {
		b.Release()
		b = nil
	}
	if b == nil {
		b = o.store(t, id, yield)
	}
	if b != nil {
		replay(t, b, yield)
	}
}

// replay releases the block, and reports whether yield took every value.
func replay[T any](t *task, b *block.Block, yield func(T) bool) bool {
	if b.Object == nil {
		return decodeAll(t, b.Frames(block.All), yield)
	}
	defer b.Release()
	return b.Object.(*values[T]).each(t, yield)
}

// store computes a partition and returns its block. If there is no room for that, it gives the values to yield and returns nil.
func (o *cached[T]) store(t *task, id block.ID, yield func(T) bool) *block.Block {
	f := &filler[T]{task: t, id: id, writer: t.Blocks.NewWriter(id, o.Level.Where), mayUseDisk: o.Level.Where.Disk, framer: newFramer[T]()}
	defer func() { f.writer.Abort() }()
	if o.Level.Decoded {
		f.values, f.meter = &values[T]{}, extsort.Meter[T]{Codec: f.framer.codec}
	}
	fits := true
	o.Otherwise.compute(t, id.Part, func(v T) bool {
		if !fits {
			return yield(v)
		}
		fits = f.add(v)
		return fits || f.giveUp(yield)
	})
	if !fits {
		return nil
	}
	if !f.finish() {
		f.giveUp(yield)
		return nil
	}
	b := f.writer.Commit()
	t.Stored(id, o.Level.Copies)
	return b
}

// filler makes a cached block. Its methods report whether there is room, and lose no value if there is none.
type filler[T any] struct {
	task       *task
	id         block.ID
	writer     *block.Writer
	mayUseDisk bool

	values     *values[T] // or nil, if the block is made of frames
	meter      extsort.Meter[T]
	unreserved int64

	framer  *framer[T]
	refused []byte // the frame that did not fit
}

func (f *filler[T]) add(v T) bool {
	if f.values == nil {
		return f.write(f.framer.add(v))
	}
	f.unreserved += f.meter.Size(f.values.add(v))
	return f.unreserved < frameBytes || f.reserve()
}

func (f *filler[T]) reserve() bool {
	if f.writer.Reserve(f.unreserved) {
		f.unreserved = 0
		return true
	}
	if !f.mayUseDisk {
		return false
	}
	held := f.values
	f.writer.Abort()
	f.writer, f.values = f.task.Blocks.NewWriter(f.id, block.OnDisk), nil
	return held.each(f.task, f.add)
}

func (f *filler[T]) write(frame []byte) bool {
	if len(frame) == 0 {
		return true
	}
	err := f.writer.Write(0, frame)
	if errors.Is(err, block.ErrNoRoom) {
		f.refused = frame
		return false
	}
	check(err)
	return true
}

func (f *filler[T]) finish() bool {
	if f.values != nil && !f.reserve() {
		return false
	}
	if f.values == nil {
		return f.write(f.framer.rest())
	}
	f.writer.SetObject(f.values)
	return true
}

// giveUp gives yield what has been added, and reports whether it took all.
func (f *filler[T]) giveUp(yield func(T) bool) bool {
	if held := f.values; held != nil {
		defer f.writer.Abort()
		f.values = nil
		return held.each(f.task, yield)
	}
	return replay(f.task, f.writer.Finish(), yield) && decodeAll(f.task, &oneFrame{f.refused}, yield)
}

type oneFrame struct{ frame []byte }

func (o *oneFrame) Next() (frame []byte, _ error) {
	frame, o.frame = o.frame, nil
	return frame, nil
}

func (*oneFrame) Close() {}
