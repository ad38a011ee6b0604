package needs

import (
	"reflect"
	"strings"
	"testing"

	"github.com/wasible/wasible/internal/manifest"
	"github.com/wasible/wasible/internal/yaml"
	"github.com/wasible/wasible/sdk/protocol"
)

func parse(t *testing.T, text string) (n protocol.Needs) {
	v, err := yaml.Load([]byte("{"+text+"}"), "test", 0)
	if err == nil {
		err = manifest.FromValue(v, &n)
	}
	if err != nil {
		t.Fatal(err)
	}
	return n
}

// fill sets every field, so that a new need cannot go unseen by the operator.
func fill(v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i))
		}
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0))
	case reflect.Bool:
		v.SetBool(true)
	default:
		v.SetString("x")
	}
}

func TestEveryNeedHasWordsAndSurvivesSplitting(t *testing.T) {
	var all protocol.Needs
	fill(reflect.ValueOf(&all).Elem())
	items := Split(all)
	for _, item := range items {
		if item.String() == "" {
			t.Errorf("%s has no words", item.Need)
		}
	}
	if joined, err := items.Join(); err != nil || !reflect.DeepEqual(joined, all) {
		t.Errorf("joined again, the needs are %+v (%v)", joined, err)
	}
	if rest, _ := items.Drop("controller").Join(); !rest.Controller.Empty() || len(rest.Connect) == 0 {
		t.Errorf("without the controller's, the needs are %+v", rest)
	}
}

func TestRisks(t *testing.T) {
	for need, want := range map[string]string{
		`shell: why`: "a shell",
		`exec: [{argv: [/bin/sh, -c, id], query: true}]`: "a shell",
		`exec: [{argv: [apt-get, install, "..."]}]`:      "a package manager",
		`exec: [{argv: [python3.11, "*"]}]`:              "can run others",
		`exec: [{argv: ["*", "..."]}]`:                   "does not name the program",
		`exec: [{argv: [uname, -r]}]`:                    "",
		`write: ["/**"]`:                                 "writing anywhere",
		`write: ["**"]`:                                  "writing anywhere",
		`write: ["/srv/../**"]`:                          "writing anywhere",
		`write: ["{path}/../../**"]`:                     "upwards",
		`write: ["/etc/**"]`:                             "runs or trusts",
		`write: ["/etc//cron.d/job"]`:                    "runs or trusts",
		`write: ["/home/{user}/.ssh/authorized_keys"]`:   "runs or trusts",
		`write: ["{path}/**"]`:                           "",
		`write: [/etc/motd]`:                             "",
		`write: ["/etc/app/*"]`:                          "",
		`read: ["/**"]`:                                  "keys and passwords",
		`read: [/etc/passwd]`:                            "",
		`connect: [/run/docker.sock]`:                    "Docker socket",
		`connect: ["/run/*"]`:                            "Docker socket",
		`connect: ["hub.docker.example:443"]`:            "",
		`controller: {exec: [{argv: [pass, "*"]}]}`:      "your own account",
	} {
		if got := Split(parse(t, need))[0].Risk(); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: the risk is %q, want %q", need, got, want)
		}
	}
}
