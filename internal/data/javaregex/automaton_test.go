package javaregex

import (
	"math/rand/v2"
	"testing"
)

func joined(random *rand.Rand, n int, pieces ...string) (s string) {
	for range n {
		s += pieces[random.IntN(len(pieces))]
	}
	return s
}

func TestAutomatonAgreesWithTheEngine(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	tried := 0
	for range 8000 {
		pattern := joined(random, random.IntN(8), "a", "b", "ab", "é", "k", " ", ".", `\w`, `[^a]`, `\n`, `\x{fffd}`, `[a&&b]`, "*", "+", "?", "{2,3}",
			"|", "(", ")", "(a|b)", "(^|b)", "^", "$", `\b`, `\B`, `\z`, "(?m)", "(?s)", "(?i)", "(?iu)")
		m, err := Compile(pattern)
		if err != nil || m.linear.automaton == nil {
			continue
		}
		tried++
		for range 30 {
			text := joined(random, random.IntN(7), "a", "b", "A", "K", "\u212a", "é", "É", " ", "\n", "\x00", "\xff", "\xc3")
			if got, want := m.linear.automaton.run(text), m.linear.whole.MatchString(text); got == gaveUp || (got == matched) != want {
				t.Fatalf("%q in %q: the outcome is %d, but the engine says %t", pattern, text, got, want)
			}
			if found := m.linear.find(text, 0) != nil; found != m.linear.occursIn(text) {
				t.Fatalf("%q in %q: only a search says %t", pattern, text, found)
			}
		}
	}
	if tried < 2000 {
		t.Errorf("only %d patterns have an automaton", tried)
	}
}

func TestTooManyStatesAreLeftToTheEngine(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	m, err := Compile(`a[ab]{20}c`)
	if err != nil {
		t.Fatal(err)
	}
	for range 200 {
		text := joined(random, 100, "a", "b") + "c"
		if want := text[79] == 'a'; m.OccursIn(text) != want {
			t.Fatalf("%q: want %t", text, want)
		}
	}
	if a := m.linear.automaton; a.run("a") != gaveUp || 4*len(a.ascii) > maxAutomatonBytes {
		t.Errorf("the automaton goes on, with %d states", len(a.states))
	}
}
