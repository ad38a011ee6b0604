package zone

import (
	"os"
	"testing"
	"time"

	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

type host struct {
	env   *value.Dict
	files map[string][]byte
}

func (h host) Do(ops ...protocol.Op) (results []protocol.Result, err error) {
	for _, op := range ops {
		results = append(results, protocol.Result{Value: h.env, Data: h.files[op.Path]})
	}
	return results, nil
}

func TestFind(t *testing.T) {
	tokyo, err := os.ReadFile("/usr/share/zoneinfo/Asia/Tokyo")
	if err != nil {
		t.Skip(err)
	}
	inTokyo := map[string][]byte{"/etc/localtime": tokyo}
	for name, c := range map[string]struct {
		host
		want string
	}{
		"nothing":         {host{}, "+0000"},
		"the system's":    {host{nil, inTokyo}, "+0900"},
		"OpenWrt":         {host{nil, map[string][]byte{"/etc/TZ": []byte("EST5\n")}}, "-0500"},
		"a name":          {host{value.NewDict("TZ", "Asia/Tokyo"), map[string][]byte{"/usr/share/zoneinfo/Asia/Tokyo": tokyo}}, "+0900"},
		"a path":          {host{value.NewDict("TZ", ":/etc/localtime"), inTokyo}, "+0900"},
		"a rule":          {host{value.NewDict("TZ", "CET-1CEST,M3.5.0,M10.5.0/3"), inTokyo}, "+0200"},
		"an empty TZ":     {host{value.NewDict("TZ", ""), inTokyo}, "+0000"},
		"an unknown name": {host{value.NewDict("TZ", "No/Where"), inTokyo}, "+0000"},
	} {
		answers, _ := c.Do(Queries()...)
		if got := time.Date(2024, 7, 1, 0, 0, 0, 0, Find(c.host, answers)).Format("-0700"); got != c.want {
			t.Errorf("%s: July is at %s, want %s", name, got, c.want)
		}
	}
}

// The outcomes are those of Ansible's file module.
func TestPlace(t *testing.T) {
	const east, west = "CET-1CEST,M3.5.0,M10.5.0/3", "EST5EDT,M3.2.0,M11.1.0"
	for _, c := range [][3]string{
		{west, "2024-07-01 12:00:00", "16:00"}, {west, "2024-03-10 02:30:00", "07:30"}, {east, "2024-03-31 02:30:00", "01:30"},
	} {
		clock, _ := time.Parse(time.DateTime, c[1])
		if got := Place(clock, fromRule(c[0])).UTC().Format("15:04"); got != c[2] {
			t.Errorf("%s in %s is %s in UTC, want %s", c[1], c[0], got, c[2])
		}
	}
}
