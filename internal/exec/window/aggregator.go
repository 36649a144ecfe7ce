package window

import (
	"slices"

	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/function"
	"github.com/virga/virga/internal/function/builtin"
)

// fanout is how many rows, or states of the level below, each state in the tree covers.
const fanout = 16

// aggregator computes any aggregate over any frames with a segment tree: a
// frame is a few rows at its ends, and between them states that cover ever more
// rows. They are taken from left to right, as some aggregates heed order.
type aggregator struct {
	call        Call
	accumulator function.Accumulator
	tree        []*vector.Batch // tree[0] covers rows, and tree[i] covers tree[i-1]
	framer      *framer
	left, right *cursor

	inner              []span   // for each distinct frame, what higher levels must still cover
	rightEnds          [][]span // by level
	heads, tails       []span
	frameOf, headOf    []uint32
	items              []int // rows or states that wait to be added
	groups, sel        []uint32
	args               []*vector.Vector
	states, headStates *vector.Batch
	frameResults       *vector.Vector
}

func (e *Evaluator) newAggregator(call Call) (computer, error) {
	f, ok := builtin.Lookup(call.Name)
	if !ok || f.Accumulator == nil {
		return nil, sqlerr.Internal.New("%s is not a window function.", call.Name)
	}
	a := &aggregator{
		call: call, framer: e.newFramer(call), left: e.table.cursor(), right: e.table.cursor(),
		accumulator:  f.Accumulator(function.Site{Args: call.Args, Result: call.Column.Type, Env: e.Env}, e.table.store.Account),
		frameResults: vector.New(call.Column.Type),
	}
	a.states, a.headStates = vector.NewBatch(nil, a.accumulator.StateTypes()), vector.NewBatch(nil, a.accumulator.StateTypes())
	for _, arg := range call.Args {
		a.args = append(a.args, vector.New(arg.Type()))
	}
	return a.compute, a.growTree(&e.table)
}

func (a *aggregator) growTree(t *table) error {
	account := t.store.Account
	for level, nodes := 0, t.rows/fanout; nodes > 0; level, nodes = level+1, nodes/fanout {
		states := vector.NewBatch(account, a.accumulator.StateTypes())
		for first := 0; first < nodes; first += vector.BatchSize {
			a.inner = a.inner[:0]
			for node := first; node < min(first+vector.BatchSize, nodes); node++ {
				a.inner = append(a.inner, span{node * fanout, (node + 1) * fanout})
			}
			a.restart(len(a.inner))
			if err := a.add(level, a.left, a.inner); err != nil {
				return err
			}
			a.states.Reset(len(a.inner))
			if err := a.accumulator.State(0, a.states.Columns); err != nil {
				return err
			}
			states.Append(a.states)
			if err := account.Require(0, "The index of "+a.call.Name+" over a window"); err != nil {
				return err
			}
		}
		a.tree = append(a.tree, states)
	}
	a.rightEnds = make([][]span, len(a.tree)+1)
	return nil
}

func (a *aggregator) restart(groups int) {
	a.accumulator.Resize(0)
	a.accumulator.Resize(groups)
}

func (a *aggregator) compute(batch *vector.Batch, positions []position, out *vector.Vector) error {
	frames, err := a.framer.find(batch, positions)
	if err != nil {
		return err
	}
	a.inner, a.frameOf = a.inner[:0], a.frameOf[:0]
	for i, frame := range frames {
		if i == 0 || frame != frames[i-1] {
			a.inner = append(a.inner, frame)
		}
		a.frameOf = append(a.frameOf, uint32(len(a.inner)-1))
	}
	distinct := len(a.inner)
	if a.shareHeads() {
		err = a.coverByHeads(frames)
	} else {
		err = a.cover(frames)
	}
	if err != nil {
		return err
	}
	a.frameResults.Reset(distinct)
	if err := a.accumulator.Result(0, a.frameResults); err != nil {
		return err
	}
	out.Gather(a.frameResults, a.frameOf)
	return nil
}

// shareHeads cuts each frame into a head and a few last rows, and reports whether many have the same head, as those of a running total do.
func (a *aggregator) shareHeads() bool {
	a.heads, a.headOf, a.tails = a.heads[:0], a.headOf[:0], a.tails[:0]
	for _, frame := range a.inner {
		head := span{frame.start, max(frame.start, frame.end/fanout*fanout)}
		if len(a.heads) == 0 || head != a.heads[len(a.heads)-1] {
			a.heads = append(a.heads, head)
		}
		a.headOf, a.tails = append(a.headOf, uint32(len(a.heads)-1)), append(a.tails, span{head.end, frame.end})
	}
	return 4*len(a.heads) < len(a.inner)
}

// coverByHeads is cover that computes each head once.
func (a *aggregator) coverByHeads(scratch []span) error {
	a.inner = append(a.inner[:0], a.heads...)
	if err := a.cover(scratch); err != nil {
		return err
	}
	// A state may point into its accumulator, so these are copied.
	a.states.Reset(len(a.heads))
	if err := a.accumulator.State(0, a.states.Columns); err != nil {
		return err
	}
	a.headStates.Reset(0)
	a.headStates.Append(a.states)
	a.restart(len(a.tails))
	a.states.Gather(a.headStates, a.headOf)
	if err := a.accumulator.Merge(vector.AllRows(len(a.tails)), a.states.Columns); err != nil {
		return err
	}
	return a.add(0, a.right, a.tails)
}

// cover gives the accumulator a group for each of inner.
func (a *aggregator) cover(scratch []span) error {
	a.restart(len(a.inner))
	leftEnds := scratch[:len(a.inner)]
	for level := range a.rightEnds {
		a.rightEnds[level] = a.rightEnds[level][:0]
		for g, whole := range a.inner {
			var right span
			leftEnds[g], a.inner[g], right = split(whole)
			a.rightEnds[level] = append(a.rightEnds[level], right)
		}
		if err := a.add(level, a.left, leftEnds); err != nil {
			return err
		}
	}
	for level, ends := range slices.Backward(a.rightEnds) {
		if err := a.add(level, a.right, ends); err != nil {
			return err
		}
	}
	return nil
}

// split cuts a span into its ragged ends and the nodes, one level up, that cover the rest.
func split(s span) (left, above, right span) {
	above = span{(s.start + fanout - 1) / fanout, s.end / fanout}
	if above.start >= above.end {
		return s, span{}, span{}
	}
	return span{s.start, above.start * fanout}, above, span{above.end * fanout, s.end}
}

// add puts spans[g] into group g. At level 0 a span is of rows, and above it of states.
func (a *aggregator) add(level int, rows *cursor, spans []span) error {
	for g, s := range spans {
		for item := s.start; item < s.end; item++ {
			a.items, a.groups = append(a.items, item), append(a.groups, uint32(g))
		}
		if len(a.items) > vector.BatchSize-2*fanout || g == len(spans)-1 && len(a.items) > 0 {
			if err := a.flush(level, rows); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *aggregator) flush(level int, rows *cursor) error {
	items, groups := a.items, a.groups
	a.items, a.groups, a.sel = items[:0], groups[:0], a.sel[:0]
	if level == 0 {
		if err := rows.fetch(a.call.ArgColumns, items, a.args); err != nil {
			return err
		}
		return a.accumulator.Update(groups, a.args)
	}
	for _, item := range items {
		a.sel = append(a.sel, uint32(item))
	}
	a.states.Gather(a.tree[level-1], a.sel)
	return a.accumulator.Merge(groups, a.states.Columns)
}
