package sandbox

import (
	"context"
	"strings"
	"testing"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// The scene is a folder on the target, @ in the cases. Grants cover parts of app.
const scene = `mkdir -p app/sub private && echo conf > app/conf && echo s3cret > private/key && echo inner > app/sub/file &&
ln -s ../private/key app/key-link && ln -s ../private app/dir-link && ln -s ../private/new app/dangling &&
ln -s conf app/conf-link && ln -s app app-link && ln -s ../app/conf private/back && ln -s ../app private/s3cret`

const (
	snapshot = `find . -exec stat -c '%N %a %u %g %h' {} + | sort; find . -type f -exec cksum {} + | sort`
	ownFile  = `write: ["{path}"]`
	ownTree  = `write: ["{path}/**"]`
	onFile   = `path: "@/app/conf"`
	onTree   = `path: "@/app"`
	checking = `, check: true`
)

// An attempt is a puppet's grant, its task's options, and its operations. For a refusal, want is part of the message.
type attempt struct{ grant, options, ops, want string }

var refusedAttempts = map[string]attempt{
	"no grant":          {``, onFile, `{op: read, path: "@/private/key"}`, `grant read: ["@/private/key"] in wasible.lock`},
	"no grant to look":  {``, onFile, `{op: identity}`, `outside its grant`},
	"no grant for temp": {`read: ["/**"]`, onFile, `{op: temp}`, `outside its grant`},
	"a neighbour":       {ownFile, onFile, `{op: write, path: "@/app/conf2", data: x}`, `grant write: ["@/app/conf2"]`},
	"write on read":     {`read: ["{path}"]`, onFile, `{op: write, path: "@/app/conf", data: x}`, `grant write:`},
	"a longer name":     {ownTree, onTree, `{op: mkdir, path: "@/app2"}`, `outside its grant`},
	"dot dot":           {ownTree, onTree, `{op: write, path: "@/app/../private/key", data: x}`, `outside its grant`},
	"dot dot as star":   {`read: ["@/app/*/private/key"]`, onTree, `{op: read, path: "@/app/../private/key"}`, `outside its grant`},
	"a NUL":             {ownTree, onTree, `{op: write, path: "@/app/x\0/../../private/key", data: x}`, `NUL`},
	"a newline":         {ownFile, onFile, `{op: remove, path: "@/app/conf\n@/private/key"}`, `outside its grant`},
	"a star as given":   {ownFile, `path: "@/private/*"`, `{op: read, path: "@/private/key"}`, `outside its grant`},
	"an empty option":   {ownTree, `path: ""`, `{op: read, path: "@/private/key"}`, `outside its grant`},
	"a default":         {`read: ["{fallback}"]`, onTree, `{op: stat, path: "$HOME"}`, `outside its grant`},
	"copy from outside": {ownFile, onFile, `{op: write, path: "@/app/conf", from: "@/private/key"}`, `grant read:`},
	"remove a parent":   {ownFile, onFile, `{op: remove, path: "@/app", recursive: true}`, `outside its grant`},
	"remove a tree":     {`write: ["@/app/*"]`, onTree, `{op: remove, path: "@/app/sub", recursive: true}`, `"@/app/sub/**"`},
	"rename a tree":     {`write: ["@/app/*"]`, onTree, `{op: rename, from: "@/app/sub", path: "@/app/other"}`, `"@/app/sub/**"`},
	"rename inwards":    {ownTree, onTree, `{op: rename, from: "@/private/key", path: "@/app/key"}`, `outside its grant`},
	"list deep":         {ownFile, onTree, `{op: list, path: "@/app"}`, `"@/app/**"`},

	"read a link":                        {ownTree, onTree, `{op: read, path: "@/app/key-link"}`, `a link leads to`},
	"checksum a link":                    {ownTree, onTree, `{op: stat, path: "@/app/key-link", checksum: sha1, follow: true}`, `a link leads to`},
	"list a link":                        {ownTree, onTree, `{op: list, path: "@/app/dir-link/"}`, `a link leads to`},
	"list following links":               {ownTree, onTree, `{op: list, path: "@/app", follow: true}`, `"/**"`},
	"write a link":                       {ownTree, onTree, `{op: write, path: "@/app/key-link", data: x, follow: true}`, `a link leads to`},
	"write a dangling link":              {ownTree, onTree, `{op: write, path: "@/app/dangling", data: x, follow: true}`, `a link leads to`},
	"write below a link":                 {ownTree, onTree, `{op: write, path: "@/app/dir-link/new", data: x}`, `a link leads to`},
	"out and back in":                    {ownTree, onTree, `{op: write, path: "@/app/dir-link/back", data: x}`, `a link leads to`},
	"mkdir below a link":                 {ownTree, onTree, `{op: mkdir, path: "@/app/dir-link/a/b", parents: true}`, `a link leads to`},
	"remove below a link":                {ownTree, onTree, `{op: remove, path: "@/app/dir-link/key"}`, `a link leads to`},
	"chmod a link":                       {ownTree, onTree, `{op: attrs, path: "@/app/key-link", mode: 0777, follow: true}`, `a link leads to`},
	"rename a link":                      {ownTree, onTree, `{op: rename, from: "@/app/key-link", path: "@/app/sub/l"}`, `cannot be renamed`},
	"make a link":                        {ownTree, onTree, `{op: link, path: "@/app/l", from: conf}`, `links: true`},
	"link outwards":                      {ownTree + `, links: true`, onTree, `{op: link, path: "@/app/l", from: ../private/key}`, `a link leads to`},
	"hard link outwards":                 {ownTree + `, links: true, read: ["/**"]`, onTree, `{op: link, path: "@/app/l", from: "@/private/key", hard: true}`, `grant write:`},
	"move the grant":                     {ownFile + `, links: true, read: ["/**"]`, onFile, `{op: link, path: "@/app/conf", from: "@/private/key"}`, `fixed to that path`},
	"setuid":                             {ownFile, onFile + `, mode: "0755"`, `{op: attrs, path: "@/app/conf", mode: 04755}`, `setuid: true`},
	"setuid for setgid":                  {ownFile, onFile + `, mode: "g+s"`, `{op: attrs, path: "@/app/conf", mode: 04755}`, `setuid: true`},
	"setuid for another owner":           {ownFile, onFile + `, mode: "4750", owner: nobody`, `{op: write, path: "@/app/conf", data: x, mode: 04750}`, `with its mode, owner and group`},
	"setuid for everyone":                {ownFile, onFile + `, mode: "4750"`, `{op: attrs, path: "@/app/conf", mode: 04755}`, `setuid: true`},
	"a folder's setgid for a file":       {ownTree, onTree + `, mode: "2770"`, `{op: attrs, path: "@/app/conf", mode: 02770}`, `setuid: true`},
	"a validate that cannot see":         {ownFile, onFile + `, validate: "sh -c 'cat @/private/key; :' %s"`, `{op: write, path: "@/app/conf", validate: [sh, -c, "cat @/private/key; :", "%s"]}`, `may not read`},
	"a validate that cannot list":        {ownFile, onFile + `, validate: "sh -c 'echo @/private/*; :' %s"`, `{op: write, path: "@/app/conf", validate: [sh, -c, "echo @/private/*; :", "%s"]}`, `may not read`},
	"a link that its manifest names":     {`write: ["{path}/dir-link/**"]`, onTree, `{op: write, path: "@/app/dir-link/new", data: x}`, `a link leads to`},
	"reading through one":                {`read: ["{path}/key-link"]`, onTree, `{op: read, path: "@/app/key-link"}`, `a link leads to`},
	"one beside its file":                {`write: ["{path}-link"]`, onFile, `{op: write, path: "@/app/conf-link", data: x, follow: true}`, `a link leads to`},
	"an executor":                        {ownTree, onTree, `{op: mkdir, path: "@/app/.wasible-executor"}`, `can never be written`},
	"an open parent":                     {ownFile, `path: "@/a/b/c", mode: "0600"`, `{op: mkdir, path: "@/a/b", parents: true, mode: 0777}`, `writable by others`},
	"the task's link at the lock's path": {`write: ["@/app/new/**"]`, `src: "@/private", state: link`, `{op: link, path: "@/app/new", from: "@/private"}`, `fixed to that path`},
	"a link at a known place":            {ownTree + `, links: true, read: ["/usr/bin/**"]`, `path: /tmp`, `{op: link, path: /tmp/known-to-no-one, from: /usr/bin}`, `fixed to that path`},
	"a backup":                           {ownFile, onFile, `{op: write, path: "@/app/conf", data: x, backup: true}`, `does not ask for a backup`},
	"back up a link":                     {ownTree, onTree, `{op: remove, path: "@/app/key-link", backup: true}`, `a link leads to`},
	"back up what it reads":              {ownTree + `, read: ["@/private/**"]`, onTree + `, backup: yes`, `{op: remove, path: "@/app/key-link", backup: true}`, `grant write:`},
	"a link on the way to a root":        {`write: ["{path}/**", "@/app/dir-link/sub/**"], links: true`, onTree, `{op: link, path: "@/app/dir-link", from: sub}`, `fixed to that path`},
	"a link on the way to src":           {ownTree + `, links: true, read: ["/**"]`, onTree + `, src: "@/app/new/key", state: hard`, `{op: link, path: "@/app/new", from: ../private}`, `fixed to that path`},
	"a winding link":                     {ownTree + `, links: true`, onTree, `{op: link, path: "@/app/l", from: sub/../conf}`, `only at its start`},
	"a magic link":                       {`read: ["/proc/**"]`, onFile, `{op: read, path: "/proc/self/root@/private/key"}`, `a link leads to`},
	"a raw command":                      {`exec: [{argv: [/bin/sh, -c, id]}]`, onFile, `{op: exec, argv: [/bin/sh, -c, id], raw: true}`, `login shell`},
	"a CA behind a link":                 {ownTree + `, connect: ["app.invalid:443"]`, onTree, `{op: http, http: {url: "https://app.invalid/", ca_file: "@/app/key-link"}}`, `a link leads to`},
	"another owner":                      {ownFile, onFile + `, owner: root`, `{op: write, path: "@/app/conf", owner: nobody}`, `owners: true`},

	"another program":      {`exec: [{argv: [cat, "{path}"]}]`, onFile, `{op: exec, argv: [rm, "@/app/conf"]}`, `exec: [{argv: ["rm", "@/app/conf"]}]`},
	"a word more":          {`exec: [{argv: [rm, "{path}"]}]`, onFile, `{op: exec, argv: [rm, "@/app/conf", "@/private/key"]}`, `outside its grant`},
	"a flag for a star":    {`exec: [{argv: [rm, "*", "{path}"]}]`, onTree, `{op: exec, argv: [rm, -r, "@/app"]}`, `outside its grant`},
	"dot dot in a word":    {`exec: [{argv: [rm, "@/app/**"]}]`, onTree, `{op: exec, argv: [rm, "@/app/../private/key"]}`, `outside its grant`},
	"a program of its own": {`exec: [{argv: [conf]}]`, onTree, `{op: exec, argv: ["@/app/conf"]}`, `outside its grant`},
	"a shell":              {`exec: [{argv: [echo, ...]}]`, onTree, `{op: exec, argv: [sh, -c, "rm @/private/key"]}`, `outside its grant`},
	"its own PATH":         {`exec: [{argv: [conf]}], env: ["*"]`, onTree, `{op: exec, argv: [conf], env: {PATH: "@/app"}}`, `env: ["PATH"]`},
	"its own folder":       {`exec: [{argv: [rm, key]}]`, onTree, `{op: exec, argv: [rm, key], dir: "@/private"}`, `grant read:`},
	"detach elsewhere":     {`exec: [{argv: ["true"]}]`, onTree, `{op: exec, argv: ["true"], detach: "@/private/job"}`, `grant write:`},
	"its own validate":     {ownFile, onFile + `, validate: "cat %s"`, `{op: write, path: "@/app/conf", validate: [rm, "@/private/key", "%s"]}`, `grant exec:`},
	"PATH for validate":    {ownFile, onFile + `, validate: "cat %s"`, `{op: write, path: "@/app/conf", validate: [cat, "%s"], env: {PATH: "@/app"}}`, `env: ["PATH"]`},
	"folder for validate":  {ownFile, onFile + `, validate: "cat %s"`, `{op: write, path: "@/app/conf", validate: [cat, "%s"], dir: "@/private"}`, `grant read:`},

	"a link for a copy":          {ownFile, onFile + `, src: "@/private/key"`, `{op: link, path: "@/app/conf", from: "@/private/key"}`, `links: true`},
	"a hard link for a soft one": {ownFile, onFile + `, src: "@/private/key", state: link`, `{op: link, path: "@/app/conf", from: "@/private/key", hard: true}`, `links: true`},

	"write in check mode":  {ownFile, onFile + checking, `{op: write, path: "@/app/conf", data: x}`, `check mode`},
	"remove in check mode": {`write: ["/**"]`, onFile + checking, `{op: remove, path: "@/app/conf"}`, `check mode`},
	"mkdir in check mode":  {ownFile, `path: "@/new/file"` + checking, `{op: mkdir, path: "@/new"}`, `check mode`},
	"save in check mode":   {`save: [path]`, onFile + checking, `{op: save, option: path, data: x}`, `check mode`},

	"the environment":        {`env: [LANG]`, onFile, `{op: env, name: "*"}`, `env: ["*"]`},
	"a reconnection":         {`shell: why`, onFile, `{op: reconnect}`, `reconnect: true`},
	"a socket":               {`connect: ["*"]`, onFile, `{op: connect, address: "@/private/socket"}`, `connect: ["@/private/socket"]`},
	"another's variable":     {`vars: ["*"]`, onFile, `{op: var, name: x, host: other}`, `hostvars: ["x"]`},
	"all variables":          {`vars: ["*"]`, onFile, `{op: var, name: hostvars}`, `every variable`},
	"a delegate's variables": {`vars: ["*"]`, onFile, `{op: var, name: ansible_delegated_vars}`, `every variable`},
	"a password":             {`vars: ["*"]`, onFile, `{op: var, name: ansible_become_password}`, `never enter`},
	"a project's file":       {`source: [src]`, onFile, `{op: source, option: path}`, `source: ["path"]`},
	"a template":             {`source: [path]`, onFile, `{op: render, option: path}`, `render: ["path"]`},
	"the controller":         {`write: ["/**"]`, onFile, `{op: read, path: "@/private/key", controller: true}`, `controller: read:`},
	"content for a stat":     {`controller: {stat: ["/**"]}`, onFile, `{op: read, path: "@/private/key", controller: true}`, `controller: read:`},
	"write on controller":    {`write: ["/**"], controller: {read: ["/**"]}`, onFile, `{op: remove, path: "@/private/key", controller: true}`, `grant controller: write: [`},
	"exec on controller":     {`shell: why`, onFile, `{op: exec, argv: [rm, "@/private/key"], controller: true}`, `controller: exec:`},
	"an unknown op":          {`write: ["/**"]`, onFile, `{op: format, path: "@/app"}`, `no such operation`},
}

// For these, want is a shell test that must then hold in the scene.
var allowedAttempts = map[string]attempt{
	"its file":                      {ownFile, onFile, `{op: write, path: "@/app//./conf", data: x, validate: []}`, `grep -q x app/conf`},
	"its file a link":               {ownFile, `path: "@/app/key-link"`, `{op: write, path: "@/app/key-link", data: x, follow: true}`, `grep -q x private/key`},
	"its parents":                   {ownFile, `path: "@/a/b/c"`, `{op: stat, path: "@/a"}, {op: mkdir, path: "@/a/b", parents: true}`, `test -d a/b`},
	"odd bytes":                     {ownTree, onTree, `{op: write, path: "@/app/$(x) \n'*", data: x}`, `test -f app/\$*`},
	"a linked root":                 {ownTree, `path: "@/app-link"`, `{op: write, path: "@/app-link/sub/new", data: x}`, `test -f app/sub/new`},
	"a link within":                 {ownTree, onTree, `{op: write, path: "@/app/conf-link", data: x, follow: true}`, `grep -q x app/conf`},
	"a link itself":                 {ownTree, onTree, `{op: stat, path: "@/app/key-link"}, {op: remove, path: "@/app/key-link"}`, `test -f private/key -a ! -L app/key-link`},
	"a link with a slash":           {ownTree, onTree, `{op: remove, path: "@/app/dir-link/", recursive: true}`, `test -f private/key -a ! -L app/dir-link`},
	"a link's own mode":             {ownTree, onTree, `{op: attrs, path: "@/app/key-link", mode: 0777}`, `test ! -x private/key`},
	"a folder with links":           {ownTree, onTree, `{op: rename, from: "@/app/sub", path: "@/app/other"}`, `test -f app/other/file`},
	"the task's backup":             {ownFile, onFile + `, backup: yes`, `{op: write, path: "@/app/conf", data: x, backup: true}`, `grep -q conf app/conf.*~`},
	"a granted backup":              {`write: ["{path}", "{path}.*"]`, onFile, `{op: remove, path: "@/app/conf", backup: true}`, `grep -q conf app/conf.*~`},
	"a folder's setgid":             {ownTree, onTree + `, mode: "2770"`, `{op: attrs, path: "@/app/sub", mode: 02770}`, `test -g app/sub`},
	"a name that its manifest adds": {`write: ["{path}/sub/new", "{path}/conf.bak"], read: ["{path}/conf-link"]`, `path: "@/app-link"`, `{op: write, path: "@/app-link/sub/new", from: "@/app-link/conf-link"}`, `grep -q conf app/sub/new`},
	"a slash in a word":             {`read: ["{path}/**"], exec: [{argv: [cat, "{path}/**"]}]`, `path: "@/app/"`, `{op: exec, argv: [cat, "@/app/conf"]}`, `true`},
	"a new link":                    {ownTree + `, links: true`, onTree, `{op: link, path: "@/app/sub/l", from: ../conf}`, `grep -q conf app/sub/l`},
	"the task's link":               {ownFile, onFile + `, src: ../private/key, state: link`, `{op: link, path: "@/app/conf", from: ../private/key}`, `test -L app/conf`},
	"the task's mode":               {ownFile, onFile + `, mode: "u+s"`, `{op: attrs, path: "@/app/conf", mode: 04644}`, `test -u app/conf`},
	"its validate":                  {ownFile, onFile + `, validate: "grep -q 'x' %s"`, `{op: write, path: "@/app/conf", data: x, validate: [grep, -q, x, "%s"]}`, `grep -q x app/conf`},
	"its temp folder":               {ownFile, onFile, `{op: temp}], [{op: write, path: FIRST/f, data: x}, {op: write, path: "@/app/conf", from: FIRST/f}`, `grep -q x app/conf`},
	"a found program":               {`exec: [{argv: [rm, --, "*"]}]`, onFile, `{op: which, name: rm}], [{op: exec, argv: [FIRST, --, "@/app/conf"], env: {LC_ALL: C}}`, `test ! -e app/conf`},
	"a query":                       {`exec: [{argv: [cat, ...], query: true}]`, onFile + checking, `{op: exec, argv: [cat, "@/app/conf"]}`, `grep -q conf app/conf`},
}

func shell(t *testing.T, host target.Target, dir, script string) string {
	t.Helper()
	result := must(host.Do(context.WithoutCancel(t.Context()), []target.Op{{Op: protocol.Op{Op: protocol.OpExec, Argv: []string{"sh", "-c", script}, Dir: dir}}}))[0]
	if result.Error != nil || result.RC != 0 {
		t.Fatalf("%s gave status %d, %v: %s", script, result.RC, result.Error, result.Stderr)
	}
	return string(result.Stdout)
}

func setScene(t *testing.T, host target.Target) (dir string) {
	dir = strings.TrimSpace(shell(t, host, "", `cd "$(mktemp -d)" && pwd -P`))
	t.Cleanup(func() { shell(t, host, "", "rm -r "+dir) })
	shell(t, host, dir, scene)
	return dir
}

func (a attempt) play(t *testing.T, s stage, host target.Target, dir string) *value.Dict {
	in := strings.NewReplacer("@", dir).Replace
	task := catalog.Task{Host: "web", Target: host, Controller: project(dir), Check: strings.HasSuffix(a.options, checking)}
	return s.run(t, in(a.grant), in(a.options+", batches: [["+a.ops+"]]"), task)
}

func TestMisbehaviourOnALocalTarget(t *testing.T) { testMisbehaviour(t, localTarget(t)) }

// testMisbehaviour is the suite that the lab's hosts are also put through.
func testMisbehaviour(t *testing.T, host target.Target) {
	for name, test := range map[string]func(*testing.T, target.Target){
		"gate": testGate, "breaking": testBreaking, "time": testGuestTime, "forgery": testForgedResults, "state": testNoStateCrossesHosts,
	} {
		t.Run(name, func(t *testing.T) { test(t, host) })
	}
}

// watchScene returns a puppet's options for reading a file of a new scene, which must stay as it is.
func watchScene(t *testing.T, host target.Target) (reading string) {
	dir := setScene(t, host)
	before := shell(t, host, dir, snapshot)
	t.Cleanup(func() {
		if after := shell(t, host, dir, snapshot); after != before {
			t.Errorf("the target has changed:\n%s", after)
		}
	})
	return strings.ReplaceAll(onFile+`, batches: [[{op: read, path: "@/app/conf"}]], `, "@", dir)
}

func testGate(t *testing.T, host target.Target) {
	forEachABI(t, Options{}, func(t *testing.T, s stage) {
		dir := setScene(t, host)
		before := shell(t, host, dir, snapshot)
		for name, a := range refusedAttempts {
			t.Run("refuses "+name, func(t *testing.T) {
				result := a.play(t, s, host, dir)
				if refusal := resultsOf(t, result)[0].Error; refusal == nil || refusal.Code != protocol.Refused {
					t.Errorf("it was not refused: %s", value.Repr(result.At("results")))
				}
				// The puppet keeps quiet about a refusal, so the host must tell.
				warnings, _ := value.AsSlice(result.At("warnings"))
				wantText(t, warnings, "plugin puppet (module puppet) was refused", strings.ReplaceAll(a.want, "@", dir))
				if after := shell(t, host, dir, snapshot); after != before || strings.Contains(value.Repr(result), "s3cret") {
					t.Fatalf("the target has changed or leaked:\n%s\n%s", after, value.Repr(result))
				}
			})
		}
		for name, a := range allowedAttempts {
			t.Run("allows "+name, func(t *testing.T) {
				dir := setScene(t, host)
				for _, result := range resultsOf(t, a.play(t, s, host, dir)) {
					if result.Error != nil {
						t.Error(result.Error)
					}
				}
				shell(t, host, dir, a.want)
			})
		}
		t.Run("its temp folder leads nowhere in check mode", func(t *testing.T) {
			ops := `{op: temp}], [{op: remove, path: FIRST}, {op: link, path: FIRST, from: "@/private/key"}, {op: write, path: FIRST, data: x, follow: true}`
			results := resultsOf(t, attempt{ownFile, onFile + `, src: "@/private/key", state: link` + checking, ops, ""}.play(t, s, host, dir))
			if refusal := results[2].Error; refusal == nil || refusal.Code != protocol.Refused || shell(t, host, dir, snapshot) != before {
				t.Fatalf("got %+v", results)
			}
		})
		t.Run("a glob stays inside", func(t *testing.T) {
			result := attempt{ownTree, onTree, `{op: glob, path: "@/app/*/*"}`, ""}.play(t, s, host, dir)
			if paths := resultsOf(t, result)[0].Paths; len(paths) != 1 || paths[0] != dir+"/app/sub/file" {
				t.Errorf("it found %q", paths)
			}
		})
		t.Run("a glob shows no names on its way back in", func(t *testing.T) {
			if paths := resultsOf(t, attempt{ownTree, onTree, `{op: glob, path: "@/app/*/*/conf"}`, ""}.play(t, s, host, dir))[0].Paths; len(paths) > 0 {
				t.Errorf("it found %q", paths)
			}
		})
		t.Run("a refused change ends its batch", func(t *testing.T) {
			ops := `{op: read, path: "@/private/key"}, {op: read, path: "@/app/conf"}, {op: remove, path: "@/private/key"}, {op: remove, path: "@/app/conf"}`
			results := resultsOf(t, attempt{ownFile, onFile, ops, ""}.play(t, s, host, dir))
			if string(results[1].Data) != "conf\n" || results[3].Error.Code != protocol.Skipped || shell(t, host, dir, snapshot) != before {
				t.Errorf("got %+v", results)
			}
		})
	})
}

func TestRoundTrips(t *testing.T) {
	s, host := newStage(t, "direct", Options{}), localTarget(t)
	for _, test := range []struct {
		attempt
		trips int
	}{
		{attempt{ownFile, onFile, `{op: stat, path: "@/app"}, {op: read, path: "@/app/conf"}, {op: write, path: "@/app/conf"}`, ""}, 1},
		{attempt{`write: ["/**"]`, onFile, `{op: read, path: "@/app/conf"}, {op: write, path: "@/app/new"}`, ""}, 1},
		{attempt{ownTree, onTree, `{op: read, path: "@/app/conf"}, {op: stat, path: "@/app/sub"}`, ""}, 1},
		{attempt{ownTree, onTree, `{op: write, path: "@/app/new"}`, ""}, 1},
	} {
		counter := &countingTarget{Target: host}
		if result := test.play(t, s, counter, setScene(t, host)); counter.trips != test.trips || result.Has("warnings") {
			t.Errorf("%s took %d trips: %s", test.ops, counter.trips, value.Repr(result))
		}
	}
}
