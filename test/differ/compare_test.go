package main

import (
	"strings"
	"testing"
	"time"

	"github.com/wasible/wasible/sdk/protocol"
)

var plainFixture = &fixture{Action: "copy", spec: &protocol.Entry{}}

func outcomeOf(t *testing.T, text string) outcome {
	t.Helper()
	o := outcome{Time: time.Unix(1800000000, 0)}
	if err := decodeJSON([]byte(text), &o); err != nil {
		t.Fatal(err)
	}
	return o
}

func TestCompare(t *testing.T) {
	for _, c := range []struct{ name, ansible, wasible, want string }{
		{"a key on one side", `{"result": {"a": null}}`, `{"result": {}}`, "result.a"},
		{"a value's type", `{"result": {"a": 1, "b": 1}}`, `{"result": {"a": "1", "b": 1.0}}`, "result.a result.b"},
		{"status", `{"result": {"changed": true}}`, `{"result": {"changed": false}}`, "result.changed status"},
		{"a playbook that stops", `{"result": {}}`, `{"stopped": "ERROR!"}`, "status"},
		{"state", `{"files": {"t": {"mode": "r"}}, "probe": "a"}`, `{"files": {"t": {"mode": "w"}}}`, "files.t.mode probe"},
		{"recent times", `{"files": {"t": {"mtime": 1800000001}}}`, `{"files": {"t": {"mtime": 1799999990}}}`, ""},
		{"a touched file", `{"files": {"t": {"mtime": 1600000000}}}`, `{"files": {"t": {"mtime": 1800000000}}}`, "files.t.mtime"},
		{"inodes", `{"result": {"stat": {"inode": 1}}}`, `{"result": {"stat": {"inode": 2}}}`, ""},
		{"names of backups", `{"files": {"t.1.2027-01-01@10:00:00~": {}}}`, `{"files": {"t.22.2027-01-01@10:00:09~": {}}}`, ""},
		{"the disk's order", `{"result": {"files": [{"path": "a"}, {"path": "b"}]}}`, `{"result": {"files": [{"path": "b"}, {"path": "a"}]}}`, ""},
		{"wording", `{"result": {"failed": true, "msg": "no"}}`, `{"result": {"failed": true, "msg": "No"}}`, "result.msg"},
		{"Python's wording", `{"result": {"failed": true, "msg": "[Errno 2] no", "rc": 2}}`, `{"result": {"failed": true, "msg": "No"}}`, "result.rc"},
		{"a crash", `{"result": {"failed": true, "module_stderr": "Traceback"}}`, `{"result": {"failed": true, "msg": "No"}}`, ""},
		{"an excuse", `{"result": {"src": "/root/.ansible/tmp/x/source", "size": 1}}`, `{"result": {"src": "a", "size": 2}}`, "result.size (result.src)"},
		{"an excuse for a part", `{"result": {"msg": "a\n\nThe error appears to be in x"}}`, `{"result": {"msg": "a"}}`, "(result.msg)"},
		{"more than that part", `{"result": {"msg": "a\n\nThe error appears to be in x"}}`, `{"result": {"msg": "b"}}`, "result.msg"},
	} {
		var got []string
		for _, d := range compare(pair{Module: "copy", fixture: plainFixture}, outcomeOf(t, c.ansible), outcomeOf(t, c.wasible)).differences {
			if d.excuse != nil {
				got = append(got, "("+d.where()+")")
			} else {
				got = append(got, d.where())
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
