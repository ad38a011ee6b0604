package filters

import (
	"math"
	"math/big"
)

// Go's logarithm and power are often a last digit away from the C library's,
// which Python uses and which rounds correctly in all but rare cases. A last
// digit shows in a rendered file, and can change what int gives, so these work
// with more bits and round once.
const workingBits = 160

func wide(x float64) *big.Float { return new(big.Float).SetPrec(workingBits).SetFloat64(x) }

func narrow(x *big.Float) float64 {
	f, _ := x.Float64()
	return f
}

// wideExp sums the series for a small fraction of x, and squares that back up.
func wideExp(x *big.Float) *big.Float {
	const halvings = 24
	small := new(big.Float).SetMantExp(x, -halvings)
	sum, term := wide(1), wide(1)
	for n := 1.0; n <= 10; n++ {
		sum.Add(sum, term.Quo(term.Mul(term, small), wide(n)))
	}
	for range halvings {
		sum.Mul(sum, sum)
	}
	return sum
}

// wideLog improves Go's logarithm with two steps of Newton's method.
func wideLog(x float64) *big.Float {
	y := wide(math.Log(x))
	for range 2 {
		ratio := wide(x)
		ratio.Quo(ratio, wideExp(y))
		y.Add(y, ratio.Sub(ratio, wide(1)))
	}
	return y
}

func isOrdinary(x float64) bool { return x != 0 && !math.IsInf(x, 0) && !math.IsNaN(x) }

func exactLog(x float64) float64 {
	if !isOrdinary(x) {
		return math.Log(x)
	}
	return narrow(wideLog(x))
}

func exactLog10(x float64) float64 {
	if !isOrdinary(x) {
		return math.Log10(x)
	}
	return narrow(wide(0).Quo(wideLog(x), wideLog(10)))
}

func exactPow(x, y float64) float64 {
	rough := math.Pow(x, y)
	if !isOrdinary(rough) || !isOrdinary(x) || !isOrdinary(y) {
		return rough
	}
	return math.Copysign(narrow(wideExp(wide(0).Mul(wideLog(math.Abs(x)), wide(y)))), rough)
}
