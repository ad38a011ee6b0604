package protocol

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/wasible/wasible/sdk/value"
)

// Message is a pointer to any struct of this package.
type Message interface {
	// fields names each field once, for reading and writing alike.
	fields(c *codec)
}

// Append appends the wire form of m to b. Empty fields are left out.
func Append(b []byte, m Message) ([]byte, error) {
	c := codec{enc: encoder{out: b}}
	c.message(m)
	return c.enc.out, c.enc.err
}

// Parse fills m from its wire form and skips fields that it does not know, as a
// plugin must: a later host may send more.
func Parse(data []byte, m Message) error { return parse(data, m, false) }

// ParseStrict is Parse for the host, which refuses a field that it would ignore.
func ParseStrict(data []byte, m Message) error { return parse(data, m, true) }

func parse(data []byte, m Message, strict bool) error {
	c := codec{reading: true, strict: strict}
	c.dec.start(data)
	c.message(m)
	err := c.dec.finish()
	if err != nil && c.where != "" {
		return errors.New(c.where[1:] + ": " + err.Error())
	}
	return err
}

// A codec reads or writes a message.
type codec struct {
	enc     encoder
	dec     decoder
	reading bool
	strict  bool
	// While reading an object: whether a member is waiting, and its name.
	waiting bool
	member  string
	where   string // the path to an error
}

func (c *codec) message(m Message) {
	if !c.reading {
		c.enc.open('{')
		if c.enc.err == nil {
			m.fields(c)
		}
		c.enc.close('}')
		return
	}
	// Members that come in the struct's own order are all read in one pass.
	for c.await(c.dec.enter('{', '}')); c.waiting; {
		before := c.dec.pos
		m.fields(c)
		if c.waiting && c.dec.pos == before {
			if c.strict {
				c.dec.fail("unknown field " + strconv.Quote(c.member))
			}
			c.dec.value()
			c.await(c.dec.more('}'))
		}
	}
}

func (c *codec) await(more bool) {
	if more {
		c.member = c.dec.memberName()
	}
	c.waiting = more && c.dec.err == nil
}

// field reads the waiting member into p if it has this name, or writes p if it is set.
func field[T any](c *codec, name string, p *T, set bool, code func(*codec, *T)) {
	switch {
	case !c.reading && set:
		c.enc.key(name)
		code(c, p)
	case c.waiting && c.member == name:
		if !c.dec.word("null") {
			code(c, p)
		}
		c.blame(name)
		c.await(c.dec.more('}'))
	}
}

func (c *codec) blame(name string) {
	if c.dec.err != nil {
		c.where = "." + name + c.where
	}
}

func (c *codec) str(name string, p *string)        { field(c, name, p, *p != "", codeString) }
func (c *codec) strs(name string, p *[]string)     { field(c, name, p, len(*p) > 0, codeStrings) }
func (c *codec) bytes(name string, p *[]byte)      { field(c, name, p, len(*p) > 0, codeBytes) }
func (c *codec) flag(name string, p *bool)         { field(c, name, p, *p, codeBool) }
func (c *codec) int(name string, p *int)           { field(c, name, p, *p != 0, codeInt) }
func (c *codec) int64(name string, p *int64)       { field(c, name, p, *p != 0, codeInt) }
func (c *codec) float(name string, p *float64)     { field(c, name, p, *p != 0, codeFloat) }
func (c *codec) value(name string, p *value.Value) { field(c, name, p, *p != nil, codeValue) }
func (c *codec) dict(name string, p **value.Dict)  { field(c, name, p, *p != nil, codeDict) }

func optional[T any](c *codec, name string, p **T, code func(*codec, *T)) {
	field(c, name, p, *p != nil, func(c *codec, p **T) { codePointer(c, p, code) })
}

func list[T any](c *codec, name string, p *[]T, code func(*codec, *T)) {
	field(c, name, p, len(*p) > 0, func(c *codec, p *[]T) { codeList(c, p, code) })
}

func table[T any](c *codec, name string, p *map[string]T, code func(*codec, *T)) {
	field(c, name, p, len(*p) > 0, func(c *codec, p *map[string]T) { codeMap(c, p, code) })
}

func codeString(c *codec, p *string) {
	if c.reading {
		*p = c.dec.text()
	} else {
		c.enc.text(*p)
	}
}

func codeBytes(c *codec, p *[]byte) {
	switch {
	case c.reading:
		*p = []byte(c.dec.text())
	case utf8.Valid(*p):
		c.enc.quote(string(*p))
	default:
		c.enc.value(value.Bytes(*p))
	}
}

func codeBool(c *codec, p *bool) {
	if !c.reading {
		c.enc.value(*p)
	} else {
		*p = c.dec.word("true")
		if !*p && !c.dec.word("false") {
			c.dec.expected("true or false")
		}
	}
}

func codeInt[T int | int64](c *codec, p *T) {
	if !c.reading {
		c.enc.out = strconv.AppendInt(c.enc.out, int64(*p), 10)
		return
	}
	n, ok := c.dec.value().(int64)
	if !ok {
		c.dec.fail("expected an integer")
	}
	*p = T(n)
}

func codeFloat(c *codec, p *float64) {
	if !c.reading {
		c.enc.float(*p)
		return
	}
	switch n := c.dec.value().(type) {
	case int64:
		*p = float64(n)
	case float64:
		*p = n
	default:
		c.dec.fail("expected a number")
	}
}

func codeValue(c *codec, p *value.Value) {
	if c.reading {
		*p = c.dec.value()
	} else {
		c.enc.value(*p)
	}
}

func codeDict(c *codec, p **value.Dict) {
	if !c.reading {
		c.enc.dict(*p)
		return
	}
	*p, _ = c.dec.value().(*value.Dict)
	if *p == nil {
		c.dec.fail("expected a mapping")
	}
}

func codeStrings(c *codec, p *[]string)     { codeList(c, p, codeString) }
func codeValues(c *codec, p *[]value.Value) { codeList(c, p, codeValue) }

func codeMessage[T any, P interface {
	*T
	Message
}](c *codec, p *T) {
	c.message(P(p))
}

// codePointer reads null as the zero T, so that a bare name in a manifest is an entry.
func codePointer[T any](c *codec, p **T, code func(*codec, *T)) {
	switch {
	case c.reading:
		*p = new(T)
		if !c.dec.word("null") {
			code(c, *p)
		}
	case *p == nil:
		c.enc.raw("null")
	default:
		code(c, *p)
	}
}

func codeList[T any](c *codec, p *[]T, code func(*codec, *T)) {
	if c.reading {
		if len(*p) > 0 { // else the caller may have made room
			*p = nil
		}
		for more := c.dec.enter('[', ']'); more; more = c.dec.more(']') {
			var zero T
			*p = append(*p, zero)
			code(c, &(*p)[len(*p)-1])
		}
		return
	}
	c.enc.open('[')
	for i := range *p {
		c.enc.comma()
		code(c, &(*p)[i])
	}
	c.enc.close(']')
}

func codeMap[T any](c *codec, p *map[string]T, code func(*codec, *T)) {
	if c.reading {
		*p = map[string]T{}
		for more := c.dec.enter('{', '}'); more; more = c.dec.more('}') {
			var item T
			name := c.dec.memberName()
			code(c, &item)
			c.blame(name)
			(*p)[name] = item
		}
		return
	}
	c.enc.open('{')
	for _, name := range slices.Sorted(maps.Keys(*p)) {
		if !utf8.ValidString(name) {
			c.enc.fail(errors.New("the name " + strconv.Quote(name) + " is not UTF-8"))
		}
		item := (*p)[name]
		c.enc.key(name)
		code(c, &item)
	}
	c.enc.close('}')
}
