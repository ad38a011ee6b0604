package py

import (
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode"

	"github.com/wasible/wasible/sdk/value"
)

// Number returns v as an int64, *big.Int or float64, if it is a number or bool.
func Number(v Value) (Value, bool) {
	switch v.(type) {
	case int64, float64, *big.Int:
		return v, true
	case bool:
		n, _ := AsInt(v)
		return int64(n), true
	}
	return nil, false
}

func toBig(n Value) *big.Int {
	if large, ok := n.(*big.Int); ok {
		return large
	}
	small, _ := n.(int64)
	return big.NewInt(small)
}

func toFloat(n Value) (float64, error) {
	switch n := n.(type) {
	case float64:
		return n, nil
	case int64:
		return float64(n), nil
	}
	f, _ := toBig(n).Float64()
	if math.IsInf(f, 0) {
		return 0, errors.New("int too large to convert to float")
	}
	return f, nil
}

func arithmetic(op string, a, b Value) (Value, error) {
	if x, ok := a.(int64); ok {
		if y, ok := b.(int64); ok {
			if v, ok := smallArithmetic(op, x, y); ok {
				return v, nil
			}
		}
	}
	_, aIsFloat := a.(float64)
	_, bIsFloat := b.(float64)
	if !aIsFloat && !bIsFloat && (op != "**" || toBig(b).Sign() >= 0) {
		return bigArithmetic(op, toBig(a), toBig(b))
	}
	x, err := toFloat(a)
	if err != nil {
		return nil, err
	}
	y, err := toFloat(b)
	if err != nil {
		return nil, err
	}
	return floatArithmetic(op, x, y)
}

// smallArithmetic is the quick way for the operands that cannot overflow.
func smallArithmetic(op string, x, y int64) (Value, bool) {
	within := func(limit int64) bool { return max(x, y) < limit && min(x, y) > -limit }
	switch {
	case !within(1 << 53):
	case op == "+":
		return x + y, true
	case op == "-":
		return x - y, true
	case op == "*" && within(1<<31):
		return x * y, true
	case op == "/" && y != 0:
		return float64(x) / float64(y), true
	case op == "//" && x >= 0 && y > 0:
		return x / y, true
	case op == "%" && x >= 0 && y > 0:
		return x % y, true
	}
	return nil, false
}

func bigArithmetic(op string, x, y *big.Int) (Value, error) {
	z := new(big.Int)
	switch op {
	case "+":
		z.Add(x, y)
	case "-":
		z.Sub(x, y)
	case "*":
		z.Mul(x, y)
	case "**":
		if bits := int64(x.BitLen() - 1); bits > 0 && (!y.IsInt64() || y.Int64() > maxBits/bits) {
			return nil, errTooManyBits
		}
		z.Exp(x, y, nil)
	default:
		return divideIntegers(op, x, y)
	}
	if z.BitLen() > maxBits {
		return nil, errTooManyBits
	}
	return value.Integer(z), nil
}

var zeroDivision = map[string][2]string{
	"/":  {"division by zero", "float division by zero"},
	"//": {"integer division or modulo by zero", "float floor division by zero"},
	"%":  {"integer modulo by zero", "float modulo"},
}

func divideIntegers(op string, x, y *big.Int) (Value, error) {
	if y.Sign() == 0 {
		return nil, errors.New(zeroDivision[op][0])
	}
	if op == "/" {
		f, _ := new(big.Rat).SetFrac(x, y).Float64()
		if math.IsInf(f, 0) {
			return nil, errors.New("integer division result too large for a float")
		}
		if x.Sign() == 0 {
			f = math.Copysign(0, float64(y.Sign()))
		}
		return f, nil
	}
	quotient, remainder := new(big.Int).QuoRem(x, y, new(big.Int))
	if remainder.Sign() == -y.Sign() {
		quotient.Sub(quotient, big.NewInt(1))
		remainder.Add(remainder, y)
	}
	if op == "%" {
		return value.Integer(remainder), nil
	}
	return value.Integer(quotient), nil
}

func floatArithmetic(op string, x, y float64) (Value, error) {
	switch {
	case op == "+":
		return x + y, nil
	case op == "-":
		return x - y, nil
	case op == "*":
		return x * y, nil
	case op == "**":
		return power(x, y)
	case y == 0:
		return nil, errors.New(zeroDivision[op][1])
	case op == "/":
		return x / y, nil
	}
	remainder := math.Mod(x, y)
	quotient := math.Round((x - remainder) / y)
	if remainder != 0 && (remainder < 0) != (y < 0) {
		remainder += y
		quotient--
	}
	switch {
	case op == "%":
		return math.Copysign(remainder, y), nil
	case quotient == 0:
		return math.Copysign(0, x/y), nil
	}
	return quotient, nil
}

func power(x, y float64) (Value, error) {
	finite := !math.IsInf(x, 0) && !math.IsInf(y, 0) && !math.IsNaN(x) && !math.IsNaN(y)
	rough := math.Pow(x, y)
	switch {
	case !finite:
		return rough, nil
	case x == 0 && y < 0:
		return nil, errors.New("0.0 cannot be raised to a negative power")
	case math.IsNaN(rough):
		return nil, errors.New("complex numbers are not supported")
	case math.IsInf(rough, 0):
		return nil, errors.New("(34, 'Numerical result out of range')")
	case rough == 0 || math.Abs(x) == 1:
		return rough, nil
	}
	return math.Copysign(exactPower(math.Abs(x), y), rough), nil
}

// exactPower rounds correctly, as C's pow all but does and Go's does not. Each
// binary digit of y is a squaring or a square root of x.
func exactPower(x, y float64) float64 {
	const precision = 192
	result := big.NewFloat(1).SetPrec(precision)
	whole, fraction := math.Modf(math.Abs(y))
	for factor := big.NewFloat(x).SetPrec(precision); whole >= 1; whole = math.Floor(whole / 2) {
		if math.Mod(whole, 2) == 1 {
			result.Mul(result, factor)
		}
		factor.Mul(factor, factor)
	}
	for factor := big.NewFloat(x).SetPrec(precision); fraction > 0; {
		factor.Sqrt(factor)
		fraction *= 2
		if fraction >= 1 {
			result.Mul(result, factor)
			fraction--
		}
	}
	if y < 0 {
		result.Quo(big.NewFloat(1), result)
	}
	f, _ := result.Float64()
	return f
}

// Truncate is Python's int(n) for a number.
func Truncate(n Value) (Value, error) {
	f, isFloat := n.(float64)
	switch {
	case !isFloat:
		return n, nil
	case math.IsNaN(f):
		return nil, errors.New("cannot convert float NaN to integer")
	case math.IsInf(f, 0):
		return nil, errors.New("cannot convert float infinity to integer")
	}
	whole, _ := big.NewFloat(f).Int(nil)
	return value.Integer(whole), nil
}

// Round is Python's round(n, digits) for a number.
func Round(n Value, digits int) (Value, error) {
	f, isFloat := n.(float64)
	switch {
	case !isFloat && digits >= 0, math.IsNaN(f), math.IsInf(f, 0), digits > 323:
		return n, nil
	case digits >= 0:
		return strconv.ParseFloat(strconv.FormatFloat(f, 'f', digits, 64), 64)
	case -digits > maxBits/4:
		return nil, errTooManyBits
	}
	exact := new(big.Rat).SetFloat64(f)
	if !isFloat {
		exact.SetInt(toBig(n))
	}
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(-digits)), nil)
	rounded := roundHalfEven(exact.Quo(exact, new(big.Rat).SetInt(unit)))
	rounded.Mul(rounded, unit)
	if !isFloat {
		return value.Integer(rounded), nil
	}
	result, err := toFloat(rounded)
	return math.Copysign(result, f), err
}

func roundHalfEven(r *big.Rat) *big.Int {
	floor, remainder := new(big.Int).DivMod(r.Num(), r.Denom(), new(big.Int))
	if side := remainder.Lsh(remainder, 1).Cmp(r.Denom()); side > 0 || side == 0 && floor.Bit(0) == 1 {
		floor.Add(floor, big.NewInt(1))
	}
	return floor
}

// numeral trims s and turns the digits of other scripts into ASCII.
func numeral(s string) string {
	return strings.Map(func(c rune) rune {
		if c <= unicode.MaxASCII || !unicode.IsDigit(c) {
			return c
		}
		zero := c
		for unicode.IsDigit(zero - 1) {
			zero--
		}
		return '0' + (c-zero)%10
	}, strings.TrimFunc(s, IsSpace))
}

// ParseInt is Python's int(s, base).
func ParseInt(s string, base int) (Value, bool) {
	const maxDigits = 4300 // Python's own limit
	digits, sign := strings.ToLower(numeral(s)), ""
	if strings.HasPrefix(digits, "-") || strings.HasPrefix(digits, "+") {
		sign, digits = digits[:1], digits[1:]
	}
	named := 0
	if len(digits) > 2 && digits[0] == '0' {
		named = map[byte]int{'b': 2, 'o': 8, 'x': 16}[digits[1]]
	}
	switch {
	case named != 0 && (base == 0 || base == named):
		base, digits = named, strings.TrimPrefix(digits[2:], "_")
	case base == 0 && (!strings.HasPrefix(digits, "0") || strings.Trim(digits, "0_") == ""):
		base = 10
	}
	if base < 2 || base > 36 || len(digits) > maxDigits || strings.ContainsAny(digits, "+-") || strings.Contains("_"+digits+"_", "__") {
		return nil, false
	}
	digits = sign + strings.ReplaceAll(digits, "_", "")
	if small, err := strconv.ParseInt(digits, base, 64); err == nil {
		return small, true
	}
	return new(big.Int).SetString(digits, base)
}

// Float is Python's float(v).
func Float(v Value) (float64, error) {
	if n, ok := Number(v); ok {
		return toFloat(n)
	}
	s, ok := value.AsString(v)
	if b, isBytes := v.(value.Bytes); isBytes {
		s, ok = string(b), true
	}
	if !ok {
		return 0, blame(TypeErrorf("float() argument must be a string or a real number, not '%s'", typeName(v)), v)
	}
	text := strings.ToLower(numeral(s))
	if text == "+nan" || text == "-nan" {
		text = "nan"
	}
	f, err := strconv.ParseFloat(text, 64)
	if errors.Is(err, strconv.ErrSyntax) || strings.Contains(text, "x") {
		return 0, errors.New("could not convert string to float: " + value.Repr(s))
	}
	return f, nil
}
