package timefmt

import (
	"strings"
	"time"
	"unsafe"

	"github.com/virga/virga/internal/data/calendar"
)

// ParseTimestamp reads an instant. A zone or an offset in the text takes the place of the given one.
// Fields that the pattern lacks are those of 1970-01-01 00:00:00.
func (p *Pattern) ParseTimestamp(s []byte, zone *time.Location) (instant int64, ok bool) {
	var r reader
	days, clock, ok := r.read(p, s)
	switch {
	case !ok:
		return 0, false
	case r.zone != nil:
		zone = r.zone
	case r.has(offsetField):
		return calendar.Join(days, clock-int64(r.values[offsetField])*calendar.Second)
	}
	return calendar.JoinIn(days, clock, zone)
}

// ParseTimestampNTZ reads a wall-clock time, and ignores a zone.
func (p *Pattern) ParseTimestampNTZ(s []byte) (wall int64, ok bool) {
	var r reader
	days, clock, ok := r.read(p, s)
	wall, inRange := calendar.Join(days, clock)
	return wall, ok && inRange
}

// ParseDate reads a date, and ignores a time of day and a zone.
func (p *Pattern) ParseDate(s []byte) (days int32, ok bool) {
	var r reader
	days, _, ok = r.read(p, s)
	return days, ok
}

type field uint8

const (
	eraField field = iota
	yearField
	monthField
	dayField
	dayOfYearField
	halfField
	hourField
	hourOfHalfField
	minuteField
	secondField
	nanoField
	offsetField
	fieldCount
)

// reader is the text that is left, and the fields that have been read.
type reader struct {
	rest       string
	values     [fieldCount]int
	found      uint16
	outOfRange bool
	legacy     bool
	zone       *time.Location
}

func (r *reader) read(p *Pattern, s []byte) (days int32, clock int64, ok bool) {
	if p.layout != nil {
		if days, clock, ok = p.layout.read(s); ok {
			return days, clock, true
		}
	}
	r.rest, r.legacy = unsafe.String(unsafe.SliceData(s), len(s)), p.legacy
	if !r.items(p.items) || r.rest != "" && !p.legacy || r.outOfRange {
		return 0, 0, false
	}
	days, isDate := r.date()
	clock, isClock := r.clock()
	return days, clock, isDate && isClock
}

func (r *reader) items(items []item) bool {
	for i := range items {
		if !r.item(&items[i]) {
			return false
		}
	}
	return true
}

func (r *reader) item(it *item) bool {
	switch it.letter {
	case 0:
		return r.take(it.literal)
	case '[':
		if before := *r; !r.items(it.section) {
			*r = before
		}
		return true
	case 'V', 'z':
		return r.zoneName(it)
	case 'O', 'X', 'x', 'Z':
		return r.offset(it.offsetStyle())
	}
	switch {
	case r.legacy:
		return r.legacyField(it)
	case it.letter == 'S':
		width := r.countDigits(it.count)
		return width > 0 && r.set(nanoField, r.takeDigits(width)*powersOfTen[9-width])
	case it.least > 0:
		n, ok := r.number(it)
		return ok && r.store(it, n)
	}
	return r.word(it)
}

func (r *reader) word(it *item) bool {
	words, first := it.words()
	for i, word := range words {
		if r.take(word) {
			return r.store(it, first+i)
		}
	}
	return false
}

// take passes over a word, in any case.
func (r *reader) take(word string) bool {
	n := len(word)
	if n > len(r.rest) || r.rest[:n] != word && (n == 1 && word[0] >= 0x80 || !strings.EqualFold(r.rest[:n], word)) {
		return false
	}
	r.rest = r.rest[n:]
	return true
}

func (r *reader) countDigits(most int) (n int) {
	for n < most && n < len(r.rest) && r.rest[n]-'0' <= 9 {
		n++
	}
	return n
}

func (r *reader) takeDigits(width int) (n int) {
	for i := range width {
		n = n*10 + int(r.rest[i]-'0')
	}
	r.rest = r.rest[width:]
	return n
}

func (r *reader) number(it *item) (int, bool) {
	// A year of four letters or more has a plus exactly when it has more digits than letters.
	signed, marksExcess := it.letter == 'y' && it.count != 2, it.letter == 'y' && it.count >= 4
	negative := signed && r.take("-")
	plus := marksExcess && !negative && r.take("+")
	available := r.countDigits(it.most + it.reserved)
	width := max(it.least, available-it.reserved)
	if width > available || marksExcess && !negative && plus != (width > it.least) {
		return 0, false
	}
	n := r.takeDigits(width)
	if negative {
		return -n, n != 0
	}
	return n, true
}

// store keeps a field. One that is out of range spoils the whole text, even from within an optional section.
func (r *reader) store(it *item, n int) bool {
	within := func(least, most int) int {
		r.outOfRange = r.outOfRange || n < least || n > most
		return n
	}
	switch it.letter {
	case 'y':
		if it.count == 2 {
			n += 2000
		}
		return r.set(yearField, within(-1e9, 1e9))
	case 'M', 'L':
		return r.set(monthField, n)
	case 'd':
		return r.set(dayField, n)
	case 'D':
		return r.set(dayOfYearField, within(1, 366))
	case 'H':
		return r.set(hourField, within(0, 23))
	case 'k':
		return r.set(hourField, within(1, 24)%24)
	case 'K':
		return r.set(hourOfHalfField, within(0, 11))
	case 'h':
		return r.set(hourOfHalfField, within(1, 12)%12)
	case 'm':
		return r.set(minuteField, within(0, 59))
	case 's':
		return r.set(secondField, within(0, 59))
	case 'a':
		return r.set(halfField, n)
	case 'E':
		return true
	}
	return r.set(eraField, n)
}

func (r *reader) has(f field) bool { return r.found&(1<<f) != 0 }

// set reports whether the value agrees with any that the field had.
func (r *reader) set(f field, n int) bool {
	agrees := !r.has(f) || r.values[f] == n
	r.values[f], r.found = n, r.found|1<<f
	return agrees
}

func (r *reader) valueOr(f field, otherwise int) int {
	if r.has(f) {
		return r.values[f]
	}
	return otherwise
}

func (r *reader) date() (int32, bool) {
	year := r.valueOr(yearField, 1970)
	if r.has(eraField) && year < 1 {
		return 0, false
	}
	if r.valueOr(eraField, 1) == 0 && r.has(yearField) {
		year = 1 - year
	}
	if !r.has(dayOfYearField) {
		return calendar.Date(year, r.valueOr(monthField, 1), r.valueOr(dayField, 1))
	}
	days := int32(calendar.Days(year, 1, r.values[dayOfYearField]))
	y, month, day := calendar.Civil(days)
	return days, y == year && r.set(monthField, month) && r.set(dayField, day)
}

func (r *reader) clock() (int64, bool) {
	hour, ok := r.values[hourField], true
	if r.has(hourField) {
		ok = r.set(halfField, hour/12) && r.set(hourOfHalfField, hour%12)
	} else {
		hour = 12*r.values[halfField] + r.values[hourOfHalfField]
	}
	seconds := (hour*60+r.values[minuteField])*60 + r.values[secondField]
	return int64(seconds)*calendar.Second + int64(r.values[nanoField]/1000), ok
}
