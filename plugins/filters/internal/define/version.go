package define

import (
	"math/big"
	"strings"

	"github.com/wasible/wasible/sdk/value"
)

// LooseVersion splits a version into numbers and words, as distutils does. Two
// of them are ordered by value.Compare.
func LooseVersion(text string) value.Tuple {
	kind := func(c byte) byte {
		switch {
		case c >= '0' && c <= '9':
			return '0'
		case c >= 'a' && c <= 'z':
			return 'a'
		}
		return '-'
	}
	parts := value.Tuple{}
	for piece := range strings.SplitSeq(text, ".") {
		for piece != "" {
			end := 1
			for end < len(piece) && kind(piece[end]) == kind(piece[0]) {
				end++
			}
			parts, piece = append(parts, NumberOrWord(piece[:end])), piece[end:]
		}
	}
	return parts
}

// NumberOrWord returns text as an integer if it is all digits.
func NumberOrWord(text string) value.Value {
	if text == "" || strings.Trim(text, "0123456789") != "" {
		return text
	}
	n, _ := new(big.Int).SetString(text, 10)
	return value.Integer(n)
}
