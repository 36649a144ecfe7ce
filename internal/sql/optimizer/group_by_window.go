package optimizer

import (
	"slices"

	"github.com/virga/virga/internal/function/builtin"
	"github.com/virga/virga/internal/function/datetime"
	"github.com/virga/virga/internal/function/expr"
	"github.com/virga/virga/internal/sql/plan"
)

// groupWindowsByStart groups by the start of a time window, and makes the window of each group afterwards. It is safe
// because all windows of one call are as long. Where windows do not overlap, a row that has a time has exactly one, so no list is needed.
func (o *optimizer) groupWindowsByStart(n plan.Node) plan.Node {
	aggregate, ok := n.(*plan.Aggregate)
	if !ok {
		return n
	}
	unnest, ok := aggregate.Input.(*plan.Unnest)
	if !ok || unnest.Outer {
		return n
	}
	call, ok := unnest.List.(*expr.Call)
	at := slices.IndexFunc(aggregate.Keys, func(key plan.Named) bool { return expr.Same(key.Expr, unnest.Element.Ref()) })
	if !ok || call.Name != "window" || at < 0 {
		return n
	}
	lengths, err := datetime.WindowLengths(call)
	if err != nil {
		return n
	}
	start := plan.Define(o.ids, "start", &expr.Field{Arg: unnest.Element.Ref()})
	grouped := &plan.Aggregate{Input: unnest, Keys: slices.Delete(slices.Clone(aggregate.Keys), at, at+1), Calls: aggregate.Calls}
	isReadElsewhere := plan.Reads(plan.Exprs(grouped)...).Meets(plan.SetOf(unnest.Element, unnest.Position))
	if time := call.Args[0]; lengths[0] == lengths[1] && !isReadElsewhere && !time.Type().IsNested() && !builtin.IsVolatile(time) {
		grouped.Input = plan.Where(unnest.Input, expr.Test(expr.IsNotNull, time))
		start.Expr = &expr.Call{Name: datetime.WindowStart, Args: call.Args, Result: start.Column.Type}
	}
	grouped.Keys = append(grouped.Keys, start)
	items := plan.PassOn(aggregate.Output())
	items[at].Expr = &expr.Call{Name: datetime.WindowFrom, Args: append([]expr.Expr{start.Column.Ref()}, call.Args[1:]...), Result: unnest.Element.Type}
	return &plan.Project{Input: grouped, Items: items}
}
