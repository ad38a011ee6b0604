package keys

import (
	"crypto/rand"
	"math/big"
)

const (
	// Candidates are 23 more than a multiple of 24, so that 2 generates the subgroup of prime order.
	step, residue = 24, 23
	window        = 1 << 16
	sieveLimit    = 1 << 20
)

// SafePrime finds a prime p of so many bits for which (p-1)/2 is one too. It stops when pause, which it calls often, fails.
func SafePrime(bits int, pause func() error) (*big.Int, error) {
	one, two := big.NewInt(1), big.NewInt(2)
	small := smallPrimes()
	for {
		start, err := rand.Int(rand.Reader, new(big.Int).Lsh(one, uint(bits-1)))
		if err != nil {
			return nil, err
		}
		start.SetBit(start, bits-1, 1)
		start.Sub(start, new(big.Int).Mod(start, big.NewInt(step))).Add(start, big.NewInt(residue))
		for i, struck := range sieve(start, small) {
			if struck {
				continue
			}
			if err := pause(); err != nil {
				return nil, err
			}
			p := new(big.Int).Add(start, big.NewInt(int64(i)*step))
			half := new(big.Int).Rsh(p, 1)
			// If half is prime, this one test proves that p is.
			if p.BitLen() == bits && new(big.Int).Exp(two, half, p).Cmp(one) == 0 && half.ProbablyPrime(8) {
				return p, nil
			}
		}
	}
}

// sieve strikes each i for which start+i*step, or the half of that, has a small factor.
func sieve(start *big.Int, small []int64) []bool {
	struck := make([]bool, window)
	var rest big.Int
	for _, prime := range small {
		offset := rest.Mod(start, big.NewInt(prime)).Int64()
		// The square of any of these primes is 1 more than a multiple of 24, which gives the inverse of 24.
		inverse := prime - (prime*prime-1)/step%prime
		for _, bad := range []int64{0, 1} {
			for i := (bad - offset + prime) * inverse % prime; i < window; i += prime {
				struck[i] = true
			}
		}
	}
	return struck
}

// smallPrimes starts at 5, as no candidate has a smaller factor.
func smallPrimes() (primes []int64) {
	composite := make([]bool, sieveLimit)
	for n := int64(2); n < sieveLimit; n++ {
		if composite[n] {
			continue
		}
		for multiple := n * n; multiple < sieveLimit; multiple += n {
			composite[multiple] = true
		}
		primes = append(primes, n)
	}
	return primes[2:]
}
