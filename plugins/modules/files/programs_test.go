package files

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wasible/wasible/plugins/internal/fakemac"
	"github.com/wasible/wasible/sdk/go/plugintest"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func init() { Register() }

// bareHost has no program at all. Its folder /d holds a file, a folder and a link to that folder.
type bareHost struct{ changes []protocol.Op }

func (h *bareHost) answer(op protocol.Op) protocol.Result {
	entries := []protocol.FileInfo{
		{Path: "file", Type: protocol.TypeFile, Links: 1, Mtime: 1000},
		{Path: "link", Type: protocol.TypeLink},
		{Path: "sub", Type: protocol.TypeDir},
	}
	info := &protocol.FileInfo{Type: protocol.TypeDir, Readable: true}
	if op.Path == "/d/file" {
		info = &entries[0]
	}
	switch op.Op {
	case protocol.OpStat:
		return protocol.Result{Info: info}
	case protocol.OpList:
		return protocol.Result{Entries: entries}
	case protocol.OpEnv:
		return protocol.Result{Value: value.NewDict("TZ", "EST5")}
	case protocol.OpWhich:
		return protocol.Result{}
	case protocol.OpAttrs, protocol.OpRemove:
		h.changes = append(h.changes, op)
		return protocol.Result{Info: info}
	}
	return protocol.Result{Error: &protocol.Error{Code: protocol.NotFound, Message: "no such file"}}
}

func (h *bareHost) run(t *testing.T, module string, options ...any) *value.Dict {
	t.Helper()
	result, err := plugintest.Host(h.answer).Module(module, value.NewDict(options...))
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestTimesNeedNoProgram(t *testing.T) {
	var h bareHost
	before := float64(time.Now().Unix())
	h.run(t, "file", "path", "/d/file", "state", "touch", "access_time", "1970-01-02", "access_time_format", "%Y-%m-%d")
	touched := slices.ContainsFunc(h.changes, func(op protocol.Op) bool { return op.Mtime != nil && *op.Mtime >= before && op.Atime == nil })
	dated := slices.ContainsFunc(h.changes, func(op protocol.Op) bool { return op.Atime != nil && *op.Atime == (24+5)*3600 })
	if !touched || !dated {
		t.Errorf("the changes are %+v", h.changes)
	}
}

func TestRemovalNeedsNoProgram(t *testing.T) {
	var h bareHost
	result := value.Repr(h.run(t, "file", "path", "/d", "state", "absent"))
	if !strings.Contains(result, "{'directories': ['/d/link', '/d/sub'], 'files': ['/d/file']}") || len(h.changes) != 1 {
		t.Errorf("%d changes give %s", len(h.changes), result)
	}
}

func TestAgeNeedsNoProgram(t *testing.T) {
	for age, want := range map[string]string{"1w": "1", "-1w": "0"} {
		result := new(bareHost).run(t, "find", "paths", value.NewList("/d"), "age", age, "age_stamp", "mtime", "file_type", "file")
		if got := value.Repr(result.At("matched")); got != want {
			t.Errorf("%s matches %s files, want %s", age, got, want)
		}
	}
}

func TestStatNeedsNoProgram(t *testing.T) {
	found := new(bareHost).run(t, "stat", "path", "/d/file", "get_mime", true, "get_attributes", true).At("stat").(*value.Dict)
	if found.At("mimetype") != "unknown" || found.At("attr_flags") != "" || found.At("isreg") != true {
		t.Errorf("got %s", value.Repr(found))
	}
}

func TestCheckModeOnAMac(t *testing.T) {
	for _, c := range []struct {
		options []any
		changed bool
		warning string
	}{
		{[]any{"owner", "ann", "group", "staff"}, true, ""},
		{[]any{"owner", "501"}, true, ""},
		{[]any{"attributes", "+i"}, false, "the host has no chattr"},
		{[]any{"setype", "etc_t"}, false, ""},
	} {
		response, err := plugintest.Host(fakemac.New().Answer).Serve(protocol.Request{
			Kind: protocol.KindModule, Name: "file", Check: true, Options: value.NewDict(append(c.options, "path", "/etc/hosts")...),
		})
		result, _ := response.Value.(*value.Dict)
		warnings := strings.Join(response.Warnings, "")
		if err != nil || value.Truthy(result.At("changed")) != c.changed || !strings.Contains(warnings, c.warning) || c.warning == "" && warnings != "" {
			t.Errorf("%v gives %s, %q, %v", c.options, value.Repr(result), warnings, err)
		}
	}
}
