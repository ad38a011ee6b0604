package argspec

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/wasible/wasible/internal/pyjson"
	"github.com/wasible/wasible/internal/pyliteral"
	"github.com/wasible/wasible/sdk/value"
)

func class(x value.Value) string { return "<class '" + value.TypeName(x) + "'>" }

func cannot(x value.Value, what string) error {
	return errors.New(class(x) + " cannot be converted to " + what)
}

func convert(typ string, x value.Value) (converted value.Value, err error) {
	typ = cmp.Or(typ, "str")
	switch typ {
	case "raw":
		converted = x
	case "str", "path":
		converted, err = toString(x)
	case "bool":
		converted, err = toBool(x)
	case "int":
		converted, err = toInt(x)
	case "float":
		converted, err = toFloat(x)
	case "list":
		converted, err = toList(x)
	case "dict":
		converted, err = toDict(x)
	case "json", "jsonarg":
		converted, err = toJSON(x)
	case "bytes":
		converted, err = toSize(x, "Byte", 'B')
	case "bits":
		converted, err = toSize(x, "Bit", 'b')
	default:
		err = errors.New("there is no such type")
	}
	if err != nil {
		return nil, fmt.Errorf("we were unable to convert to %s: %w", typ, err)
	}
	return converted, nil
}

func asText(x value.Value) string {
	if data, ok := x.(value.Bytes); ok {
		return string(data)
	}
	return value.Str(x)
}

func toString(x value.Value) (value.Value, error) {
	if x == nil {
		return nil, errors.New("'None' is not a string and conversion is not allowed")
	}
	return asText(x), nil
}

func toBool(x value.Value) (value.Value, error) {
	if b, ok := value.AsBool(x); ok {
		return b, nil
	}
	switch x.(type) {
	case string, value.Text, int64, *big.Int, float64:
		return nil, errors.New("The value '" + value.Str(x) + "' is not a valid boolean.  Valid booleans include: " +
			"0, 1, 'y', 'yes', 'on', '1', 'true', 't', 'n', 'no', 'off', '0', 'false', 'f'")
	}
	return nil, cannot(x, "a bool")
}

// Patterns are compiled on first use, to keep them out of every run's start-up.
func pattern(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}

var (
	intPattern  = pattern(`^[-+]?\d+(_\d+)*$`)
	sizePattern = pattern(`^\s*(\d*\.?\d*)\s*([A-Za-z]*)`)
)

const maxIntDigits = 4300 // Python's own limit

func toInt(x value.Value) (value.Value, error) {
	switch x := x.(type) {
	case int64, *big.Int:
		return x, nil
	case bool:
		if x {
			return int64(1), nil
		}
		return int64(0), nil
	}
	text, _ := value.AsString(x)
	text = strings.TrimSpace(text)
	if len(text) > maxIntDigits || !intPattern().MatchString(text) {
		return nil, cannot(x, "an int")
	}
	n, _ := new(big.Int).SetString(strings.ReplaceAll(text, "_", ""), 10)
	return value.Integer(n), nil
}

func toFloat(x value.Value) (value.Value, error) {
	if _, isBool := x.(bool); isBool {
		x, _ = toInt(x)
	}
	text := strings.TrimSpace(asText(x))
	f, err := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64)
	if errors.Is(err, strconv.ErrSyntax) || strings.ContainsAny(text, "xX") {
		return nil, cannot(x, "a float")
	}
	return f, nil
}

func toList(x value.Value) (value.Value, error) {
	if items, ok := value.AsSlice(x); ok {
		return value.NewList(items...), nil
	}
	switch x.(type) {
	case string, value.Text, bool, int64, *big.Int, float64:
		return value.Strings(strings.Split(value.Str(x), ",")), nil
	}
	return nil, cannot(x, "a list")
}

func toJSON(x value.Value) (value.Value, error) {
	switch x.(type) {
	case string, value.Text, value.Bytes:
		return strings.TrimSpace(asText(x)), nil
	case *value.List, value.Tuple, *value.Dict:
		return pyjson.Dumps(x, pyjson.Options{})
	}
	return nil, cannot(x, "a json string")
}

func toDict(x value.Value) (value.Value, error) {
	switch x := x.(type) {
	case *value.Dict:
		return x, nil
	case value.Mapping:
		return value.Materialize(x)
	}
	text, ok := value.AsString(x)
	switch {
	case !ok:
		return nil, cannot(x, "a dict")
	case strings.HasPrefix(text, "{"):
		parsed, err := pyjson.Loads(text)
		if err != nil {
			parsed, err = pyliteral.Eval(text)
		}
		if _, isDict := parsed.(*value.Dict); err != nil || !isDict {
			return nil, errors.New("unable to evaluate string as dictionary")
		}
		return parsed, nil
	case !strings.Contains(text, "="):
		return nil, errors.New("dictionary requested, could not parse JSON or key=value")
	}
	dict := &value.Dict{}
	for i, pair := range splitPairs(strings.TrimSpace(text)) {
		key, item, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, fmt.Errorf("dictionary update sequence element #%d has length 1; 2 is required", i)
		}
		dict.Set(key, item)
	}
	return dict, nil
}

// splitPairs splits at commas and spaces, except where they are quoted or escaped.
func splitPairs(text string) []string {
	var pairs []string
	var pair []byte
	var quote byte
	flush := func() {
		if len(pair) > 0 {
			pairs, pair = append(pairs, string(pair)), nil
		}
	}
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
			if i < len(text) {
				pair = append(pair, text[i])
			}
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == ',' || c == ' '):
			flush()
		default:
			pair = append(pair, c)
		}
	}
	flush()
	return pairs
}

// toSize reads a size such as "1.5 MB", in powers of 1024.
func toSize(x value.Value, noun string, letter byte) (value.Value, error) {
	match := sizePattern().FindStringSubmatch(value.Str(x))
	size, err := strconv.ParseFloat(match[1], 64)
	unit, power := match[2], 0
	if unit != "" {
		power = strings.Index("BKMGTPEZY", strings.ToUpper(unit[:1]))
	}
	wrongUnit := len(unit) > 1 && unit[1] != letter && !strings.Contains(strings.ToLower(unit), strings.ToLower(noun))
	size = math.RoundToEven(math.Ldexp(size, 10*power))
	if err != nil || power < 0 || wrongUnit || math.IsInf(size, 0) {
		return nil, cannot(x, "a "+noun+" value")
	}
	n, _ := big.NewFloat(size).Int(nil)
	return value.Integer(n), nil
}
