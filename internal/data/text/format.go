// Package text writes and reads values in Spark's text forms.
package text

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/virga/virga/internal/data/calendar"
	"github.com/virga/virga/internal/data/decimal"
	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/variant"
	"github.com/virga/virga/internal/data/vector"
)

// Append writes a row's value as CAST(x AS STRING) does. A NULL at the top level is "NULL".
func Append(dst []byte, v *vector.Vector, row int, zone *time.Location) []byte {
	if v.IsNull(row) {
		return append(dst, "NULL"...)
	}
	t := v.Type
	v, row = v.Locate(row)
	if t.UDT != types.NoUDT {
		return appendUDT(dst, v, row)
	}
	switch t.Kind {
	case types.KindBoolean:
		return strconv.AppendBool(dst, vector.Values[bool](v)[row])
	case types.KindFloat:
		return AppendFloat(dst, float64(vector.Values[float32](v)[row]), 32)
	case types.KindDouble:
		return AppendFloat(dst, vector.Values[float64](v)[row], 64)
	case types.KindString, types.KindBinary:
		return append(dst, vector.Values[vector.View](v)[row].Bytes()...)
	case types.KindVariant:
		return AppendVariant(dst, variant.Open(vector.Values[vector.View](v)[row].Bytes()), zone)
	case types.KindArray, types.KindMap, types.KindStruct:
		return appendNested(dst, v, row, zone)
	}
	n := integerAt(v, row)
	switch t.Kind {
	case types.KindDecimal:
		return n.Append(dst, int(t.Scale))
	case types.KindDate:
		return AppendDate(dst, int32(n.Int64()))
	case types.KindTimestamp:
		days, clock := calendar.SplitIn(n.Int64(), zone)
		return appendDatetime(dst, days, clock)
	case types.KindTimestampNTZ:
		return AppendTimestamp(dst, n.Int64())
	case types.KindTime:
		return appendClock(dst, time.Duration(n.Int64()).Microseconds())
	case types.KindYearMonthInterval, types.KindDayTimeInterval:
		return appendInterval(dst, n.Int64(), t)
	case types.KindCalendarInterval:
		return appendCalendarInterval(dst, calendar.Unpack(n))
	}
	return strconv.AppendInt(dst, n.Int64(), 10)
}

func integerAt(v *vector.Vector, row int) decimal.Int128 {
	switch v.Type.Layout() {
	case types.LayoutInt8:
		return decimal.FromInt64(int64(vector.Values[int8](v)[row]))
	case types.LayoutInt16:
		return decimal.FromInt64(int64(vector.Values[int16](v)[row]))
	case types.LayoutInt32:
		return decimal.FromInt64(int64(vector.Values[int32](v)[row]))
	case types.LayoutInt64:
		return decimal.FromInt64(vector.Values[int64](v)[row])
	}
	return vector.Values[decimal.Int128](v)[row]
}

func appendNested(dst []byte, v *vector.Vector, row int, zone *time.Location) []byte {
	member := func(separator string, v *vector.Vector, row int) {
		if dst = append(dst, separator...); v.IsNull(row) {
			dst = append(dst, "null"...)
		} else {
			dst = Append(dst, v, row, zone)
		}
	}
	brackets, separator := "{}", ""
	if v.Type.Kind == types.KindArray {
		brackets = "[]"
	}
	dst = append(dst, brackets[0])
	if v.Type.Kind == types.KindStruct {
		for _, field := range v.Children {
			member(separator, field, row)
			separator = ", "
		}
		return append(dst, brackets[1])
	}
	r, elements := vector.Values[vector.Range](v)[row], v.Children[0]
	for i := int(r.Start); i < int(r.Start+r.Len); i++ {
		if v.Type.Kind == types.KindArray {
			member(separator, elements, i)
		} else {
			member(separator, elements.Children[0], i)
			member(" -> ", elements.Children[1], i)
		}
		separator = ", "
	}
	return append(dst, brackets[1])
}

// Format is Append for a boxed value.
func Format(t types.Type, boxed any, zone *time.Location) string {
	return string(Append(nil, vector.Of(t, boxed), 0, zone))
}

// SQLLiteral writes a boxed value as SQL, the way that error messages quote it.
func SQLLiteral(t types.Type, boxed any, zone *time.Location) string {
	s := Format(t, boxed, zone)
	if boxed == nil {
		return s
	}
	switch t.Kind {
	case types.KindString:
		return "'" + strings.ReplaceAll(strings.ReplaceAll(s, "\\", "\\\\"), "'", "\\'") + "'"
	case types.KindBinary:
		return fmt.Sprintf("X'%X'", s)
	case types.KindDate, types.KindTimestamp, types.KindTimestampNTZ, types.KindCalendarInterval:
		return t.SQL() + " '" + s + "'"
	case types.KindTime:
		return "TIME '" + s + "'"
	case types.KindByte:
		return s + "Y"
	case types.KindShort:
		return s + "S"
	case types.KindLong:
		return s + "L"
	case types.KindDecimal:
		return s + "BD"
	case types.KindDouble:
		if f := boxed.(float64); !math.IsNaN(f) && !math.IsInf(f, 0) {
			return s + "D"
		}
	}
	return s
}

// AppendFloat writes a number of 32 or 64 bits as Java does: 1.0, 0.001, 1.0E7, NaN, Infinity.
func AppendFloat(dst []byte, f float64, bits int) []byte {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return append(dst, "NaN"...)
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case size == 0 || size >= 1e-3 && size < 1e7:
		dst = strconv.AppendFloat(dst, f, 'f', -1, bits)
		if f == math.Trunc(f) {
			dst = append(dst, ".0"...)
		}
		return dst
	}
	var buffer [32]byte
	s := strconv.AppendFloat(buffer[:0], f, 'e', -1, bits)
	if bytes.IndexByte(s, '.') < 0 {
		s = strconv.AppendFloat(buffer[:0], f, 'e', 1, bits)
	}
	e := bytes.IndexByte(s, 'e')
	exponent, _ := strconv.Atoi(string(s[e+1:]))
	return strconv.AppendInt(append(append(dst, s[:e]...), 'E'), int64(exponent), 10)
}

// AppendDate writes a date as 2020-01-31.
func AppendDate(dst []byte, days int32) []byte {
	year, month, day := calendar.Civil(days)
	switch {
	case year < 0:
		dst = AppendPadded(append(dst, '-'), uint64(-year), 4)
	case year > 9999:
		dst = AppendPadded(append(dst, '+'), uint64(year), 4)
	default:
		dst = AppendPair(AppendPair(dst, year/100), year%100)
	}
	return AppendPair(append(AppendPair(append(dst, '-'), month), '-'), day)
}

// AppendPair writes a number from 0 to 99 in two digits.
func AppendPair(dst []byte, n int) []byte { return append(dst, '0'+byte(n)/10, '0'+byte(n)%10) }

// AppendTimestamp writes a wall-clock time as 2020-01-31 12:00:00.5.
func AppendTimestamp(dst []byte, wall int64) []byte {
	days, clock := calendar.Split(wall)
	return appendDatetime(dst, days, clock)
}

func appendDatetime(dst []byte, days int32, clock int64) []byte {
	return appendClock(append(AppendDate(dst, days), ' '), clock)
}

func appendClock(dst []byte, clock int64) []byte {
	dst = AppendPadded(dst, uint64(clock/calendar.Hour), 2)
	dst = AppendPair(append(dst, ':'), int(clock/calendar.Minute%60))
	dst = AppendPair(append(dst, ':'), int(clock/calendar.Second%60))
	return appendFraction(dst, uint64(clock%calendar.Second))
}

// AppendPadded writes a number with leading zeros, in at least width digits.
func AppendPadded(dst []byte, n uint64, width int) []byte {
	for rest := n; width > 1; width-- {
		if rest /= 10; rest == 0 {
			dst = append(dst, '0')
		}
	}
	return strconv.AppendUint(dst, n, 10)
}

func appendFraction(dst []byte, micros uint64) []byte {
	if micros == 0 {
		return dst
	}
	return bytes.TrimRight(AppendPadded(append(dst, '.'), micros, 6), "0")
}
