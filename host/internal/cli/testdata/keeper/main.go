// Keeper has a module that keeps a file, or gets that wrong in the way that its option "fault" names.
package main

import (
	"crypto/rand"

	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func main() {}

func init() {
	plugin.Module("keep", keep)
	plugin.Lookup("peek", peek)
	plugin.Filter("twice", func(c *plugin.Call) (value.Value, error) { return value.NewList(c.Args[0], c.Args[0]), nil })
	plugin.Test("blank", func(c *plugin.Call) (value.Value, error) { return c.Args[0] == "", nil })
}

func keep(t *plugin.Task) error {
	path, fault := t.String("path"), t.String("fault")
	t.Log(rand.Text())
	want, err := content(t)
	if err != nil || fault == "idle" {
		return err
	}
	switch fault {
	case "random":
		t.Set("id", rand.Text())
	case "stray":
		_, _ = t.Stat(path + ".other")
	case "curious":
		_, _ = t.Stat(path)
	}
	have, err := t.ReadFile(path)
	if err != nil && plugin.Code(err) != protocol.NotFound {
		return err
	}
	differs := string(have) != string(want)
	if differs && (fault != "blind" || !t.Check) || fault == "boastful" {
		t.Changed()
	}
	if (differs || fault == "restless") && (!t.Check || fault == "reckless") {
		return t.WriteFile(path, want)
	}
	return nil
}

func content(t *plugin.Task) ([]byte, error) {
	if !t.Has("src") {
		return []byte(t.String("content")), nil
	}
	rendered, err := t.One(protocol.Op{Op: protocol.OpRender, Option: "src"})
	if err != nil {
		return nil, err
	}
	read, err := t.One(protocol.Op{Op: protocol.OpRead, Handle: rendered.Handle})
	return read.Data, err
}

func peek(c *plugin.Call) (value.Value, error) {
	read, err := c.One(protocol.Op{Op: protocol.OpRead, Path: value.Str(c.Args[0]), Controller: true})
	return value.NewList(string(read.Data)), err
}
