package calendar

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"
)

func TestDatesAgreeWithPackageTime(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	dates := []int32{math.MinInt32, math.MaxInt32}
	for range 20000 {
		dates = append(dates, int32(r.Uint32())>>r.IntN(20))
	}
	for days := range int32(daysPerEra) {
		dates = append(dates, days)
	}
	for _, days := range dates {
		want := time.Unix(int64(days)*86400, 0).UTC()
		year, month, day := Civil(days)
		if year != want.Year() || month != int(want.Month()) || day != want.Day() || (Weekday(days)+1)%7 != int(want.Weekday()) {
			t.Fatalf("day %d is %d-%d-%d, weekday %d; want %s", days, year, month, day, Weekday(days), want)
		}
		if got, ok := Date(year, month, day); !ok || got != days {
			t.Fatalf("Date(%d, %d, %d) = %d, %t; want %d", year, month, day, got, ok, days)
		}
		if last := want.AddDate(0, 1, -day).Day(); MonthLength(year, month) != last {
			t.Fatalf("MonthLength(%d, %d) = %d, want %d", year, month, MonthLength(year, month), last)
		}
	}
}

func TestUTCAgreesWithAZoneThatIsLookedUp(t *testing.T) {
	r, lookedUp := rand.New(rand.NewPCG(1, 2)), time.FixedZone("", 0)
	instants := []int64{math.MinInt64, math.MaxInt64, 0, -1}
	for range 20000 {
		instants = append(instants, int64(r.Uint64())>>r.IntN(30))
	}
	for _, instant := range instants {
		var results [2][5]any
		for i, zone := range []*time.Location{time.UTC, lookedUp} {
			days, clock := SplitIn(instant, zone)
			next, ok := JoinIn(days+1, clock, zone)
			results[i] = [...]any{days, clock, next, ok, Instant(instant, zone)}
		}
		if results[0] != results[1] {
			t.Fatalf("%d gives %v in UTC, want %v", instant, results[0], results[1])
		}
	}
}
