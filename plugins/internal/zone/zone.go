// Package zone finds a host's time zone in its files, as the C library does. The flags of date differ between systems.
package zone

import (
	"cmp"
	"path"
	"strings"
	"time"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// Queries are the operations whose answers Find needs. OpenWrt keeps a rule in /etc/TZ.
func Queries() []protocol.Op {
	return []protocol.Op{{Op: protocol.OpEnv, Name: "TZ*"}, program.Read("/etc/localtime"), program.Read("/etc/TZ")}
}

// Find returns the zone that a task's commands see. Without one it is UTC.
func Find(host program.Host, answers []protocol.Result) *time.Location {
	env, _ := answers[0].Value.(*value.Dict)
	name, isSet := env.At("TZ").(string)
	if !isSet {
		return cmp.Or(fromFile(answers[1].Data), fromRule(strings.TrimSpace(string(answers[2].Data))))
	}
	name = strings.TrimPrefix(name, ":")
	file := name
	if !path.IsAbs(name) {
		dir, _ := env.At("TZDIR").(string)
		file = path.Join(cmp.Or(dir, "/usr/share/zoneinfo"), name)
	}
	read, _ := host.Do(program.Read(file)) // a rule is no file
	return cmp.Or(fromFile(read[0].Data), fromRule(name))
}

// Place returns the moment at which a zone's clocks show the date and time of clock.
// One that they skip in spring is read by the offset before the skip, as mktime does.
func Place(clock time.Time, location *time.Location) time.Time {
	in := func(c time.Time, l *time.Location) time.Time {
		return time.Date(c.Year(), c.Month(), c.Day(), c.Hour(), c.Minute(), c.Second(), 0, l)
	}
	moment := in(clock, location)
	return moment.Add(max(0, in(clock, time.UTC).Sub(in(moment, time.UTC))))
}

func fromFile(data []byte) *time.Location {
	location, _ := time.LoadLocationFromTZData("", data)
	return location
}

// fromRule reads a POSIX rule such as CET-1CEST,M3.5.0,M10.5.0/3.
// Go reads those only at the end of a zone file (RFC 8536), so this makes the smallest one, of UTC.
func fromRule(rule string) *time.Location {
	const counts = "\x00\x00\x00\x01" + "\x00\x00\x00\x04" // one type of time, and four bytes of names
	block := "TZif2" + strings.Repeat("\x00", 15+4*4) + counts + "\x00\x00\x00\x00\x00\x00" + "UTC\x00"
	return cmp.Or(fromFile([]byte(block+block+"\n"+rule+"\n")), time.UTC)
}
