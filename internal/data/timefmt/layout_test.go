package timefmt

import (
	"math/rand/v2"
	"testing"
	"time"
)

func TestLayoutsAgreeWithTheItems(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 3))
	pieces := []string{"yyyy", "MM", "dd", "HH", "mm", "ss", "-", ":", " ", "'T'", "é", "1", "+", "yy", "d"}
	laidOut := 0
	for range 2000 {
		pattern := ""
		for range random.IntN(7) {
			pattern += pieces[random.IntN(len(pieces))]
		}
		p, err := ForParsing(pattern)
		if err != nil || p.layout == nil {
			continue
		}
		laidOut++
		plain := &Pattern{items: p.items}
		for range 50 {
			instant := random.Int64N(1<<59) - 1<<57 // It reaches before the year 0, and past 9999.
			s := p.AppendTimestamp(nil, instant, time.UTC)
			if want := plain.AppendTimestamp(nil, instant, time.UTC); string(s) != string(want) {
				t.Fatalf("%s: %d is written as %s, want %s", pattern, instant, s, want)
			}
			if len(s) > 0 && random.IntN(2) == 0 {
				s[random.IntN(len(s))] = "0123469-+t :/"[random.IntN(13)]
			}
			got, ok := p.ParseTimestampNTZ(s)
			if want, wantOK := plain.ParseTimestampNTZ(s); ok != wantOK || ok && got != want {
				t.Fatalf("%s: %s is read as %d, %t; want %d, %t", pattern, s, got, ok, want, wantOK)
			}
		}
	}
	if laidOut < 500 {
		t.Errorf("only %d patterns have a layout", laidOut)
	}
}
