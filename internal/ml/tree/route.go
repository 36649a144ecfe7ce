package tree

import "github.com/virga/virga/internal/ml/dataset"

// route is a tree, or the part of it that leads to some nodes, as binned rows go through it. It is in preorder.
type route []turn

type turn struct {
	Test test
	// Left and Right are the places of the children, or 0 where rows need not go on.
	Left, Right int32
	// A turn that has no children is where rows arrive: at the open node of this number, or a leaf of this value.
	Open  int32
	Value float64
}

// test is a split of a column. It sends left the bins up to Last, or else those that have a 1 in IsLeft.
type test struct {
	Column int32
	Last   uint16
	IsLeft []uint8
}

// router takes the rows of a run down routes. Its memory serves run after run.
type router struct{ rows, spare []int32 }

// drawn returns the rows that count for a tree.
func (r *router) drawn(b *binned, tree int) []int32 {
	rows, n := dataset.Resize(&r.rows, b.Rows), 0
	if dataset.Resize(&r.spare, b.Rows); b.Draws == nil {
		for row := range rows {
			rows[row] = int32(row)
		}
		return rows
	}
	for row, count := range b.Draws[tree*b.Rows:][:b.Rows] {
		rows[n] = int32(row)
		n += oneIf(count > 0)
	}
	return rows[:n]
}

// follow gives arrive the rows that reach each end of a route, in order.
func (r *router) follow(b *binned, way route, at int32, rows []int32, arrive func(*turn, []int32)) {
	t := &way[at]
	switch {
	case len(rows) == 0:
		return
	case t.Left == 0 && t.Right == 0:
		arrive(t, rows)
		return
	}
	left := t.Test.divide(b.column(int(t.Test.Column)), rows, r.spare)
	if t.Left != 0 {
		r.follow(b, way, t.Left, rows[:left], arrive)
	}
	if t.Right != 0 {
		r.follow(b, way, t.Right, rows[left:], arrive)
	}
}

// divide puts first the rows that go left, and returns their number. It has no branch that the rows decide.
func (t *test) divide(bins []uint16, rows, spare []int32) (left int) {
	last, isLeft := t.Last, t.IsLeft
	for i, row := range rows {
		goesLeft := oneIf(bins[row] <= last)
		if isLeft != nil {
			goesLeft = int(isLeft[bins[row]])
		}
		rows[left], spare[i-left] = row, row
		left += goesLeft
	}
	copy(rows[left:], spare)
	return left
}
