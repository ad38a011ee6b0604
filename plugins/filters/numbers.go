package filters

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/wasible/wasible/plugins/filters/internal/define"
	"github.com/wasible/wasible/sdk/value"
)

func registerNumbers() {
	define.Filter("log", "x, base=None", logarithm)
	define.Filter("pow", "x, y", func(a *define.Args) (value.Value, error) { return power(number(a, "x"), number(a, "y")) })
	define.Filter("root", "x, base=2", root)
	define.Filter("human_readable", "size, isbits=False, unit=None", humanReadable)
	define.Filter("human_to_bytes", "size, default_unit=None, isbits=False", humanToBytes)
	define.Test("nan", "x", func(a *define.Args) (value.Value, error) {
		f, _ := a.Value("x").(float64)
		return math.IsNaN(f), nil
	})
}

var errDomain = errors.New("math domain error")

func number(a *define.Args, name string) float64 {
	f, ok := define.Float(a.Value(name))
	if !ok {
		a.Fail(errors.New(a.Name + "() can only be used on numbers: must be real number, not " + value.TypeName(a.Value(name))))
	}
	return f
}

func logarithm(a *define.Args) (value.Value, error) {
	x, base := number(a, "x"), math.E
	if a.Value("base") != nil {
		base = number(a, "base")
	}
	switch {
	case x <= 0 || base <= 0:
		return nil, errDomain
	case base == 1:
		return nil, errors.New("float division by zero")
	case base == 10:
		return exactLog10(x), nil
	}
	return exactLog(x) / exactLog(base), nil
}

func power(x, y float64) (value.Value, error) {
	result := exactPow(x, y)
	switch {
	case math.IsNaN(x+y) || math.IsInf(x+y, 0):
	case math.IsNaN(result) || (x == 0 && y < 0):
		return nil, errDomain
	case math.IsInf(result, 0):
		return nil, errors.New("math range error")
	}
	return result, nil
}

func root(a *define.Args) (value.Value, error) {
	x := number(a, "x")
	base, ok := define.ToFloat(a.Value("base"))
	switch {
	case !ok || base == 0:
		return nil, errors.New("root() can only be used on numbers, with a base other than 0")
	case base == 2 && x >= 0:
		return math.Sqrt(x), nil
	}
	result, err := power(x, 1/base)
	if err != nil {
		return nil, errors.New("root() can only be used on numbers: " + err.Error())
	}
	return result, nil
}

// sizePrefixes go up by a factor of 1024.
const sizePrefixes = "BKMGTPEZY"

func humanReadable(a *define.Args) (value.Value, error) {
	size, ok := define.Float(a.Value("size"))
	if !ok {
		return nil, errors.New("human_readable() failed on bad input: " + value.Repr(a.Value("size")) + " is not a number")
	}
	step := len(sizePrefixes) - 1
	for ; step > 0; step-- {
		if a.Value("unit") == nil && size >= math.Ldexp(1, 10*step) || strings.ToUpper(a.Text("unit")) == sizePrefixes[step:step+1] {
			break
		}
	}
	unit := "Bytes"
	if a.Bool("isbits") {
		unit = "bits"
	}
	if step > 0 {
		unit = sizePrefixes[step:step+1] + unit[:1]
	}
	return strconv.FormatFloat(math.Ldexp(size, -10*step), 'f', 2, 64) + " " + unit, nil
}

func humanToBytes(a *define.Args) (value.Value, error) {
	errUnreadable := errors.New("human_to_bytes() can't interpret following string: " + a.Text("size"))
	parts := define.Groups(`\s*(\d*\.?\d*)\s*([A-Za-z]*)`, a.Text("size"))
	size, err := strconv.ParseFloat(parts[1], 64)
	unit := parts[2]
	if unit == "" && a.Value("default_unit") != nil {
		unit = a.Text("default_unit")
	}
	letter, word := "B", "byte"
	if a.Bool("isbits") {
		letter, word = "b", "bit"
	}
	step := strings.Index(sizePrefixes, strings.ToUpper(unit[:min(1, len(unit))]))
	if err != nil || step < 0 || (len(unit) > 1 && unit[1:2] != letter && !strings.Contains(strings.ToLower(unit), word)) {
		return nil, errUnreadable
	}
	n, ok := define.ToInteger(math.RoundToEven(math.Ldexp(size, 10*step)))
	if !ok {
		return nil, errUnreadable
	}
	return value.Integer(n), nil
}
