package arithmetic

import (
	"math"
	"time"

	"github.com/virga/virga/internal/data/calendar"
	"github.com/virga/virga/internal/data/decimal"
	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/data/text"
	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/function"
	"github.com/virga/virga/internal/function/cast"
	"github.com/virga/virga/internal/function/coerce"
	"github.com/virga/virga/internal/function/expr"
)

var (
	intervalByZero   = sqlerr.Condition{Name: "INTERVAL_DIVIDED_BY_ZERO", SQLState: "22012"}
	intervalOverflow = sqlerr.Condition{Name: "INTERVAL_ARITHMETIC_OVERFLOW.WITH_SUGGESTION", SQLState: "22015"}
	partOfDay        = sqlerr.Condition{Name: "INVALID_INTERVAL_WITH_MICROSECONDS_ADDITION", SQLState: "22006"}

	wholeDays = types.Interval(types.Day, types.Day)
	dayTime   = types.Interval(types.Day, types.Second)
	yearMonth = types.Interval(types.Year, types.Month)
)

func isInterval(t types.Type) bool { return t.IsANSIInterval() || t.Kind == types.KindCalendarInterval }

func isTemporal(t types.Type) bool { return t.IsDatetime() || isInterval(t) }

func (op operator) temporalSignature(args []expr.Expr) (function.Typing, error) {
	a, b := args[0].Type(), args[1].Type()
	// In a sum, put the point in time first, and in a product the interval.
	swap := op == add && !a.IsDatetime() && (b.IsDatetime() || b.Kind == types.KindString) || op == multiply && !isInterval(a)
	if swap {
		a, b = b, a
	}
	var result types.Type
	switch {
	case op <= subtract:
		a, b, result = op.shiftTypes(a, b)
	case op <= divide && a.Kind == types.KindCalendarInterval && coerce.Implicit(b, types.Double):
		b, result = types.Double, a
	case op <= divide && a.IsANSIInterval() && coerce.Implicit(b, types.Double):
		if b = coerce.AsDecimal(b); b.Kind != types.KindDecimal {
			b = types.Double
		}
		if result = dayTime; a.Kind == types.KindYearMonthInterval {
			result = yearMonth
		}
	case op == quotient && a.IsANSIInterval() && a.Kind == b.Kind:
		result = types.Long
	}
	switch {
	case result.Kind == types.KindNull && (a.IsDatetime() && op <= subtract || a.IsANSIInterval() && (op == multiply || op == divide)):
		return function.Typing{}, function.UnexpectedType.New("The operator does not take the types %q and %q.", args[0].Type().SQL(), args[1].Type().SQL())
	case result.Kind == types.KindNull:
		return function.Typing{}, function.Incompatible(args)
	case swap:
		return function.Typed(result, b, a)
	}
	return function.Typed(result, a, b)
}

// shiftTypes types a sum or a difference. The result is void if there is none.
func (op operator) shiftTypes(a, b types.Type) (left, right, result types.Type) {
	if op == add && a.IsDatetime() && b.Kind == types.KindNull {
		b = dayTime
	}
	common, alike := coerce.Common(a, b)
	switch {
	case alike && isInterval(common):
		return common, common, common
	case alike && op == subtract && common.Kind == types.KindDate:
		return common, common, wholeDays
	case alike && op == subtract:
		return common, common, dayTime
	case a.Kind == types.KindDate && b.IsIntegral() && b.Kind != types.KindLong:
		return a, types.Int, a
	case a.Kind == types.KindDate && b.Kind == types.KindDayTimeInterval && b.To != types.Day:
		return types.Timestamp, b, types.Timestamp
	case a.IsDatetime() && isInterval(b):
		return a, b, a
	case a.Kind == types.KindString && isInterval(b) && b.Kind != types.KindYearMonthInterval:
		return types.Timestamp, b, types.String
	}
	return a, b, types.Null
}

func (op operator) temporalKernel(a, b types.Type) function.Maker {
	switch {
	case a.IsDatetime() && b.IsDatetime():
		return function.PerRow(elapsed)
	case a.IsDatetime():
		return op.shift(0, 1)
	case b.IsDatetime():
		return op.shift(1, 0)
	case a.Kind == types.KindCalendarInterval && op <= subtract:
		return function.PerRow(func(r *function.Row) (decimal.Int128, error) {
			return combineIntervals(r, calendar.Unpack(r.Exact(0)), calendar.Unpack(r.Exact(1)), op.sign())
		})
	case a.IsFloating():
		return op.scaleInterval(1, 0)
	case b.IsFloating():
		return op.scaleInterval(0, 1)
	}
	return function.PerRowExact(op.exact)
}

func (op operator) sign() int64 {
	if op == subtract {
		return -1
	}
	return 1
}

// elapsed subtracts the readings of the clock, as Spark does, whatever happened to the clock between them.
func elapsed(r *function.Row) (int64, error) {
	a, b, unit := r.Exact(0).Int64(), r.Exact(1).Int64(), int64(1)
	switch r.Vectors[0].Type.Kind {
	case types.KindDate:
		unit = calendar.Day
	case types.KindTimestamp:
		a, b = calendar.Wall(a, r.Env.Zone), calendar.Wall(b, r.Env.Zone)
	}
	micros := decimal.Mul64(a, unit).Sub(decimal.Mul64(b, unit))
	if !micros.IsInt64() {
		return 0, subtract.overflow(r)
	}
	return micros.Int64(), nil
}

// shift moves the argument at point by the one at by.
func (op operator) shift(point, by int) function.Maker {
	move := func(r *function.Row) (decimal.Int128, error) {
		months, days, micros := partsOf(r.Exact(by), r.Vectors[by].Type.Kind)
		t, sign := r.Vectors[point].Type, op.sign()
		if t.Kind == types.KindDate && micros != 0 && !r.Env.Legacy {
			return decimal.Int128{}, partOfDay.New("Cannot add %s to a date, because it has a part of a day.", r.SQL(by))
		}
		moved, ok := moveBy(t, r.Exact(point).Int64(), sign*months, sign*days, sign*micros, r.Env.Zone)
		if !ok || !function.Fits(decimal.FromInt64(moved), t) {
			return decimal.Int128{}, op.overflow(r)
		}
		return decimal.FromInt64(moved), nil
	}
	return func(site function.Site) (function.Kernel, error) {
		switch site.Result.Kind {
		case types.KindDate:
			return function.PerRowExact(move)(site)
		case types.KindTimestamp:
			return op.shiftByConstant(point, by, site.Env.Zone).Else(function.PerRowExact(move), site)
		case types.KindTimestampNTZ:
			return op.shiftByConstant(point, by, time.UTC).Else(function.PerRowExact(move), site)
		}
		return function.PerRowText(func(dst []byte, r *function.Row) ([]byte, error) {
			moved, err := move(r)
			return text.AppendTimestamp(dst, calendar.Wall(moved.Int64(), r.Env.Zone)), err
		})(site)
	}
}

// partsOf takes a number of days or an interval apart.
func partsOf(n decimal.Int128, kind types.Kind) (months, days, micros int64) {
	switch kind {
	case types.KindInt:
		return 0, n.Int64(), 0
	case types.KindYearMonthInterval:
		return n.Int64(), 0, 0
	case types.KindDayTimeInterval:
		return 0, n.Int64() / calendar.Day, n.Int64() % calendar.Day
	}
	v := calendar.Unpack(n)
	return int64(v.Months), int64(v.Days), v.Micros
}

// shiftByConstant moves timestamps, and gives up at an overflow.
func (op operator) shiftByConstant(point, by int, zone *time.Location) function.Attempt {
	return func(args []*vector.Vector, out *vector.Vector) bool {
		if !args[by].IsConstant() || !args[point].IsFlat() {
			return false
		}
		months, days, micros := partsOf((&function.Row{Vectors: args}).Exact(by), args[by].Type.Kind)
		moved, sign, ok := vector.Values[int64](out), op.sign(), true
		for i, instant := range vector.Values[int64](args[point]) {
			if moved[i], ok = calendar.Shift(instant, sign*months, sign*days, sign*micros, zone); !ok {
				break
			}
		}
		return ok
	}
}

// moveBy moves a date or a timestamp through the calendar, and then by microseconds.
func moveBy(t types.Type, value, months, days, micros int64, zone *time.Location) (int64, bool) {
	switch t.Kind {
	case types.KindTimestamp:
		return calendar.Shift(value, months, days, micros, zone)
	case types.KindTimestampNTZ:
		return calendar.Shift(value, months, days, micros, time.UTC)
	}
	date, ok := int32(value), true
	if months != 0 {
		date, ok = calendar.AddMonths(date, months)
	}
	carried, _ := calendar.FloorDiv(micros, calendar.Day)
	return int64(date) + days + carried, ok
}

func (op operator) scaleInterval(interval, by int) function.Maker {
	return function.PerRowExact(func(r *function.Row) (decimal.Int128, error) {
		if r.Result.Kind == types.KindCalendarInterval {
			return op.scaleCalendarInterval(r, calendar.Unpack(r.Exact(interval)), r.Double(by))
		}
		length, factor := float64(r.Exact(interval).Int64()), r.Double(by)
		if op == multiply {
			length *= factor
		} else if length /= factor; factor == 0 {
			return decimal.Int128{}, op.byZero(r)
		}
		n := decimal.FromInt64(int64(math.Round(length)))
		if math.IsNaN(length) || math.Abs(length) >= 1<<63 || !function.Fits(n, r.Result) {
			return n, op.overflow(r)
		}
		return n, nil
	})
}

// scaleCalendarInterval drops a part of a month, and turns a part of a day into microseconds.
func (op operator) scaleCalendarInterval(r *function.Row, v calendar.Interval, factor float64) (decimal.Int128, error) {
	scale := func(n int64) float64 { return float64(n) * factor }
	if op == divide {
		if factor == 0 {
			return decimal.Int128{}, op.byZero(r)
		}
		scale = func(n int64) float64 { return float64(n) / factor }
	}
	months := scale(int64(v.Months))
	days, partOfDay := math.Modf(scale(int64(v.Days)))
	if !(max(math.Abs(months), math.Abs(days)) <= math.MaxInt32) {
		return decimal.Int128{}, op.overflow(r)
	}
	micros := cast.Saturate(math.Floor(scale(v.Micros) + partOfDay*float64(calendar.Day) + 0.5))
	return calendar.Interval{Months: int32(months), Days: int32(days), Micros: micros}.Pack(), nil
}

func combineIntervals(r *function.Row, a, b calendar.Interval, sign int64) (decimal.Int128, error) {
	months, days := int64(a.Months)+sign*int64(b.Months), int64(a.Days)+sign*int64(b.Days)
	micros := decimal.FromInt64(a.Micros).Add(decimal.Mul64(sign, b.Micros))
	sum := calendar.Interval{Months: int32(months), Days: int32(days), Micros: micros.Int64()}
	if !wraps(r.Site) && (int64(sum.Months) != months || int64(sum.Days) != days || !micros.IsInt64()) {
		return decimal.Int128{}, function.Overflow.New("The result overflows INTERVAL.")
	}
	return sum.Pack(), nil
}
