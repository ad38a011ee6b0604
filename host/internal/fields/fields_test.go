package fields

import (
	"math"
	"reflect"
	"testing"
)

type record struct {
	number int64
	flag   bool
	texts  []string
	next   *record
}

func (r *record) fields(c *Codec) {
	Number(c, &r.number)
	Flag(c, &r.flag)
	List(c, &r.texts, Text)
	Optional(c, &r.next, (*record).fields)
}

func TestARoundTrip(t *testing.T) {
	sent := record{math.MinInt64, true, []string{"", "caf\xe9\x00"}, &record{number: 1}}
	data := Write(sent.fields)
	var got record
	if !Read(data, got.fields) || !reflect.DeepEqual(got, sent) {
		t.Errorf("got %+v", got)
	}
	for size := range data {
		if Read(data[:size], new(record).fields) {
			t.Errorf("%d of %d bytes were enough", size, len(data))
		}
	}
	if Read(append(data, 0), new(record).fields) {
		t.Error("a byte too many was passed over")
	}
}

func TestALengthThatTheDataCannotHave(t *testing.T) {
	for _, length := range []int{-1, math.MaxInt32} {
		var texts []string
		if Read(Write(func(c *Codec) { Number(c, &length) }), func(c *Codec) { List(c, &texts, Text) }) {
			t.Errorf("%d was accepted", length)
		}
	}
}
