// Package draw has the random generators of Spark and the JVM, so that a seed gives the numbers that it gives there.
package draw

import (
	"encoding/binary"
	"math"

	"github.com/virga/virga/internal/function/hashing"
)

// XORShift is Spark's generator, with the derived draws of java.util.Random.
type XORShift struct {
	state    uint64
	spare    float64 // normal numbers come in pairs
	hasSpare bool
}

// NewXORShift returns the generator of a seed.
func NewXORShift(seed int64) *XORShift {
	const scalaArraySeed = 0x3c074a61
	b := binary.BigEndian.AppendUint64(nil, uint64(seed))
	low := hashing.Murmur3(b, scalaArraySeed)
	return &XORShift{state: uint64(hashing.Murmur3(b, low))<<32 | uint64(low)}
}

func (g *XORShift) next(bits int) int64 {
	g.state ^= g.state << 21
	g.state ^= g.state >> 35
	g.state ^= g.state << 4
	return int64(g.state & (1<<bits - 1))
}

// Int returns any int32.
func (g *XORShift) Int() int32 { return int32(g.next(32)) }

// Long returns any int64.
func (g *XORShift) Long() int64 { return int64(g.Int())<<32 + int64(g.Int()) }

// Double returns a number from 0 up to 1.
func (g *XORShift) Double() float64 { return float64(g.next(26)<<27+g.next(27)) / (1 << 53) }

// Normal returns a number of the standard normal distribution.
func (g *XORShift) Normal() float64 {
	if g.hasSpare = !g.hasSpare; !g.hasSpare {
		return g.spare
	}
	for {
		x, y := 2*g.Double()-1, 2*g.Double()-1
		if s := float64(x*x) + float64(y*y); s < 1 && s != 0 { // The conversions forbid a fused operation.
			scale := math.Sqrt(-2 * math.Log(s) / s)
			g.spare = y * scale
			return x * scale
		}
	}
}
