package value

import (
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Str is Python's str(v).
func Str(v Value) string {
	switch v := v.(type) {
	case string:
		return v
	case Text:
		return v.S
	case Time:
		return v.ISO(" ")
	}
	return Repr(v)
}

// Repr is Python's repr(v).
func Repr(v Value) string { return string(appendRepr(nil, v)) }

func appendRepr(b []byte, v Value) []byte {
	switch v := v.(type) {
	case nil:
		return append(b, "None"...)
	case bool:
		if v {
			return append(b, "True"...)
		}
		return append(b, "False"...)
	case int64:
		return strconv.AppendInt(b, v, 10)
	case *big.Int:
		return v.Append(b, 10)
	case float64:
		return append(b, FormatFloat(v)...)
	case string:
		return appendQuoted(b, v, false)
	case Text:
		return appendQuoted(b, v.S, false)
	case Bytes:
		return appendQuoted(append(b, 'b'), string(v), true)
	case Time:
		return v.appendRepr(b)
	case *List:
		return append(appendItems(append(b, '['), v.Items), ']')
	case Tuple:
		b = appendItems(append(b, '('), v)
		if len(v) == 1 {
			b = append(b, ',')
		}
		return append(b, ')')
	case *Dict:
		b = append(b, '{')
		for i := range v.Len() {
			if i > 0 {
				b = append(b, ", "...)
			}
			b = append(appendRepr(b, v.entries[i].key), ": "...)
			b = appendRepr(b, v.entries[i].value)
		}
		return append(b, '}')
	case Undefined:
		return append(b, "AnsibleUndefined"...)
	case interface{ String() string }:
		return append(b, v.String()...)
	}
	return append(b, "<"+TypeName(v)+">"...)
}

func appendItems(b []byte, items []Value) []byte {
	for i, item := range items {
		if i > 0 {
			b = append(b, ", "...)
		}
		b = appendRepr(b, item)
	}
	return b
}

func appendQuoted(b []byte, s string, bytewise bool) []byte {
	quote := '\''
	if strings.Contains(s, "'") && !strings.Contains(s, `"`) {
		quote = '"'
	}
	b = append(b, byte(quote))
	for len(s) > 0 {
		r, size := rune(s[0]), 1
		if !bytewise && r >= utf8.RuneSelf {
			r, size = utf8.DecodeRuneInString(s)
			if size == 1 {
				r = 0xdc00 + rune(s[0]) // Python's surrogateescape
			}
		}
		s = s[size:]
		switch {
		case r == quote || r == '\\':
			b = append(b, '\\', byte(r))
		case r == '\n':
			b = append(b, `\n`...)
		case r == '\r':
			b = append(b, `\r`...)
		case r == '\t':
			b = append(b, `\t`...)
		case unicode.IsPrint(r) && (!bytewise || r < utf8.RuneSelf):
			b = utf8.AppendRune(b, r)
		case r <= 0xff:
			b = appendHex(append(b, `\x`...), r, 2)
		case r <= 0xffff:
			b = appendHex(append(b, `\u`...), r, 4)
		default:
			b = appendHex(append(b, `\U`...), r, 8)
		}
	}
	return append(b, byte(quote))
}

func appendHex(b []byte, r rune, digits int) []byte {
	for shift := 4 * (digits - 1); shift >= 0; shift -= 4 {
		b = append(b, "0123456789abcdef"[r>>shift&0xf])
	}
	return b
}

// FormatFloat is Python's repr of a float.
func FormatFloat(f float64) string {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return "nan"
	case math.IsInf(f, 1):
		return "inf"
	case math.IsInf(f, -1):
		return "-inf"
	case size >= 1e16 || (size < 1e-4 && size != 0):
		return strconv.FormatFloat(f, 'e', -1, 64)
	}
	s := strconv.FormatFloat(f, 'f', -1, 64)
	if !strings.Contains(s, ".") {
		s += ".0"
	}
	return s
}

// ISO is Python's isoformat, with sep between date and time.
func (t Time) ISO(sep string) string {
	if t.DateOnly {
		return t.Format("2006-01-02")
	}
	layout := "15:04:05"
	if t.Nanosecond() >= 1000 {
		layout += ".000000"
	}
	if t.Zoned {
		layout += "-07:00"
	}
	return t.Format("2006-01-02") + sep + t.Format(layout)
}

func (t Time) appendRepr(b []byte) []byte {
	fields := []Value{int64(t.Year()), int64(t.Month()), int64(t.Day())}
	if t.DateOnly {
		return append(appendItems(append(b, "datetime.date("...), fields), ')')
	}
	fields = append(fields, int64(t.Hour()), int64(t.Minute()))
	if micro := int64(t.Nanosecond() / 1000); micro != 0 {
		fields = append(fields, int64(t.Second()), micro)
	} else if t.Second() != 0 {
		fields = append(fields, int64(t.Second()))
	}
	b = appendItems(append(b, "datetime.datetime("...), fields)
	if _, offset := t.Zone(); t.Zoned && offset == 0 {
		b = append(b, ", tzinfo=datetime.timezone.utc"...)
	} else if t.Zoned {
		span := "seconds=" + strconv.Itoa(offset)
		if offset < 0 {
			span = "days=-1, seconds=" + strconv.Itoa(offset+24*60*60)
		}
		b = append(b, ", tzinfo=datetime.timezone(datetime.timedelta("+span+"))"...)
	}
	return append(b, ')')
}
