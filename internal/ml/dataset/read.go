package dataset

import (
	"errors"
	"iter"

	"github.com/virga/virga/internal/bridge"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/ml"
	"github.com/virga/virga/internal/ml/linalg"
	"github.com/virga/virga/internal/rdd"
	"github.com/virga/virga/internal/ship"
	"github.com/virga/virga/internal/sql/ast"
)

// Columns says where a frame has its rows.
type Columns struct {
	Features ml.Column
	// Size is that which the vectors must have, or ml.AnySize.
	Size int
	// Label and Weight give doubles that have been checked. Either may be nil.
	Label, Weight ast.Expr
}

// Read computes a frame's rows, checks their features, and keeps them.
func Read(s ml.Session, rows *ml.Frame, from Columns) (*Set, error) {
	r, items := reading{rows.FiniteFeatures(from.Features), from.Label != nil, from.Weight != nil}, []ast.Expr{from.Features.Expr}
	if r.Features.Size = from.Size; r.HasLabel {
		items = append(items, from.Label)
	}
	if r.HasWeight {
		items = append(items, from.Weight)
	}
	batches, _, err := bridge.Batches(s.Context, s.Engine, rows.Select(items...))
	if err != nil {
		return nil, err
	}
	set, err := Load(s.Context, s.Engine.RDDs, rdd.MapPartitions(batches, ship.Bind(r, reading.packer)))
	if errors.Is(err, ErrEmpty) {
		err = rows.Empty()
	}
	return set, err
}

type reading struct {
	Features            ml.Features
	HasLabel, HasWeight bool
}

func (r reading) packer() func(iter.Seq[*vector.Batch]) iter.Seq[Block] {
	return func(batches iter.Seq[*vector.Batch]) iter.Seq[Block] {
		return func(yield func(Block) bool) {
			var rows []linalg.Vector
			for batch := range batches {
				for b := range r.pack(batch, Resize(&rows, batch.Rows)) {
					if !yield(b) {
						return
					}
				}
			}
		}
	}
}

func (r *reading) pack(batch *vector.Batch, rows []linalg.Vector) iter.Seq[Block] {
	for row := range rows {
		var err error
		if rows[row], err = r.Features.Alike(batch.Columns[0], row); err != nil {
			Fail(err)
		}
	}
	var labels, weights []float64
	if r.HasLabel {
		labels = vector.Values[float64](batch.Columns[1])
	}
	if r.HasWeight {
		weights = vector.Values[float64](batch.Columns[len(batch.Columns)-1])
	}
	return Pack(rows, labels, weights)
}
