package jinja

import (
	"errors"
	"fmt"
	"math"

	"github.com/wasible/wasible/internal/jinja/py"
	"github.com/wasible/wasible/sdk/value"
)

func toInt(a *py.Args) (value.Value, error) {
	v := a.Values[0]
	if undefined, ok := py.AsUndefined(v); ok {
		return nil, undefined
	}
	if s, ok := value.AsString(v); ok {
		if base, ok := py.AsInt(a.Values[2]); ok {
			if n, ok := py.ParseInt(s, base); ok {
				return n, nil
			}
		}
	}
	n, isNumber := py.Number(v)
	if f, isFloat := n.(float64); isNumber && (!isFloat || !math.IsNaN(f)) {
		return py.Truncate(n)
	}
	if f, err := py.Float(v); err == nil && !math.IsNaN(f) && !math.IsInf(f, 0) {
		return py.Truncate(f)
	}
	return a.Values[1], nil
}

func toFloat(a *py.Args) (value.Value, error) {
	f, err := py.Float(a.Values[0])
	if _, isNumber := py.Number(a.Values[0]); err != nil && !isNumber && isDefined(a.Values[0]) {
		return a.Values[1], nil
	}
	return f, err
}

func round(a *py.Args) (value.Value, error) {
	method := a.Str(2)
	if method != "common" && method != "ceil" && method != "floor" {
		return nil, errors.New("method must be common, ceil or floor")
	}
	n, ok := py.Number(a.Values[0])
	if undefined, isUndefined := py.AsUndefined(a.Values[0]); isUndefined {
		return nil, undefined
	} else if !ok {
		return nil, py.TypeErrorf("type %s doesn't define __round__ method", value.TypeName(a.Values[0]))
	}
	switch {
	case method != "common":
		return roundTowards(n, a.Values[1], method)
	case a.Values[1] != nil:
		return py.Round(n, a.Int(1))
	}
	whole, err := py.Round(n, 0)
	a.Fail(err)
	return py.Truncate(whole)
}

func roundTowards(n, precision value.Value, method string) (value.Value, error) {
	scale, err := py.Binary("**", int64(10), precision)
	if err != nil {
		return nil, err
	}
	if n, err = py.Binary("*", n, scale); err != nil {
		return nil, err
	}
	if f, isFloat := n.(float64); isFloat {
		n = math.Floor(f)
		if method == "ceil" {
			n = math.Ceil(f)
		}
	}
	if n, err = py.Truncate(n); err != nil {
		return nil, err
	}
	return py.Binary("/", n, scale)
}

func fileSize(a *py.Args) (value.Value, error) {
	size, err := py.Float(a.Values[0])
	base, units := 1000.0, []string{"kB", "MB", "GB", "TB", "PB", "EB", "ZB", "YB"}
	if a.Bool(1) {
		base, units = 1024.0, []string{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB", "ZiB", "YiB"}
	}
	switch {
	case err != nil:
		return nil, err
	case size == 1:
		return "1 Byte", nil
	case size < base:
		whole, err := py.Truncate(size)
		return value.Str(whole) + " Bytes", err
	}
	limit := base * base
	for ; len(units) > 1 && size >= limit; limit *= base {
		units = units[1:]
	}
	return fmt.Sprintf("%.1f %s", base*size/limit, units[0]), nil
}
