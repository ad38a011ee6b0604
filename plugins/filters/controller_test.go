package filters_test

import (
	"testing"

	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// smallController has a file, a link to it, a broken link and a mount.
func smallController(op protocol.Op) protocol.Result {
	file := &protocol.FileInfo{Type: protocol.TypeFile, Inode: 7}
	files := map[string]*protocol.FileInfo{
		"/": {Type: protocol.TypeDir, Inode: 1}, "/dir": {Type: protocol.TypeDir, Inode: 2}, "/mnt": {Type: protocol.TypeDir, Device: 1},
		"/file": file, "/link": {Type: protocol.TypeLink}, "/broken": {Type: protocol.TypeLink},
	}
	if op.Follow {
		files["/link"], files["/broken"] = file, nil
	}
	switch {
	case !op.Controller:
	case op.Op == protocol.OpStat:
		return protocol.Result{Info: files[op.Path]}
	case op.Op == protocol.OpResolve && op.Path == ".":
		return protocol.Result{Path: "/dir"}
	case op.Op == protocol.OpResolve:
		return protocol.Result{Path: op.Path}
	case op.Op == protocol.OpGlob:
		return protocol.Result{Paths: []string{"/broken", "/dir", "/file", "/link"}}
	case op.Op == protocol.OpEnv:
		return protocol.Result{Value: value.NewDict("HOME", "/home/me/", "TZ", "CET-1CEST,M3.5.0,M10.5.0/3")}
	case op.Op == protocol.OpRead && op.Path == "/etc/passwd":
		return protocol.Result{Data: []byte("www:x:33:33::/var/www:/bin/sh\n")}
	case op.Op == protocol.OpRead:
		return protocol.Result{Error: &protocol.Error{Code: protocol.NotFound}}
	}
	return protocol.Result{Error: &protocol.Error{Code: protocol.Refused, Message: "refused"}}
}

func TestOnTheController(t *testing.T) {
	for _, c := range []struct{ kind, name, args, want string }{
		{"test", "exists", `['/broken']`, `False`},
		{"test", "link_exists", `['/broken']`, `True`},
		{"test", "file", `['/link']`, `True`},
		{"test", "directory", `['/file']`, `False`},
		{"test", "link", `['/link']`, `True`},
		{"test", "same_file", `['/link', '/file']`, `True`},
		{"test", "same_file", `['/dir', '/file']`, `False`},
		{"test", "mount", `['/mnt']`, `True`},
		{"test", "mount", `['/']`, `True`},
		{"test", "mount", `['/dir']`, `False`},
		{"filter", "fileglob", `['/*']`, `['/file', '/link']`},
		{"filter", "relpath", `['/file']`, `'../file'`},
		{"filter", "expanduser", `['~/x']`, `'/home/me/x'`},
		{"filter", "expanduser", `['~www']`, `'/var/www'`},
		{"filter", "expanduser", `['~nobody/x']`, `'~nobody/x'`},
		{"filter", "expandvars", `['${HOME}$UNSET $ ${']`, `'/home/me/$UNSET $ ${'`},
		{"filter", "strftime", `['%F %H %Z %z', 1720000000]`, `'2024-07-03 11 CEST +0200'`},
	} {
		if got := outcome(t, smallController, c.kind, c.name, c.args, `{}`); got != c.want {
			t.Errorf("%s %s: got %s, want %s", c.name, c.args, got, c.want)
		}
	}
}

func TestARefusalIsNotAMissingFile(t *testing.T) {
	if got := outcome(t, nil, "test", "exists", `['/file']`, `{}`); got == "False" {
		t.Error("a refused stat was taken for a missing file")
	}
}
