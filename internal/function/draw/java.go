package draw

import "math"

// Java is the generator that java.util.Random specifies.
type Java uint64

const javaMultiplier = 0x5DEECE66D

// NewJava returns the generator of a seed.
func NewJava(seed int64) Java { return Java(seed ^ javaMultiplier) }

func (g *Java) next(bits int) int64 {
	*g = (*g*javaMultiplier + 11) & (1<<48 - 1)
	return int64(*g >> (48 - bits))
}

// Int returns any int32.
func (g *Java) Int() int32 { return int32(g.next(32)) }

// Long returns any int64.
func (g *Java) Long() int64 { return int64(g.Int())<<32 + int64(g.Int()) }

// Double returns a number from 0 up to 1.
func (g *Java) Double() float64 { return float64(g.next(26)<<27+g.next(27)) / (1 << 53) }

// Below returns a number from 0 up to a bound, which is at most math.MaxInt32.
func (g *Java) Below(bound int64) int64 {
	if bound&(bound-1) == 0 {
		return bound * g.next(31) >> 31
	}
	for {
		if n := g.next(31); n-n%bound+bound-1 <= math.MaxInt32 {
			return n % bound
		}
	}
}
