// Package partial splits any aggregate function in three, so that its state can be a value that a stream keeps between batches.
//
// Checkpoints hold these values. So an accumulator's StateTypes, and what they mean, are a stored format.
package partial

import (
	"fmt"
	"slices"

	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/function"
	"github.com/virga/virga/internal/function/expr"
	"github.com/virga/virga/internal/memory"
)

// The functions. Their arguments are those that Args returns, and then the aggregate's own or a state.
const (
	Start  = "state_of"        // aggregates rows to a state
	Merge  = "merged_state"    // aggregates states to a state
	Finish = "result_of_state" // is scalar
)

// Lookup finds the function that is split.
type Lookup func(name string) (*function.Function, bool)

// Functions returns this family.
func Functions(lookup Lookup) []*function.Function {
	aggregate := func(name string) *function.Function {
		return &function.Function{Name: name, Hidden: true, Nulls: function.MaybeNull, Signature: function.Unwritable,
			Accumulator: func(site function.Site, account *memory.Account) function.Accumulator {
				inner, described := lookup.open(site, account)
				return stateful{inner, described, name == Merge}
			},
		}
	}
	return []*function.Function{
		aggregate(Start), aggregate(Merge),
		{Name: Finish, Hidden: true, Nulls: function.MaybeNull, Signature: function.Unwritable, Kernel: lookup.finish},
	}
}

// Args returns literals that describe a call: its name, which of its arguments are literals, a NULL of its result's type,
// and then each literal, or a NULL of the argument's type.
func Args(name string, args []expr.Expr, result types.Type) []expr.Expr {
	described, kinds := make([]expr.Expr, len(args)), make([]byte, len(args))
	for i, arg := range args {
		if described[i], kinds[i] = arg, literalKind; !isLiteral(arg) {
			described[i], kinds[i] = expr.Null(arg.Type()), columnKind
		}
	}
	text := func(text string) expr.Expr { return &expr.Literal{Value: text, Result: types.String} }
	return append([]expr.Expr{text(name), text(string(kinds)), expr.Null(result)}, described...)
}

const literalKind, columnKind = 'l', 'c'

func isLiteral(e expr.Expr) bool {
	_, ok := e.(*expr.Literal)
	return ok
}

// open returns the accumulator that a site's first arguments describe, and how many those are.
func (lookup Lookup) open(site function.Site, account *memory.Account) (_ function.Accumulator, described int) {
	const fixed = 3
	name, _ := function.Literal[string](site.Args[0])
	kinds, _ := function.Literal[string](site.Args[1])
	inner := function.Site{Args: slices.Clone(site.Args[fixed:][:len(kinds)]), Result: site.Args[2].Type(), Env: site.Env}
	for i, kind := range kinds {
		if kind == columnKind {
			inner.Args[i] = expr.Column{Type: inner.Args[i].Type(), Nullable: true}.Ref()
		}
	}
	f, _ := lookup(name)
	return f.Accumulator(inner, account), fixed + len(kinds)
}

// StateType returns the type of the state of the call that some Args describe.
func (lookup Lookup) StateType(described []expr.Expr, env function.Env) types.Type {
	inner, _ := lookup.open(function.Site{Args: described, Env: env}, nil)
	defer inner.Release()
	var fields []types.Field
	for i, t := range inner.StateTypes() {
		fields = append(fields, types.Field{Name: fmt.Sprint("_", i), Type: t, Nullable: true})
	}
	return types.Struct(fields...)
}

// stateful is an accumulator whose result is its state.
type stateful struct {
	function.Accumulator
	described   int
	takesStates bool
}

func (s stateful) Update(groups []uint32, args []*vector.Vector) error {
	if args = args[s.described:]; s.takesStates {
		return s.Merge(groups, args[0].Children)
	}
	return s.Accumulator.Update(groups, args)
}

func (s stateful) Result(first int, out *vector.Vector) error { return s.State(first, out.Children) }

func (lookup Lookup) finish(site function.Site) (function.Kernel, error) {
	inner, described := lookup.open(site, nil)
	var flattener vector.Flattener
	result := vector.New(site.Result)
	return func(args []*vector.Vector, out *vector.Vector) error {
		rows := vector.AllRows(out.Len())
		inner.Resize(0)
		inner.Resize(len(rows))
		result.Reset(len(rows))
		err := inner.Merge(rows, flattener.Flatten(args[described:])[0].Children)
		if err == nil {
			err = inner.Result(0, result)
		}
		out.Reset(0)
		out.Append(result)
		return err
	}, nil
}
