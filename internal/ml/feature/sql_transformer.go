package feature

import (
	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/ml"
	"github.com/virga/virga/internal/sql/ast"
	"github.com/virga/virga/internal/sql/parser"
)

var statement = ml.Param[string]{Name: "statement", Required: true}

func sqlTransformer() *ml.Class { return transformer("SQLTransformer", runQuery, statement) }

func runQuery(p ml.Params, rows *ml.Frame) error {
	parsed, err := parser.ParseWith(sqlerr.Span{Source: statement.In(p), End: len(statement.In(p))}, parser.Arguments{})
	if err != nil {
		return err
	}
	query, ok := parsed.(*ast.Query)
	if !ok {
		return ml.InvalidParam.New("The `statement` of %s must be a query.", rows.Owner)
	}
	rows.Become(&ast.With{CTEs: []*ast.Alias{{Name: "__THIS__", Input: rows.Input}}, Body: query.Relation})
	return nil
}
