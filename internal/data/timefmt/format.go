package timefmt

import (
	"time"

	"github.com/virga/virga/internal/data/calendar"
	"github.com/virga/virga/internal/data/text"
)

// moment is what a pattern is filled from.
type moment struct {
	days             int32
	year, month, day int
	clock, instant   int64
	zone             *time.Location // nil for a value without one, whose fields of zones stay empty
}

// AppendTimestamp writes an instant as a zone's clocks show it.
func (p *Pattern) AppendTimestamp(dst []byte, instant int64, zone *time.Location) []byte {
	m := moment{instant: instant, zone: zone}
	m.days, m.clock = calendar.SplitIn(instant, zone)
	m.year, m.month, m.day = calendar.Civil(m.days)
	return p.appendMoment(dst, &m)
}

// AppendTimestampNTZ writes a wall-clock time.
func (p *Pattern) AppendTimestampNTZ(dst []byte, wall int64) []byte {
	return p.AppendTimestamp(dst, wall, nil)
}

// AppendDate writes a date, whose time of day is midnight.
func (p *Pattern) AppendDate(dst []byte, days int32) []byte {
	m := moment{days: days}
	m.year, m.month, m.day = calendar.Civil(days)
	return p.appendMoment(dst, &m)
}

func (p *Pattern) appendMoment(dst []byte, m *moment) []byte {
	if p.layout != nil && m.year >= 0 && m.year <= 9999 {
		return p.layout.write(dst, m)
	}
	return p.appendItems(dst, p.items, m)
}

func (p *Pattern) appendItems(dst []byte, items []item, m *moment) []byte {
	for i := range items {
		switch it := &items[i]; it.letter {
		case 0:
			dst = append(dst, it.literal...)
		case '[':
			dst = p.appendItems(dst, it.section, m)
		case 'y':
			dst = p.appendYear(dst, m.year, it.count)
		case 'S':
			dst = text.AppendPadded(dst, uint64(m.clock%calendar.Second)*1000, 9)[:len(dst)+it.count]
		case 'V', 'z', 'O', 'X', 'x', 'Z':
			dst = it.appendZone(dst, m)
		default:
			dst = it.appendValue(dst, m.field(it.letter))
		}
	}
	return dst
}

func (it *item) appendValue(dst []byte, n int) []byte {
	switch {
	case it.least == 0:
		words, first := it.words()
		return append(dst, words[n-first]...)
	case it.most == 2:
		return text.AppendPair(dst, n)
	}
	return text.AppendPadded(dst, uint64(n), it.least)
}

func (p *Pattern) appendYear(dst []byte, year, count int) []byte {
	if p.hasEra && year < 1 {
		year = 1 - year
	}
	switch size := max(year, -year); {
	case count == 2:
		return text.AppendPair(dst, size%100)
	case year < 0:
		dst, year = append(dst, '-'), size
	case count >= 4 && year >= powersOfTen[count]:
		dst = append(dst, '+')
	}
	return text.AppendPadded(dst, uint64(year), count)
}

var powersOfTen = [...]int{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9}

func (m *moment) field(letter byte) int {
	switch letter {
	case 'M', 'L':
		return m.month
	case 'd':
		return m.day
	case 'm':
		return int(m.clock / calendar.Minute % 60)
	case 's':
		return int(m.clock / calendar.Second % 60)
	case 'G':
		return min(max(m.year, 0), 1)
	case 'Q', 'q':
		return (m.month + 2) / 3
	case 'D':
		return int(int64(m.days) - calendar.Days(m.year, 1, 0))
	case 'E':
		return calendar.Weekday(m.days)
	case 'F':
		return (m.day-1)%7 + 1
	}
	hour := int(m.clock / calendar.Hour)
	switch letter {
	case 'a':
		return hour / 12
	case 'K':
		return hour % 12
	case 'h':
		return (hour+11)%12 + 1
	case 'k':
		return (hour+23)%24 + 1
	}
	return hour
}
