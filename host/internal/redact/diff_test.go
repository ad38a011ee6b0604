package redact

import (
	"strings"
	"testing"
)

func TestOldSideOfADiff(t *testing.T) {
	var s Set
	s.Add("new-secret", "kept-secret", "-----BEGIN KEY-----\nMIIEvQIBADAN\n-----END KEY-----", "a new phrase", "DB_PASS=next1\nDB_USER=app01")
	s.AddValue("10.1.2.3")
	oldKey := strings.Repeat("b2xk", 12)
	for _, c := range []struct{ name, before, after, want string }{
		{"a setting", "a=1\npw=old\nkey=kept-secret\n", "a=2\npw=new-secret\nkey=kept-secret\n", "a=1\npw=# (old)\nkey=#\n"},
		{"other spacing", `pw = "old"`, "pw=new-secret", `pw = "# (old)`},
		{"a tail", "set pw 'old';", "set pw 'new-secret';", "set pw '#'; (old)"},
		{"a longer name", "user al old\nuser al2 guest\n", "user al new-secret\n", "user al # (old)\nuser al2 guest\n"},
		{"one of several", "server a.example backup\nserver b.example main\n", "server 10.1.2.3 main\n", "server a.example backup\nserver # main (old)\n"},
		{"a key is gained", "s:\n  port: 80\n  tls: required\n  verbose\n", "s:\n  port: 81\nkey: |\n  MIIEvQIBADAN\n", "s:\n  port: 80\n  tls: required\n  verbose\n"},
		{"a key is replaced", "key: |\n  one\n  two\ntls: on\n", "key: |\n  MIIEvQIBADAN\n", "key: |\n  # (old)\n  # (old)\ntls: on\n"},
		{"a key is renamed too", "a: |\n  " + oldKey, "b: |\n  MIIEvQIBADAN", "a: |\n  # (old)"},
		{"a line gives way to a key", "a\nuse tls always\nb", "a\nnew-secret\nb", "a\nuse tls always\nb"},
		{"an item", "keys:\n  - old\nhosts:\n  - web\n", "keys:\n  - new-secret\nhosts:\n", "keys:\n  - # (old)\nhosts:\n  - web\n"},
		{"a file of one secret", "the old phrase\n", "a new phrase\n", "# (old)\n"},
		{"a vaulted file", "DB_PASS=old\nuse that one\n", "DB_PASS=next1\nDB_USER=app01\n", "# (old)\n# (old)\n"},
		{"a vaulted line", "a\nDB_PASS=old\nDEBUG=1\n", "a\nDB_PASS=next1\n", "a\n# (old)\nDEBUG=1\n"},
		{"no secret", "a\nb\n", "a\n", "a\nb\n"},
	} {
		if got := starless(s.forPeople().oldSide(c.before, c.after)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
