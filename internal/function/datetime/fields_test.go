package datetime

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"
)

func TestWeeksAgreeWithPackageTime(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	dates := []int32{math.MinInt32, math.MaxInt32}
	for range 50000 {
		dates = append(dates, int32(random.Uint32())>>random.IntN(20))
	}
	for _, days := range dates {
		want := time.Unix(int64(days)*86400, 0).UTC()
		wantYear, wantWeek := want.ISOWeek()
		if year, week := isoWeek(days); year != wantYear || week != wantWeek || dayOfYear.of(days, 0) != want.YearDay() {
			t.Fatalf("%s is day %d, in week %d of %d", want, dayOfYear.of(days, 0), week, year)
		}
	}
}
