package value

import (
	"hash/maphash"
	"math"
	"math/bits"
)

// An index is an open-addressed table of positions in a Dict's entries, counted
// from 1. Building and copying a Go map costs several times as much, most of all in Wasm.
type index []int32

// Up to this many entries, comparing keys is quicker than hashing one.
const indexFrom = 16

var seed = maphash.MakeSeed()

type printedKey string

// hashKey maps keys that Python holds equal (1, 1.0, True) to one Go value.
func hashKey(key Value) any {
	switch k := key.(type) {
	case string, int64, nil:
		return key
	case Text:
		return k.S
	case bool:
		if k {
			return int64(1)
		}
		return int64(0)
	case float64:
		if k == math.Trunc(k) && math.Abs(k) < 1<<63 {
			return int64(k)
		}
		return key
	}
	return printedKey(Repr(key))
}

func hashOf(key Value) int {
	if text, ok := key.(string); ok {
		return int(maphash.String(seed, text))
	}
	return int(maphash.Comparable(seed, key))
}

func (d *Dict) find(key Value) int {
	if d == nil {
		return -1
	}
	text, isText := key.(string)
	if !isText {
		key = hashKey(key)
		text, isText = key.(string)
	}
	matches := func(other Value) bool {
		if otherText, ok := other.(string); ok || isText { // a stored key is never Text
			return ok && isText && otherText == text
		}
		return hashKey(other) == key
	}
	if d.index == nil {
		for i := range d.entries {
			if matches(d.entries[i].key) {
				return i
			}
		}
		return -1
	}
	for slot := hashOf(key); ; slot++ {
		if i := int(d.index[slot&(len(d.index)-1)]) - 1; i < 0 || matches(d.entries[i].key) {
			return i
		}
	}
}

// indexLast takes in the newest entry. The table stays at most half full.
func (d *Dict) indexLast() {
	switch n := len(d.entries); {
	case n <= indexFrom:
	case 2*n > len(d.index):
		d.reindex()
	default:
		d.place(n - 1)
	}
}

func (d *Dict) reindex() {
	d.index = nil
	if len(d.entries) > indexFrom {
		d.index = make(index, 2<<bits.Len(uint(len(d.entries))))
		for i := range d.entries {
			d.place(i)
		}
	}
}

func (d *Dict) place(i int) {
	slot, mask := hashOf(hashKey(d.entries[i].key)), len(d.index)-1
	for d.index[slot&mask] != 0 {
		slot++
	}
	d.index[slot&mask] = int32(i + 1)
}
