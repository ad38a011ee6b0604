package plugintest_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/go/plugintest"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func TestModuleKeepsItsResultWhenItFails(t *testing.T) {
	plugin.Module("show", func(t *plugin.Task) error {
		data, _ := t.ReadFile(t.String("path"))
		t.Set("content", string(data))
		return errors.New("enough")
	})
	host := plugintest.Host(func(op protocol.Op) protocol.Result { return protocol.Result{Data: []byte(op.Op + op.Path)} })
	result, err := host.Module("show", value.NewDict("path", "/\xff"))
	if result.At("content") != "read/\xff" || err == nil || err.Error() != "enough" {
		t.Errorf("got %s, %v", value.Repr(result), err)
	}
}

func TestErrorCodes(t *testing.T) {
	plugin.Filter("first", func(c *plugin.Call) (value.Value, error) { return c.Args[0], nil })
	plugin.Filter("missing", func(*plugin.Call) (value.Value, error) { return nil, value.Undefined{Message: "no x"} })
	plugin.Filter("foreign", func(*plugin.Call) (value.Value, error) { return struct{}{}, nil })
	plugin.Filter("hosted", func(c *plugin.Call) (value.Value, error) { return c.Var("x") })
	for name, want := range map[string][2]string{
		"first":   {protocol.Panicked, "index out of range"},
		"missing": {protocol.Undefined, "no x"},
		"foreign": {protocol.Failed, "cannot pass"},
		"hosted":  {protocol.Refused, "no host"},
		"unknown": {protocol.Invalid, "no filter named unknown"},
	} {
		if _, err := plugintest.Filter(name); plugin.Code(err) != want[0] || !strings.Contains(err.Error(), want[1]) {
			t.Errorf("%s gave %s: %v", name, plugin.Code(err), err)
		}
	}
}
