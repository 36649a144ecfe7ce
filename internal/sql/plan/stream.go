package plan

import (
	"fmt"
	"slices"
	"time"

	"github.com/virga/virga/internal/function/expr"
)

// These nodes mark a plan for the planner of streams, which replaces them. No other planner takes one.

// Arrivals is the rows that a stream's source has given to one batch.
type Arrivals struct {
	Input  Node
	Source int // its number in the query
	Name   string
}

// Watermark is its input, whose rows are at most Delay microseconds late by Time.
type Watermark struct {
	Input Node
	Time  expr.Expr
	Delay int64
}

// Duplicates is its input, of which the next Aggregate above keeps one row for each key.
type Duplicates struct {
	Input           Node
	WithinWatermark bool
}

// Sessions adds the span of each row's session, which the next Aggregate above has among its keys.
type Sessions struct {
	Input      Node
	Start, End expr.Expr // of the row alone
	Column     expr.Column
}

// IsStream reports whether a plan reads a stream.
func IsStream(root Node) bool {
	return slices.ContainsFunc(AllWithSubqueries(root), func(n Node) bool {
		_, ok := n.(*Arrivals)
		return ok
	})
}

func (n *Arrivals) Children() []Node   { return []Node{n.Input} }
func (n *Watermark) Children() []Node  { return []Node{n.Input} }
func (n *Duplicates) Children() []Node { return []Node{n.Input} }
func (n *Sessions) Children() []Node   { return []Node{n.Input} }

func (n *Arrivals) WithChildren(c []Node) Node   { return &Arrivals{c[0], n.Source, n.Name} }
func (n *Watermark) WithChildren(c []Node) Node  { return &Watermark{c[0], n.Time, n.Delay} }
func (n *Duplicates) WithChildren(c []Node) Node { return &Duplicates{c[0], n.WithinWatermark} }
func (n *Sessions) WithChildren(c []Node) Node   { return &Sessions{c[0], n.Start, n.End, n.Column} }

func (n *Arrivals) Output() []expr.Column   { return n.Input.Output() }
func (n *Watermark) Output() []expr.Column  { return n.Input.Output() }
func (n *Duplicates) Output() []expr.Column { return n.Input.Output() }
func (n *Sessions) Output() []expr.Column   { return append(slices.Clip(n.Input.Output()), n.Column) }

func (n *Arrivals) String() string { return "Stream " + n.Name }

func (n *Watermark) String() string {
	return fmt.Sprintf("Watermark %s delay=%v", n.Time, time.Duration(n.Delay)*time.Microsecond)
}

func (n *Duplicates) String() string {
	return fmt.Sprint("Duplicates withinWatermark=", n.WithinWatermark)
}
func (n *Sessions) String() string { return fmt.Sprintf("Sessions from %s to %s", n.Start, n.End) }
