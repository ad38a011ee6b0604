package define

import (
	"crypto/rand"
	"errors"
	"math"
	"math/big"

	"github.com/wasible/wasible/internal/pyrandom"
	"github.com/wasible/wasible/sdk/value"
)

// Source gives a number from 0 up to a positive limit.
type Source func(limit *big.Int) *big.Int

// Index is the source for an int.
func (s Source) Index(limit int) int { return int(s(big.NewInt(int64(limit))).Int64()) }

// Random is Python's Random(seed), or its SystemRandom if there is no seed.
func Random(seed value.Value) (Source, error) {
	switch seed := seed.(type) {
	case nil:
		return func(limit *big.Int) *big.Int {
			n, _ := rand.Int(rand.Reader, limit) // documented never to fail
			return n
		}, nil
	case bool, int64, *big.Int:
		n, _ := ToInteger(seed)
		return pyrandom.FromInt(n).BelowBig, nil
	case float64:
		return pyrandom.FromInt(new(big.Int).SetUint64(hashFloat(seed))).BelowBig, nil
	case string, value.Bytes:
		return pyrandom.FromText(Text(seed)).BelowBig, nil
	case value.Undefined:
		return nil, seed
	}
	return nil, errors.New("The only supported seed types are: None, int, float, str, bytes, and bytearray.")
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
