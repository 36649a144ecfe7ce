package timefmt

import (
	"strings"

	"github.com/virga/virga/internal/data/calendar"
)

// layout is a pattern of literals and pairs of digits, such as yyyy-MM-dd HH:mm:ss, in which everything has a fixed place.
type layout struct {
	template []byte
	literals []int // their places
	pairs    []digitPair
}

type digitPair struct{ at, part int }

// partLetters names the parts. The first is the century.
const partLetters = "yyMdHms"

// layoutOf returns nil for a pattern that has none.
func layoutOf(items []item) *layout {
	var l layout
	var seen [len(partLetters)]bool
	for _, it := range items {
		part := strings.IndexByte(partLetters, it.letter)
		switch {
		case it.letter == 0 && !strings.ContainsAny(it.literal, "0123456789"): // A year would take a digit for its own.
			for _, c := range []byte(it.literal) {
				l.literals, l.template = append(l.literals, len(l.template)), append(l.template, c)
			}
		case part >= 0 && !seen[part] && it.count == 2*strings.Count(partLetters, string(it.letter)):
			seen[part] = true
			for i := range it.count / 2 {
				l.pairs, l.template = append(l.pairs, digitPair{len(l.template), part + i}), append(l.template, "00"...)
			}
		default:
			return nil
		}
	}
	return &l
}

// write takes a year of four digits.
func (l *layout) write(dst []byte, m *moment) []byte {
	seconds := int(m.clock / calendar.Second)
	parts := [len(partLetters)]int{m.year / 100, m.year % 100, m.month, m.day, seconds / 3600, seconds / 60 % 60, seconds % 60}
	dst = append(dst, l.template...)
	written := dst[len(dst)-len(l.template):]
	for _, p := range l.pairs {
		n := byte(parts[p.part])
		written[p.at], written[p.at+1] = '0'+n/10, '0'+n%10
	}
	return dst
}

// read refuses some texts that the pattern takes, such as those with a longer year.
func (l *layout) read(s []byte) (days int32, clock int64, ok bool) {
	if len(s) != len(l.template) {
		return 0, 0, false
	}
	for _, at := range l.literals {
		if s[at] != l.template[at] {
			return 0, 0, false
		}
	}
	parts := [len(partLetters)]int{19, 70, 1, 1}
	for _, p := range l.pairs {
		tens, ones := s[p.at]-'0', s[p.at+1]-'0'
		if tens > 9 || ones > 9 {
			return 0, 0, false
		}
		parts[p.part] = int(10*tens + ones)
	}
	days, ok = calendar.Date(100*parts[0]+parts[1], parts[2], parts[3])
	hour, minute, second := parts[4], parts[5], parts[6]
	return days, int64((hour*60+minute)*60+second) * calendar.Second, ok && hour < 24 && minute < 60 && second < 60
}
