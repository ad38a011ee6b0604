// Package twister is Python's random.Random: the Mersenne Twister MT19937, with
// Python's ways to seed it and to draw from it.
package twister

import (
	"crypto/rand"
	"crypto/sha512"
	"errors"
	"math"
	"math/big"

	"github.com/wasible/wasible/sdk/value"
)

const stateSize = 624

// Source gives random numbers.
type Source struct {
	seeded bool
	state  [stateSize]uint32
	next   int
}

// New returns the source for a seed. With nil it draws from the system, as SystemRandom does.
func New(seed value.Value) (*Source, error) {
	key := new(big.Int)
	switch seed := seed.(type) {
	case nil:
		return &Source{}, nil
	case bool:
		if seed {
			key.SetInt64(1)
		}
	case int64:
		key.SetInt64(seed)
	case *big.Int:
		key = seed
	case float64:
		key.SetUint64(hashFloat(seed))
	case string:
		return New(value.Bytes(seed))
	case value.Bytes:
		sum := sha512.Sum512(seed)
		key.SetBytes(append(seed[:len(seed):len(seed)], sum[:]...))
	case value.Undefined:
		return nil, seed
	default:
		return nil, errors.New("The only supported seed types are: None, int, float, str, bytes, and bytearray.")
	}
	digits := key.Bytes()
	words := make([]uint32, max(1, (len(digits)+3)/4))
	for i := range digits {
		words[i/4] |= uint32(digits[len(digits)-1-i]) << (8 * (i % 4))
	}
	s := &Source{seeded: true, next: stateSize}
	s.mix(words)
	return s, nil
}

// hashFloat is Python's hash of a float: its value modulo 2^61-1, with its sign.
func hashFloat(f float64) uint64 {
	const bits = 61
	fraction, exponent := math.Frexp(math.Abs(f))
	mantissa, turn := uint64(math.Ldexp(fraction, 53)), ((exponent-53)%bits+bits)%bits
	hash := (mantissa<<turn | mantissa>>(bits-turn)) & (1<<bits - 1)
	if f < 0 && hash == 1 {
		hash = 2 // no hash is -1
	}
	if f < 0 {
		return -hash
	}
	return hash
}

func (s *Source) mix(key []uint32) {
	state := &s.state
	spread := func(i int) uint32 { return state[i-1] ^ state[i-1]>>30 }
	state[0] = 19650218
	for i := 1; i < stateSize; i++ {
		state[i] = 1812433253*spread(i) + uint32(i)
	}
	i := 1
	advance := func() {
		if i++; i == stateSize {
			state[0], i = state[stateSize-1], 1
		}
	}
	for n := range max(stateSize, len(key)) {
		j := n % len(key)
		state[i] = (state[i] ^ spread(i)*1664525) + key[j] + uint32(j)
		advance()
	}
	for range stateSize - 1 {
		state[i] = (state[i] ^ spread(i)*1566083941) - uint32(i)
		advance()
	}
	state[0] = 1 << 31
}

func (s *Source) word() uint32 {
	if s.next == stateSize {
		for i := range s.state {
			y := s.state[i]&(1<<31) | s.state[(i+1)%stateSize]&(1<<31-1)
			s.state[i] = s.state[(i+397)%stateSize] ^ y>>1 ^ (y&1)*0x9908b0df
		}
		s.next = 0
	}
	y := s.state[s.next]
	s.next++
	y ^= y >> 11
	y ^= y << 7 & 0x9d2c5680
	y ^= y << 15 & 0xefc60000
	return y ^ y>>18
}

// Below returns a number from 0 up to limit, which must be positive.
func (s *Source) Below(limit *big.Int) *big.Int {
	if !s.seeded {
		n, _ := rand.Int(rand.Reader, limit) // the system's source is documented never to fail
		return n
	}
	for {
		n := new(big.Int)
		for done := 0; done < limit.BitLen(); done += 32 {
			word := big.NewInt(int64(s.word() >> max(0, done+32-limit.BitLen())))
			n.Or(n, word.Lsh(word, uint(done)))
		}
		if n.Cmp(limit) < 0 {
			return n
		}
	}
}

// Index is Below for an int.
func (s *Source) Index(limit int) int { return int(s.Below(big.NewInt(int64(limit))).Int64()) }
