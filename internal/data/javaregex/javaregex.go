// Package javaregex matches regular expressions as java.util.regex does. A
// pattern is translated for Go's linear-time engine. What that cannot do, such
// as lookaround, goes to a backtracking engine that has a time limit.
package javaregex

import (
	"regexp"
	"regexp/syntax"
	"unicode/utf8"

	"github.com/dlclark/regexp2"
)

// Matcher finds a pattern's matches in one text at a time, for one thread.
type Matcher struct {
	groups int
	names  map[string]int
	needs  needs

	shortcut     shortcut
	linear       linearEngine
	backtracking backtrackingEngine

	text     string
	isLinear bool
	next     int   // where the next search starts
	bounds   []int // the start and end of each group of the last match
	err      error
}

// Compile reads a pattern in Java's syntax.
func Compile(pattern string) (*Matcher, error) { return compile(pattern, "", "") }

// WholeMatcher returns a test, for one thread, of whether all of a text matches a pattern.
// A text that runs into the time limit does not.
func WholeMatcher(pattern string) (func(text string) bool, error) {
	m, err := compile(pattern, `\A(?:`, `)\z`)
	if err != nil {
		return nil, err
	}
	return m.OccursIn, nil
}

func compile(pattern, before, after string) (_ *Matcher, err error) {
	t := translate(pattern, false)
	if t.err != nil {
		return nil, t.err
	}
	m := &Matcher{groups: t.groups, names: t.names, needs: t.needs}
	if source := before + string(t.out) + after; m.needs&backtracking == 0 {
		if tree, err := syntax.Parse(source, syntax.Perl); err == nil {
			tree = tree.Simplify()
			if quick := shortcutFor(tree); quick != nil && m.groups == 0 {
				m.shortcut = quick
				return m, nil
			}
			m.linear.automaton = newAutomaton(tree)
		}
		if m.linear.whole, err = regexp.Compile(source); err == nil && m.needs&lookBack != 0 {
			m.linear.later, err = regexp.Compile(`(?s:.)(` + source + `)`)
		}
		if err != nil { // It is too large, as with a count past 1000.
			m.needs |= backtracking
		}
	}
	if m.needs&^lookBack != 0 {
		if m.backtracking.Regexp, err = regexp2.Compile(before+string(translate(pattern, true).out)+after, regexp2.None); err != nil {
			return nil, err
		}
		m.backtracking.MatchTimeout = timeLimit
	}
	return m, nil
}

// Reset starts on a text.
func (m *Matcher) Reset(text string) {
	m.text, m.next, m.err = text, 0, nil
	if m.isLinear = m.needs.linearSuits(text); !m.isLinear {
		m.backtracking.reset(text)
	}
}

// Find goes to the next match, and reports whether there is one. If not, see Err.
func (m *Matcher) Find() bool {
	switch {
	case m.next > len(m.text):
		return false
	case m.shortcut != nil:
		start, end := m.shortcut(m.text[m.next:])
		if start < 0 {
			return false
		}
		m.bounds = append(m.bounds[:0], m.next+start, m.next+end)
	case m.isLinear:
		m.bounds = m.linear.find(m.text, m.next)
	default:
		m.bounds, m.err = m.backtracking.find(m.next, m.bounds[:0])
	}
	if m.bounds == nil {
		return false
	}
	if m.next = m.bounds[1]; m.bounds[0] == m.next {
		_, width := utf8.DecodeRuneInString(m.text[m.next:])
		m.next += max(width, 1)
	}
	return true
}

// OccursIn reports whether a text has a match, without finding its groups. If not, see Err.
func (m *Matcher) OccursIn(text string) bool {
	if m.Reset(text); m.isLinear && m.shortcut == nil {
		return m.linear.occursIn(text)
	}
	return m.Find()
}

// Err returns why the search of the text was given up, or nil.
func (m *Matcher) Err() error { return m.err }

// Groups returns the number of the pattern's capturing groups.
func (m *Matcher) Groups() int { return m.groups }

// Bounds returns the offsets in bytes of the match.
func (m *Matcher) Bounds() (start, end int) { return m.bounds[0], m.bounds[1] }

// Group returns the text of a group of the match, which is empty if the group took no part. Group 0 is all of it.
func (m *Matcher) Group(i int) string {
	if m.bounds[2*i] < 0 {
		return ""
	}
	return m.text[m.bounds[2*i]:m.bounds[2*i+1]]
}
