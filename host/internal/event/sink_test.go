package event

import (
	"go/ast"
	"go/parser"
	"go/token"
	"reflect"
	"slices"
	"testing"

	"github.com/wasible/wasible/sdk/value"
)

var everyEvent = []Event{
	RunStart{}, Plan{}, PlaybookStart{}, PlayStart{}, Notified{}, BatchEnd{}, NoHostsMatched{}, NoHostsLeft{}, &Task{}, Start{},
	Output{}, Trace{}, Result{}, Restored{}, Retry{}, AsyncPoll{}, AsyncDone{}, Included{}, Recap{},
	End{}, Heading{}, Warning{}, Notice{},
}

// neverMasked are the fields that hold names of hosts, places, and text that wasible makes itself.
var neverMasked = []string{"Host", "Hosts", "AllHosts", "Lost", "Pos", "Job", "User", "Commit", "Generation"}

type blanker struct{}

func (blanker) Text(string) string            { return "" }
func (blanker) Value(value.Value) value.Value { return nil }
func (blanker) Data(*value.Dict) *value.Dict  { return nil }
func (blanker) Diff(value.Value) value.Value  { return nil }
func (blanker) Task(*Task) *Task              { return nil }

// eachPart visits what could hold a secret. With grow, it gives lists an item first.
func eachPart(path string, v reflect.Value, grow bool, visit func(path string, part reflect.Value)) {
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			if name := v.Type().Field(i).Name; !slices.Contains(neverMasked, name) {
				eachPart(path+"."+name, v.Field(i), grow, visit)
			}
		}
	case reflect.Slice:
		if grow {
			v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		}
		eachPart(path, v.Index(0), grow, visit)
	case reflect.String, reflect.Pointer, reflect.Interface, reflect.Map:
		visit(path, v)
	}
}

func TestEveryFieldIsMasked(t *testing.T) {
	for _, e := range everyEvent {
		filled := reflect.New(reflect.TypeOf(e)).Elem()
		eachPart("", filled, true, func(_ string, part reflect.Value) {
			switch part.Kind() {
			case reflect.Pointer:
				part.Set(reflect.New(part.Type().Elem()))
			case reflect.Map:
				part.Set(reflect.MakeMap(part.Type()))
			default:
				part.Set(reflect.ValueOf("secret").Convert(part.Type()))
			}
		})
		original, _ := filled.Interface().(Event)
		eachPart(filled.Type().String(), reflect.ValueOf(Mask(original, blanker{})), false, func(path string, part reflect.Value) {
			if !part.IsZero() {
				t.Errorf("%s is not masked", path)
			}
		})
		eachPart(filled.Type().String(), filled, false, func(path string, part reflect.Value) {
			if part.IsZero() {
				t.Errorf("masking has changed the engine's own %s", path)
			}
		})
	}
}

func TestEveryEventIsListed(t *testing.T) {
	file, err := parser.ParseFile(token.NewFileSet(), "sink.go", nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	methods := 0
	for _, declaration := range file.Decls {
		if f, ok := declaration.(*ast.FuncDecl); ok && f.Recv != nil && f.Name.Name == "masked" {
			methods++
		}
	}
	if methods != len(everyEvent) {
		t.Errorf("%d types are events, but everyEvent lists %d", methods, len(everyEvent))
	}
}
