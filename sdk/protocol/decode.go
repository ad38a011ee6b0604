package protocol

import (
	"encoding/base64"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/wasible/wasible/sdk/value"
)

// Reading an integer takes time that grows with the square of its length.
const maxDigits = 20000

// ParseValue reads a value from its wire form.
func ParseValue(data []byte) (value.Value, error) {
	var d decoder
	d.start(data)
	v := d.value()
	if err := d.finish(); err != nil {
		return nil, err
	}
	return v, nil
}

func (d *decoder) value() value.Value {
	switch c := d.peek(); {
	case c == '"':
		return d.quoted()
	case c == '{':
		return d.object()
	case c == '[':
		return &value.List{Items: d.items()}
	case c == 't' && d.word("true"):
		return true
	case c == 'f' && d.word("false"):
		return false
	case c == 'n' && d.word("null"):
		return nil
	}
	text, isFloat := d.numeral()
	if !isFloat {
		return d.integer(text)
	}
	f, err := strconv.ParseFloat(text, 64)
	if err != nil {
		d.fail("a number is too large for a float")
	}
	return f
}

func (d *decoder) integer(text string) value.Value {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n
	}
	if len(text) <= maxDigits {
		if n, ok := new(big.Int).SetString(text, 10); ok {
			return n
		}
	}
	d.fail("expected an integer of at most " + strconv.Itoa(maxDigits) + " digits")
	return nil
}

func (d *decoder) items() []value.Value {
	var items []value.Value
	for more := d.enter('[', ']'); more; more = d.more(']') {
		items = append(items, d.value())
	}
	return items
}

func (d *decoder) object() value.Value {
	first := len(d.members)
	for more := d.enter('{', '}'); more; more = d.more('}') {
		name := d.memberName()
		if len(d.members) == first && isTag(name) {
			v := d.tagged(name)
			if d.more('}') {
				d.fail(name + " must be the only member of its object")
			}
			return v
		}
		v := d.value()
		if d.members == nil {
			d.members = make([]value.Value, 0, 32)
		}
		d.members = append(d.members, name, v)
	}
	dict := value.NewDict(d.members[first:]...)
	d.members = d.members[:first]
	return dict
}

func (d *decoder) tagged(tag string) value.Value {
	switch tag {
	case tagTuple:
		return value.Tuple(d.items())
	case tagDict:
		return d.pairs()
	case tagUndefined:
		return value.Undefined{Message: d.text()}
	case tagOmit:
		return d.text()
	case tagBytes:
		return value.Bytes(d.base64())
	case tagText:
		return string(d.base64())
	case tagInt:
		return d.integer(d.quoted())
	case tagFloat:
		return d.nonFinite()
	}
	return d.time(tag == tagDate)
}

// text reads a string in any of its forms.
func (d *decoder) text() string {
	if d.peek() != '{' {
		return d.quoted()
	}
	switch v := d.object().(type) {
	case string:
		return v
	case value.Bytes:
		return string(v)
	}
	d.fail("expected text but found a mapping")
	return ""
}

func (d *decoder) pairs() *value.Dict {
	dict := &value.Dict{}
	for more := d.enter('[', ']'); more; more = d.more(']') {
		pair := d.items()
		if len(pair) != 2 || !value.Hashable(pair[0]) {
			d.fail(tagDict + " takes pairs of a hashable key and a value")
			break
		}
		dict.Set(pair[0], pair[1])
	}
	return dict
}

func (d *decoder) base64() []byte {
	data, err := base64.StdEncoding.DecodeString(d.quoted())
	if err != nil {
		d.fail(err.Error())
	}
	return data
}

func (d *decoder) nonFinite() float64 {
	switch d.quoted() {
	case "nan":
		return math.NaN()
	case "inf":
		return math.Inf(1)
	case "-inf":
		return math.Inf(-1)
	}
	d.fail(tagFloat + " takes nan, inf or -inf")
	return 0
}

func (d *decoder) time(dateOnly bool) value.Time {
	text := d.quoted()
	layout := "2006-01-02T15:04:05"
	if dateOnly {
		layout = time.DateOnly
	} else if t, err := time.ParseInLocation(time.RFC3339, text, time.UTC); err == nil {
		return value.Time{Time: t.Truncate(time.Microsecond), Zoned: true}
	}
	t, err := time.Parse(layout, text)
	if err != nil {
		d.fail("expected an ISO 8601 date or time")
	}
	return value.Time{Time: t.Truncate(time.Microsecond), DateOnly: dateOnly}
}
