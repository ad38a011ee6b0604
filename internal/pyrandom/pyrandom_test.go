package pyrandom

import (
	"math/big"
	"strings"
	"testing"
)

// The numbers are CPython's 1st and 700th, on both sides of a refill of the state.
func TestBelowMatchesPython(t *testing.T) {
	for i, test := range []struct {
		random         *Random
		n, first, last int
	}{
		{FromText("foo"), 67, 58, 44},
		{FromText(""), 2, 1, 0},
		{FromText(strings.Repeat("é", 2000)), 1000, 473, 338},
		{FromInt(big.NewInt(0)), 10, 6, 8},
		{FromInt(big.NewInt(-42)), 4294967296, 2746317213, 590985753},
		{FromInt(big.NewInt(1099511627776)), 1125899906842624, 795385438674305, 465988369654371},
	} {
		first, last := test.random.Below(test.n), 0
		for range 699 {
			last = test.random.Below(test.n)
		}
		if first != test.first || last != test.last {
			t.Errorf("seed %d gave %d and %d, want %d and %d", i, first, last, test.first, test.last)
		}
	}
}
