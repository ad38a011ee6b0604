package redact

import (
	"testing"

	"github.com/wasible/wasible/sdk/value"
)

func TestWhatANoLogTaskPrinted(t *testing.T) {
	for _, c := range []struct{ printed, later, want string }{
		{"running", "not running", "not running"},
		{"Permission denied", "a: Permission denied", "a: Permission denied"},
		{"db.example.com", "on db.example.com", "on db.example.com"},
		{"web-server", "on web-server", "on web-server"},
		{"dbnode01", "on dbnode01", "on dbnode01"},
		{"10.0.0.15\n/etc/app.conf\n2.17.6", "10.0.0.15 /etc/app.conf 2.17.6", "10.0.0.15 /etc/app.conf 2.17.6"},
		{"Zx81kqP0aa", "-pZx81kqP0aa", "-p#"},
		{"correct-horse", "is correct-horse", "is #"},
		{"correct horse battery", "a horse, correct horse battery", "a horse, #"},
		{"482193", "code 482193", "code #"},
		{"ab(1;xY", "is ab(1;xY", "is #"},
		{"denied for k7x91ab on db.example.com", "denied: k7x91ab, db.example.com", "denied: #, db.example.com"},
		{`{"host": "db.example.com", "password": "Zx81kqP0aa"}`, "Zx81kqP0aa@db.example.com", "#@db.example.com"},
		{`{"user": "deploy", "password": "sesame"}`, "deploy sesame", "deploy #"},
	} {
		var first, resumed Set
		follower := first.Follow()
		for _, s := range []*Set{&first, &resumed} {
			s.AddHosts("web-server", "dbnode01")
		}
		result := value.NewDict("stdout", c.printed, "rc", 1, "msg", "non-zero return code")
		first.AddUnlogged(result)
		resumed.Restore(follower.News())
		for _, s := range []*Set{&first, &resumed} {
			if got := starless(s.forPrograms().Text(c.later + ": non-zero return code")); got != c.want+": non-zero return code" {
				t.Errorf("after %q: got %q, want %q", c.printed, got, c.want)
			}
			flowed := result.Clone()
			flowed.Set("attempts", 2)
			if got := value.Repr(s.Value(value.NewList(flowed))); got != value.Repr(value.NewList(value.NewDict("censored", Censored))) {
				t.Errorf("the result with %q is shown as %s", c.printed, got)
			}
		}
		if follower.News() != nil {
			t.Error("the same news comes twice")
		}
	}
}

func TestRestoreReadsTwoLists(t *testing.T) {
	var s Set
	s.Restore(value.Tuple{value.Strings([]string{"abc"}), value.Strings([]string{"prod-east"})})
	if people, programs := starless(s.Text("abc prod-east")), starless(s.forPrograms().Text("abc prod-east")); people != "# #" || programs != "# prod-east" {
		t.Errorf("got %q and %q", people, programs)
	}
}
