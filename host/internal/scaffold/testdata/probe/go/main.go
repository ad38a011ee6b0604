package main

import (
	"errors"
	"io"
	"math"
	"strings"

	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func main() {}

func init() {
	plugin.Module("describe", describe)
	plugin.Module("report", report)
	plugin.Module("pass_on", func(t *plugin.Task) error { t.Handover("describe", value.NewDict("word", "passed")); return nil })
	plugin.Module("every_op", everyOp)
	plugin.Module("files", files)
	plugin.Module("stream_ops", streamOps)
	plugin.Module("talk", talk)
	plugin.Filter("echo", func(c *plugin.Call) (value.Value, error) {
		return value.NewList(value.NewList(c.Args...), c.Options), nil
	})
	plugin.Filter("kinds", kinds)
	plugin.Filter("made", made)
	plugin.Filter("halve", halve)
	plugin.Filter("fail", func(*plugin.Call) (value.Value, error) { return nil, errors.New("no luck") })
	plugin.Filter("crash", crash)
	plugin.Test("echo", func(c *plugin.Call) (value.Value, error) { return c.Args[0].(int64)%2 == 0, nil })
	plugin.Lookup("echo", variables)
	plugin.Lookup("greetings", greetings)
}

func describe(t *plugin.Task) error {
	t.Set("request", value.NewList(t.Name, t.Hostname, t.Delegate, t.Options, t.Given("word"), t.Given("count"), t.Check, t.Diff, t.Verbosity, t.Async))
	return nil
}

func report(t *plugin.Task) error {
	t.Log("a line")
	t.Warn("first")
	t.Warn("second")
	t.Changed()
	t.AddDiff("text", "old\n", "new\n")
	t.AddDiff("dict", value.NewDict("n", 1), value.NewDict("n", 2))
	return errors.New("no luck")
}

func everyOp(t *plugin.Task) error {
	request := &protocol.HTTPRequest{
		URL: "u", Method: "PUT", Headers: []protocol.Header{{Name: "a", Value: "b"}}, Socket: "s", Insecure: true,
		CAFile: "ca", ClientCert: "cert", ClientKey: "key", NoProxy: true,
	}
	for _, op := range []protocol.Op{
		{Op: "stat", Path: "/p", Follow: true, Checksum: "md5", Controller: true},
		{Op: "read", Path: "/p", Offset: 1, Limit: 2},
		{Op: "list", Path: "/p", Depth: 3},
		{Op: "glob", Path: "/p"},
		{Op: "resolve", Path: "/p"},
		{Op: "which", Name: "n"},
		{Op: "identity"},
		{Op: "env", Name: "n"},
		{Op: "write", Path: "/p", Data: []byte("d"), Mode: new(0), Owner: "o", Group: "g", IfDigest: "absent", Backup: true, Validate: []string{"v", "%s"}, InPlace: true},
		{Op: "mkdir", Path: "/p", Parents: true},
		{Op: "remove", Path: "/p", Recursive: true},
		{Op: "link", From: "/f", Path: "/p", Hard: true},
		{Op: "rename", From: "/f", Path: "/p"},
		{Op: "attrs", Path: "/p", Atime: new(0.0), Mtime: new(1.5)},
		{Op: "temp", Name: "n"},
		{Op: "exec", Argv: []string{"a", "b"}, Env: map[string]string{"K": "v"}, Dir: "/d", Query: true, Detach: "/j", Timeout: 2},
		{Op: "http", HTTP: request, Handle: 4},
		{Op: "connect", Address: "a"},
		{Op: "reconnect"},
		{Op: "source", Option: "o", Index: 5, Raw: true, FirstWord: true},
		{Op: "render", Option: "o"},
		{Op: "save", Option: "o"},
		{Op: "var", Name: "n", Host: "h"},
		{Op: "log", Name: "n"},
		{Op: "sleep", Timeout: 0.001},
	} {
		t.One(op)
	}
	return nil
}

func files(t *plugin.Task) error {
	dir, data := t.String("dir"), t.Options.At("data").(value.Bytes)
	r, _ := t.Do(
		protocol.Op{Op: protocol.OpRead, Path: dir + "/f"},
		protocol.Op{Op: protocol.OpWrite, Path: dir + "/f", Data: data, Mode: new(0o640)},
		protocol.Op{Op: protocol.OpRead, Path: dir + "/f"},
		protocol.Op{Op: protocol.OpList, Path: dir, Depth: 1},
		protocol.Op{Op: protocol.OpExec, Argv: []string{"cat", "-", "/no/such/file"}, Data: data, Query: true},
		protocol.Op{Op: protocol.OpRemove, Path: dir + ".outside"},
	)
	t.Set("learnt", value.NewList(r[0].Error.Code, r[1].Info.Type, r[1].Info.Mode, value.Bytes(r[2].Data), r[2].Digest,
		r[3].Entries[0].Path, r[3].Entries[0].Size, r[4].RC, value.Bytes(r[4].Stdout), len(r[4].Stderr) > 0, r[5].Error.Code))
	return nil
}

func streamOps(t *plugin.Task) error {
	tls := &protocol.TLS{ServerName: "n", Insecure: true, AnyName: true, CAFile: "ca", ClientCert: "cert", ClientKey: "key"}
	t.Do(
		protocol.Op{Op: "stream_open", Stream: 1, Address: "a"},
		protocol.Op{Op: "stream_send", Stream: 2, Handle: 4},
		protocol.Op{Op: "stream_receive", Stream: 3, Limit: 5},
		protocol.Op{Op: "stream_tls", Stream: 4, TLS: tls},
		protocol.Op{Op: "stream_close", Stream: 5},
	)
	return nil
}

func talk(t *plugin.Task) error {
	s, err := t.OpenStream(t.String("address"), 600)
	if err != nil {
		return err
	}
	var socket io.ReadWriteCloser = s
	greeting, certificate := make([]byte, 1), []byte{}
	if _, err := socket.Read(greeting); err != nil {
		return err
	}
	if t.Has("ca_file") {
		if certificate, err = s.StartTLS(protocol.TLS{CAFile: t.String("ca_file")}); err != nil {
			return err
		}
	}
	if _, err := socket.Write(t.Options.At("data").(value.Bytes)); err != nil {
		return err
	}
	rest, err := io.ReadAll(socket)
	if err != nil {
		return err
	}
	t.Set("heard", value.NewList(string(greeting), value.Bytes(certificate), string(rest)))
	if err := socket.Close(); err != nil || !t.Has("other") {
		return err
	}
	_, err = t.OpenStream(t.String("other"), 600)
	t.Set("other", plugin.Code(err))
	return nil
}

func greetings(c *plugin.Call) (value.Value, error) {
	heard := value.NewList()
	for _, address := range c.Args {
		s, err := c.OpenControllerStream(value.Str(address), 600)
		if err != nil {
			return nil, err
		}
		r, err := c.Do(s.Op(protocol.Op{Op: protocol.OpStreamReceive, Limit: 1}), s.Op(protocol.Op{Op: protocol.OpStreamClose}))
		if err != nil {
			return nil, err
		}
		heard.Items = append(heard.Items, string(r[0].Data))
	}
	return heard, nil
}

func kinds(c *plugin.Call) (value.Value, error) {
	var names []string
	for _, arg := range c.Args {
		name := "other"
		switch arg.(type) {
		case nil:
			name = "null"
		case bool, int64, float64, string, value.Bytes, *value.List, value.Tuple, *value.Dict:
			name = value.TypeName(arg)
		case value.Undefined:
			name = "undefined"
		}
		names = append(names, name)
	}
	return strings.Join(names, " "), nil
}

func made(*plugin.Call) (value.Value, error) {
	ordered := value.NewDict("z", 1, "a", 2)
	ordered.Set("z", 3)
	return value.NewList(nil, true, 1, 1.0, math.Inf(-1), "é\n", value.Bytes("hi"), value.Tuple{1}, ordered, value.NewDict("$bytes", "x"), value.NewDict(1, "x")), nil
}

func halve(c *plugin.Call) (value.Value, error) {
	if n, ok := c.Args[0].(int64); ok {
		return n / 2, nil
	}
	return c.Args[0].(float64) / 2, nil
}

func crash(*plugin.Call) (value.Value, error) { panic("out of cheese") }

func variables(c *plugin.Call) (value.Value, error) {
	c.Warn("looking")
	found := value.NewList()
	for _, term := range c.Args {
		v, err := c.Var(value.Str(term))
		if err != nil {
			return nil, err
		}
		found.Items = append(found.Items, v)
	}
	return found, nil
}
