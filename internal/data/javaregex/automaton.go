package javaregex

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// automaton tells whether a text has a match, with one look-up for each character.
// It makes its states as texts reach them, and gives up for good when they take too much memory.
type automaton struct {
	program  *syntax.Prog
	prefix   string // of every match
	anchored bool
	asserts  bool

	states []threads
	known  map[string]state
	ascii  []state // where each state goes on each character
	wide   map[wideStep]state
	bytes  int
}

// state is where a state's row starts in automaton.ascii, or one of the outcomes below.
type state uint32

const (
	unknown state = iota
	matched
	failed
	gaveUp
	initial state = rowLength
)

const (
	rowLength         = utf8.RuneSelf
	maxAutomatonBytes = 1 << 20
	maxWideSteps      = 1 << 13
	endOfText         = -1
)

// threads is what a state stands for.
type threads struct {
	waiting  []uint32 // instructions, before those that take no character have been followed
	previous rune     // a character that assertions cannot tell from the last one
	atEnd    state
}

type wideStep struct {
	from state
	on   rune
}

// newAutomaton takes a simplified pattern. It may return nil.
func newAutomaton(tree *syntax.Regexp) *automaton {
	program, err := syntax.Compile(tree)
	if err != nil {
		return nil
	}
	a := &automaton{
		program: program, anchored: program.StartCond()&syntax.EmptyBeginText != 0,
		asserts: slices.ContainsFunc(program.Inst, func(inst syntax.Inst) bool { return inst.Op == syntax.InstEmptyWidth }),
		states:  make([]threads, 1), ascii: make([]state, rowLength), known: map[string]state{}, wide: map[wideStep]state{},
	}
	a.prefix, _ = program.Prefix()
	a.stateOf(nil, endOfText)
	return a
}

// run returns matched, failed or gaveUp.
func (a *automaton) run(text string) state {
	if a == nil || a.bytes > maxAutomatonBytes {
		return gaveUp
	}
	at := strings.Index(text, a.prefix) // No assertion comes before a prefix, so what is passed over does not matter.
	if at < 0 {
		return failed
	}
	s := initial
	for {
		for table := a.ascii; at < len(text) && text[at] < rowLength; at++ {
			next := table[s+state(text[at])]
			if next < initial {
				break
			}
			s = next
		}
		c, width := utf8.DecodeRuneInString(text[at:])
		if at += width; width == 0 {
			c = endOfText
		}
		if s = a.next(s, c); s < initial {
			return s
		}
	}
}

// next is step with a memory.
func (a *automaton) next(from state, c rune) (to state) {
	switch {
	case c == endOfText:
		if to = a.states[from/rowLength].atEnd; to == unknown {
			to = a.step(from, c)
			a.states[from/rowLength].atEnd = to
		}
	case c < rowLength:
		if to = a.ascii[from+state(c)]; to == unknown {
			to = a.step(from, c)
			a.ascii[from+state(c)] = to
		}
	default:
		if to = a.wide[wideStep{from, c}]; to == unknown {
			if len(a.wide) == maxWideSteps {
				a.bytes += maxAutomatonBytes / 16 // Forgetting again and again is slower than the engine.
				clear(a.wide)
			}
			to = a.step(from, c)
			a.wide[wideStep{from, c}] = to
		}
	}
	return to
}

// step moves a state's threads, and one that starts here, over a character.
func (a *automaton) step(from state, c rune) state {
	t := a.states[from/rowLength]
	holds, seen := syntax.EmptyOpContext(t.previous, c), make([]bool, len(a.program.Inst))
	var waiting []uint32
	for todo := append([]uint32{uint32(a.program.Start)}, t.waiting...); len(todo) > 0; {
		pc := todo[len(todo)-1]
		if todo = todo[:len(todo)-1]; seen[pc] {
			continue
		}
		seen[pc] = true
		switch inst := &a.program.Inst[pc]; inst.Op {
		case syntax.InstMatch:
			return matched
		case syntax.InstAlt, syntax.InstAltMatch:
			todo = append(todo, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			todo = append(todo, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^holds == 0 {
				todo = append(todo, inst.Out)
			}
		case syntax.InstRune, syntax.InstRune1, syntax.InstRuneAny, syntax.InstRuneAnyNotNL:
			if inst.MatchRune(c) {
				waiting = append(waiting, inst.Out)
			}
		}
	}
	if c == endOfText || a.anchored && len(waiting) == 0 {
		return failed
	}
	slices.Sort(waiting)
	return a.stateOf(slices.Compact(waiting), c)
}

func (a *automaton) stateOf(waiting []uint32, previous rune) state {
	switch {
	case a.asserts && (previous == endOfText || previous == '\n'):
	case a.asserts && syntax.IsWordChar(previous):
		previous = 'a'
	default:
		previous = ' '
	}
	key := []byte{byte(previous)}
	for _, pc := range waiting {
		key = binary.AppendUvarint(key, uint64(pc))
	}
	if s, ok := a.known[string(key)]; ok {
		return s
	}
	if a.bytes += 4*rowLength + 4*cap(waiting) + len(key); a.bytes > maxAutomatonBytes {
		return gaveUp
	}
	s := state(len(a.ascii))
	a.known[string(key)] = s
	a.states, a.ascii = append(a.states, threads{waiting: waiting, previous: previous}), append(a.ascii, make([]state, rowLength)...)
	return s
}
