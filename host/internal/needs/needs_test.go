package needs

import (
	"reflect"
	"testing"

	"github.com/wasible/wasible/internal/manifest"
	"github.com/wasible/wasible/internal/yaml"
	"github.com/wasible/wasible/sdk/protocol"
)

func parse(t *testing.T, text string) (n protocol.Needs) {
	v, err := yaml.Load([]byte("{"+text+"}"), "test", 0)
	if err == nil {
		err = manifest.FromValue(v, &n)
	}
	if err != nil {
		t.Fatal(err)
	}
	return n
}

// fill sets every field, so that a new need cannot go unseen by the operator.
func fill(v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i))
		}
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0))
	case reflect.Bool:
		v.SetBool(true)
	default:
		v.SetString("x")
	}
}

func TestEveryNeedHasWordsAndSurvivesSplitting(t *testing.T) {
	var all protocol.Needs
	fill(reflect.ValueOf(&all).Elem())
	items := Split(all)
	for _, item := range items {
		if item.String() == "" {
			t.Errorf("%s has no words", item.Need)
		}
		if _, known := rules[item.Need]; !known {
			t.Errorf("%s has no level", item.Need)
		}
	}
	if joined, err := items.Join(); err != nil || !reflect.DeepEqual(joined, all) {
		t.Errorf("joined again, the needs are %+v (%v)", joined, err)
	}
	if rest, _ := items.Drop("controller").Join(); !rest.Controller.Empty() || len(rest.Connect) == 0 {
		t.Errorf("without the controller's, the needs are %+v", rest)
	}
}
