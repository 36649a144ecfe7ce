// Package timefmt writes and reads dates and timestamps by Spark's datetime patterns, such as yyyy-MM-dd HH:mm.
package timefmt

import (
	"strings"

	"github.com/virga/virga/internal/data/sqlerr"
)

// maxNesting is how deep optional sections may lie within one another.
const maxNesting = 64

var (
	// A pattern that only Spark 2 would have taken has a condition of its own.
	obsolete  = sqlerr.Condition{Name: "INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_PATTERN_RECOGNITION", SQLState: "42K0B"}
	weekBased = sqlerr.Condition{Name: "INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_WEEK_BASED_PATTERN", SQLState: "42K0B"}
	banned    = sqlerr.Condition{Name: "INVALID_DATETIME_PATTERN.ILLEGAL_CHARACTER", SQLState: "22007"}
	tooLong   = sqlerr.Condition{Name: "INVALID_DATETIME_PATTERN.LENGTH", SQLState: "22007"}
	invalid   = sqlerr.Condition{Name: "INVALID_DATETIME_PATTERN.WITH_SUGGESTION", SQLState: "22007"}
)

// Pattern is a compiled pattern. Several threads may use one.
type Pattern struct {
	items  []item
	hasEra bool // then y is the year of the era
	legacy bool
	layout *layout // or nil
}

// item is a run of one letter, a literal, or an optional section.
type item struct {
	letter  byte // 0 for a literal, and [ for a section
	count   int
	literal string
	section []item

	// A number has from least to most digits. It leaves reserved digits to the numbers of fixed width that follow it directly.
	least, most, reserved int
}

// ForFormatting compiles a pattern for the Append methods.
func ForFormatting(pattern string) (*Pattern, error) { return compile(pattern, false) }

// ForParsing compiles a pattern for the Parse methods. It refuses the letters that can only be written.
func ForParsing(pattern string) (*Pattern, error) { return compile(pattern, true) }

type compiler struct {
	pattern, rest   string
	parsing, hasEra bool
}

func compile(pattern string, parsing bool) (*Pattern, error) {
	c := compiler{pattern: pattern, rest: pattern, parsing: parsing}
	items, err := c.section(0)
	if err != nil {
		return nil, err
	}
	return &Pattern{items: items, hasEra: c.hasEra, layout: layoutOf(items)}, nil
}

// section reads up to a closing bracket, which the end of the pattern may stand for.
func (c *compiler) section(depth int) (items []item, err error) {
	for c.rest != "" && err == nil {
		var it item
		switch first := c.rest[0]; {
		case isLetter(first):
			it, err = c.field()
		case first == '\'':
			it.literal, err = c.quoted()
		case first == '[' && depth == maxNesting:
			return nil, sqlerr.Unsupported.New("A datetime pattern may nest at most %d optional sections.", maxNesting)
		case first == '[':
			c.rest, it.letter = c.rest[1:], '['
			it.section, err = c.section(depth + 1)
		case first == ']' && depth > 0:
			c.rest = c.rest[1:]
			return reserveDigits(items), nil
		case strings.IndexByte("]{}#", first) >= 0:
			return nil, c.refuse(invalid, "`"+c.rest[:1]+"` must be quoted")
		default:
			it.literal, c.rest = c.rest[:1], c.rest[1:]
		}
		items = append(items, it)
	}
	return reserveDigits(items), err
}

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }

func (c *compiler) quoted() (string, error) {
	for end := 1; end < len(c.rest); end++ {
		if strings.HasPrefix(c.rest[end:], "''") {
			end++
		} else if c.rest[end] == '\'' {
			inside := c.rest[1:end]
			if c.rest = c.rest[end+1:]; inside == "" {
				return "'", nil
			}
			return strings.ReplaceAll(inside, "''", "'"), nil
		}
	}
	return "", c.refuse(invalid, "a quote is not closed")
}

func (c *compiler) field() (item, error) {
	letter := c.rest[:1]
	rest := strings.TrimLeft(c.rest, letter)
	run := c.rest[:len(c.rest)-len(rest)]
	it := item{letter: letter[0], count: len(run)}
	c.rest, c.hasEra = rest, c.hasEra || letter == "G"
	switch most := longestRun(it.letter); {
	case strings.Contains("YWwuec", letter):
		return it, c.refuse(weekBased, "`"+letter+"` counts by weeks, for which there is EXTRACT")
	case strings.Contains("AnNp", letter):
		return it, c.refuse(banned, "`"+letter+"` is not allowed")
	case c.parsing && strings.Contains("EFqQ", letter):
		return it, c.refuse(banned, "`"+letter+"` can be written, but not read")
	case strings.Contains("Bgv", letter):
		return it, sqlerr.Unsupported.New("The letter `%s` of the datetime pattern '%s' is not supported.", letter, c.pattern)
	case most == 0:
		return it, c.refuse(invalid, "the letter `"+letter+"` has no meaning, and must be quoted")
	case it.count > most && strings.Contains("GMLEQqy", letter):
		return it, c.refuse(tooLong, "`"+run+"` is too long")
	case it.count > most, run == "V", run == "OO", run == "OOO":
		return it, c.refuse(invalid, "`"+run+"` has no meaning")
	}
	it.least, it.most = it.digits()
	return it, nil
}

// longestRun returns how often a letter may be repeated, or 0 for one without a meaning.
func longestRun(letter byte) int {
	for most, letters := range [...]string{1: "aF", 2: "dHhKkmsV", 3: "D", 4: "GMLEQqzO", 5: "XxZ", 6: "y", 9: "S"} {
		if strings.IndexByte(letters, letter) >= 0 {
			return most
		}
	}
	return 0
}

// digits returns the width of a whole number, or zeros for any other field.
func (it *item) digits() (least, most int) {
	const unbounded = 18
	switch {
	case strings.IndexByte("yDdHhKkmsF", it.letter) < 0 && (strings.IndexByte("MLQq", it.letter) < 0 || it.count > 2):
		return 0, 0
	case it.count == 1, it.letter == 'y' && it.count > 2:
		return it.count, unbounded
	case it.letter == 'D':
		return it.count, 3
	}
	return 2, 2
}

func reserveDigits(items []item) []item {
	following := 0
	for i := len(items) - 1; i >= 0; i-- {
		if it := &items[i]; it.least > 0 && it.least == it.most {
			following += it.least
		} else {
			it.reserved, following = following, 0
		}
	}
	return items
}

func (c *compiler) refuse(condition sqlerr.Condition, reason string) error {
	if wasValid(c.pattern) {
		condition = obsolete
	}
	return condition.New("The datetime pattern '%s' is not valid: %s.", c.pattern, reason)
}

// wasValid reports whether Spark 2 took a pattern.
func wasValid(pattern string) bool {
	parts := strings.Split(pattern, "'")
	for i := 0; i < len(parts); i += 2 {
		unknown := func(r rune) bool {
			return r < 0x80 && isLetter(byte(r)) && !strings.ContainsRune("GyMdkHmsSEDFwWahKzZYuXL", r)
		}
		if strings.ContainsFunc(parts[i], unknown) || strings.Contains(parts[i], "XXXX") {
			return false
		}
	}
	return len(parts)%2 == 1
}
