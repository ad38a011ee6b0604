package needs

import (
	"reflect"
	"strings"
	"testing"

	"github.com/wasible/wasible/sdk/protocol"
)

func run(words string) string {
	return `exec: [{argv: ["` + strings.Join(strings.Fields(words), `", "`) + `"]}]`
}

func eachOf(need, scopes string) (grants []string) {
	for scope := range strings.FieldsSeq(scopes) {
		grants = append(grants, need+`: ["`+scope+`"]`)
	}
	return grants
}

func expectLevel(t *testing.T, want Level, grants ...string) {
	t.Helper()
	for _, text := range grants {
		grant := parse(t, text)
		items, flagged := Split(grant), false
		for _, item := range items {
			flagged = flagged || strings.Contains(items.Line(item), "[!]")
		}
		if got := items.Level(); got != want || IsTop(grant) != (want == Top) || flagged != (want == Top) {
			t.Errorf("%s: the level is %q and flagged is %v, want %q", text, got, flagged, want)
		}
	}
}

func TestNarrowGrants(t *testing.T) {
	expectLevel(t, Nothing, "")
	expectLevel(t, Reads, eachOf("read", "{path} {dir}/** /etc/passwd /usr/share/** /proc/meminfo /var/log/app/*")...)
	expectLevel(t, Reads, run("uname -r"), run("hostname -f"), run("date -u +%s"), run("/usr/bin/uptime"), run("cat {path}"), run("cat /srv/app/*"),
		run("git config --file {file} --get {name}"), run("git -C {repo} status ..."), run("date")+", env: [TZ]",
		"env: [PATH, APP_*]", "vars: [ansible_facts, app_*]", "render: [src]", `controller: {stat: ["/**"], env: [HOME]}`)
	expectLevel(t, Changes, eachOf("write", "{path} {path}/** {path}.bak {dir}/*.conf /etc/motd /srv/app/** /srv/{name}/** /tmp/app/x /srv/mail/**")...)
	expectLevel(t, Changes, run("git config ...")+`, write: ["/srv/repo/**"]`, "save: [dest]", "facts: [app_*, version]", "links: true")
	expectLevel(t, Connects, eachOf("connect", "{url} {host}:{port} {host}:5432 localhost:{port} api.example.com:443 *.example.com:443 api.*.example.com:443 192.0.2.7:80")...)
}

func TestWhatCannotBeShownToBeNarrowIsTop(t *testing.T) {
	expectLevel(t, Top, "shell: why", "setuid: true", "handover: [ping]", "render: [src], save: [dest]",
		"controller: {"+run("uname")+"}", `controller: {env: ["ANSIBLE_*"]}`, `controller: {read: ["~/**"]}`, `controller: {connect: ["*:*"]}`)
	expectLevel(t, Top, eachOf("write", "/var/log/wtmp /var/log/auth.log.1 /var/log/apt/**")...)
	expectLevel(t, Top, "lookups: [env]", `controller: {write: ["{path}"]}`, `controller: {settings: ["*"]}`, "controller: {settings: [galaxy_server.a.token]}")
	for _, command := range []string{
		"sh", "/bin/sh -c id", "python3.11 x.py", "ed", "never-heard-of --version", "env uname", "apt-get install ...", "kill 1",
		"hostname evil", "hostname {name}", "hostname -F /srv/app/x", "date -s 2001-01-01", "date 01010000",
		"./status", "/**/uptime", "/tmp/uptime", "/usr/bin/../../tmp/cat", "{program}", "* ...",
		"cat ...", "cat -- ...", "cat *", "cat /etc/*", "dd of=*", "ip ...", "ip link ...", "git ...", "git *", "git -c * status", "git -C x ...",
	} {
		expectLevel(t, Top, run(command))
	}
	expectLevel(t, Top, run("{dir}/tool")+`, write: ["{dir}/**"]`, run("/srv/app/cat")+`, write: ["/srv/app/**"]`)
	for _, env := range eachOf("env", "PATH LD_PRELOAD GIT_SSH_COMMAND NEVER_HEARD_OF") {
		expectLevel(t, Top, env+", "+run("uname"), env+`, write: ["{path}"]`)
	}
	for need, scopes := range map[string]string{
		"read": "/** /proc/** /proc/1/root/** /proc/self/environ /etc/** /etc/shadow /etc/passwd- /etc/passwd* /dev/sda ~/.aws/credentials " +
			"/usr/share/../../etc/shadow /home/** /tmp/**",
		"write": "/** ** /srv/../** {path}/../** {path}* {path}.. {home}/.ssh/authorized_keys {a-b} /{name} ~deploy/.bashrc ~/bin/ls /etc/** " +
			"/etc//cron.d/job /etc/app/* /etc/passwd /etc/motd* /var/run/systemd/system/* /usr/share/x /opt/app/** /tmp/* /srv /srv/*/x " +
			"/var/tmp/wasible-executor-deploy/** /tmp/wasible-1/x /tmp//wasible-{user}/** /tmp/wasible{rest}/** /tmp/tmux-0/** /var/log/audit/*",
		"connect": "/run/systemd/private /run/docker.sock unix:///x /run/* * *:* *:443 *.com:443 a.*.com:443 {host}:* {host}:2375 a.example:02375 localhost:6379 " +
			"127.0.0.1:80 127.1:80 [::1]:80 [::ffff:127.0.0.1]:80 0.0.0.0:80 169.254.0.9:80 x.localhost:80",
		"facts":    "* a* *_port _* ansible_ssh_host_key_* ansible_pkg_mgr",
		"vars":     "* *_password vault_*",
		"hostvars": "*",
		"env":      "* A*",
	} {
		expectLevel(t, Top, eachOf(need, scopes)...)
	}
}

func TestAliasesAreThoseThatTheGrantRestsOn(t *testing.T) {
	entry := &protocol.Entry{FreeForm: "cmd", Spec: protocol.Spec{Options: map[string]*protocol.Option{
		"path": {Aliases: []string{"src", "dest"}}, "mode": {Aliases: []string{"port"}}, "from": {Aliases: []string{"f"}},
		"message": {Aliases: []string{"text"}}, "cmd": {},
	}}}
	for grant, want := range map[string]map[string][]string{
		`write: ["{path}.bak"]`:                 {"path": {"dest", "src"}, "mode": {"port"}},
		"source: [from], " + run("cat --{cmd}"): {"from": {"f"}, "cmd": {FreeForm}},
		"read: [/etc/motd]":                     nil,
	} {
		if got := Aliases(entry, Split(parse(t, grant))); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, want %v", grant, got, want)
		}
	}
}
