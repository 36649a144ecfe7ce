package optimizer

import (
	"slices"

	"github.com/virga/virga/internal/function/expr"
	"github.com/virga/virga/internal/sql/plan"
	"github.com/virga/virga/internal/sql/property"
)

// mostDistinctScans bounds how often splitDistincts reads a table.
const mostDistinctScans = 8

// splitDistincts gives the distinct calls of each argument an aggregate and a scan of their own, and joins the results. One
// aggregate would copy each row for each argument. It is safe because the scan is repeatable, so all have the same groups, once each.
func (o *optimizer) splitDistincts(n plan.Node) plan.Node {
	aggregate, ok := n.(*plan.Aggregate)
	if !ok || !isPlainScan(aggregate.Input) || !property.Repeatable(aggregate) {
		return n
	}
	var parts [][]plan.AggregateCall
	for _, call := range aggregate.Calls {
		at := slices.IndexFunc(parts, func(part []plan.AggregateCall) bool {
			return part[0].Distinct == call.Distinct && (!call.Distinct || slices.EqualFunc(part[0].Args, call.Args, expr.Same))
		})
		if at < 0 {
			at, parts = len(parts), append(parts, nil)
		}
		parts[at] = append(parts[at], call)
	}
	distinct := len(slices.DeleteFunc(slices.Clone(parts), func(part []plan.AggregateCall) bool { return !part[0].Distinct }))
	if distinct < 2 || len(parts) > mostDistinctScans {
		return n
	}
	var joined plan.Node = &plan.Aggregate{Input: aggregate.Input, Keys: aggregate.Keys, Calls: parts[0]}
	items := plan.PassOn(joined.Output())
	for _, calls := range parts[1:] {
		part := plan.Copy(&plan.Aggregate{Input: aggregate.Input, Keys: aggregate.Keys, Calls: calls}, o.ids)
		join, columns := &plan.Join{Left: joined, Right: part}, part.Output()
		for i, key := range aggregate.Keys {
			join.Condition = expr.AllOf(append(expr.Conjuncts(join.Condition), expr.Test(expr.NullSafeEqual, key.Column.Ref(), columns[i].Ref()))...)
		}
		for i, call := range calls {
			items = append(items, plan.Named{Column: call.Column, Expr: columns[len(aggregate.Keys)+i].Ref()})
		}
		joined = join
	}
	return &plan.Project{Input: joined, Items: items}
}
