package services

import (
	"slices"
	"strings"
	"testing"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugintest"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func TestScriptStatus(t *testing.T) {
	for status, want := range map[program.Output]bool{
		{Stdout: "stopwatch is running\n"}: true, {}: true,
		{RC: 3}: false, {Stdout: "stopwatch is not running\n"}: false, {Stdout: "Stopped\n"}: false,
	} {
		if got := isRunning("stopwatch", "", status); got != want {
			t.Errorf("%+v: got %v", status, got)
		}
	}
}

func TestPropertiesThatSpanLines(t *testing.T) {
	got := parseProperties("Description={ not a command\nExecStart={ argv[]=sh -c a\nb=1 ; pid=0 }\nId=x\n")
	want := value.NewDict("Description", "{ not a command", "ExecStart", "{ argv[]=sh -c a\nb=1 ; pid=0 }", "Id", "x")
	if !value.Equal(got, want) {
		t.Errorf("got %s", value.Repr(got))
	}
}

// The lab has no OpenRC, so this host answers as rc-service(8) and rc-update(8) describe.
func TestOpenRC(t *testing.T) {
	Register()
	for _, test := range []struct {
		state, status string
		rc            int
		enabled       bool
		want          []string
	}{
		{"started", "started", 0, true, nil},
		{"started", "crashed", 32, true, []string{"rc-service sshd zap", "rc-service sshd start"}},
		{"stopped", "started", 0, false, []string{"rc-update delete sshd default", "rc-service sshd stop"}},
		{"restarted", "stopped", 3, true, []string{"rc-service sshd restart"}},
	} {
		var changes []string
		host := plugintest.Host(func(op protocol.Op) protocol.Result {
			switch {
			case op.Op == protocol.OpWhich:
				return protocol.Result{Path: "/sbin/" + op.Name}
			case op.Path == "/etc/init.d/sshd":
				return protocol.Result{Info: &protocol.FileInfo{Type: protocol.TypeFile}}
			case op.Query && op.Argv[0] == "rc-update":
				return protocol.Result{Stdout: []byte("   sshd |      default\n")}
			case op.Query:
				return protocol.Result{RC: test.rc, Stdout: []byte(" * status: " + test.status + "\n")}
			case op.Op == protocol.OpExec:
				changes = append(changes, strings.Join(op.Argv, " "))
			}
			return protocol.Result{}
		})
		result, err := host.Module("service", value.NewDict("name", "sshd", "use", "auto", "runlevel", "default", "state", test.state, "enabled", test.enabled))
		if err != nil || !slices.Equal(changes, test.want) || value.Truthy(result.At("changed")) != (test.want != nil) {
			t.Errorf("%+v: ran %q and gave %s, %v", test, changes, value.Repr(result), err)
		}
	}
}
