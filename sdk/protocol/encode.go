package protocol

import (
	"encoding/base64"
	"errors"
	"math"
	"math/big"
	"strconv"
	"unicode/utf8"

	"github.com/wasible/wasible/sdk/value"
)

// MaxDepth is how deeply arrays and objects may nest in a message.
const MaxDepth = 500

// What JSON lacks travels as an object whose only member has one of these names.
const (
	tagUndefined = "$undefined"
	tagOmit      = "$omit"
	tagDict      = "$dict"
	tagTuple     = "$tuple"
	tagBytes     = "$bytes"
	tagText      = "$text"
	tagDate      = "$date"
	tagDatetime  = "$datetime"
	tagInt       = "$int"
	tagFloat     = "$float"
)

func isTag(key string) bool {
	if key == "" || key[0] != '$' {
		return false
	}
	switch key {
	case tagUndefined, tagOmit, tagDict, tagTuple, tagBytes, tagText, tagDate, tagDatetime, tagInt, tagFloat:
		return true
	}
	return false
}

var errTooDeep = errors.New("the value is nested more than " + strconv.Itoa(MaxDepth) + " levels deep")

// AppendValue appends the wire form of v to b.
func AppendValue(b []byte, v value.Value) ([]byte, error) {
	e := encoder{out: b}
	e.value(v)
	return e.out, e.err
}

// An encoder keeps its first error and from then on enters no container.
type encoder struct {
	out   []byte
	depth int
	err   error
}

func (e *encoder) fail(err error) {
	if e.err == nil {
		e.err = err
	}
}

func (e *encoder) raw(s string) { e.out = append(e.out, s...) }

func (e *encoder) open(bracket byte) {
	e.depth++
	if e.depth > MaxDepth {
		e.fail(errTooDeep)
	}
	e.out = append(e.out, bracket)
}

func (e *encoder) close(bracket byte) {
	e.depth--
	e.out = append(e.out, bracket)
}

// comma separates what comes next from an earlier item, if there is one.
func (e *encoder) comma() {
	if last := e.out[len(e.out)-1]; last != '[' && last != '{' {
		e.out = append(e.out, ',')
	}
}

func (e *encoder) key(name string) {
	e.comma()
	e.quote(name)
	e.out = append(e.out, ':')
}

func (e *encoder) tagged(tag, text string) {
	e.open('{')
	e.key(tag)
	e.text(text)
	e.close('}')
}

func (e *encoder) value(v value.Value) {
	switch v := v.(type) {
	case nil:
		e.raw("null")
	case string:
		e.textOrOmit(v)
	case value.Text:
		e.textOrOmit(v.S)
	case bool:
		e.out = strconv.AppendBool(e.out, v)
	case int64:
		e.out = strconv.AppendInt(e.out, v, 10)
	case int:
		e.out = strconv.AppendInt(e.out, int64(v), 10)
	case float64:
		e.float(v)
	case *value.List:
		e.items(v.Items)
	case *value.Dict:
		e.dict(v)
	case value.Tuple:
		e.open('{')
		e.key(tagTuple)
		e.items(v)
		e.close('}')
	case *big.Int:
		e.tagged(tagInt, v.String())
	case value.Bytes:
		e.tagged(tagBytes, base64.StdEncoding.EncodeToString(v))
	case value.Undefined:
		e.tagged(tagUndefined, v.Message)
	case value.Time:
		if v.DateOnly {
			e.tagged(tagDate, v.ISO("T"))
		} else {
			e.tagged(tagDatetime, v.ISO("T"))
		}
	case value.Mapping:
		dict, err := value.Materialize(v)
		e.fail(err)
		e.dict(dict)
	default:
		e.fail(errors.New("a value of type " + value.TypeName(v) + " cannot pass to or from a plugin"))
	}
}

func (e *encoder) float(f float64) {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		e.tagged(tagFloat, value.FormatFloat(f))
		return
	}
	e.raw(value.FormatFloat(f))
}

func (e *encoder) items(items []value.Value) {
	e.open('[')
	for i := 0; i < len(items) && e.err == nil; i++ {
		e.comma()
		e.value(items[i])
	}
	e.close(']')
}

func (e *encoder) dict(d *value.Dict) {
	plain := true
	for key := range d.All() {
		if name, ok := key.(string); !ok || isTag(name) || !utf8.ValidString(name) {
			plain = false
			break
		}
	}
	e.open('{')
	if !plain {
		e.key(tagDict)
		e.open('[')
	}
	for key, v := range d.All() {
		if e.err != nil {
			break
		}
		if plain {
			e.key(key.(string))
			e.value(v)
		} else {
			e.comma()
			e.items([]value.Value{key, v})
		}
	}
	if !plain {
		e.close(']')
	}
	e.close('}')
}

func (e *encoder) textOrOmit(s string) {
	if len(s) == len(value.Omit) && value.IsOmit(s) {
		e.tagged(tagOmit, s)
		return
	}
	e.text(s)
}

func (e *encoder) text(s string) {
	if utf8.ValidString(s) {
		e.quote(s)
		return
	}
	e.tagged(tagText, base64.StdEncoding.EncodeToString([]byte(s)))
}

func (e *encoder) quote(s string) {
	const hex = "0123456789abcdef"
	out := append(e.out, '"')
	start := 0
	for i := range len(s) {
		c := s[i]
		if c >= ' ' && c != '"' && c != '\\' {
			continue
		}
		out = append(out, s[start:i]...)
		start = i + 1
		switch c {
		case '"', '\\':
			out = append(out, '\\', c)
		case '\n':
			out = append(out, '\\', 'n')
		case '\t':
			out = append(out, '\\', 't')
		default:
			out = append(out, '\\', 'u', '0', '0', hex[c>>4], hex[c&0xf])
		}
	}
	e.out = append(append(out, s[start:]...), '"')
}
