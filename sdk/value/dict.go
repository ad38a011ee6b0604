package value

import (
	"iter"
	"math/big"
	"slices"
	"strconv"
)

// Pos is a place in a source file. The zero Pos is nowhere.
type Pos struct {
	File      string
	Line, Col int
}

func (p Pos) String() string {
	if p.Line == 0 {
		return p.File
	}
	return p.File + ":" + strconv.Itoa(p.Line)
}

// Dict is Python's dict: it keeps the order in which keys were first set.
// Reading is safe from many goroutines, and a nil *Dict reads as empty.
type Dict struct {
	entries []entry
	index   index
	pos     *Pos
}

type entry struct {
	key, value Value
	pos        *Pos
}

// NewDict returns a dict of alternating keys and values.
func NewDict(pairs ...Value) *Dict {
	d := &Dict{entries: make([]entry, 0, len(pairs)/2)}
	for i := 0; i+1 < len(pairs); i += 2 {
		d.Set(pairs[i], pairs[i+1])
	}
	return d
}

// Hashable reports whether Python accepts v as a key.
func Hashable(v Value) bool {
	switch v := v.(type) {
	case nil, bool, int64, *big.Int, float64, string, Text, Bytes, Time:
		return true
	case Tuple:
		return !slices.ContainsFunc(v, func(item Value) bool { return !Hashable(item) })
	}
	return false
}

// Len is the number of keys.
func (d *Dict) Len() int {
	if d == nil {
		return 0
	}
	return len(d.entries)
}

// Get returns the value of key and whether it is there.
func (d *Dict) Get(key Value) (Value, bool) {
	if i := d.find(key); i >= 0 {
		return d.entries[i].value, true
	}
	return nil, false
}

// At returns the value of key, or nil.
func (d *Dict) At(key Value) Value {
	v, _ := d.Get(key)
	return v
}

// Has reports whether key is there.
func (d *Dict) Has(key Value) bool { return d.find(key) >= 0 }

// Set gives key a value. For convenience it takes an int as an int64 and a
// []string as a list.
func (d *Dict) Set(key, v Value) { d.set(key, v, nil) }

// SetAt is Set for a key that was read from a file.
func (d *Dict) SetAt(key, v Value, pos Pos) { d.set(key, v, &pos) }

func (d *Dict) set(key, v Value, pos *Pos) {
	switch x := v.(type) {
	case int:
		v = int64(x)
	case []string:
		v = Strings(x)
	}
	if text, ok := key.(Text); ok {
		key = text.S
	}
	if i := d.find(key); i >= 0 {
		d.entries[i].value, d.entries[i].pos = v, pos
		return
	}
	d.entries = append(d.entries, entry{key, v, pos})
	d.indexLast()
}

// Delete removes key and returns its value, if it was there.
func (d *Dict) Delete(key Value) (Value, bool) {
	i := d.find(key)
	if i < 0 {
		return nil, false
	}
	v := d.entries[i].value
	d.entries = slices.Delete(d.entries, i, i+1)
	d.reindex()
	return v, true
}

// Update sets every key of other, keeping its source position.
func (d *Dict) Update(other *Dict) {
	for i := range other.Len() {
		e := other.entries[i]
		d.set(e.key, e.value, e.pos)
	}
}

// Clone returns a shallow copy.
func (d *Dict) Clone() *Dict {
	if d == nil {
		return &Dict{}
	}
	return &Dict{entries: slices.Clone(d.entries), index: slices.Clone(d.index), pos: d.pos}
}

// All yields keys and values in order.
func (d *Dict) All() iter.Seq2[Value, Value] {
	return func(yield func(Value, Value) bool) {
		for i := 0; i < d.Len(); i++ {
			if !yield(d.entries[i].key, d.entries[i].value) {
				return
			}
		}
	}
}

// Keys returns the keys in order.
func (d *Dict) Keys() []Value {
	keys := make([]Value, d.Len())
	for i := range keys {
		keys[i] = d.entries[i].key
	}
	return keys
}

// Pos is where the dict starts in its file.
func (d *Dict) Pos() Pos {
	if d == nil || d.pos == nil {
		return Pos{}
	}
	return *d.pos
}

// SetPos records where the dict starts in its file.
func (d *Dict) SetPos(pos Pos) { d.pos = &pos }

// KeyPos is where key stands in its file, or else where the dict does.
func (d *Dict) KeyPos(key Value) Pos {
	if i := d.find(key); i >= 0 && d.entries[i].pos != nil {
		return *d.entries[i].pos
	}
	return d.Pos()
}

// Materialize reads every value of a lazy view into a dict.
func Materialize(m Mapping) (*Dict, error) {
	d := &Dict{}
	for _, key := range m.Keys() {
		v, _, err := m.Lookup(key)
		if inner, lazy := v.(Mapping); lazy && err == nil {
			v, err = Materialize(inner)
		}
		if err != nil {
			return nil, err
		}
		d.Set(key, v)
	}
	return d, nil
}
