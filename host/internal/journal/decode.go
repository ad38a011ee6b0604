package journal

import (
	"encoding/binary"
	"errors"
	"math"
	"math/big"
	"strings"
	"time"

	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/yaml"
	"github.com/wasible/wasible/sdk/value"
)

// decoder gives zero values once it has met something that Encode cannot have written.
type decoder struct {
	rest []byte
	seen []value.Value
	bad  bool
}

// Decode undoes Encode.
func Decode(data []byte) (value.Value, error) {
	d := decoder{rest: data}
	v := d.value()
	if d.bad || len(d.rest) > 0 {
		return nil, errors.New("the journal holds a value that cannot be read")
	}
	return v, nil
}

func (d *decoder) fail() { d.bad, d.rest = true, nil }

func (d *decoder) take(n int) []byte {
	if n > len(d.rest) {
		d.fail()
		return make([]byte, n)
	}
	taken := d.rest[:n:n]
	d.rest = d.rest[n:]
	return taken
}

// upTo reads a number that cannot be higher than limit.
func (d *decoder) upTo(limit int) int {
	n, size := binary.Uvarint(d.rest)
	if size <= 0 || n > uint64(limit) {
		d.fail()
		return 0
	}
	d.take(size)
	return int(n)
}

func (d *decoder) count() int    { return d.upTo(len(d.rest)) }
func (d *decoder) bytes() []byte { return d.take(d.count()) }

func (d *decoder) pos() value.Pos {
	file, _ := d.value().(string)
	return value.Pos{File: file, Line: d.upTo(math.MaxInt32), Col: d.upTo(math.MaxInt32)}
}

func (d *decoder) keep(v value.Value) value.Value {
	d.seen = append(d.seen, v)
	return v
}

func (d *decoder) value() value.Value {
	switch tag := d.take(1)[0]; tag {
	case tagNone:
		return nil
	case tagTrue, tagFalse:
		return tag == tagTrue
	case tagInt:
		n, size := binary.Varint(d.rest)
		d.take(max(size, 0))
		if size > 0 {
			return n
		}
	case tagBig:
		if n, ok := new(big.Int).SetString(string(d.bytes()), 10); ok {
			return n
		}
	case tagFloat:
		return math.Float64frombits(binary.BigEndian.Uint64(d.take(8)))
	case tagString:
		s := string(d.bytes())
		if len(s) < shortest {
			return s
		}
		return d.keep(s)
	case tagBytes:
		return value.Bytes(d.bytes())
	case tagUndefined:
		return value.Undefined{Message: string(d.bytes())}
	case tagText:
		marks := value.Marks(d.take(1)[0])
		s, _ := d.value().(string)
		return value.Text{S: s, Marks: marks}
	case tagSettled:
		marks := value.Marks(d.take(1)[0])
		return vars.Rendered{Value: d.value(), Marks: marks}
	case tagDistrusted:
		return vars.Distrusted(d.value())
	case tagVaulted:
		return yaml.Vaulted{Ciphertext: string(d.bytes()), Pos: d.pos()}
	case tagDict, tagPlacedDict:
		return d.keep(d.dict(tag == tagPlacedDict))
	case tagList, tagTuple, tagWithOmit, tagTime:
		return d.sequence(tag)
	case tagAgain:
		if n := d.upTo(len(d.seen)); n < len(d.seen) {
			if list, ok := d.seen[n].(*value.List); ok {
				return value.NewList(list.Items...)
			}
			return d.seen[n]
		}
	}
	d.fail()
	return nil
}

func (d *decoder) sequence(tag byte) value.Value {
	items := make([]value.Value, d.count())
	for i := range items {
		items[i] = d.value()
	}
	switch {
	case tag == tagTuple:
		return value.Tuple(items)
	case tag == tagList && len(items) == 0:
		return value.NewList()
	case tag == tagList:
		return d.keep(value.NewList(items...))
	case tag == tagWithOmit:
		pieces := make([]string, len(items))
		for i, item := range items {
			pieces[i], _ = item.(string)
		}
		return strings.Join(pieces, value.Omit)
	case len(items) != 6:
		d.fail()
		return nil
	}
	seconds, _ := items[0].(int64)
	nanoseconds, _ := items[1].(int64)
	name, _ := items[2].(string)
	offset, _ := items[3].(int64)
	zone := time.UTC
	if name != "UTC" || offset != 0 {
		zone = time.FixedZone(name, int(offset))
	}
	return value.Time{Time: time.Unix(seconds, nanoseconds).In(zone), DateOnly: items[4] == true, Zoned: items[5] == true}
}

func (d *decoder) dict(placed bool) *value.Dict {
	dict := &value.Dict{}
	if placed {
		dict.SetPos(d.pos())
	}
	for range d.count() {
		key, v := d.value(), d.value()
		if placed {
			dict.SetAt(key, v, d.pos())
		} else {
			dict.Set(key, v)
		}
	}
	return dict
}
