package optimizer

import (
	"slices"

	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/function/expr"
	"github.com/virga/virga/internal/sql/plan"
)

// groupByFields groups by a struct's fields and by whether it is NULL, which hash far quicker, and makes each group's struct
// afterwards. It is safe because two structs are one key exactly when both are NULL, or neither is and all their fields are.
func (o *optimizer) groupByFields(n plan.Node) plan.Node {
	aggregate, ok := n.(*plan.Aggregate)
	if !ok || !slices.ContainsFunc(aggregate.Keys, func(key plan.Named) bool { return hasFields(key.Expr) }) {
		return n
	}
	grouped, items := &plan.Aggregate{Input: aggregate.Input, Calls: aggregate.Calls}, plan.PassOn(aggregate.Output())
	var split func(e expr.Expr) expr.Expr
	split = func(e expr.Expr) expr.Expr {
		if !hasFields(e) {
			grouped.Keys = append(grouped.Keys, plan.Define(o.ids, "field", e))
			return grouped.Keys[len(grouped.Keys)-1].Column.Ref()
		}
		whole := &expr.Call{Name: "named_struct", Result: e.Type()}
		for i, field := range e.Type().Fields {
			whole.Args = append(whole.Args, &expr.Literal{Value: field.Name, Result: types.String}, split(&expr.Field{Arg: e, Index: i}))
		}
		return &expr.Case{Branches: []expr.Branch{{When: split(expr.Test(expr.IsNotNull, e)), Then: whole}}, Else: expr.Null(e.Type())}
	}
	for i, key := range aggregate.Keys {
		if hasFields(key.Expr) {
			items[i].Expr = split(key.Expr)
		} else {
			grouped.Keys = append(grouped.Keys, key)
		}
	}
	return &plan.Project{Input: grouped, Items: items}
}

// hasFields reports whether e is a struct of a few fields, which costs nothing to read again.
func hasFields(e expr.Expr) bool {
	const mostFields = 16
	t := e.Type()
	return t.Kind == types.KindStruct && len(t.Fields) > 0 && len(t.Fields) <= mostFields && isColumnOrField(e)
}

func isColumnOrField(e expr.Expr) bool {
	if field, ok := e.(*expr.Field); ok {
		return isColumnOrField(field.Arg)
	}
	_, isColumn := e.(*expr.Ref)
	return isColumn
}
