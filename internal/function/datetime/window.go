package datetime

import (
	"time"

	"github.com/virga/virga/internal/data/calendar"
	"github.com/virga/virga/internal/data/decimal"
	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/data/text"
	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/function"
	"github.com/virga/virga/internal/function/coerce"
	"github.com/virga/virga/internal/function/expr"
)

// maxOverlap is how many sliding windows may hold one row.
const maxOverlap = 10_000

var badDuration = sqlerr.Condition{Name: "CANNOT_PARSE_INTERVAL", SQLState: "22006"}

// These take the arguments of window. One gives the start of the last window that holds a time, and the other the window with a start.
const (
	WindowStart = "window_start"
	WindowFrom  = "window_from"
)

var windowFunctions = []*function.Function{
	{Name: WindowStart, Hidden: true, Total: true, Signature: function.Unwritable, Kernel: windowStarts},
	{Name: WindowFrom, Hidden: true, Total: true, Signature: function.Unwritable, Kernel: windowsFrom},
	{
		Name: "window",
		Doc: "Gives a row once for each window of a duration that holds its time, as a struct of start and end. " +
			"Windows begin at each multiple of a slide, by default the duration, plus an offset. At most 10,000 may overlap.",
		Examples:  examples{{SQL: "window(TIMESTAMP_NTZ '2024-03-05 06:07', '15 minutes')", Want: "{2024-03-05 06:00:00, 2024-03-05 06:15:00}"}},
		Signature: function.Counted(2, 4, windowSignature), Nulls: function.NeverNull,
		Generator: &function.GeneratorRule{Anywhere: true}, Kernel: windows,
	},
	{
		Name: "window_time", Doc: "Returns the last microsecond of a window.",
		Examples: examples{{SQL: "window_time(window(TIMESTAMP_NTZ '2024-03-05 06:07', '1 hour'))", Want: "2024-03-05 06:59:59.999999"}},
		Signature: function.Counted(1, 1, func(args []expr.Expr) (function.Typing, error) {
			t := args[0].Type()
			if !isSpan(t) {
				return function.Typing{}, function.WrongType(args, 0, span(timestamp).SQL())
			}
			return function.Typed(t.Fields[1].Type, t)
		}),
		Expand: func(site function.Site, at sqlerr.Span) (expr.Expr, error) {
			microsecond := &expr.Literal{Value: int64(1), Result: types.Interval(types.Second, types.Second)}
			return &expr.Call{Name: expr.Subtract, Args: []expr.Expr{&expr.Field{Arg: site.Args[0], Index: 1}, microsecond}, Result: site.Result, At: at}, nil
		},
	},
	{
		Name: "session_window", Doc: "As a key of GROUP BY, puts rows in one group until a gap passes without any. It gives a struct of start and end.",
		Examples: examples{{
			SQL:  "session_window.end FROM VALUES ('2024-03-05 06:00'), ('2024-03-05 06:04') AS t(t) GROUP BY session_window(t, '5 minutes')",
			Want: "2024-03-05 06:09:00",
		}},
		Signature: function.Takes(timestamp, types.CalendarInterval).Gives(span(timestamp)),
		Expand: func(function.Site, sqlerr.Span) (expr.Expr, error) {
			return nil, sqlerr.Internal.New("Sessions depend on other rows, so only the analyzer can make them.")
		},
	},
}

func span(t types.Type) types.Type {
	return types.Struct(types.Field{Name: "start", Type: t, Nullable: true}, types.Field{Name: "end", Type: t, Nullable: true})
}

func isSpan(t types.Type) bool { return t.Equal(span(timestamp)) || t.Equal(span(types.TimestampNTZ)) }

func windowSignature(args []expr.Expr) (function.Typing, error) {
	typing := function.Typing{Args: function.TypesOf(args)}
	switch t := args[0].Type(); {
	case isSpan(t):
		typing.Result = types.Array(span(t.Fields[0].Type), false)
	case coerce.Implicit(t, timestamp):
		typing.Args[0] = timestampLike(args[0])
		typing.Result = types.Array(span(typing.Args[0]), false)
	default:
		return typing, function.WrongType(args, 0, timestamp.SQL())
	}
	_, err := newGrid(args[1:])
	return typing, err
}

// grid lays windows on the line of time. All are microseconds.
type grid struct{ duration, slide, offset int64 }

func newGrid(args []expr.Expr) (g grid, err error) {
	lengths := [...]*int64{&g.duration, &g.slide, &g.offset}
	for i, arg := range args {
		if *lengths[i], err = fixedLength(arg); err != nil {
			return g, err
		}
	}
	if len(args) == 1 {
		g.slide = g.duration
	}
	constraint := function.Mismatch("PARAMETER_CONSTRAINT_VIOLATION")
	switch {
	case g.duration <= 0 || g.slide <= 0:
		err = function.Mismatch("VALUE_OUT_OF_RANGE").New("A window's duration and slide must be positive.")
	case g.slide > g.duration:
		err = constraint.New("A window's slide must not be longer than its duration.")
	case g.offset >= g.slide || g.offset <= -g.slide:
		err = constraint.New("A window's offset must be shorter than its slide.")
	case (g.duration-1)/g.slide >= maxOverlap:
		err = sqlerr.Unsupported.New("At most %d windows may overlap.", maxOverlap)
	}
	return g, err
}

// WindowLengths returns the duration, the slide and the offset of a call of window.
func WindowLengths(call *expr.Call) ([3]time.Duration, error) {
	g, err := newGrid(call.Args[1:])
	return [3]time.Duration{time.Duration(g.duration) * time.Microsecond, time.Duration(g.slide) * time.Microsecond, time.Duration(g.offset) * time.Microsecond}, err
}

func fixedLength(arg expr.Expr) (int64, error) {
	if literal, ok := arg.(*expr.Literal); ok && literal.Value != nil && (arg.Type().IsIntegral() || arg.Type().Kind == types.KindDayTimeInterval) {
		return decimal.Unbox(literal.Value).Int64(), nil
	}
	written, _ := function.Literal[string](arg)
	if boxed, ok := text.ParseInterval(written, types.CalendarInterval); ok {
		v := calendar.Unpack(decimal.Unbox(boxed))
		if micros := decimal.Mul64(int64(v.Days), calendar.Day).Add(decimal.FromInt64(v.Micros)); v.Months == 0 && micros.IsInt64() {
			return micros.Int64(), nil
		}
	}
	return 0, badDuration.New("%s is not a constant length of time without months or years, such as '10 minutes'.", arg)
}

func windowStarts(site function.Site) (function.Kernel, error) {
	g, err := newGrid(site.Args[1:])
	return func(args []*vector.Vector, out *vector.Vector) error {
		starts, start := vector.Values[int64](out), g.offset
		for i, t := range vector.Values[int64](args[0]) {
			if uint64(t-start) >= uint64(g.slide) { // Neighbours mostly share a window, which spares a division.
				_, age := calendar.FloorDiv(t-g.offset, g.slide)
				start = t - age
			}
			starts[i] = start
		}
		return nil
	}, err
}

func windowsFrom(site function.Site) (function.Kernel, error) {
	g, err := newGrid(site.Args[1:])
	return func(args []*vector.Vector, out *vector.Vector) error {
		starts, ends := vector.Values[int64](out.Children[0]), vector.Values[int64](out.Children[1])
		for i, start := range vector.Values[int64](args[0]) {
			starts[i], ends[i] = start, start+g.duration
		}
		return nil
	}, err
}

func windows(site function.Site) (function.Kernel, error) {
	g, err := newGrid(site.Args[1:])
	var times function.Spread[int64]
	var starts []int64
	return func(args []*vector.Vector, out *vector.Vector) error {
		starts = starts[:0]
		ranges := vector.Values[vector.Range](out)
		in, back := args[0], int64(0)
		if in.Type.IsNested() { // The time of a window is its last microsecond.
			in, back = in.Children[1], 1
		}
		for row, t := range times.Of(in, out.Len()) {
			first, t := len(starts), t-back
			for _, age := calendar.FloorDiv(t-g.offset, g.slide); uint64(age) < uint64(g.duration) && !args[0].IsNull(row); age += g.slide {
				starts = append(starts, t-age)
			}
			ranges[row] = vector.Range{Start: uint32(first), Len: uint32(len(starts) - first)}
		}
		spans := out.Children[0]
		spans.Reset(len(starts))
		copy(vector.Values[int64](spans.Children[0]), starts)
		ends := vector.Values[int64](spans.Children[1])
		for i, start := range starts {
			ends[i] = start + g.duration
		}
		return nil
	}, err
}
