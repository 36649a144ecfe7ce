package ml

import (
	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/function"
	"github.com/virga/virga/internal/ship"
	"github.com/virga/virga/internal/sql/ast"
)

// Fold sums rows up. It is a pointer to data that package ship can carry.
type Fold interface {
	// Add takes some rows of flat columns.
	Add(columns []*vector.Vector, rows int) error
	// Merge takes what another copy has been given.
	Merge(other Fold) error
}

// Fold gives all columns of a relation to copies of an empty fold, one on each of the workers' threads, and merges those into it.
func (s Session) Fold(relation ast.Relation, fold Fold) error {
	sums := &ast.Derived{Input: relation, Build: func(input *ast.Analyzed) (ast.Relation, error) {
		return &ast.Transform{Input: input, Anyhow: true, Args: input.All(), Code: folder{mustShip(fold)}, Columns: []types.Field{{Name: "sum", Type: types.Binary}}}, nil
	}}
	return s.Each(sums, func(batch *vector.Batch) error {
		for row := range batch.Rows {
			other, err := ship.Unmarshal([]byte(batch.Columns[0].Get(row).(string)))
			if err == nil {
				err = fold.Merge(other.(Fold))
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

type folder struct{ Empty []byte }

func (folder) String() string { return "fold" }

// Start implements function.Transformer.
func (f folder) Start(function.TransformSite) (function.Transformation, error) {
	return &folding{empty: f.Empty}, nil
}

type folding struct {
	empty     []byte
	fold      Fold // nil between groups
	flattener vector.Flattener
}

func (f *folding) Add(batch *vector.Batch, _ func(*vector.Batch) error) error {
	if f.fold == nil {
		fresh, err := ship.Unmarshal(f.empty)
		if err != nil {
			return err
		}
		f.fold = fresh.(Fold)
	}
	return f.fold.Add(f.flattener.Flatten(batch.Columns), batch.Rows)
}

func (f *folding) EndGroup(emit func(*vector.Batch) error) error {
	sum := vector.Of(types.Binary, string(mustShip(f.fold)))
	f.fold = nil
	return emit(&vector.Batch{Columns: []*vector.Vector{sum}, Rows: 1})
}

func (*folding) Close() {}
