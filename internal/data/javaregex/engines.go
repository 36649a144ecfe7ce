package javaregex

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dlclark/regexp2"
)

// timeLimit bounds the backtracking engine's work on one text.
const timeLimit = 10 * time.Second

// shortcut finds the first match of a pattern that needs no engine, or gives -1.
type shortcut func(text string) (start, end int)

// shortcutFor knows a plain text, one character of a class, and a run of those.
func shortcutFor(tree *syntax.Regexp) shortcut {
	if tree.Op == syntax.OpLiteral && tree.Flags&syntax.FoldCase == 0 {
		literal := string(tree.Rune)
		return func(text string) (int, int) {
			start := strings.Index(text, literal)
			return start, start + len(literal)
		}
	}
	repeats := tree.Op == syntax.OpPlus && tree.Flags&syntax.NonGreedy == 0
	if repeats {
		tree = tree.Sub[0]
	}
	switch {
	case tree.Op == syntax.OpCharClass:
		return classShortcut(between(tree.Rune...), repeats)
	case tree.Op == syntax.OpLiteral && tree.Flags&syntax.FoldCase == 0 && len(tree.Rune) == 1:
		return classShortcut(between(tree.Rune[0], tree.Rune[0]), repeats)
	}
	return nil
}

func classShortcut(members set, repeats bool) shortcut {
	var ascii [utf8.RuneSelf]bool
	for c := range ascii {
		ascii[c] = members.has(rune(c))
	}
	return func(text string) (int, int) {
		start := -1
		for at, c := range text {
			member := c < utf8.RuneSelf && ascii[c] || c >= utf8.RuneSelf && members.has(c)
			if start >= 0 && (!member || !repeats) {
				return start, at
			}
			if member && start < 0 {
				start = at
			}
		}
		return start, len(text)
	}
}

// linearEngine is Go's, whose time grows only with the length of the text.
type linearEngine struct {
	whole *regexp.Regexp
	// later, for a pattern that looks back, matches one character and then the pattern as its first group.
	later *regexp.Regexp
	// automaton is much faster, but does not say where a match is.
	automaton *automaton
	missed    bool // the last text had no match, so the automaton is likely to spare a search
}

func (e *linearEngine) occursIn(text string) bool {
	outcome := e.automaton.run(text)
	return outcome == matched || outcome == gaveUp && e.whole.MatchString(text)
}

func (e *linearEngine) find(text string, from int) []int {
	if from == 0 && e.missed && e.automaton.run(text) == failed {
		return nil
	}
	var bounds []int
	if e.later == nil || from == 0 {
		bounds = e.whole.FindStringSubmatchIndex(text[from:])
		e.missed = from == 0 && bounds == nil
	} else {
		_, width := utf8.DecodeLastRuneInString(text[:from])
		from -= width
		if bounds = e.later.FindStringSubmatchIndex(text[from:]); bounds != nil {
			bounds = bounds[2:]
		}
	}
	for i, at := range bounds {
		if at >= 0 {
			bounds[i] += from
		}
	}
	return bounds
}

// backtrackingEngine works on runes, and so keeps the text in that form.
type backtrackingEngine struct {
	*regexp2.Regexp
	runes    []rune
	offsets  []int // of each rune, and of the end
	deadline time.Time
}

func (e *backtrackingEngine) reset(text string) {
	e.runes, e.offsets, e.deadline = e.runes[:0], e.offsets[:0], time.Now().Add(timeLimit)
	for at, c := range text {
		e.runes, e.offsets = append(e.runes, c), append(e.offsets, at)
	}
	e.offsets = append(e.offsets, len(text))
}

func (e *backtrackingEngine) find(from int, bounds []int) ([]int, error) {
	start, _ := slices.BinarySearch(e.offsets, from)
	match, err := e.FindRunesMatchStartingAt(e.runes, start)
	if err != nil || time.Now().After(e.deadline) {
		return nil, fmt.Errorf("matching one text took more than the limit of %v", timeLimit)
	}
	if match == nil {
		return nil, nil
	}
	for _, group := range match.Groups() {
		if len(group.Captures) == 0 {
			bounds = append(bounds, -1, -1)
		} else {
			bounds = append(bounds, e.offsets[group.Index], e.offsets[group.Index+group.Length])
		}
	}
	return bounds, nil
}
