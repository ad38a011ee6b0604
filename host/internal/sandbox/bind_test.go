package sandbox

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/needs"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func TestOnlyTheOperatorsWordsBindAGrant(t *testing.T) {
	s, host := newStage(t, "direct", Options{}), localTarget(t)
	const (
		writeKey = `{op: write, path: "@/private/key", data: x}`
		setuid   = `{op: attrs, path: "@/app/conf", mode: 04755}`
	)
	for name, c := range map[string]struct {
		attempt
		aliases  map[string][]string
		freeForm bool
	}{
		"an alias":             {attempt: attempt{ownFile, `src: "@/private/key"`, writeKey, `does not let "src" stand for "path", so write "path"`}},
		"an alias beside":      {attempt: attempt{ownFile, onFile + `, src: "@/private/key"`, writeKey, `wasible plugin add`}},
		"an approved alias":    {attempt: attempt{ownFile, `src: "@/private/key"`, writeKey, ``}, aliases: map[string][]string{"path": {"src"}}},
		"another's approval":   {attempt: attempt{ownFile, `src: "@/private/key"`, writeKey, `"src"`}, aliases: map[string][]string{"mode": {"src"}}},
		"an alias for source":  {attempt: attempt{`source: [path]`, `src: key`, `{op: source, option: path}`, `does not let "src"`}},
		"a comment as command": {attempt: attempt{ownFile, onFile + `, comment: "true"`, `{op: write, path: "@/app/conf", validate: ["true"]}`, `grant exec:`}},
		"a port as mode":       {attempt: attempt{ownFile, onFile + `, port: 4077`, setuid, `setuid: true`}},
		"a mode as decimal":    {attempt: attempt{ownFile, onFile + `, mode: "2775"`, setuid, `setuid: true`}},
		"bare text":            {attempt: attempt{ownFile, `path: "@/private/key"`, writeKey, `"_raw_params"`}, freeForm: true},
		"approved bare text":   {attempt{ownFile, `path: "@/private/key"`, writeKey, ``}, map[string][]string{"path": {"_raw_params"}}, true},
		"a list as text":       {attempt: attempt{`write: ["{paths}"]`, `paths: "@/app/conf,@/private/key"`, writeKey, ``}},
		"a variable for null":  {attempt: attempt{`write: ["{named}"], vars: ["*"]`, `named: null`, writeKey, `outside its grant`}},
		"a dict":               {attempt: attempt{`read: ["{opts}"]`, `opts: {}`, `{op: stat, path: "{'file': {'filename': 'key'}}"}`, `outside its grant`}},
		"a suboption's file":   {attempt: attempt{`source: [opts]`, `opts: {}`, `{op: source, option: opts}`, `names no file`}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := setScene(t, host)
			in := strings.NewReplacer("@", dir).Replace
			d := withGrant(s.Module("sly"), c.grant)
			d.GrantAliases = c.aliases
			wantOutcome(t, resultsOf(t, must(d.Run(t.Context(), catalog.Task{
				Target: host, Controller: project(dir), FreeForm: c.freeForm, Options: dict(in(c.options + ", batches: [[" + c.ops + "]]")),
				TargetVar: func(string) (string, error) { return dir + "/private/key", nil },
			})))[0], c.want)
		})
	}
}

// An option that the gate reads and needs.Aliases leaves out could never be given by an alias.
func TestTheLockHasTheAliasesOfAllThatTheGateReads(t *testing.T) {
	s, host := newStage(t, "direct", Options{}), localTarget(t)
	for _, c := range [][2]string{
		{`other_mode: "04755"`, `{op: attrs, path: "@/app/conf", mode: 04755}`},
		{`other_directory_mode: "02755"`, `{op: mkdir, path: "@/app", mode: 02755}`},
		{fmt.Sprintf(`other_owner: "%d"`, os.Getuid()), fmt.Sprintf(`{op: attrs, path: "@/app/conf", owner: "%d"}`, os.Getuid())},
		{fmt.Sprintf(`other_group: "%d"`, os.Getgid()), fmt.Sprintf(`{op: attrs, path: "@/app/conf", group: "%d"}`, os.Getgid())},
		{`other_validate: "true"`, `{op: write, path: "@/app/conf", validate: ["true"]}`},
		{`other_backup: true`, `{op: write, path: "@/app/conf", backup: true}`},
		{`other_src: "@/private/key", other_state: link`, `{op: link, path: "@/app/conf", from: "@/private/key"}`},
	} {
		dir, d := setScene(t, host), withGrant(s.Module("blind"), ownFile)
		options := dict(strings.ReplaceAll(onFile+", "+c[0]+", batches: [["+c[1]+"]]", "@", dir))
		d.Entry = &protocol.Entry{Export: d.Export, Open: true}
		d.Options = map[string]*protocol.Option{}
		for key := range options.All() {
			if name, isAlias := strings.CutPrefix(value.Str(key), "other_"); isAlias {
				d.Options[name] = &protocol.Option{Type: "raw", Aliases: []string{value.Str(key)}}
			}
		}
		d.GrantAliases = needs.Aliases(d.Entry, needs.Split(d.Grant))
		wantOutcome(t, resultsOf(t, must(d.Run(t.Context(), catalog.Task{Target: host, Options: options})))[0], "")
	}
}

// wantOutcome wants an error with this text in it, or none if that is empty.
func wantOutcome(t *testing.T, result protocol.Result, failure string) {
	t.Helper()
	if (result.Error == nil) != (failure == "") {
		t.Errorf("got the error %v, want %q", result.Error, failure)
	} else if failure != "" {
		wantText(t, result.Error.Message, failure)
	}
}

func TestAFunctionsArgumentsBindItsGrant(t *testing.T) {
	s, dir := newStage(t, "direct", Options{}), setScene(t, localTarget(t))
	for _, c := range [][2]string{{protocol.KindFilter, "{_input}"}, {protocol.KindLookup, "{_terms}"}} {
		d := s.granted(c[0], `controller: {read: ["`+c[1]+`", "{file}"]}`)
		var got []string
		caller := catalog.Caller{Observe: func(_ protocol.Op, result protocol.Result) { got = append(got, string(result.Data)) }}
		must(d.Call(t.Context(), caller, []value.Value{dir + "/app/conf"}, dict(strings.ReplaceAll(`file: "@/app/sub/file", response: '{"value": []}', batches: [[
			{op: read, controller: true, path: "@/app/conf"}, {op: read, controller: true, path: "@/app/sub/file"},
			{op: read, controller: true, path: "@/private/key"}]]`, "@", dir))))
		if text := strings.Join(got, "|"); text != "conf\n|inner\n|" {
			t.Errorf("the %s read %q", c[0], text)
		}
	}
}
