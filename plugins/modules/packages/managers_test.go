package packages

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/wasible/wasible/sdk/go/plugintest"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// The lab has no yum 3, dnf5 or apk, so these hosts answer as their manuals and sources describe.

var register = sync.OnceFunc(Register)

// reply answers the commands that hold all its words.
type reply struct {
	words, stdout string
	rc            int
}

type managerTest struct {
	name    string
	options *value.Dict
	replies []reply
	want    []string // the commands that change the host, without their flags
	failure string
}

func (test managerTest) run(t *testing.T, module, program string, defaults *value.Dict, replies ...reply) {
	t.Helper()
	register()
	var changes []string
	host := plugintest.Host(func(op protocol.Op) protocol.Result {
		switch {
		case op.Op == protocol.OpWhich && op.Name == program:
			return protocol.Result{Path: "/usr/bin/" + program}
		case op.Op == protocol.OpRead:
			return protocol.Result{Data: []byte("old\npinned=1.0-r0\n")} // apk's world
		case op.Op == protocol.OpExec && !op.Query:
			words := slices.DeleteFunc(slices.Clone(op.Argv[1:]), func(word string) bool { return word[0] == '-' })
			changes = append(changes, strings.Join(words, " "))
		}
		for _, r := range slices.Concat(test.replies, replies) {
			if !slices.ContainsFunc(strings.Fields(r.words), func(word string) bool { return !slices.Contains(op.Argv, word) }) {
				return protocol.Result{Stdout: []byte(r.stdout), RC: r.rc}
			}
		}
		return protocol.Result{}
	})
	options := defaults.Clone()
	options.Update(test.options)
	_, err := host.Module(module, options)
	if (err != nil) != (test.failure != "") || err != nil && !strings.Contains(err.Error(), test.failure) {
		t.Errorf("%s: got the error %v, want %q", test.name, err, test.failure)
	}
	if !slices.Equal(changes, test.want) {
		t.Errorf("%s: ran %q, want %q", test.name, changes, test.want)
	}
}

func named(state string, names ...string) *value.Dict {
	list := &value.List{}
	for _, name := range names {
		list.Items = append(list.Items, name)
	}
	return value.NewDict("state", state, "name", list)
}

func with(options *value.Dict, flag string) *value.Dict {
	options.Set(flag, true)
	return options
}

const installedOld = "old\t(none)\t2\t1\tnoarch\n"

func TestYum3(t *testing.T) {
	table := func(heading, name string) string {
		return heading + "\n " + name + "  noarch  1-1  base  5 k\n\nTransaction Summary\n"
	}
	typo := []reply{{words: "install typo", stdout: "No package typo available.\n" + table("Installing:", "good")}}
	group := func(heading string) []reply {
		return []reply{{words: "grouplist", stdout: heading + " Groups:\n   Tool Kit (kit)\nDone\n"}}
	}
	provider := []reply{{words: "--whatprovides api", stdout: installedOld}, {words: "--provides", stdout: "api = 2\nold = 2-1\n"}}
	older := []reply{{words: "list", stdout: "Available Packages\nold.noarch  1-1  base\n"}}
	for _, test := range []managerTest{
		{"a good name", named("present", "good"), nil, []string{"install good"}, ""},
		{"a typo beside it", named("present", "good", "typo"), typo, nil, "Failed to install some"},
		{"a typo with latest", named("latest", "good", "typo"), typo, nil, "Failed to install some"},
		{"a typo with skip_broken", with(named("present", "good", "typo"), "skip_broken"), typo, nil, "Failed to install some"},
		{"a missing group", named("present", "@kit"), group("Available"), []string{"install @kit"}, ""},
		{"an installed group", named("present", "@kit"), group("Installed"), nil, ""},
		{"removing a missing group", named("absent", "@kit"), group("Available"), nil, ""},
		{"removing a group", named("absent", "@kit"), group("Installed"), []string{"remove @kit"}, ""},
		{"a capability that is new enough", named("present", "api >= 2"), provider, nil, ""},
		{"one that is too old", named("present", "api >= 3"), provider, []string{"install api >= 3"}, ""},
		{"an older version", named("present", "old-1"), older, nil, ""},
		{"a downgrade", with(named("present", "old-1"), "allow_downgrade"), older, []string{"downgrade old-1"}, ""},
		{"no downgrade with latest", with(named("latest", "old-1"), "allow_downgrade"), older, nil, ""},
		{"autoremove", with(named("absent", "old"), "autoremove"), nil, []string{"remove old-2-1.noarch"}, ""},
	} {
		test.run(t, "dnf", "yum", value.NewDict("installroot", "/"), reply{words: "-qa", stdout: installedOld},
			reply{words: "install", stdout: table("Installing:", "good")}, reply{words: "downgrade", stdout: table("Downgrading:", "old")},
			reply{words: "remove", stdout: table("Removing:", "old")}, reply{words: "autoremove", stdout: table("Removing:", "spare")})
	}
}

func TestDnf5(t *testing.T) {
	const alone, summary = "Removing:\n old  noarch  2-1  base  5.0 KiB\n", "\nTransaction Summary:\n"
	needed := []reply{{words: "remove", stdout: alone + "Removing dependent packages:\n app  noarch  1-1  base  5.0 KiB\n" + summary}}
	removal := []string{"remove old-2-1.noarch"}
	for _, test := range []managerTest{
		{"a package that nothing needs", named("absent", "old"), nil, removal, ""},
		{"one that another needs", named("absent", "old"), needed, nil, "Depsolve Error"},
		{"with allowerasing", with(named("absent", "old"), "allowerasing"), needed, removal, ""},
		{"present is no upgrade", named("present", "old", "old.noarch", "old >= 1"), nil, nil, ""},
		{"no names", named("latest"), nil, nil, ""},
	} {
		test.run(t, "dnf5", "dnf5", value.NewDict("installroot", "/"),
			reply{words: "-qa", stdout: installedOld}, reply{words: "remove", stdout: alone + summary})
	}
}

func TestApk(t *testing.T) {
	for _, test := range []managerTest{
		{"present is no upgrade", named("present", "old", "pinned"), nil, nil, ""},
		{"latest", named("latest", "old", "pinned"), nil, []string{"add old"}, ""},
		{"no names", named("latest"), nil, nil, ""},
		{"a package that is not there", named("absent", "new"), []reply{{words: "--installed", rc: 1}}, nil, ""},
		{"one that apk keeps", named("absent", "old"), nil, []string{"del old"}, "failed to remove old"},
	} {
		test.run(t, "apk", "apk", value.NewDict("world", "/etc/apk/world"),
			reply{words: "version old", stdout: "Installed:  Available:\nold-1.0-r0  < 2.0-r0\n"})
	}
}
