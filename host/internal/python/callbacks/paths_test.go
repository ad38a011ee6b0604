package callbacks

import (
	"os"
	"testing"

	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/internal/yaml"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func TestWhichSettingsGiveACallbackAPath(t *testing.T) {
	const settings = `[defaults]
log_path = /srv/log
[ssh_connection]
anything = /srv/ssh
[mine]
logs = /srv/logs
other = /srv/other
home = /srv/users
lock = /srv/site/wasible.lock
settings = /srv/site/ansible.cfg
plugins = /srv/site/library
`
	t.Setenv("HOME", "/srv/users/me")
	t.Setenv("MINE_LOGS", "/srv/logs")
	t.Setenv("MINE_OTHER", "/srv/other")
	file := t.TempDir() + "/ansible.cfg"
	if err := os.WriteFile(file, []byte(settings), 0o600); err != nil {
		t.Fatal(err)
	}
	c, err := config.Read(file, func(string) (string, bool) { return "", false })
	if err != nil {
		t.Fatal(err)
	}
	granted := protocol.ControllerNeeds{Env: []string{"MINE_LOGS"}, Settings: []string{
		"defaults.log_path", "ssh_connection.anything", "mine.logs", "mine.home", "mine.lock", "mine.settings", "mine.plugins",
	}}
	for source, want := range map[string]int{
		"env: [name: MINE_LOGS]":                          1,
		"ini: [{section: mine, key: logs}]":               1,
		"env: [name: MINE_OTHER]":                         0,
		"ini: [{section: mine, key: other}]":              0,
		"ini: [{section: defaults, key: log_path}]":       0,
		"ini: [{section: ssh_connection, key: anything}]": 0,
		"ini: [{section: mine, key: home}]":               0,
		"ini: [{section: mine, key: lock}]":               0,
		"ini: [{section: mine, key: settings}]":           0,
		"ini: [{section: mine, key: plugins}]":            0,
	} {
		documentation, err := yaml.Load([]byte("options: {folder: {"+source+"}}"), "test", 0)
		if err != nil {
			t.Fatal(err)
		}
		if paths, _ := writablePaths(documentation.(*value.Dict), granted, c, nil); len(paths) != want {
			t.Errorf("%s gave %q", source, paths)
		}
	}
}
