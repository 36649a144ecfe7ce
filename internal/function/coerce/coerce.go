// Package coerce holds Spark's rules for bringing values of different types together. They are those of ANSI mode, unless named legacy.
package coerce

import (
	"slices"
	"strings"

	"github.com/virga/virga/internal/data/decimal"
	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/function/expr"
)

// To returns e, or a cast of it if it has another type than t.
func To(e expr.Expr, t types.Type) expr.Expr {
	if e.Type().Equal(t) {
		return e
	}
	if literal, ok := e.(*expr.Literal); ok && literal.Value == nil {
		return expr.Null(t)
	}
	if lambda, ok := e.(*expr.Lambda); ok {
		return lambda.WithChildren([]expr.Expr{To(lambda.Body, t)})
	}
	return &expr.Cast{Arg: e, To: t}
}

// Common returns the narrowest type that all of ts widen to.
func Common(ts ...types.Type) (types.Type, bool) { return widest(ts, wider) }

type widener func(a, b types.Type) (types.Type, bool)

func widest(ts []types.Type, wider widener) (types.Type, bool) {
	common := types.Null
	for _, t := range ts {
		var ok bool
		if common, ok = wider(common, t); !ok {
			return types.Null, false
		}
	}
	return common, true
}

func wider(a, b types.Type) (types.Type, bool) {
	if a.Kind > b.Kind {
		a, b = b, a
	}
	switch {
	case a.Kind == types.KindNull:
		return b, true
	case a.IsNested():
		return widerNested(a, b, wider)
	case a.Equal(b):
		return a, true
	case a.IsNumeric() && b.IsIntegral():
		return b, true
	case a.IsNumeric() && b.Kind == types.KindDecimal:
		return widerDecimal(AsDecimal(a), b), true
	case a.IsIntegral() && b.Kind == types.KindString:
		return types.Long, true
	case a.IsNumeric() && (b.IsFloating() || b.Kind == types.KindString):
		return types.Double, true
	case a.Kind == types.KindBoolean && b.Kind == types.KindString:
		return a, true
	case a.Kind == types.KindString && (b.Kind == types.KindBinary || b.IsDatetime()):
		return b, true
	case a.Kind == types.KindDate && b.IsDatetime():
		return b, true
	case a.IsDatetime() && b.IsDatetime():
		return types.Timestamp, true
	case a.IsANSIInterval() && a.Kind == b.Kind:
		return types.Interval(min(a.From, b.From), max(a.To, b.To)), true
	}
	return types.Null, false
}

// widerDecimal gives up digits of the fraction where 38 do not hold both types.
func widerDecimal(a, b types.Type) types.Type {
	whole := int(max(a.Precision-a.Scale, b.Precision-b.Scale))
	scale := min(int(max(a.Scale, b.Scale)), types.MaxPrecision-whole)
	return types.Decimal(whole+scale, scale)
}

func widerNested(a, b types.Type, wider widener) (types.Type, bool) {
	if a.Kind != b.Kind || a.UDT != b.UDT || len(a.Fields) != len(b.Fields) {
		return types.Null, false
	}
	fields := slices.Clone(a.Fields)
	for i, other := range b.Fields {
		t, ok := wider(fields[i].Type, other.Type)
		if !ok || !strings.EqualFold(fields[i].Name, other.Name) {
			return types.Null, false
		}
		fields[i].Type, fields[i].Nullable = t, fields[i].Nullable || other.Nullable
	}
	return types.Type{Kind: a.Kind, UDT: a.UDT, Fields: fields}, true
}

// AsDecimal returns the decimal type that holds an integer type. It returns other types as they are.
func AsDecimal(t types.Type) types.Type {
	if !t.IsIntegral() {
		return t
	}
	return types.Decimal([...]int{3, 5, 10, 20}[t.Kind-types.KindByte], 0)
}

// DecimalOperand is AsDecimal for what meets a decimal in an operator, where an integer literal takes only the digits that it has.
func DecimalOperand(e expr.Expr) types.Type {
	if literal, ok := e.(*expr.Literal); ok && literal.Value != nil && e.Type().IsIntegral() && e.Type().Kind != types.KindByte {
		return types.Decimal(decimal.Unbox(literal.Value).Digits(), 0)
	}
	return AsDecimal(e.Type())
}

// Implicit reports whether a function that wants the type to accepts an argument of the type from.
func Implicit(from, to types.Type) bool {
	switch {
	case from.Kind == types.KindNull || from.Equal(to):
		return true
	case from.IsNested() || to.IsNested():
		return sameShape(from, to, Implicit)
	case from.Kind == types.KindString:
		return to.Kind != types.KindCalendarInterval && to.Kind != types.KindTime
	case to.Kind == types.KindString:
		return from.Kind != types.KindCalendarInterval
	}
	return from.IsNumeric() && to.IsNumeric() || from.IsDatetime() && to.IsDatetime() || from.Kind == to.Kind
}

// CanCast reports whether CAST accepts the two types.
func CanCast(from, to types.Type) bool {
	exact := func(t types.Type) bool { return t.IsIntegral() || t.Kind == types.KindDecimal }
	switch {
	case from.Kind == types.KindNull || to.Kind == types.KindString:
		return true
	case from.Kind == types.KindVariant:
		return FitsVariant(to, true)
	case to.Kind == types.KindVariant:
		return FitsVariant(from, false)
	case from.IsNested() || to.IsNested():
		return sameShape(from, to, CanCast)
	case from.Kind == types.KindString:
		return to.Kind != types.KindNull && to.Kind != types.KindTime
	case from.IsNumeric():
		return to.IsNumeric() || to.Kind == types.KindBoolean || to.Kind == types.KindTimestamp || exact(from) && to.IsANSIInterval()
	case to.IsNumeric():
		return from.Kind == types.KindBoolean || from.Kind == types.KindTimestamp || (from.IsANSIInterval() || from.Kind == types.KindTime) && exact(to)
	}
	return from.Kind == to.Kind || from.IsDatetime() && to.IsDatetime()
}

// IsLossless reports whether a cast keeps every value exactly, and so never fails.
func IsLossless(from, to types.Type) bool {
	switch {
	case from.Kind == types.KindNull || from.Equal(to):
		return true
	case from.IsNested():
		return sameShape(from, to, IsLossless)
	case from.IsIntegral() && to.IsIntegral(), from.IsFloating() && to.IsFloating():
		return from.Kind < to.Kind
	case to.Kind == types.KindDecimal:
		from = AsDecimal(from)
		return from.Kind == types.KindDecimal && from.Scale <= to.Scale && from.Precision-from.Scale <= to.Precision-to.Scale
	case from.IsANSIInterval():
		return from.Kind == to.Kind && from.To <= to.To
	}
	return from.IsIntegral() && from.Kind != types.KindLong && to.Kind == types.KindDouble
}

func sameShape(from, to types.Type, converts func(from, to types.Type) bool) bool {
	return from.Kind == to.Kind && (to.UDT == types.NoUDT || from.UDT == to.UDT) &&
		slices.EqualFunc(from.Fields, to.Fields, func(a, b types.Field) bool { return converts(a.Type, b.Type) })
}
