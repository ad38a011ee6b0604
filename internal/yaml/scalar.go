package yaml

import (
	"encoding/base64"
	"errors"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	yamlv3 "gopkg.in/yaml.v3"

	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/sdk/value"
)

// Patterns are compiled on first use, to keep a guest's start quick.
func lazyPattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:` + expr + `)$`) })
}

var (
	intPattern   = lazyPattern(`[-+]?(?:0b[01_]+|0[0-7_]*|0x[0-9a-fA-F_]+|[1-9][0-9_]*(?::[0-5]?[0-9])*)`)
	floatPattern = lazyPattern(`(?:[-+]?[0-9][0-9_]*\.[0-9_]*|\.[0-9][0-9_]*)(?:[eE][-+][0-9]+)?` +
		`|[-+]?[0-9][0-9_]*(?::[0-5]?[0-9])+\.[0-9_]*|[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN)`)
	timePattern = lazyPattern(`(\d{4})-(\d\d?)-(\d\d?)(?:(?:[Tt]|[ \t]+)(\d\d?):(\d\d):(\d\d)(?:\.(\d*))?` +
		`(?:[ \t]*(Z|([-+])(\d\d?)(?::(\d\d))?))?)?`)
)

// maxDigits is Python's limit on the length of an integer in text.
const maxDigits = 4300

// implicitTag is the YAML 1.1 type of a scalar written without quotes.
func implicitTag(s string) string {
	switch s {
	case "", "~", "null", "Null", "NULL":
		return "!!null"
	case "yes", "Yes", "YES", "no", "No", "NO", "true", "True", "TRUE", "false", "False", "FALSE",
		"on", "On", "ON", "off", "Off", "OFF":
		return "!!bool"
	}
	switch {
	case strings.IndexByte("+-.0123456789", s[0]) < 0 || strings.Count(s, ".") > 1:
		return "!!str"
	case intPattern().MatchString(s):
		return "!!int"
	case floatPattern().MatchString(s):
		return "!!float"
	case len(s) >= len(time.DateOnly) && timePattern().MatchString(s):
		return "!!timestamp"
	}
	return "!!str"
}

func scalar(n *yamlv3.Node, tag string, marks value.Marks, pos value.Pos) (v value.Value, err error) {
	s := n.Value
	if n.Style == 0 {
		tag = implicitTag(s)
	}
	ok := true
	switch tag {
	case "", "!!str", "!unsafe", "!!python/unicode":
		return text(s, marks), nil
	case "!vault", "!vault-encrypted":
		return Vaulted{s, pos}, nil
	case "!!null":
	case "!!bool":
		v, ok = value.AsBool(s)
	case "!!int":
		v, ok = parseInt(s)
	case "!!float":
		v, ok = parseFloat(s)
	case "!!timestamp":
		v, ok = parseTime(s)
	case "!!binary":
		data, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(s), ""))
		v, ok = value.Bytes(data), err == nil
	default:
		return nil, unknownTag(tag, pos)
	}
	if !ok {
		return nil, diag.Parsef(pos, "%.40q is not a valid %s; put it in quotes if it is text", s, tag[2:])
	}
	return v, nil
}

func cutSign(s string) (digits string, negative bool) {
	s = strings.ReplaceAll(s, "_", "")
	digits, negative = strings.CutPrefix(s, "-")
	if negative {
		return digits, true
	}
	return strings.TrimPrefix(s, "+"), false
}

func parseInt(s string) (value.Value, bool) {
	digits, negative := cutSign(s)
	if len(digits) > maxDigits {
		return nil, false
	}
	base := 0 // by prefix: 0b, 0x or 0
	if strings.Contains(digits, ":") {
		base = 10
	}
	total := new(big.Int)
	for part := range strings.SplitSeq(digits, ":") {
		n, ok := new(big.Int).SetString(part, base)
		if !ok {
			return nil, false
		}
		total.Add(total.Mul(total, big.NewInt(60)), n)
	}
	if negative {
		total.Neg(total)
	}
	return value.Integer(total), true
}

func parseFloat(s string) (float64, bool) {
	digits, negative := cutSign(strings.ToLower(s))
	if digits == ".inf" || digits == ".nan" {
		digits = digits[1:]
	}
	total := 0.0
	for part := range strings.SplitSeq(digits, ":") {
		f, err := strconv.ParseFloat(part, 64)
		if err != nil && !errors.Is(err, strconv.ErrRange) {
			return 0, false
		}
		total = total*60 + f
	}
	if negative {
		total = math.Copysign(total, -1)
	}
	return total, true
}

func parseTime(s string) (value.Time, bool) {
	m := timePattern().FindStringSubmatch(s)
	if m == nil {
		return value.Time{}, false
	}
	m[7] = (m[7] + "000000")[:6]
	var n [12]int
	for i := range n {
		n[i], _ = strconv.Atoi(m[i]) // an absent field is 0
	}
	offset := n[10]*3600 + n[11]*60
	if m[9] == "-" {
		offset = -offset
	}
	t := time.Date(n[1], time.Month(n[2]), n[3], n[4], n[5], n[6], n[7]*1000, time.FixedZone("", offset))
	exists := n[1] > 0 && int(t.Month()) == n[2] && t.Day() == n[3] && t.Hour() == n[4] && t.Minute() == n[5]
	return value.Time{Time: t, DateOnly: m[4] == "", Zoned: m[8] != ""}, exists
}
