package py

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/wasible/wasible/internal/pytime"
	"github.com/wasible/wasible/sdk/value"
)

// spec is how one value is to be formatted, by % or by str.format.
type spec struct {
	fill             string
	align, sign      byte
	alternate, zero  bool
	width, precision int // precision is negative if not given
	grouping         string
	verb             byte
}

var specPattern = regexp.MustCompile(`(?s)^(?:(.)?([<>=^]))?([-+ ])?(#)?(0)?(\d*)([,_])?(?:\.(\d+))?(.)?$`)

func firstByte(s string) byte {
	if s == "" {
		return 0
	}
	return s[0]
}

func parseSpec(text string) (s spec, err error) {
	m := specPattern.FindStringSubmatch(text)
	if m == nil {
		return s, errors.New("Invalid format specifier '" + text + "'")
	}
	s = spec{fill: m[1], align: firstByte(m[2]), sign: firstByte(m[3]), alternate: m[4] != "", zero: m[5] != "",
		grouping: m[7], precision: -1, verb: firstByte(m[9])}
	s.width, _ = strconv.Atoi(m[6])
	if m[8] != "" {
		s.precision, _ = strconv.Atoi(m[8])
	}
	return s, s.checkSize()
}

func (s spec) checkSize() error {
	if max(s.width, s.precision) > MaxText {
		return ErrTextTooLong
	}
	return nil
}

// formatValue is Python's format(v, text).
func formatValue(v Value, text string) (string, error) {
	if text == "" {
		return Str(v)
	}
	if t, ok := v.(value.Time); ok {
		return pytime.Strftime(t, text), nil
	}
	n, isNumber := Number(v)
	str, isString := value.AsString(v)
	if !isNumber && !isString {
		return "", blame(TypeErrorf("unsupported format string passed to %s.__format__", typeName(v)), v)
	}
	s, err := parseSpec(text)
	if err != nil {
		return "", err
	}
	_, isFloat := n.(float64)
	switch {
	case isString && (s.verb == 0 || s.verb == 's'):
		if s.sign != 0 || s.alternate || s.align == '=' || s.grouping != "" {
			return "", errors.New("Invalid format specifier '" + text + "' for object of type 'str'")
		}
		return s.text(str)
	case isNumber && !isFloat && strings.IndexByte("\x00dnbcoxX", s.verb) >= 0:
		if s.precision >= 0 {
			return "", errors.New("Precision not allowed in integer format specifier")
		}
		if s.grouping == "," && s.verb != 0 && s.verb != 'd' {
			return "", fmt.Errorf("Cannot specify ',' with '%c'.", s.verb)
		}
		return s.integer(toBig(n))
	case isNumber && strings.IndexByte("\x00neEfFgG%", s.verb) >= 0:
		f, err := toFloat(n)
		if err != nil {
			return "", err
		}
		return s.float(f)
	}
	return "", fmt.Errorf("Unknown format code '%c' for object of type '%s'", s.verb, typeName(v))
}

func (s spec) padding(defaultAlign byte) (fill string, align byte) {
	fill, align = s.fill, s.align
	if fill == "" && s.zero {
		fill = "0"
	} else if fill == "" {
		fill = " "
	}
	if align == 0 {
		align = defaultAlign
	}
	return fill, align
}

func (s spec) text(text string) (string, error) {
	if s.precision >= 0 {
		text = text[:Offset(text, s.precision)]
	}
	fill, align := s.padding('<')
	return pad(text, s.width, fill, align)
}

func (s spec) integer(n *big.Int) (string, error) {
	base, prefix, groupSize := 10, "", 3
	if i := strings.IndexByte("boxX", s.verb); i >= 0 {
		base, groupSize = []int{2, 8, 16, 16}[i], 4
		if s.alternate {
			prefix = "0" + string(s.verb)
		}
	}
	if s.verb == 'c' {
		if !n.IsInt64() || n.Sign() < 0 || n.Int64() > utf8.MaxRune {
			return "", errors.New("%c arg not in range(0x110000)")
		}
		return s.number(false, "", "", string(rune(n.Int64())), groupSize)
	}
	digits := new(big.Int).Abs(n).Text(base)
	if s.verb == 'X' {
		digits = strings.ToUpper(digits)
	}
	digits = strings.Repeat("0", max(0, s.precision-len(digits))) + digits
	return s.number(n.Sign() < 0, prefix, digits, "", groupSize)
}

func (s spec) float(f float64) (string, error) {
	text := s.floatDigits(math.Abs(f))
	if s.verb == 'E' || s.verb == 'F' || s.verb == 'G' {
		text = strings.ToUpper(text)
	}
	rest := strings.TrimLeft(text, "0123456789")
	return s.number(math.Signbit(f) && !math.IsNaN(f), "", text[:len(text)-len(rest)], rest, 3)
}

func (s spec) floatDigits(f float64) string {
	suffix, precision := "", s.precision
	if s.verb == '%' {
		f, suffix = f*100, "%"
	}
	if math.IsInf(f, 0) || math.IsNaN(f) || s.verb == 0 && precision < 0 {
		return value.FormatFloat(f) + suffix
	}
	if precision < 0 {
		precision = 6
	}
	var text string
	switch s.verb {
	case 'e', 'E':
		text = strconv.FormatFloat(f, 'e', precision, 64)
	case 'f', 'F', '%':
		text = strconv.FormatFloat(f, 'f', precision, 64)
	default:
		text = s.general(f, max(1, precision))
	}
	if s.alternate && !strings.Contains(text, ".") {
		rest := strings.TrimLeft(text, "0123456789")
		text = text[:len(text)-len(rest)] + "." + rest
	}
	return text + suffix
}

// general is the g format, and the default one when there is a precision.
func (s spec) general(f float64, precision int) string {
	digits, power, _ := strings.Cut(strconv.FormatFloat(f, 'e', precision-1, 64), "e")
	exponent, _ := strconv.Atoi(power)
	limit := precision
	if s.verb == 0 {
		limit--
	}
	power = "e" + power
	if exponent >= -4 && exponent < limit {
		digits, power = strconv.FormatFloat(f, 'f', precision-1-exponent, 64), ""
	}
	if !s.alternate && strings.Contains(digits, ".") {
		digits = strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
	}
	if s.verb == 0 && power == "" && !strings.Contains(digits, ".") {
		digits += ".0"
	}
	return digits + power
}

// number lays out a sign, a prefix, whole digits and what follows them.
func (s spec) number(negative bool, prefix, digits, rest string, groupSize int) (string, error) {
	if negative {
		prefix = "-" + prefix
	} else if s.sign == '+' || s.sign == ' ' {
		prefix = string(s.sign) + prefix
	}
	fill, align := s.padding('>')
	if s.zero && s.align == 0 {
		align = '='
	}
	if s.grouping != "" && digits != "" {
		width := 0
		if align == '=' && fill == "0" {
			width = s.width - len(prefix) - len(rest)
		}
		digits = group(digits, s.grouping, groupSize, width)
	}
	if align != '=' {
		return pad(prefix+digits+rest, s.width, fill, align)
	}
	padded, err := pad(digits+rest, s.width-len(prefix), fill, '>')
	return prefix + padded, err
}

// group separates digits into groups, adding zeros up to width.
func group(digits, separator string, size, width int) string {
	n := len(digits)
	for n+(n-1)/size < width {
		n++
	}
	digits = strings.Repeat("0", n-len(digits)) + digits
	var out strings.Builder
	for i := range n {
		if i > 0 && (n-i)%size == 0 {
			out.WriteString(separator)
		}
		out.WriteByte(digits[i])
	}
	return out.String()
}
