// Package fields passes a struct between two copies of this program. Unlike JSON it keeps text that
// is not UTF-8, and unlike gob it adds nothing to the executor's size. It is not for anything that is stored.
package fields

import "encoding/binary"

// A Codec reads or writes each field that it is shown, so that one function does both.
type Codec struct {
	data           []byte
	reading, isBad bool
}

// Write returns the fields that show names.
func Write(show func(*Codec)) []byte {
	var c Codec
	show(&c)
	return c.data
}

// Read fills them in, and reports whether the data was just that.
func Read(data []byte, show func(*Codec)) bool {
	c := Codec{data: data, reading: true}
	show(&c)
	return !c.isBad && len(c.data) == 0
}

// Number passes an integer.
func Number[T ~int | ~int64 | ~uint8](c *Codec, n *T) {
	if !c.reading {
		c.data = binary.AppendVarint(c.data, int64(*n))
		return
	}
	number, size := binary.Varint(c.data)
	*n, c.data, c.isBad = T(number), c.data[max(size, 0):], c.isBad || size <= 0
}

// Flag passes a bool.
func Flag(c *Codec, flag *bool) {
	var n int
	if *flag {
		n = 1
	}
	if Number(c, &n); c.reading {
		*flag = n == 1
	}
}

// length passes a count of things that take at least a byte each.
func (c *Codec) length(n int) int {
	if Number(c, &n); c.reading && (n < 0 || n > len(c.data)) {
		c.isBad, n = true, 0
	}
	return n
}

// Text passes any bytes.
func Text(c *Codec, text *string) {
	if n := c.length(len(*text)); c.reading {
		*text, c.data = string(c.data[:n]), c.data[n:]
	} else {
		c.data = append(c.data, *text...)
	}
}

// List passes items with their own function.
func List[S ~[]T, T any](c *Codec, items *S, pass func(*Codec, *T)) {
	if n := c.length(len(*items)); c.reading && n > 0 {
		*items = make(S, n)
	}
	for i := range *items {
		pass(c, &(*items)[i])
	}
}

// Optional passes what a pointer leads to, if anything.
func Optional[T any](c *Codec, item **T, pass func(*T, *Codec)) {
	isSet := *item != nil
	if Flag(c, &isSet); !isSet {
		return
	} else if c.reading {
		*item = new(T)
	}
	pass(*item, c)
}
