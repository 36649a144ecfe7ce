package rdd

import (
	"cmp"
	"slices"

	"github.com/virga/virga/internal/block"
	"github.com/virga/virga/internal/conf"
	"github.com/virga/virga/internal/job"
)

// plan is a job that is being compiled.
type plan struct {
	graph job.Graph
	kept  *job.Kept // what the job leaves on the workers, or nil
	// held is what must stay reachable until the job ends, even if a checkpoint cuts it from the lineage.
	held []any
	// losses has an error for each cut of a loop that the job may read.
	losses []*lostError
	err    error
}

// stage is a vertex that is being compiled: the data sets between shuffles.
type stage struct {
	plan      *plan
	operators []any
	wirings   []wiring // of each operator
	indexOf   map[*node]int
	current   int // the operator that is being compiled
	edges     []job.Edge
	// These are for the vertex's key and estimate.
	calls          []string
	source, stored int64
}

// wiring is what an operator reads.
type wiring struct {
	inputs []input
	edges  []int
	cache  block.Set
}

type input struct {
	operator int
	// parts gives the input's partitions that one of the reader's is made from.
	parts func(part int) block.Range
}

// addVertex adds a vertex that gives some partitions of d to a sink, after the vertices that it needs.
func addVertex[T any](p *plan, v job.Vertex, d *Data[T], parts block.Range, to sink[T]) {
	p.addVertex(v, d.node, parts, func(operators []any) job.Code {
		return &code[T]{Operators: operators, FirstPart: parts.From, Sink: to}
	})
}

func (p *plan) addVertex(v job.Vertex, last *node, parts block.Range, codeOf func(operators []any) job.Code) {
	s := &stage{plan: p, indexOf: map[*node]int{}}
	s.addOperator(last)
	v.Code = codeOf(s.operators)
	v.Subtasks, v.Cores, v.Inputs = parts.Len(), 1, s.edges
	share := float64(parts.Len()) / float64(max(last.parts, 1))
	v.Key, v.Estimate.Source, v.Estimate.Stores = job.KeyOf(conf.AppName.In(last.app.values), v.Name, s.calls), share*float64(s.source), share*float64(s.stored)
	if slices.ContainsFunc(s.wirings, func(w wiring) bool { return w.cache != 0 }) {
		for part := parts.From; part < parts.To; part++ {
			v.Caches = append(v.Caches, s.cachesOf(part))
		}
	}
	s.demand(0, make([]bool, len(s.wirings)))
	p.graph.Vertices = append(p.graph.Vertices, v)
}

// read makes d an input of the current operator, partition by partition.
func read[T any](s *stage, d *Data[T]) ref[T] { return readParts(s, d, block.One) }

func readParts[T any](s *stage, d *Data[T], parts func(part int) block.Range) ref[T] {
	return ref[T](s.read(d.node, parts))
}

func (s *stage) read(d *node, parts func(part int) block.Range) int {
	index, known := s.indexOf[d]
	if !known {
		index = s.addOperator(d)
	}
	w := &s.wirings[s.current]
	w.inputs = append(w.inputs, input{index, parts})
	return index
}

func (s *stage) addOperator(d *node) int {
	d.mu.Lock()
	compile, cache := d.compile, d.cache
	d.mu.Unlock()

	index, reader := len(s.operators), s.current
	s.operators, s.wirings = append(s.operators, nil), append(s.wirings, wiring{})
	s.indexOf[d], s.current = index, index
	s.calls, s.source, s.stored = append(s.calls, d.call.name), s.source+d.source, s.stored+d.stored
	op := compile(s)
	if cache != nil {
		op = cache.wrap(op)
		s.wirings[index].cache, s.plan.err = cache.set, cmp.Or(s.plan.err, cache.err)
	}
	s.operators[index], s.current = op, reader
	s.plan.held = append(s.plan.held, d, compile, cache)
	return index
}

// readEdge makes a shuffle an input of the current operator, and returns its number.
func (s *stage) readEdge(e job.Edge) int {
	e.Standby = true
	w := &s.wirings[s.current]
	w.edges, s.edges = append(w.edges, len(s.edges)), append(s.edges, e)
	return len(s.edges) - 1
}

// demand takes off standby the edges that an operator reads with no cache in between.
func (s *stage) demand(operator int, seen []bool) {
	w := s.wirings[operator]
	if seen[operator] || w.cache != 0 {
		return
	}
	seen[operator] = true
	for _, edge := range w.edges {
		s.edges[edge].Standby = false
	}
	for _, in := range w.inputs {
		s.demand(in.operator, seen)
	}
}

// cachesOf returns the cached blocks that a partition is made from, the nearest first.
func (s *stage) cachesOf(part int) (ids []block.ID) {
	type place struct{ operator, part int }
	queue, seen := []place{{0, part}}, map[place]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		at, w := queue[0], s.wirings[queue[0].operator]
		if w.cache != 0 {
			ids = append(ids, block.ID{Set: w.cache, Part: at.part})
		}
		for _, in := range w.inputs {
			for parts := in.parts(at.part); parts.Len() > 0; parts.From++ {
				if next := (place{in.operator, parts.From}); !seen[next] {
					seen[next], queue = true, append(queue, next)
				}
			}
		}
	}
	return ids
}
