package files

import (
	"strings"
	"testing"
	"time"

	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/value"
)

// The outcomes are those of Python's time.strptime.
func TestTimeOptions(t *testing.T) {
	for _, c := range []struct{ text, format, want string }{
		{"200102030405.06", "%Y%m%d%H%M.%S", "2001-02-03 04:05:06"},
		{"202001011200.0", "%Y%m%d%H%M.%S", "2020-01-01 12:00:00"},
		{"5 Mar 68 1:02 PM", "%d %b %y %I:%M %p", "2068-03-05 13:02:00"},
		{"69-060", "%y-%j", "1969-03-01 00:00:00"},
		{"2024-02-29T01:02:03.5+0100", "%Y-%m-%dT%H:%M:%S.%f%z", "2024-02-29 01:02:03"},
		{"2023-02-29", "%Y-%m-%d", "day is out of range for month"},
		{"soon", "%Y", "time data 'soon' does not match format '%Y'"},
		{"2001x", "%Y", "unconverted data remains: x"},
	} {
		task := &plugin.Task{Options: value.NewDict("access_time", c.text, "access_time_format", c.format)}
		parsed, err := stampFromTask(task, "access_time")
		var got string
		if err == nil {
			got = parsed.local.Format(time.DateTime)
		} else {
			_, got, _ = strings.Cut(err.Error(), c.format+": ")
		}
		if got != c.want {
			t.Errorf("%q as %q: got %q, want %q", c.text, c.format, got, c.want)
		}
	}
}

func TestFetchStaysBelowDest(t *testing.T) {
	for _, c := range []struct {
		host, src, dest string
		flat            bool
		want            string
	}{
		{"web", "/etc/motd", "got", false, "web/etc/motd"},
		{"web", "../../../etc/motd", "got", false, "web/etc/motd"},
		{"../web", "/a/../../b", "got", false, "web/b"},
		{"web", "/etc/../motd", "got/", true, "motd"},
		{"web", "/etc/motd", "got", true, ""},
	} {
		if got := localName(c.host, c.src, c.dest, c.flat); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
