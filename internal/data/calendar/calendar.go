// Package calendar does arithmetic on dates and timestamps of the proleptic Gregorian calendar.
package calendar

// Lengths of time, in microseconds.
const (
	Second int64 = 1_000_000
	Minute       = 60 * Second
	Hour         = 60 * Minute
	Day          = 24 * Hour
)

// The calendar repeats in eras of 400 years. Years are counted from March, which
// puts the leap day last, and from an origin early enough that all are positive.
const (
	daysPerEra  = 146097
	originEras  = 1 << 20
	originToDay = 719468 + originEras*daysPerEra
)

// Days returns a date as days since 1970-01-01.
func Days(year, month, day int) int64 {
	if month <= 2 {
		year, month = year-1, month+12
	}
	y := int64(year) + 400*originEras
	return 365*y + y/4 - y/100 + y/400 + int64((153*(month-3)+2)/5+day-1) - originToDay
}

// Civil is the inverse of Days.
func Civil(days int32) (year, month, day int) {
	quarters := 4*uint64(int64(days)+originToDay) + 3
	century, inCentury := quarters/daysPerEra, quarters%daysPerEra|3
	// Each product holds a quotient above its remainder: by the 1461 days of four years, and by a month's 30.6.
	years := inCentury * 2939745
	months := uint32(years)/(4*2939745)*2141 + 197913
	year = int(int64(100*century+years>>32) - 400*originEras)
	month, day = int(months>>16), int(months&0xffff/2141)+1
	if month > 12 {
		return year + 1, month - 12, day
	}
	return year, month, day
}

// Date is Days for fields that may be invalid or out of a date's range.
func Date(year, month, day int) (days int32, ok bool) {
	if month < 1 || month > 12 || day < 1 || day > 28 && day > MonthLength(year, month) {
		return 0, false
	}
	d := Days(year, month, day)
	return int32(d), d == int64(int32(d))
}

// MonthLength returns the number of days in a month.
func MonthLength(year, month int) int {
	switch {
	case month != 2:
		return 30 + (month+month/8)%2
	case year%4 == 0 && (year%100 != 0 || year%400 == 0):
		return 29
	}
	return 28
}

// Weekday numbers the days of the week from 0, for Monday.
func Weekday(days int32) int {
	_, weekday := FloorDiv(int64(days)+3, 7)
	return int(weekday)
}

// AddMonths moves a date by months, to the month's last day if it is too short.
func AddMonths(days int32, months int64) (int32, bool) {
	year, month, day := Civil(days)
	y, m := FloorDiv(int64(year)*12+int64(month-1)+months, 12)
	year, month = int(y), int(m)+1
	return Date(year, month, min(day, MonthLength(year, month)))
}

// Split parts a wall-clock time into its date and the microseconds since midnight.
func Split(wall int64) (days int32, clock int64) {
	d, clock := FloorDiv(wall, Day)
	return int32(d), clock
}

// Join is the inverse of Split. It reports whether the result is in range.
func Join(days int32, clock int64) (wall int64, ok bool) {
	wall = int64(days)*Day + clock
	whole, _ := FloorDiv(wall, Day)
	carried, _ := FloorDiv(clock, Day)
	return wall, whole == int64(days)+carried
}

// FloorDiv divides by a positive number so that the remainder is never negative.
func FloorDiv(a, b int64) (quotient, remainder int64) {
	quotient, remainder = a/b, a%b
	if remainder < 0 {
		return quotient - 1, remainder + b
	}
	return quotient, remainder
}
