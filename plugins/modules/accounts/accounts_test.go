package accounts

import (
	"slices"
	"strings"
	"testing"

	"github.com/wasible/wasible/sdk/go/plugintest"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func TestLooksHashed(t *testing.T) {
	for text, want := range map[string]bool{
		"!": true, "*": true, "$6$salt$" + strings.Repeat("a", 86): true, "$y$j9T$salt$hash": true, "abcdefghijklm": true,
		"plain": false, "$6$salt$short": false, "$y$j9T$salt$a+b": false, "a$b": false,
	} {
		if looksHashed(text) != want {
			t.Errorf("looksHashed(%q) is not %v", text, want)
		}
	}
}

func TestWithFields(t *testing.T) {
	const passwd = "ann:x:1:1::/a:/bin/sh\nan:x:2:2::/b:/bin/sh\n"
	if got, err := withFields(passwd, "an", map[int]string{shellField: "/bin/ash"}); err != nil || got != "ann:x:1:1::/a:/bin/sh\nan:x:2:2::/b:/bin/ash\n" {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := withFields(passwd, "an", map[int]string{commentField: "x\nroot::0:0"}); err == nil {
		t.Error("a field with a newline was written")
	}
}

// Debian builds BusyBox without its account applets, so the lab cannot run these command lines.
func TestCreateUserWithBusyBox(t *testing.T) {
	Register()
	var ran []string
	host := plugintest.Host(func(op protocol.Op) protocol.Result {
		switch {
		case op.Op == protocol.OpGlob:
			return protocol.Result{Paths: []string{op.Path}}
		case op.Op != protocol.OpExec:
		case !op.Query:
			ran = append(ran, strings.Join(op.Argv, " ")+"<"+string(op.Data))
		case op.Argv[1] == "group":
			return protocol.Result{Stdout: []byte("users:x:100:\nwheel:x:10:\n")}
		}
		return protocol.Result{}
	})
	_, err := host.Module("user", value.NewDict("name", "ann", "state", "present", "group", "100", "groups", []string{"wheel"},
		"shell", "/bin/ash", "system", true, "password", "$y$a$b"))
	want := []string{"adduser -D -G users -s /bin/ash -H -S -- ann<", "addgroup -- ann wheel<", "chpasswd -e<ann:$y$a$b\n"}
	if err != nil || !slices.Equal(ran, want) {
		t.Errorf("ran %q, %v; want %q", ran, err, want)
	}
}

func TestNameFile(t *testing.T) {
	file := nameFiles["openrc"]
	text := file.withName("# note\nhostname=\"old\"\nother=1", "new")
	if text != "# note\nhostname=\"new\"\nother=1" || file.nameIn(text) != "new" {
		t.Errorf("got %q", text)
	}
}
