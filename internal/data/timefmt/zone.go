package timefmt

import (
	"strconv"
	"strings"
	"time"

	"github.com/virga/virga/internal/data/text"
)

// offsetStyle says how an offset from UTC is written.
type offsetStyle struct {
	prefix, zero string // zero, if set, is the whole text for no offset
	colons       bool
	shortHour    bool
	least, most  int // how many of hours, minutes and seconds
}

func (it *item) offsetStyle() offsetStyle {
	switch {
	case it.letter == 'O' && it.count == 1:
		return offsetStyle{prefix: "GMT", zero: "GMT", colons: true, shortHour: true, least: 1, most: 3}
	case it.letter == 'O', it.letter == 'Z' && it.count == 4:
		return offsetStyle{prefix: "GMT", zero: "GMT", colons: true, least: 2, most: 3}
	case it.letter == 'Z' && it.count < 4:
		return offsetStyle{least: 2, most: 2}
	}
	style := offsetStyle{colons: it.count == 3 || it.count == 5, least: min(it.count, 2), most: 2 + it.count/4}
	if it.letter != 'x' {
		style.zero = "Z"
	}
	return style
}

// asID is the style of an offset that stands for a zone.
var asID = offsetStyle{zero: "Z", colons: true, least: 2, most: 3}

func (style offsetStyle) append(dst []byte, seconds int) []byte {
	if seconds == 0 && style.zero != "" {
		return append(dst, style.zero...)
	}
	sign := byte('+')
	if seconds < 0 {
		sign, seconds = '-', -seconds
	}
	dst = append(append(dst, style.prefix...), sign)
	parts, n := [...]int{seconds / 3600, seconds / 60 % 60, seconds % 60}, style.most
	for n > style.least && parts[n-1] == 0 {
		n--
	}
	for i, part := range parts[:n] {
		if i > 0 && style.colons {
			dst = append(dst, ':')
		}
		if i == 0 && style.shortHour {
			dst = strconv.AppendInt(dst, int64(part), 10)
		} else {
			dst = text.AppendPair(dst, part)
		}
	}
	return dst
}

func (it *item) appendZone(dst []byte, m *moment) []byte {
	if m.zone == nil {
		return dst
	}
	abbreviation, seconds := time.UnixMicro(m.instant).In(m.zone).Zone()
	switch id := m.zone.String(); {
	case it.letter != 'V' && it.letter != 'z':
		return it.offsetStyle().append(dst, seconds)
	case strings.IndexAny(id, "+-") == 0:
		return asID.append(dst, seconds)
	case it.letter == 'V':
		return append(dst, id...)
	case it.count < 4 && !strings.ContainsAny(abbreviation, "+-"):
		return append(dst, abbreviation...)
	}
	for _, name := range zoneNames {
		if name.short == abbreviation && name.offset*60 == seconds {
			return append(dst, name.full...)
		}
	}
	return (&item{letter: 'O', count: 4}).offsetStyle().append(dst, seconds)
}

func (r *reader) offset(style offsetStyle) bool {
	if !r.take(style.prefix) {
		return false
	}
	sign := 1
	if r.take("-") {
		sign = -1
	} else if !r.take("+") {
		return style.zero != "" && r.take(style.zero[len(style.prefix):]) && r.set(offsetField, 0)
	}
	seconds := 0
	for i, unit := range []int{3600, 60, 1}[:style.most] {
		before, least := r.rest, 2
		if i == 0 && style.shortHour {
			least = 1
		}
		separated := i == 0 || !style.colons || r.take(":")
		if width := r.countDigits(2); separated && width >= least {
			if n := r.takeDigits(width); n < 60 {
				seconds += n * unit
				continue
			}
		}
		if r.rest = before; i < style.least {
			return false
		}
		break
	}
	return seconds <= 18*3600 && r.set(offsetField, sign*seconds)
}

// zoneName reads a zone's id or an offset and, for the letter z, also a name in words.
func (r *reader) zoneName(it *item) bool {
	for _, prefix := range [...]string{"", "UTC", "GMT", "UT"} {
		before := r.rest
		if r.offset(offsetStyle{prefix: prefix, colons: true, least: 2, most: 3}) {
			return true
		}
		r.rest = before
	}
	n := 0
	for n < len(r.rest) && (isLetter(r.rest[n]) || n > 0 && strings.IndexByte("0123456789/_+-", r.rest[n]) >= 0) {
		n++
	}
	id := r.rest[:n]
	for i := 0; i < len(zoneNames) && it.letter == 'z'; i++ {
		if name := &zoneNames[i]; it.count < 4 && strings.EqualFold(id, name.short) || it.count == 4 && r.take(name.full) {
			if id = name.region; it.count == 4 {
				n = 0
			}
			break
		}
	}
	zone, ok := text.ParseZone(id)
	r.rest, r.zone = r.rest[n:], zone
	return ok && id != ""
}
