package filters

import (
	"cmp"
	"errors"
	"math"
	"path"
	"strings"
	"time"

	"github.com/wasible/wasible/internal/pytime"
	"github.com/wasible/wasible/plugins/filters/internal/define"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func registerDates() {
	define.Filter("to_datetime", "string, format='%Y-%m-%d %H:%M:%S'", func(a *define.Args) (value.Value, error) {
		return pytime.Strptime(a.String("string"), a.String("format"))
	})
	define.Filter("strftime", "string_format, second=None, utc=False", strftime)
}

func strftime(a *define.Args) (value.Value, error) {
	const longestSpan = 1 << 55 // seconds; C's gmtime ends near here
	instant := time.Now()
	if a.Value("second") != nil {
		seconds, ok := define.ToFloat(a.Value("second"))
		if !ok || math.IsNaN(seconds) || math.Abs(seconds) > longestSpan {
			return nil, errors.New("Invalid value for epoch value (" + a.Text("second") + ")")
		}
		instant = time.Unix(int64(math.Floor(seconds)), 0)
	}
	zone := time.FixedZone("GMT", 0)
	if !a.Bool("utc") {
		zone = controllerZone(a)
	}
	// Only datetime's own strftime knows %f. This filter is time.strftime.
	format := strings.NewReplacer("%%", "%%", "%f", "%%f").Replace(a.String("string_format"))
	return pytime.Strftime(value.Time{Time: instant.In(zone), Zoned: true}, format), nil
}

const zoneFolder = "/usr/share/zoneinfo/"

// controllerZone finds the local time zone as the C library does.
func controllerZone(a *define.Args) *time.Location {
	name, isSet := environment(a, "TZ")
	file := strings.TrimPrefix(name, ":")
	switch {
	case !isSet:
		file = "/etc/localtime"
	case file == "":
		return time.UTC
	case !path.IsAbs(file):
		file = zoneFolder + file
	}
	data := onController(a, protocol.Op{Op: protocol.OpRead, Path: file}).Data
	if len(data) == 0 {
		data = zoneFromRule(name)
	}
	zone, err := time.LoadLocationFromTZData(name, data)
	a.Fail(err)
	return cmp.Or(zone, time.UTC)
}

// zoneFromRule makes a zone file (RFC 8536) for a POSIX rule such as
// "CET-1CEST,M3.5.0,M10.5.0/3". A rule that cannot be read leaves UTC.
func zoneFromRule(rule string) []byte {
	header := "TZif2" + strings.Repeat("\x00", 15+4*4) + "\x00\x00\x00\x01" + "\x00\x00\x00\x04"
	block := header + "\x00\x00\x00\x00\x00\x00UTC\x00"
	return []byte(block + block + "\n" + rule + "\n")
}
