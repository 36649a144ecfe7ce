package hashing

import (
	"encoding/binary"
	"math/bits"

	"github.com/cespare/xxhash/v2"
)

// algorithm hashes the three forms to which Spark reduces values. Each result seeds the next value's hash.
type algorithm struct {
	ofInt   func(n uint32, seed uint64) uint64
	ofLong  func(n, seed uint64) uint64
	ofBytes func(b []byte, seed uint64) uint64
}

var murmur3 = algorithm{
	ofInt: func(n uint32, seed uint64) uint64 { return uint64(murmurFinish(murmurMix(uint32(seed), n), 4)) },
	ofLong: func(n, seed uint64) uint64 {
		return uint64(murmurFinish(murmurMix(murmurMix(uint32(seed), uint32(n)), uint32(n>>32)), 8))
	},
	ofBytes: func(b []byte, seed uint64) uint64 { return uint64(Murmur3(b, uint32(seed))) },
}

// Murmur3 is Spark's form of that hash. It departs from the standard in the bytes past the last whole word.
func Murmur3(b []byte, seed uint32) uint32 {
	length := uint32(len(b))
	for ; len(b) >= 4; b = b[4:] {
		seed = murmurMix(seed, binary.LittleEndian.Uint32(b))
	}
	for _, c := range b {
		seed = murmurMix(seed, uint32(int8(c)))
	}
	return murmurFinish(seed, length)
}

// PlainMurmur3 is the hash as its author defined it, which Spark has for the terms of a text.
func PlainMurmur3(b []byte, seed uint32) uint32 {
	length := uint32(len(b))
	for ; len(b) >= 4; b = b[4:] {
		seed = murmurMix(seed, binary.LittleEndian.Uint32(b))
	}
	var tail [4]byte
	copy(tail[:], b)
	return murmurFinish(seed^murmurScramble(binary.LittleEndian.Uint32(tail[:])), length)
}

func murmurScramble(word uint32) uint32 { return bits.RotateLeft32(word*0xcc9e2d51, 15) * 0x1b873593 }

func murmurMix(h, word uint32) uint32 {
	return bits.RotateLeft32(h^murmurScramble(word), 13)*5 + 0xe6546b64
}

func murmurFinish(h, length uint32) uint32 {
	h ^= length
	h = (h ^ h>>16) * 0x85ebca6b
	h = (h ^ h>>13) * 0xc2b2ae35
	return h ^ h>>16
}

const (
	prime1 = 0x9E3779B185EBCA87
	prime2 = 0xC2B2AE3D27D4EB4F
	prime3 = 0x165667B19E3779F9
	prime4 = 0x85EBCA77C2B2AE63
	prime5 = 0x27D4EB2F165667C5
)

// xxh64 spells out the hash of one word, which is several times quicker than a digest.
var xxh64 = algorithm{
	ofInt: func(n uint32, seed uint64) uint64 {
		return avalanche(bits.RotateLeft64((seed+prime5+4)^uint64(n)*prime1, 23)*prime2 + prime3)
	},
	ofLong: func(n, seed uint64) uint64 {
		return avalanche(bits.RotateLeft64((seed+prime5+8)^bits.RotateLeft64(n*prime2, 31)*prime1, 27)*prime1 + prime4)
	},
	ofBytes: func(b []byte, seed uint64) uint64 {
		var digest xxhash.Digest
		digest.ResetWithSeed(seed)
		_, _ = digest.Write(b) // It never fails.
		return digest.Sum64()
	},
}

func avalanche(h uint64) uint64 {
	h = (h ^ h>>33) * prime2
	h = (h ^ h>>29) * prime3
	return h ^ h>>32
}
