package timefmt

import (
	"strings"
	"time"
)

// ForLegacyParsing compiles a pattern that reads as in Spark 2: a number has any width unless
// another follows it directly, a name is long or short, S counts milliseconds, and text may be left over.
func ForLegacyParsing(pattern string) (*Pattern, error) {
	p, err := compile(pattern, false)
	if err != nil {
		return nil, err
	}
	for i := range p.items {
		it := &p.items[i]
		if strings.IndexByte("FQq[", it.letter) >= 0 {
			return nil, invalid.New("The datetime pattern '%s' is not valid: the legacy parser cannot read `%c`.", pattern, it.letter)
		}
		if it.most = 9; i+1 < len(p.items) && p.items[i+1].isNumber() {
			it.most = min(it.count, it.most)
		}
	}
	p.legacy, p.layout = true, nil
	return p, nil
}

func (it *item) isNumber() bool { return it.least > 0 || it.letter == 'S' }

// legacyField reads a number or a name.
func (r *reader) legacyField(it *item) bool {
	r.rest = strings.TrimLeft(r.rest, " \t")
	read := *it
	if !it.isNumber() {
		for _, read.count = range [...]int{4, 3} {
			if r.word(&read) {
				return true
			}
		}
		return false
	}
	width := r.countDigits(it.most)
	n := r.takeDigits(width)
	switch read.count = 4; {
	case width == 0:
		return false
	case it.letter == 'S':
		return n < 1000 && r.set(nanoField, n*1e6)
	case it.letter == 'y' && it.count <= 2 && width == 2: // It is within 80 years before now and 20 after.
		earliest := time.Now().Year() - 80
		n = earliest + (n+100-earliest%100)%100
	}
	return r.store(&read, n)
}
