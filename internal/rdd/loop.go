package rdd

import (
	"context"
	"math"
	"sync"

	"github.com/virga/virga/internal/block"
)

// roundsPerStretch weighs the copying of a loop's state against the work that a lost worker undoes.
const roundsPerStretch = 10

// loop is all the lineage that its result has, however many rounds there were.
type loop[T any] struct {
	call  *call
	start *Data[T]
	step  func(ctx context.Context, round int, last *Data[T]) (*Data[T], error)
}

// Iterate applies step until it returns its argument.
func Iterate[T any](ctx context.Context, start *Data[T], step func(context.Context, int, *Data[T]) (*Data[T], error)) (*Data[T], error) {
	l := &loop[T]{newCall(), start, step}
	carries[T](l.call)
	result, rounds, err := l.play(ctx, math.MaxInt)
	if err != nil {
		return nil, err
	}
	return l.replayable(result, rounds), nil
}

// play runs no more than limit rounds, and returns the last one's result with no lineage.
func (l *loop[T]) play(ctx context.Context, limit int) (_ *severed, rounds int, _ error) {
	current := newStretch(l.start.node)
	defer func() { current.release() }()
	last, err := l.keep(ctx, l.start, current, 1)
	if err != nil {
		return nil, 0, err
	}
	for rounds < limit {
		next, err := l.step(ctx, rounds, last)
		if err != nil {
			return nil, 0, err
		}
		if next == last {
			break
		}
		if rounds++; rounds%roundsPerStretch > 0 {
			if next, err = l.keep(ctx, next, current, 1); err != nil {
				return nil, 0, err
			}
			last.Unpersist()
			last = next
			continue
		}
		following := newStretch(l.start.node)
		blocks, err := l.sever(ctx, next, following)
		if current.release(); err != nil {
			following.release()
			return nil, 0, err
		}
		last, current = l.replayable(blocks, rounds), following
	}
	result, err := l.sever(ctx, last, l.start.stretch)
	return result, rounds, err
}

// keep computes a data set, and returns it as one that is cached until a stretch ends.
func (l *loop[T]) keep(ctx context.Context, in *Data[T], until *stretch, copies int) (*Data[T], error) {
	d := &Data[T]{follow(l.call, in.node, true, func(input int) any { return alias[T]{ref[T](input)} })}
	d.stretch = until
	Persist(d, Level{Where: block.InMemoryOrDisk, Decoded: true, Copies: copies})
	_, err := Count(ctx, d)
	return d, err
}

func (l *loop[T]) sever(ctx context.Context, in *Data[T], until *stretch) (*severed, error) {
	d, err := l.keep(ctx, in, until, 2)
	if err != nil {
		return nil, err
	}
	set := d.cache.set
	d.setCompile(func(*stage) any { return gone[T]{set} })
	return &severed{d.node, set}, nil
}

// replayable returns the data set that reads the blocks of a round, and plays the loop up to there if they are lost.
func (l *loop[T]) replayable(blocks *severed, round int) *Data[T] {
	d := &Data[T]{newSource(blocks.app, l.call)}
	d.stretch, d.layout = blocks.stretch, blocks.inherited()
	d.laidOut.Store(true)
	c := newCut(blocks, func(ctx context.Context) (*severed, error) {
		again, _, err := l.play(ctx, round)
		if err == nil {
			d.stretch.add(again.set)
		}
		return again, err
	})
	d.compile = func(s *stage) any { return alias[T]{ref[T](c.read(s))} }
	return d
}

// stretch is the rounds of a loop between two cuts of its lineage. What they shuffle and cache is released when
// it ends, since a driver that allocates little may not find out for minutes that it is unreachable.
type stretch struct {
	app   *App
	depth int // of loops inside loops

	mu   sync.Mutex
	sets []block.Set
}

func newStretch(start *node) *stretch {
	s := &stretch{app: start.app}
	if start.stretch != nil {
		s.depth = start.stretch.depth + 1
	}
	return s
}

func innermost(nodes []*node) (s *stretch) {
	for _, n := range nodes {
		if s == nil || n.stretch != nil && n.stretch.depth > s.depth {
			s = n.stretch
		}
	}
	return s
}

// newLease returns a lease that also ends with the data set's stretch, if it has one.
func (n *node) newLease() *lease {
	l := n.app.newLease()
	n.stretch.add(l.set)
	return l
}

func (s *stretch) add(set block.Set) {
	if s != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.sets = append(s.sets, set)
	}
}

// release harms no data set that outlives the stretch: its blocks are made again.
func (s *stretch) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, set := range s.sets {
		s.app.driver.Release(set)
	}
	s.sets = nil
}
