package security

import (
	"strings"
	"testing"

	"github.com/wasible/wasible/sdk/go/plugintest"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func TestRulePosition(t *testing.T) {
	const numbered = "Status: active\n\n[ 1] 22 ALLOW IN Anywhere\n[ 2] 80 ALLOW IN Anywhere\n[ 3] 22 (v6) ALLOW IN Anywhere (v6)\n"
	for origin, want := range map[string]int{"first-ipv4": 2, "last-ipv4": 3, "first-ipv6": atTheEnd} {
		if got := rulePosition(numbered, origin, 1); got != want {
			t.Errorf("one past %s is %d, want %d", origin, got, want)
		}
	}
}

// The lab's kernel has no SELinux.
func TestSELinuxCommands(t *testing.T) {
	Register()
	answers := map[string]string{
		enforceFile: "1", "/sys/fs/selinux/booleans/web": "1 1", "/config": "SELINUX=permissive\nSELINUXTYPE=targeted\n",
		"semanage boolean -l -n": "web_x (on   ,   on)  Other\nweb (on   ,  off)  Allow it\n",
		"semanage port -l -n":    "http_port_t tcp 80, 8000-8010\nssh_port_t tcp 22\ndns_port_t udp 53\n",
		"semodule -l":            "apache\npermissive_httpd_t\n", "semanage fcontext -l -n -C": "/b = /var/www\n",
		"semanage fcontext -l -n": "/a(/.*)?   all files   staff_u:object_r:var_t:s0-s0:c1 \n/a   directory   <<None>>\n/b = /var/www\n",
	}
	for _, c := range []struct {
		module  string
		options *value.Dict
		want    string
	}{
		{"seboolean", value.NewDict("name", "web", "state", true), ""},
		{"seboolean", value.NewDict("name", "web", "state", false), "setsebool web off;"},
		{"seboolean", value.NewDict("name", "web", "state", true, "persistent", true), "setsebool -P web on;"},
		{"selinux", value.NewDict("configfile", "/config", "state", "permissive", "policy", "targeted"), "setenforce 0;"},
		{"selinux_permissive", value.NewDict("domain", "httpd_t", "permissive", true), ""},
		{"selinux_permissive", value.NewDict("domain", "httpd_t", "permissive", false), "semanage permissive -d httpd_t;"},
		{"selinux_permissive", value.NewDict("domain", "httpd", "permissive", true, "no_reload", true), "semanage permissive -a -N httpd;"},
		{"sefcontext", value.NewDict("target", "/a(/.*)?", "ftype", "a", "setype", "var_t"), ""},
		{"sefcontext", value.NewDict("target", "/a(/.*)?", "ftype", "a", "setype", "tmp_t", "reload", true),
			"semanage fcontext -m -f a -t tmp_t -s staff_u -r s0-s0:c1 /a(/.*)?;"},
		{"sefcontext", value.NewDict("target", "/a", "ftype", "f", "setype", "tmp_t"), "semanage fcontext -a -f f -t tmp_t -s system_u -r s0 -N /a;"},
		{"sefcontext", value.NewDict("target", "/a", "ftype", "d", "setype", noContext), ""},
		{"sefcontext", value.NewDict("target", "/a", "ftype", "d", "state", "absent"), "semanage fcontext -d -f d -N /a;"},
		{"sefcontext", value.NewDict("target", "/b", "substitute", "/var/www", "state", "present"), ""},
		{"sefcontext", value.NewDict("target", "/b", "substitute", "/srv", "state", "present"), "semanage fcontext -m -e /srv -N /b;"},
		{"sefcontext", value.NewDict("target", "/b", "substitute", "/srv", "state", "absent"), ""},
		{"sefcontext", value.NewDict("target", "/b", "ftype", "a", "state", "absent"), "semanage fcontext -d -e /var/www -N /b;"},
		{"seport", value.NewDict("ports", []string{"8000-8010", "22", "53"}, "proto", "tcp", "setype", "http_port_t", "state", "present", "reload", true),
			"semanage port -m -t http_port_t -p tcp 22;semanage port -a -t http_port_t -p tcp 53;"},
	} {
		ran := ""
		result, err := plugintest.Host(func(op protocol.Op) protocol.Result {
			line := strings.Join(op.Argv, " ")
			if op.Op == protocol.OpExec && !op.Query {
				ran += line + ";"
			}
			return protocol.Result{Data: []byte(answers[op.Path]), Stdout: []byte(answers[line])}
		}).Module(c.module, c.options)
		if err != nil || ran != c.want || value.Truthy(result.At("changed")) != (c.want != "") {
			t.Errorf("%s %s ran %q and gave %s, %v", c.module, value.Repr(c.options), ran, value.Repr(result), err)
		}
	}
}
