package draw

import "math"

// wellWords is the size of the state of WELL19937c, the generator of Panneton, L'Ecuyer and Matsumoto.
const wellWords = 624

// Poisson draws as Apache Commons Math does, from WELL19937c.
type Poisson struct {
	chanceOfZero float64
	// words holds the state in its upper half. New words go before it, so that no index wraps around.
	words [2 * wellWords]uint32
	drawn [wellWords / 2]float64
	used  int
}

// NewPoisson returns the generator of a seed, for a mean below 40.
func NewPoisson(seed int64, mean float64) *Poisson {
	g := &Poisson{chanceOfZero: math.Exp(-mean), used: wellWords / 2}
	state := g.words[wellWords:]
	state[0], state[1] = uint32(seed>>32), uint32(seed)
	for i := 2; i < wellWords; i++ {
		earlier := int64(int32(state[i-2]))
		state[i] = uint32(1812433253*(earlier^earlier>>30) + int64(i))
	}
	return g
}

// Next returns a count.
func (g *Poisson) Next() int {
	for count, product := 0, 1.0; ; count++ {
		if g.used == len(g.drawn) {
			g.refill()
		}
		product *= g.drawn[g.used]
		if g.used++; product < g.chanceOfZero {
			return count
		}
	}
}

// refill replaces the whole state, and makes a number from 0 up to 1 of each two new words.
func (g *Poisson) refill() {
	var tempered [wellWords]int64
	for i := range tempered {
		v := (*[wellWords + 1]uint32)(g.words[wellWords-1-i:]) // The state is v[1:].
		oldest := v[wellWords]&(1<<31) | v[wellWords-1]&(1<<31-1)
		a := v[1] ^ v[1]<<25 ^ v[71] ^ v[71]>>27
		b := v[180]>>9 ^ v[450] ^ v[450]>>1
		v[1] = a ^ b
		word := oldest ^ a ^ a<<9 ^ b ^ b<<21 ^ v[1] ^ v[1]>>21
		v[0] = word
		word ^= word << 7 & 0xe46e1700
		word ^= word << 15 & 0x9b868000
		tempered[i] = int64(word >> 6)
	}
	copy(g.words[wellWords:], g.words[:wellWords])
	for i := range g.drawn {
		g.drawn[i] = float64(tempered[2*i]<<26|tempered[2*i+1]) / (1 << 52)
	}
	g.used = 0
}
