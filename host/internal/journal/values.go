package journal

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/yaml"
	"github.com/wasible/wasible/sdk/value"
)

// A value is one of these bytes and then its parts. The plugin protocol will
// not do: it must never carry marks, and here they must survive.
const (
	tagNone       = 'N'
	tagTrue       = 'T'
	tagFalse      = 'F'
	tagInt        = 'i'
	tagBig        = 'I'
	tagFloat      = 'f'
	tagString     = 's'
	tagWithOmit   = 'o' // the pieces around each omit, whose text differs in every run
	tagText       = 'x'
	tagBytes      = 'b'
	tagTime       = 't'
	tagList       = '['
	tagTuple      = '('
	tagDict       = '{'
	tagPlacedDict = '<' // it and its keys have positions
	tagUndefined  = '?'
	tagSettled    = '='
	tagDistrusted = '!'
	tagVaulted    = 'v'
	tagAgain      = '^' // an earlier string, list or dict, by the order in which they ended
)

// shortest is the length from which a string is written only once.
const shortest = 4

type encoder struct {
	out  []byte
	seen map[any]int
	bare bool // leave out marks, positions and the order of keys
	err  error
}

// sameItems identifies lists that share their items, as the allitems of a loop do.
type sameItems struct {
	first *value.Value
	n     int
}

// Encode stores a value or a variable's definition, with its types, marks and positions.
func Encode(v value.Value) ([]byte, error) {
	e := encoder{seen: map[any]int{}}
	e.value(v)
	return e.out, e.err
}

// Digest is the same for values that mean the same, wherever they were written.
func Digest(values ...value.Value) string {
	e := encoder{bare: true}
	e.value(value.Tuple(values))
	sum := sha256.Sum256(e.out)
	return base64.RawURLEncoding.EncodeToString(sum[:12])
}

func (e *encoder) tag(tag byte)  { e.out = append(e.out, tag) }
func (e *encoder) count(n int)   { e.out = binary.AppendUvarint(e.out, uint64(n)) }
func (e *encoder) int(n int64)   { e.out = binary.AppendVarint(e.out, n) }
func (e *encoder) text(s string) { e.count(len(s)); e.out = append(e.out, s...) }

func (e *encoder) pos(pos value.Pos) {
	e.value(pos.File)
	e.count(pos.Line)
	e.count(pos.Col)
}

// once writes something, unless it can point at an earlier copy.
func (e *encoder) once(identity any, write func()) {
	if n, ok := e.seen[identity]; ok {
		e.tag(tagAgain)
		e.count(n)
	} else {
		write()
		if !e.bare {
			e.seen[identity] = len(e.seen)
		}
	}
}

func (e *encoder) value(v value.Value) {
	switch v := v.(type) {
	case nil:
		e.tag(tagNone)
	case bool:
		if v {
			e.tag(tagTrue)
		} else {
			e.tag(tagFalse)
		}
	case int64:
		e.tag(tagInt)
		e.int(v)
	case *big.Int:
		e.tag(tagBig)
		e.text(v.String())
	case float64:
		e.out = binary.BigEndian.AppendUint64(append(e.out, tagFloat), math.Float64bits(v))
	case string:
		e.string(v)
	case value.Bytes:
		e.tag(tagBytes)
		e.text(string(v))
	case value.Time:
		name, offset := v.Zone()
		e.items(tagTime, value.Tuple{v.Unix(), int64(v.Nanosecond()), name, int64(offset), v.DateOnly, v.Zoned})
	case value.Tuple:
		e.items(tagTuple, v)
	case *value.List:
		if v == nil || len(v.Items) == 0 {
			e.items(tagList, nil)
		} else {
			e.once(sameItems{&v.Items[0], len(v.Items)}, func() { e.items(tagList, v.Items) })
		}
	case *value.Dict:
		e.once(v, func() { e.dict(v) })
	case value.Undefined:
		e.tag(tagUndefined)
		e.text(v.Message)
	default:
		e.definition(v)
	}
}

func (e *encoder) definition(v value.Value) {
	switch v := v.(type) {
	case value.Text:
		e.marked(tagText, v.Marks, v.S)
	case vars.Rendered:
		e.marked(tagSettled, v.Marks, v.Value)
	case yaml.Vaulted:
		e.tag(tagVaulted)
		e.text(v.Ciphertext)
		if !e.bare {
			e.pos(v.Pos)
		}
	case value.Mapping:
		d, err := value.Materialize(v)
		e.value(d)
		if err != nil {
			e.err = err
		}
	default:
		inner, ok := vars.AsDistrusted(v)
		if !ok {
			e.err = fmt.Errorf("a value of type %s cannot be stored", value.TypeName(v))
		}
		e.tag(tagDistrusted)
		e.value(inner)
	}
}

func (e *encoder) marked(tag byte, marks value.Marks, v value.Value) {
	if !e.bare {
		e.out = append(e.out, tag, byte(marks))
	}
	e.value(v)
}

func (e *encoder) string(s string) {
	write := func() { e.tag(tagString); e.text(s) }
	switch {
	case len(s) < shortest:
		write()
	case strings.Contains(s, value.Omit):
		e.items(tagWithOmit, value.Strings(strings.Split(s, value.Omit)).Items)
	default:
		e.once(s, write)
	}
}

func (e *encoder) items(tag byte, items []value.Value) {
	e.tag(tag)
	e.count(len(items))
	for _, item := range items {
		e.value(item)
	}
}

func (e *encoder) dict(d *value.Dict) {
	keys := d.Keys()
	if e.bare {
		keys = slices.SortedFunc(slices.Values(keys), func(a, b value.Value) int { return strings.Compare(value.Str(a), value.Str(b)) })
	}
	placed := !e.bare && slices.ContainsFunc(keys, func(key value.Value) bool { return d.KeyPos(key).File != "" })
	if placed {
		e.tag(tagPlacedDict)
		e.pos(d.Pos())
	} else {
		e.tag(tagDict)
	}
	e.count(len(keys))
	for _, key := range keys {
		e.value(key)
		e.value(d.At(key))
		if placed {
			e.pos(d.KeyPos(key))
		}
	}
}
