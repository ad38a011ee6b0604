package sandbox

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/fence"
	"github.com/wasible/wasible/host/internal/needs"
	"github.com/wasible/wasible/host/internal/sandbox/grant"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// bareGate is that of an outside module, with no guest behind it.
func (s stage) bareGate(t *testing.T, granted string, task catalog.Task) *gate {
	d := withGrant(&catalog.Definition{Entry: &protocol.Entry{}, Kind: protocol.KindModule, Name: "bare", Trust: catalog.Confined, Local: true}, granted)
	r := &runner{sandbox: s.sandbox, catalog: s.Catalog, program: &program{limits: s.sandbox.options.Limits}}
	g := r.newGate(t.Context(), d, &task)
	g.written, g.options = task.Options, task.Options
	g.run = &run{task: &task, callers: []caller{{d, g.policy}}}
	return g
}

// ask sends a batch, and returns the first result.
func ask(t *testing.T, g *gate, ops string) protocol.Result {
	t.Helper()
	reply := must(g.Exchange(must(protocol.AppendValue(nil, dict("ops: ["+ops+"]")))))
	return resultsOf(t, must(protocol.ParseValue(reply)).(*value.Dict))[0]
}

// folderWith runs a script in a new folder, whose path has no links.
func folderWith(t *testing.T, script string) string {
	dir := must(filepath.EvalSymlinks(t.TempDir()))
	shell(t, localTarget(t), dir, script)
	return dir
}

// A leakyPlay has its password in every answer, and in the file named vault.
type leakyPlay struct {
	project
	opened []string
}

const leaked = "login-word"

func (*leakyPlay) Passwords(string) []string            { return []string{leaked} }
func (*leakyPlay) LoadFile(string) (value.Value, error) { return leaked, nil }
func (p *leakyPlay) Opened(path string)                 { p.opened = append(p.opened, path) }

func (*leakyPlay) ReadFile(path string) ([]byte, error) {
	if filepath.Base(path) == "vault" {
		return []byte(leaked), nil
	}
	return nil, nil
}

func (*leakyPlay) Lookup(string, []value.Value, *value.Dict) (value.Value, error) {
	return leaked, nil
}

func (*leakyPlay) Var(string, string) (value.Value, bool, error) {
	return nil, true, errors.New(leaked + " is no number")
}

func (p *leakyPlay) FindFile(_, name string) (string, error) {
	path := filepath.Join(string(p.project), name)
	_, err := os.Stat(path)
	return path, err
}

func TestNoAnswerOfThePlayHasAPassword(t *testing.T) {
	dir, play := folderWith(t, "touch data"), &leakyPlay{}
	s := emptyStage(t, nil, Options{Setting: func(string) (value.Value, string, bool) { return leaked, "", true }})
	g := s.bareGate(t, `vars: ["*"], lookups: [any], controller: {read: ["/**"], settings: [a.b]}`, catalog.Task{Controller: play})
	for _, op := range []string{`{op: var, name: a}`, `{op: lookup, name: any}`, `{op: setting, name: a.b}`, `{op: load, path: ` + dir + `/data}`} {
		wantOutcome(t, ask(t, g, op), grant.NoPasswords.Reason)
	}
	wantOutcome(t, ask(t, g, `{op: load, raw: true, path: `+dir+`/data}`), "")
	if !slices.Equal(play.opened, []string{dir + "/data"}) {
		t.Errorf("the play has heard of %q", play.opened)
	}
}

// The fence shuts most of these too, but only where an executor carries the operation out.
func TestTheGateWithholdsAFileByItself(t *testing.T) {
	dir := folderWith(t, "mkdir .git vaults && touch key plain .git/config vaults/a && ln key twin && ln -s .git/config history && ln -s vaults/a link")
	s := emptyStage(t, nil, Options{})
	s.sandbox.Withhold(dir + "/vaults")
	g := s.bareGate(t, `controller: {read: ["{_project}/**"]}`, catalog.Task{Local: true, Dir: dir, TargetVar: func(name string) (string, error) {
		return map[string]string{"ansible_ssh_private_key_file": dir + "/key"}[name], nil
	}})
	g.policy.Given = value.NewDict(needs.ProjectOption, dir)
	for name, op := range map[string]protocol.Op{
		"a copy":          {Op: protocol.OpWrite, From: dir + "/key"},
		"an upload":       {Op: protocol.OpHTTP, From: dir + "/key"},
		"a save":          {Op: protocol.OpSave, Path: dir + "/key"},
		"a relative path": {Op: protocol.OpRead, Path: "key"},
		"a hard link":     {Op: protocol.OpRead, Path: dir + "/twin"},
		"a link":          {Op: protocol.OpRead, Path: dir + "/link"},
		"a history":       {Op: protocol.OpRead, Path: dir + "/history", Controller: true},
	} {
		if g.whyWithheld(&op) == nil {
			t.Errorf("%s was allowed", name)
		}
	}
	if key, plain := g.whyUnreadable(dir+"/key"), g.whyUnreadable(dir+"/plain"); key != grant.NoPasswords || plain != nil {
		t.Errorf("the key gave %v, and another file %v", key, plain)
	}
}

func TestAChangeOnTheControllerGoesAloneAndIsDistrusted(t *testing.T) {
	for _, on := range []string{"controller: false", "controller: true"} {
		host := &countingTarget{}
		var trips []int
		s := emptyStage(t, nil, Options{Machine: host, Distrust: func(string) { trips = append(trips, host.trips) }})
		g := s.bareGate(t, `write: ["/srv/a"], controller: {write: ["/srv/a"]}`, catalog.Task{Target: host, Local: on == "controller: false"})
		ask(t, g, strings.ReplaceAll(`{op: stat, @}, {op: write, @}, {op: stat, @}`, "@", "path: /srv/a, "+on))
		if host.trips != 3 || !slices.Equal(trips, []int{1, 2}) {
			t.Errorf("with %s there were %d trips, and it was distrusted after %v", on, host.trips, trips)
		}
	}
}

func TestWhatValidateMayWriteIsDistrusted(t *testing.T) {
	var distrusted []string
	s := emptyStage(t, nil, Options{Distrust: func(path string) { distrusted = append(distrusted, path) }})
	g := s.bareGate(t, `write: ["/srv/a/**"], exec: [{argv: [cat, "..."]}]`, catalog.Task{Target: &countingTarget{}, Local: true})
	wantOutcome(t, ask(t, g, `{op: write, path: /srv/a/b, validate: [cat, "%s"]}`), "")
	if !slices.Contains(distrusted, "/srv/a") {
		t.Errorf("only %q are distrusted", distrusted)
	}
}

func TestWhatAPluginMayShow(t *testing.T) {
	var shown []string
	s := emptyStage(t, nil, Options{Limits: Limits{Output: 64}, Show: func(text string, _ int) { shown = append(shown, text) }})
	const granted = `controller: {show: true}`
	s.bareGate(t, granted, catalog.Task{NoLog: true}).show(&protocol.Op{Name: "hidden"})
	g := s.bareGate(t, granted, catalog.Task{Options: dict(`token: "a long-secret b"`)})
	g.secret(&protocol.Op{Args: []value.Value{"long-secret", "a"}})
	g.show(&protocol.Op{Name: "a long-secret"})
	g.show(&protocol.Op{Name: strings.Repeat("x", 64)})
	if !slices.Equal(shown, []string{"a ********"}) {
		t.Errorf("it has shown %q", shown)
	}
}

func TestOnlyTheHostSaysWhatTheProjectIs(t *testing.T) {
	dir := folderWith(t, "mkdir -p users/me/site")
	t.Setenv("HOME", dir+"/users/me")
	s := emptyStage(t, nil, Options{})
	s.sandbox.AddProject("/etc", dir+"/users", dir+"/users/me", dir+"/users/me/site")
	g := s.bareGate(t, `controller: {write: ["{_project}/**", "{_settings}/**"]}`, catalog.Task{})
	if got := g.projectDirs(); !slices.Equal(got, []string{dir + "/users/me/site"}) {
		t.Errorf("the project is %q", got)
	}
	g.policy.Given = g.withHostsWords(dict(`_project: /srv/a, _settings: /srv/b`), nil)
	for _, path := range []string{"/srv/a/x", "/srv/b/x"} {
		wantOutcome(t, ask(t, g, `{op: write, controller: true, path: `+path+`}`), "outside its grant")
	}
}

func TestPythonLearnsOnlyThatAVariableIsUnset(t *testing.T) {
	t.Setenv("CANARY", "sings")
	g := emptyStage(t, nil, Options{}).bareGate(t, ``, catalog.Task{Target: &countingTarget{}})
	const unset = `{op: env, controller: true, name: NO_CANARY}`
	wantOutcome(t, ask(t, g, unset), "outside its grant")
	g.definition.Interpreted = true
	wantOutcome(t, ask(t, g, unset), "")
	for _, op := range []string{
		`{op: env, controller: true, name: CANARY}`, `{op: env, controller: true, name: "CAN*"}`, `{op: env, name: NO_CANARY}`,
		`{op: stat, controller: true, path: /srv/a, name: NO_CANARY}`,
	} {
		wantOutcome(t, ask(t, g, op), "outside its grant")
	}
}

func TestASaveThroughALinkThatLeadsOutIsRefused(t *testing.T) {
	dir := folderWith(t, "mkdir out other && ln -s ../other out/link")
	g := emptyStage(t, nil, Options{}).bareGate(t, `save: [dest]`, catalog.Task{Dir: dir, Options: dict(`dest: out`)})
	wantOutcome(t, ask(t, g, `{op: save, option: dest, from: link/a, data: x}`), "leads out of the folder")
}

func TestFirstWordIsOnlyForASourceInTheProject(t *testing.T) {
	dir := folderWith(t, "touch run")
	g := emptyStage(t, nil, Options{}).bareGate(t, ``, catalog.Task{Controller: &leakyPlay{project: project(dir)}})
	for op, want := range map[*protocol.Op]bool{{Op: protocol.OpSource}: true, {Op: protocol.OpSave}: false, {Op: protocol.OpSource, Name: "vars"}: false} {
		if g.isCommandLine(op, "run fast", "run") != want {
			t.Errorf("%s %s gave %t", op.Op, op.Name, !want)
		}
	}
}

func TestACallerGetsNoVaultThatItCouldNotOpen(t *testing.T) {
	dir := folderWith(t, `mkdir files && echo '$ANSIBLE_VAULT;1.1;AES256' | tee vault >files/vault`)
	s := emptyStage(t, nil, Options{})
	for _, c := range []struct {
		granted string
		play    catalog.Controller
		failure string
	}{
		{`vars: ["*"]`, project(dir), ""},
		{`vars: [a]`, project(dir), "does not name that vault"},
		{`vars: ["*"]`, &leakyPlay{project: project(dir)}, "does not name that vault"},
	} {
		g := s.bareGate(t, `source: [src]`, catalog.Task{Controller: c.play, Options: dict(`src: vault`)})
		g.written, g.lender = nil, s.bareGate(t, c.granted+`, controller: {read: ["/**"]}`, catalog.Task{Controller: c.play})
		wantOutcome(t, ask(t, g, `{op: source, option: src}`), c.failure)
	}
}

func TestACallerGetsNoFolderWithAFileThatItCouldNotRead(t *testing.T) {
	dir := folderWith(t, "mkdir -p files/tree && touch files/tree/key")
	s, task := emptyStage(t, nil, Options{}), catalog.Task{Controller: project(dir), Options: dict(`src: tree`)}
	s.sandbox.Withhold(dir + "/files/tree/key")
	g := s.bareGate(t, `source: [src]`, task)
	g.written, g.lender = nil, s.bareGate(t, `controller: {read: ["/**"]}`, task)
	wantOutcome(t, ask(t, g, `{op: source, option: src}`), grant.NoPasswords.Reason)
}

// A keyedPlay has its folder as the key of the task's own host.
type keyedPlay struct{ project }

func (p keyedPlay) Var(_, name string) (value.Value, bool, error) {
	return map[string]string{"ansible_private_key_file": string(p.project)}[name], true, nil
}

func TestAKeyThatOnlyTheTaskNamesIsWithheldOnADelegate(t *testing.T) {
	dir := t.TempDir()
	g := emptyStage(t, nil, Options{}).bareGate(t, `controller: {read: ["/**"]}`, catalog.Task{Delegate: "other", Controller: keyedPlay{project(dir)}})
	wantOutcome(t, ask(t, g, `{op: read, controller: true, path: `+dir+`}`), grant.NoPasswords.Reason)
}

func TestAFunctionIsHeldToEveryGrantOnTheWayToIt(t *testing.T) {
	const reads = `controller: {read: ["/**"]}`
	s := emptyStage(t, nil, Options{})
	first, second, third := s.bareGate(t, reads, catalog.Task{}), s.bareGate(t, ``, catalog.Task{}), s.bareGate(t, reads, catalog.Task{})
	second.borrow(first)
	third.borrow(second)
	wantOutcome(t, ask(t, third, `{op: stat, controller: true, path: /srv/a}`), "outside its grant")
}

// A confinementTarget carries nothing out.
type confinementTarget struct {
	target.Target
	last fence.Confinement
}

func (c *confinementTarget) Do(_ context.Context, ops []target.Op) ([]protocol.Result, error) {
	c.last = ops[0].Confinement
	return make([]protocol.Result, len(ops)), nil
}

func TestCallsOfOtherPlugins(t *testing.T) {
	s, host := newStage(t, "direct", Options{}), &confinementTarget{Target: localTarget(t)}
	callee := s.Module("puppet")
	callee.Trust, callee.Grant.Shell = catalog.Builtin, "why"
	g := s.bareGate(t, `handover: ["*"], filters: ["*"]`, catalog.Task{Target: host})
	const query = `{op: module, name: puppet, query: true, options: {batches: [[{op: exec, argv: [id], query: true}]]}}`
	if wantOutcome(t, ask(t, g, query), ""); !host.last.Has(fence.Confined) {
		t.Error("a built-in that was called in check mode has run a command freely")
	}
	g.run = nil
	wantOutcome(t, ask(t, g, query), "only a module can run another")
	for last := g; g.depth() < maxNesting; last = last.lender {
		last.lender = &gate{}
	}
	wantOutcome(t, ask(t, g, `{op: filter, name: echo_text, args: [a]}`), "call each other more than")
}
