package datetime

import (
	"strings"
	"time"

	"github.com/virga/virga/internal/data/calendar"
	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/function"
)

var truncations = []*function.Function{
	{
		Name: "trunc", Doc: "Returns the first day of a date's year, quarter, month or week; NULL for another unit.",
		Examples:  examples{{SQL: "trunc('2024-05-17', 'quarter')", Want: "2024-04-01"}},
		Signature: function.Takes(date, types.String).Gives(date), Nulls: function.StrictOrNull, Total: true,
		Kernel: byUnit(1, func(r *function.Row, unit string) (int32, error) { return firstDay(int32(r.Int(0)), unit) }),
	},
	{
		Name: "date_trunc", Doc: "Returns the start of a timestamp's year, month, day, hour or other unit; NULL for an unknown one.",
		Examples:  examples{{SQL: "date_trunc('week', '2024-05-17 10:20')", Want: "2024-05-13 00:00:00"}},
		Signature: function.Takes(types.String, types.Timestamp).Gives(types.Timestamp), Nulls: function.StrictOrNull, Total: true,
		Kernel: truncateInstants,
	},
}

// byUnit makes a kernel from code that takes one argument as a unit in upper case.
func byUnit[R any](arg int, compute func(r *function.Row, unit string) (R, error)) function.Maker {
	return func(site function.Site) (function.Kernel, error) {
		var units function.Cache[string]
		return function.PerRow(func(r *function.Row) (R, error) {
			unit, _ := units.Get(r.Text(arg), func(s string) (string, error) { return strings.ToUpper(s), nil })
			return compute(r, unit)
		})(site)
	}
}

func firstDay(days int32, unit string) (int32, error) {
	y, m, _ := calendar.Civil(days)
	switch unit {
	case "YEAR", "YYYY", "YY":
		m = 1
	case "QUARTER":
		m -= (m - 1) % 3
	case "MONTH", "MM", "MON":
	case "WEEK":
		return days - int32(calendar.Weekday(days)), nil
	default:
		return 0, function.ErrNull
	}
	return int32(calendar.Days(y, m, 1)), nil
}

var clockUnits = map[string]int64{
	"MICROSECOND": 1, "MILLISECOND": 1000, "SECOND": calendar.Second, "MINUTE": calendar.Minute, "HOUR": calendar.Hour,
	"DAY": calendar.Day, "DD": calendar.Day,
}

// truncateInstants looks a constant unit of the clock up once.
func truncateInstants(site function.Site) (function.Kernel, error) {
	unit, _ := function.Literal[string](site.Args[0])
	size, ok := clockUnits[strings.ToUpper(unit)]
	if !ok {
		return byUnit(0, truncateInstant)(site)
	}
	return function.Binary(func(_ []vector.View, in, out []int64) {
		for i, instant := range in {
			out[i] = truncateClock(instant, size, site.Env.Zone)
		}
	})(site)
}

func truncateClock(instant, size int64, zone *time.Location) int64 {
	wall := instant + calendar.Offset(instant, zone)
	_, excess := calendar.FloorDiv(wall, size)
	return calendar.InstantNear(wall-excess, instant, zone)
}

func truncateInstant(r *function.Row, unit string) (int64, error) {
	if size, ok := clockUnits[unit]; ok {
		return truncateClock(r.Long(1), size, r.Env.Zone), nil
	}
	days, _ := calendar.Split(wallOf(r, 1))
	days, err := firstDay(days, unit)
	return calendar.Instant(int64(days)*calendar.Day, r.Env.Zone), err
}
