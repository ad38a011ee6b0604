package grant

import (
	"testing"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/fence"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// The host refuses many of these too, which hides from tests on a host whether the policy does.
func TestWhatThePolicyRefusesByItself(t *testing.T) {
	type op = protocol.Op
	const temp = "/tmp/its-own"
	id, shell := []string{"id"}, &protocol.Needs{Shell: "why"}
	narrow := &protocol.Needs{
		Write: []string{"/srv/a/file", "/srv/a/*", "/srv/b/**"}, Env: []string{"A=B"},
		Exec: []protocol.Command{{Argv: id, Query: true}, {Argv: []string{"cat", "/srv/b/**"}}},
	}
	linking := &protocol.Needs{Write: narrow.Write, Links: true}
	given := func(pairs ...value.Value) Policy {
		return Policy{Needs: &protocol.Needs{Write: []string{"/srv/file"}}, Given: value.NewDict(pairs...)}
	}
	onController := &protocol.Needs{Setuid: true, Owners: true, Reconnect: true, Controller: protocol.ControllerNeeds{Write: []string{"/srv/b/**"}}}
	seeing := &protocol.Needs{Vars: []string{"*"}, Filters: []string{"*"}}
	checking := given("backup", "yes")
	checking.Check = true
	for name, c := range map[string]struct {
		policy Policy
		op     op
	}{
		"a tree for a wildcard":         {Policy{Needs: narrow}, op{Op: protocol.OpRemove, Path: "/srv/a/x", Recursive: true}},
		"a parent's mode":               {Policy{Needs: narrow}, op{Op: protocol.OpAttrs, Path: "/srv"}},
		"temp's name on controller":     {Policy{Needs: narrow}, op{Op: protocol.OpRead, Path: temp + "/x", Controller: true}},
		"a backup of temp itself":       {given("backup", "yes"), op{Op: protocol.OpWrite, Path: temp, Backup: true}},
		"validate on a mkdir":           {Policy{Needs: narrow}, op{Op: protocol.OpMkdir, Path: "/srv/b/d", Validate: id}},
		"a backup by way of a dot":      {given("backup", "yes"), op{Op: protocol.OpWrite, Path: "/srv/file/.", Backup: true}},
		"backup on a rename":            {Policy{Needs: narrow}, op{Op: protocol.OpRename, From: "/srv/b/c", Path: "/srv/b/d", Backup: true}},
		"temp on the controller":        {Policy{Needs: narrow}, op{Op: protocol.OpTemp, Controller: true}},
		"a path as temp's name":         {Policy{Needs: narrow}, op{Op: protocol.OpTemp, Name: "a/b"}},
		"a backup on removal":           {given(), op{Op: protocol.OpRemove, Path: "/srv/file", Backup: true}},
		"another group":                 {given("group", "a"), op{Op: protocol.OpAttrs, Path: "/srv/file", Group: "b"}},
		"a link":                        {given(), op{Op: protocol.OpLink, Path: "/srv/file", From: "x"}},
		"a link for a copy":             {given("src", "x"), op{Op: protocol.OpLink, Path: "/srv/file", From: "x"}},
		"a hard link for a soft one":    {given("src", "x", "state", "link"), op{Op: protocol.OpLink, Path: "/srv/file", From: "x", Hard: true}},
		"a link in check mode":          {Policy{Needs: linking, Check: true}, op{Op: protocol.OpLink, Path: temp + "/l", From: "x"}},
		"a backup beside temp":          {checking, op{Op: protocol.OpRemove, Path: temp, Backup: true}},
		"a job in check mode":           {Policy{Needs: shell, Check: true}, op{Op: protocol.OpExec, Argv: id, Detach: temp + "/job"}},
		"a job elsewhere":               {Policy{Needs: narrow}, op{Op: protocol.OpExec, Argv: id, Detach: "/srv/a/job"}},
		"a built-in's change, checking": {Policy{Needs: shell, Check: true, Trust: catalog.Builtin}, op{Op: protocol.OpExec, Argv: id}},
		"raw in check mode":             {Policy{Needs: shell, Check: true}, op{Op: protocol.OpExec, Argv: id, Raw: true}},
		"a folder elsewhere":            {Policy{Needs: narrow}, op{Op: protocol.OpExec, Argv: id, Dir: "/root"}},
		"a locale from a file":          {Policy{Needs: narrow}, op{Op: protocol.OpExec, Argv: id, Env: map[string]string{"LANG": "/srv/b/x"}}},
		"an odd locale variable":        {Policy{Needs: narrow}, op{Op: protocol.OpExec, Argv: id, Env: map[string]string{"LC_A=1\nPATH": "x"}}},
		"an odd granted variable":       {Policy{Needs: narrow}, op{Op: protocol.OpExec, Argv: id, Env: map[string]string{"A=B": "x"}}},
		"a NUL in a word":               {Policy{Needs: shell}, op{Op: protocol.OpExec, Argv: []string{"id", "a\x00b"}}},
		"attributes on the controller":  {Policy{Needs: onController}, op{Op: protocol.OpWrite, Controller: true, Path: "/srv/b/x", From: "/srv/b/y", Carry: protocol.CarryAttributes}},
		"an owner on the controller":    {Policy{Needs: onController}, op{Op: protocol.OpAttrs, Controller: true, Path: "/srv/b/x", Owner: "a"}},
		"setuid on the controller":      {Policy{Needs: onController}, op{Op: protocol.OpAttrs, Controller: true, Path: "/srv/b/x", Mode: new(0o4755)}},
		"the controller's temp there":   {Policy{Needs: narrow}, op{Op: protocol.OpRead, Path: "/tmp/the-other/x"}},
		"reconnecting the controller":   {Policy{Needs: onController}, op{Op: protocol.OpReconnect, Controller: true}},
		"reconnecting":                  {Policy{Needs: narrow}, op{Op: protocol.OpReconnect}},
		"another variable":              {Policy{Needs: narrow}, op{Op: protocol.OpEnv, Name: "C"}},
		"a program's capabilities":      {Policy{Needs: narrow}, op{Op: protocol.OpWrite, Path: "/srv/b/x", From: "/srv/b/y", Carry: protocol.CarryAll}},
		"another folder's attributes":   {Policy{Needs: narrow}, op{Op: protocol.OpMkdir, Path: "/srv/b/x", From: "/srv/c", Carry: protocol.CarryAttributes}},
		"loading a file elsewhere":      {Policy{Needs: seeing}, op{Op: protocol.OpLoad, Path: "/srv/c"}},
		"all variables at once":         {Policy{Needs: seeing}, op{Op: protocol.OpVar, Name: "hostvars"}},
		"a password":                    {Policy{Needs: seeing}, op{Op: protocol.OpVar, Name: "ansible_password"}},
		"a module by the filters' need": {Policy{Needs: seeing}, op{Op: protocol.OpModule, Name: "ping", Options: value.NewDict()}},
		"a word that leaves its tree":   {Policy{Needs: narrow}, op{Op: protocol.OpExec, Argv: []string{"cat", "/srv/b/../c"}}},
	} {
		c.policy.Observe(&op{Op: protocol.OpTemp}, &protocol.Result{Path: temp})
		c.policy.Observe(&op{Op: protocol.OpTemp, Controller: true}, &protocol.Result{Path: "/tmp/the-other"})
		if c.policy.Review(&c.op).Refusal == nil {
			t.Errorf("%s was allowed", name)
		}
	}
}

func TestAQueryInOtherSurroundingsIsNone(t *testing.T) {
	p := Policy{Check: true, Needs: &protocol.Needs{Shell: "why", Exec: []protocol.Command{{Argv: []string{"id"}, Query: true}}}}
	review := p.Review(&protocol.Op{Op: protocol.OpExec, Argv: []string{"id"}, Env: map[string]string{"LD_PRELOAD": "x"}})
	if review.Refusal != nil || review.Confinement.Has(fence.OrFree|fence.AsksDaemons) {
		t.Errorf("got %+v", review)
	}
}

func TestWhatACalleeLends(t *testing.T) {
	callee := &Policy{Needs: &protocol.Needs{Write: []string{"/srv/a/**"}}}
	p := &Policy{Check: true, Callee: callee, Needs: &protocol.Needs{Read: []string{"/srv/**"}}}
	if f := p.Fence(false); len(f.Write) > 0 {
		t.Errorf("in check mode it may write %v", f.Write)
	}
	if f := p.Fence(true); len(f.Scopes(fence.Looking)) > 0 {
		t.Errorf("on the controller it has %+v", f)
	}
	glob := &protocol.Op{Op: protocol.OpGlob}
	if !p.Shows(glob, "/srv/a/x") || p.Shows(glob, "/srv/b") || callee.Shows(glob, "/srv/b") {
		t.Error("a glob must show only what both may see")
	}
}

func TestOnlyTheProgramThatATaskDescribesIsSetuid(t *testing.T) {
	type op = protocol.Op
	review := func(o op, given ...value.Value) *Review {
		p := Policy{Needs: &protocol.Needs{Write: []string{"/srv/a/tool", "/srv/b/**"}}, Given: value.NewDict(given...)}
		return p.Review(&o)
	}
	tool := op{Op: protocol.OpWrite, Path: "/srv/a/tool", Mode: new(0o4750)}
	if r := review(tool, "mode", "4750"); r.Refusal != nil {
		t.Errorf("the task's own gave %v", r.Refusal)
	}
	for name, r := range map[string]*Review{
		"another file":      review(op{Op: protocol.OpWrite, Path: "/srv/b/x", Mode: tool.Mode}, "mode", "4750"),
		"a wider mode":      review(tool, "mode", "4700"),
		"a folder's mode":   review(tool, "directory_mode", "4750"),
		"a file for one":    review(tool, "mode", "4750", "state", "directory"),
		"without its owner": review(tool, "mode", "4750", "owner", "a"),
		"without its group": review(tool, "mode", "4750", "group", "a"),
	} {
		if r.Refusal == nil {
			t.Errorf("%s was allowed", name)
		}
	}
	for want, r := range map[fence.Confinement]*Review{
		fence.FoldersOnly: review(op{Op: protocol.OpAttrs, Path: "/srv/b/x", Mode: tool.Mode}, "mode", "4750"),
		fence.NoParents:   review(op{Op: protocol.OpMkdir, Path: "/srv/b/x", Mode: new(0o777)}),
	} {
		if r.Refusal != nil || r.Confinement != want {
			t.Errorf("got %+v, want %b", r, want)
		}
	}
}

func TestWhatANarrowFenceTellsTheHost(t *testing.T) {
	p := Policy{
		Needs: &protocol.Needs{Write: []string{"/srv/app/conf/**", "{path}/a/b"}, Links: true}, Given: value.NewDict("path", "/opt/x"),
		Shut: func(bool) fence.Scopes { return fence.Scopes{fence.Tree("/srv/key")} },
	}
	f := p.Fence(false)
	if fixed, named := f.Write[0], f.Write[1]; fixed.Chosen != 1 || !fixed.IsFixed || named.Chosen != 2 || named.IsFixed {
		t.Errorf("it may write %+v", f.Write)
	}
	if !f.Known.Cover(fence.StepsOf("/srv/other"), false) {
		t.Errorf("it may put a link where another grant starts: %v", f.Known)
	}
	if len(f.Shut) != 1 || len(p.Fence(true).Shut) != 1 {
		t.Error("nothing is shut")
	}
}
