package ast

import "github.com/virga/virga/internal/data/types"

// Stream is rows that keep arriving. Of is Files, which may name any source as its format, or a Table.
type Stream struct {
	Place
	Of Relation
}

// Watermark says that a stream's rows are at most Delay microseconds late by one of their columns.
type Watermark struct {
	Place
	Input  Relation
	Column *Name
	Delay  int64
}

// Duplicates is its input, of which the grouping above keeps one row for each key.
type Duplicates struct {
	Place
	Input Relation
	// WithinWatermark lets a stream forget a key once the watermark's delay has passed.
	WithinWatermark bool
}

// Planned is a relation that has been analyzed already.
type Planned struct {
	Place
	Plan    any // a plan.Node
	Columns []types.Field
}

func (*Stream) isRelation()     {}
func (*Watermark) isRelation()  {}
func (*Duplicates) isRelation() {}
func (*Planned) isRelation()    {}
