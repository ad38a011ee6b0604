package protocol

import (
	"encoding/json"
	"math"
	"math/big"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/wasible/wasible/sdk/value"
)

var leap = time.Date(2024, 2, 29, 8, 30, 0, 250e6, time.FixedZone("", 3600))

// These forms are version 1 of the protocol. They must never change.
var forms = []struct {
	v    value.Value
	wire string
}{
	{nil, `null`},
	{value.NewList(true, false, int64(-1), 1.0, 1e100, math.Copysign(0, -1)), `[true,false,-1,1.0,1e+100,-0.0]`},
	{"a\"\\\n\t\x00é😀", `"a\"\\\n\t\u0000é😀"`},
	{value.NewDict("z", 1, "a", value.NewDict(), "$ref", value.NewList()), `{"z":1,"a":{},"$ref":[]}`},
	{value.Bytes{0xff, 0}, `{"$bytes":"/wA="}`},
	{"caf\xe9", `{"$text":"Y2Fm6Q=="}`},
	{new(big.Int).Lsh(big.NewInt(1), 64), `{"$int":"18446744073709551616"}`},
	{value.NewList(math.NaN(), math.Inf(1), math.Inf(-1)), `[{"$float":"nan"},{"$float":"inf"},{"$float":"-inf"}]`},
	{value.Tuple{int64(1), value.Tuple{}}, `{"$tuple":[1,{"$tuple":[]}]}`},
	{value.NewDict(int64(1), "a", nil, "b"), `{"$dict":[[1,"a"],[null,"b"]]}`},
	{value.NewDict("a", 1, "$bytes", "b"), `{"$dict":[["a",1],["$bytes","b"]]}`},
	{value.Time{Time: leap, DateOnly: true}, `{"$date":"2024-02-29"}`},
	{value.Time{Time: leap}, `{"$datetime":"2024-02-29T08:30:00.250000"}`},
	{value.Time{Time: leap, Zoned: true}, `{"$datetime":"2024-02-29T08:30:00.250000+01:00"}`},
	{value.Undefined{Message: "'x' is undefined"}, `{"$undefined":"'x' is undefined"}`},
	{value.Omit, `{"$omit":"` + value.Omit + `"}`},
}

func TestValueForms(t *testing.T) {
	for _, form := range forms {
		if wire, err := AppendValue(nil, form.v); err != nil || string(wire) != form.wire {
			t.Errorf("%s is written as %s, %v; want %s", value.Repr(form.v), wire, err, form.wire)
		}
		if v, err := ParseValue([]byte(form.wire)); err != nil || value.Repr(v) != value.Repr(form.v) {
			t.Errorf("%s is read as %s, %v", form.wire, value.Repr(v), err)
		}
	}
}

func TestOtherWritersForms(t *testing.T) {
	v, err := ParseValue([]byte(" {\r\n\"a\" : [ \"\\ud83d\\ude00\\/\\b\" , 1E2 , 99999999999999999999 ] }\t"))
	if want := `{'a': ['😀/\x08', 100.0, 99999999999999999999]}`; err != nil || value.Repr(v) != want {
		t.Errorf("got %s, %v", value.Repr(v), err)
	}
}

func TestMalformedValues(t *testing.T) {
	for _, wire := range []string{
		``, `[1,]`, `{"a":1,}`, `{a:1}`, `01`, `1.`, `-`, `1e999`, `1 2`, `"a`, "\"\n\"", `"\x"`, `"\ud800"`, "\"\xff\"", `nul`, "1\x00",
		`{"$bytes":"!"}`, `{"$bytes":"","a":1}`, `{"$dict":[[[],1]]}`, `{"$dict":[[1]]}`, `{"$date":"today"}`, `{"$float":"1"}`, `{"$int":"x"}`,
		strings.Repeat("9", maxDigits+1), strings.Repeat("[", MaxDepth+1) + strings.Repeat("]", MaxDepth+1), strings.Repeat(`{"$omit":`, 1e6),
	} {
		if v, err := ParseValue([]byte(wire)); err == nil {
			t.Errorf("%.40q is read as %.40s", wire, value.Repr(v))
		}
	}
}

func TestAListThatHoldsItself(t *testing.T) {
	list := value.NewList()
	list.Items = []value.Value{list, list}
	if _, err := AppendValue(nil, list); err == nil {
		t.Error("it was written")
	}
}

// fill sets every field, to a depth that ends the recursion of suboptions.
func fill(v reflect.Value, depth int) {
	switch {
	case depth == 0:
	case v.Type() == reflect.TypeFor[*value.Dict]():
		v.Set(reflect.ValueOf(value.NewDict("k", 1)))
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i), depth)
		}
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), depth-1)
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0), depth)
	case v.Kind() == reflect.Map:
		item := reflect.New(v.Type().Elem()).Elem()
		fill(item, depth)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.ValueOf("k"), item)
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.Kind() == reflect.String || v.Kind() == reflect.Interface:
		v.Set(reflect.ValueOf("text"))
	default:
		v.Set(reflect.ValueOf(200).Convert(v.Type()))
	}
}

func TestEveryFieldTravelsUnderItsTag(t *testing.T) {
	for _, m := range []Message{&Request{}, &Response{}, &Batch{}, &Reply{}, &Manifest{}} {
		fill(reflect.ValueOf(m).Elem(), 4)
		wire, err := Append(nil, m)
		back := reflect.New(reflect.TypeOf(m).Elem()).Interface().(Message)
		if err != nil || ParseStrict(wire, back) != nil || !reflect.DeepEqual(m, back) {
			t.Errorf("%T loses a field, or fails with %v: %s", m, err, wire)
		}
		tagged, _ := json.Marshal(m)
		v, _ := ParseValue(tagged)
		checkKeys(t, v, string(wire))
	}
}

func checkKeys(t *testing.T, v value.Value, wire string) {
	items, _ := value.AsSlice(v)
	dict, _ := v.(*value.Dict)
	for key, item := range dict.All() {
		items = append(items, item)
		if !strings.Contains(wire, `"`+value.Str(key)+`":`) {
			t.Errorf("no field is named %s in %s", key, wire)
		}
	}
	for _, item := range items {
		checkKeys(t, item, wire)
	}
}

func TestUnknownFields(t *testing.T) {
	wire := []byte(`{"ops":[{"mode":0,"later":{"a":[1]},"data":{"$bytes":"/w=="},"path":null,"op":"write"}]}`)
	var batch Batch
	if err := Parse(wire, &batch); err != nil || !reflect.DeepEqual(batch.Ops, []Op{{Op: OpWrite, Mode: new(0), Data: []byte{0xff}}}) {
		t.Errorf("Parse gave %+v, %v", batch, err)
	}
	if err := ParseStrict(wire, &Batch{}); err == nil || err.Error() != `ops: unknown field "later"` {
		t.Errorf("ParseStrict gave %v", err)
	}
}

func FuzzParse(f *testing.F) {
	for _, form := range forms {
		f.Add([]byte(form.wire))
		f.Add([]byte(`{"value":` + form.wire + `,"error":{"code":"failed"}}`))
	}
	f.Add([]byte(`{"ops":[{"op":"exec","argv":["a"],"env":{"A":"b"},"mode":1,"timeout":1.5,"http":{"headers":[{"name":"a"}]}}]}`))
	f.Fuzz(func(t *testing.T, wire []byte) {
		v, err := ParseValue(wire)
		for _, m := range []Message{&Batch{}, &Response{}} {
			if ParseStrict(wire, m) == nil && !json.Valid(wire) {
				t.Fatalf("%T took what is not JSON", m)
			}
		}
		if err != nil {
			return
		}
		if !json.Valid(wire) {
			t.Fatal("took what is not JSON")
		}
		// A tagged form can nest deeper than the plain one that was read.
		if again, err := AppendValue(nil, v); err == nil {
			if back, err := ParseValue(again); err != nil || value.Repr(back) != value.Repr(v) {
				t.Fatalf("%s came back as %s, %v", value.Repr(v), value.Repr(back), err)
			}
		}
	})
}
