package ast

import (
	"github.com/virga/virga/internal/data/types"
)

// Apply returns a call.
func Apply(name string, args ...Expr) *Call { return &Call{Name: name, Args: args} }

// RowPlace returns a number by which rows keep their order.
func RowPlace() *Call { return &Call{Name: "monotonically_increasing_id", IsHelper: true} }

// Text returns a string literal.
func Text(value string) *Literal { return &Literal{Value: value, Type: types.String} }

// Number returns an int, bigint or double literal.
func Number[T int32 | int64 | float64](value T) *Literal {
	switch any(value).(type) {
	case int32:
		return &Literal{Value: value, Type: types.Int}
	case int64:
		return &Literal{Value: value, Type: types.Long}
	}
	return &Literal{Value: value, Type: types.Double}
}

// Column returns a name of one part.
func Column(name string) *Name { return &Name{Parts: []string{name}} }

// Named returns e AS name.
func Named(e Expr, name string) *As { return &As{Arg: e, Name: name} }

// Project returns SELECT items FROM input.
func Project(input Relation, items ...Expr) *Select { return &Select{From: input, Items: items} }

// Grouped returns SELECT items FROM input GROUP BY keys. Without keys it has one row.
func Grouped(input Relation, keys []Expr, items ...Expr) *Select {
	return &Select{From: input, Items: items, GroupBy: &GroupBy{Terms: []Grouping{{Exprs: keys}}}}
}

// Ascending returns the sort keys that ORDER BY makes of plain expressions.
func Ascending(exprs ...Expr) []SortKey {
	keys := make([]SortKey, len(exprs))
	for i, e := range exprs {
		keys[i] = SortKey{Expr: e, NullsFirst: true}
	}
	return keys
}

// Unnamed returns e without any alias.
func Unnamed(e Expr) Expr {
	if as, ok := e.(*As); ok {
		return Unnamed(as.Arg)
	}
	return e
}

// HashPartitioned deals rows out as Spark does: by the hash of keys, or in turn
// if there are none. A count of 0 leaves it open, and then there is one partition.
func HashPartitioned(input Relation, count int, keys []Expr) *Repartition {
	spread := RowPlace()
	if len(keys) > 0 {
		spread = Apply("hash", keys...)
	}
	return PartitionedBy(input, count, spread)
}

// PartitionedBy puts each row in the partition of a number, modulo count.
func PartitionedBy(input Relation, count int, number Expr) *Repartition {
	count = max(count, 1)
	return &Repartition{Input: input, Count: count, Partition: &Cast{Arg: Apply("pmod", number, Number(int32(count))), To: types.Int}}
}

// RangePartitioned cuts the sorted rows into about equal parts, and keeps equal ones together.
func RangePartitioned(input Relation, count int, keys []SortKey) *Repartition {
	rank, rows := Apply("rank"), Apply("count", &Star{})
	rank.Over, rows.Over = &Window{OrderBy: keys}, &Window{}
	return PartitionedBy(input, count, Apply("div", Apply("*", Apply("-", rank, Number(int64(1))), Number(int64(count))), rows))
}
