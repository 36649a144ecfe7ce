package ml

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/virga/virga/internal/data/gotype"
	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/engine"
	"github.com/virga/virga/internal/source/inline"
	"github.com/virga/virga/internal/sql/ast"
	"github.com/virga/virga/internal/sql/parser"
)

// Session is a session of the engine during one request.
type Session struct {
	Engine  *engine.Session
	Context context.Context
}

// Frame analyzes a relation for a stage, by whose name messages go.
func (s Session) Frame(owner string, relation ast.Relation) (*Frame, error) {
	columns, err := s.Engine.Schema(s.Context, relation)
	return newFrame(owner, relation, columns), err
}

// Each runs a relation, and calls emit with its rows, in order.
func (s Session) Each(relation ast.Relation, emit func(*vector.Batch) error) error {
	result, err := s.Engine.Execute(s.Context, &ast.Query{Relation: relation})
	if err != nil {
		return err
	}
	return result.Each(s.Context, emit)
}

// Collect runs a relation with few rows, and appends them to the slice that a pointer points to, as a Dataset would read them.
func (s Session) Collect(relation ast.Relation, pointer any) error {
	result, err := s.Engine.Execute(s.Context, &ast.Query{Relation: relation})
	if err != nil {
		return err
	}
	rows := reflect.ValueOf(pointer).Elem()
	read, err := gotype.NewRowReader(rows.Type().Elem(), result.Columns)
	if err != nil {
		return err
	}
	return result.Each(s.Context, func(batch *vector.Batch) (err error) {
		for row := 0; row < batch.Rows && err == nil; row++ {
			rows.Set(reflect.Append(rows, reflect.Zero(rows.Type().Elem())))
			err = read(batch.Columns, row, rows.Index(rows.Len()-1))
		}
		return err
	})
}

// One is Collect for a relation of exactly one row, and a pointer to that.
func (s Session) One(relation ast.Relation, pointer any) error {
	row := reflect.ValueOf(pointer).Elem()
	rows := reflect.New(reflect.SliceOf(row.Type()))
	if err := s.Collect(relation, rows.Interface()); err != nil {
		return err
	}
	if n := rows.Elem().Len(); n != 1 {
		return fmt.Errorf("There are %d rows, and not one.", n)
	}
	row.Set(rows.Elem().Index(0))
	return nil
}

// Table returns the relation of some values of one of our own types, whose columns are as a Dataset's.
func Table[T any](rows ...T) ast.Relation {
	encoder, err := gotype.NewEncoder(reflect.TypeFor[T]())
	if err != nil {
		panic(err)
	}
	table := inline.New(encoder.Columns)
	for some := range slices.Chunk(rows, vector.BatchSize) {
		batch, err := encoder.Encode(some)
		if err != nil {
			panic(err)
		}
		_ = table.Append(batch) // It never fails.
	}
	return &ast.Rows{Name: "local", Table: table, Partitions: 1}
}

// SQL returns one of our own queries, which calls a relation input and has a ? for each argument.
func SQL(query string, input ast.Relation, args ...ast.Expr) ast.Relation {
	statement, err := parser.ParseWith(sqlerr.Span{Source: query, End: len(query)}, parser.Arguments{Positional: args})
	if err != nil {
		panic(err)
	}
	return &ast.With{CTEs: []*ast.Alias{{Name: "input", Input: input}}, Body: statement.(*ast.Query).Relation}
}
