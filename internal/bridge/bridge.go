// Package bridge turns relations into RDDs and back. The rows stay on the workers, and are computed again if they are lost.
package bridge

import (
	"context"
	"reflect"

	"github.com/virga/virga/internal/data/gotype"
	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/engine"
	"github.com/virga/virga/internal/rdd"
	"github.com/virga/virga/internal/source/kept"
	"github.com/virga/virga/internal/sql/ast"
)

// Batches returns a relation's columns, and its rows in order. They are computed now, unless they come straight from a cache.
// A batch is flat and not empty, and is valid only until the next one.
func Batches(ctx context.Context, s *engine.Session, relation ast.Relation) (*rdd.Data[*vector.Batch], []types.Field, error) {
	code, columns, err := s.OverCache(ctx, relation)
	if err != nil {
		return nil, nil, err
	}
	if code != nil {
		return rdd.FromLocal(s.RDDs, code.Shares, shares{*code}.run), columns, nil
	}
	table, err := s.Keep(ctx, relation)
	if err != nil {
		return nil, nil, err
	}
	tap := newBatchTap(s.RDDs, table)
	return rdd.FromKept[*vector.Batch](s.RDDs, table.Origin, tap.Parts, tap), table.Spec().Schema, nil
}

// Values is Batches for rows as Go values.
func Values[T any](ctx context.Context, s *engine.Session, relation ast.Relation) (*rdd.Data[T], error) {
	columns, err := s.Schema(ctx, relation)
	if err == nil {
		_, err = gotype.NewRowReader(reflect.TypeFor[T](), columns)
	}
	if err != nil {
		return nil, err
	}
	table, err := s.Keep(ctx, relation)
	if err != nil {
		return nil, err
	}
	tap := newBatchTap(s.RDDs, table)
	return rdd.FromKept[T](s.RDDs, table.Origin, tap.Parts, valueTap[T]{tap}), nil
}

// Relation computes an RDD now, and returns a relation of its batches, which have some columns.
func Relation(ctx context.Context, batches *rdd.Data[*vector.Batch], columns []types.Field) (ast.Relation, error) {
	return relationOf(ctx, batches, batchDrain{types.Of(columns)}, columns)
}

// FromValues is Relation for rows as Go values.
func FromValues[T any](ctx context.Context, values *rdd.Data[T]) (ast.Relation, error) {
	columns, err := gotype.Columns(reflect.TypeFor[T]())
	if err != nil {
		return nil, err
	}
	return relationOf(ctx, values, valueDrain[T]{}, columns)
}

func relationOf[T any](ctx context.Context, values *rdd.Data[T], drain rdd.Drain[T], columns []types.Field) (ast.Relation, error) {
	origin, err := rdd.Keep(ctx, values, drain)
	if err != nil {
		return nil, err
	}
	return &ast.Rows{Name: "rdd", Table: kept.New(origin, columns), Partitions: 1}, nil
}
