// Package pyrandom gives the numbers that Python's random.Random gives for a
// seed, so that seeded passwords and choices stay what they were under Ansible.
package pyrandom

import (
	"crypto/sha512"
	"encoding/binary"
	"math/big"
	"slices"
)

const stateSize, period = 624, 397

// Random is the Mersenne Twister MT19937.
type Random struct {
	state [stateSize]uint32
	next  int
}

// FromText is random.Random(seed) for a str.
func FromText(seed string) *Random {
	digest := sha512.Sum512([]byte(seed))
	return FromInt(new(big.Int).SetBytes(append([]byte(seed), digest[:]...)))
}

// FromInt is random.Random(seed) for an int.
func FromInt(seed *big.Int) *Random {
	raw := seed.FillBytes(make([]byte, 4*max(1, (seed.BitLen()+31)/32)))
	slices.Reverse(raw)
	r := &Random{next: stateSize}
	s := &r.state
	s[0] = 19650218
	for i := 1; i < stateSize; i++ {
		s[i] = 1812433253*(s[i-1]^s[i-1]>>30) + uint32(i)
	}
	i := 1
	mix := func(factor, add uint32) {
		s[i] = s[i] ^ (s[i-1]^s[i-1]>>30)*factor + add
		i++
		if i == stateSize {
			s[0], i = s[stateSize-1], 1
		}
	}
	words := len(raw) / 4
	for k := range max(stateSize, words) {
		j := k % words
		mix(1664525, binary.LittleEndian.Uint32(raw[4*j:])+uint32(j))
	}
	for range stateSize - 1 {
		mix(1566083941, -uint32(i))
	}
	s[0] = 1 << 31
	return r
}

func (r *Random) word() uint32 {
	s := &r.state
	if r.next == stateSize {
		for i := range stateSize {
			y := s[i]&(1<<31) | s[(i+1)%stateSize]&(1<<31-1)
			s[i] = s[(i+period)%stateSize] ^ y>>1 ^ (y&1)*0x9908b0df
		}
		r.next = 0
	}
	y := s[r.next]
	r.next++
	y ^= y >> 11
	y ^= y << 7 & 0x9d2c5680
	y ^= y << 15 & 0xefc60000
	return y ^ y>>18
}

// Below is randrange(n), which choice and shuffle draw on too. n must be positive.
func (r *Random) Below(n int) int { return int(r.BelowBig(big.NewInt(int64(n))).Int64()) }

// BelowBig is Below for a number of any size.
func (r *Random) BelowBig(n *big.Int) *big.Int {
	for {
		drawn := new(big.Int)
		for done := 0; done < n.BitLen(); done += 32 {
			word := big.NewInt(int64(r.word() >> max(0, done+32-n.BitLen())))
			drawn.Or(drawn, word.Lsh(word, uint(done)))
		}
		if drawn.Cmp(n) < 0 {
			return drawn
		}
	}
}
