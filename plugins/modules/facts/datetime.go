package facts

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/wasible/wasible/sdk/value"
)

func dateTime(h *host, facts *value.Dict) {
	if !h.wants("date_time") {
		return
	}
	// A compiled zone file ends with the POSIX rule for the years to come.
	zoneFile := h.File("/etc/localtime")
	rule := zoneFile[strings.LastIndexByte(zoneFile, '\n')+1:]
	if clock := describeClock(h.Output("date", "+%s %z %Z %N"), rule); clock != nil {
		facts.Set("date_time", clock)
	}
}

func describeClock(date, rule string) *value.Dict {
	zone := field(date, 2)
	offset, err := time.Parse("-0700", field(date, 1))
	if err != nil {
		return nil
	}
	_, east := offset.Zone()
	// BusyBox and the BSDs may have no %N, which then counts as 0.
	utc := time.Unix(number(field(date, 0)), number(field(date, 3))).UTC()
	now := utc.In(time.FixedZone(zone, east))
	epoch := strconv.FormatInt(now.Unix(), 10)
	sinceMonday := (int(now.Weekday()) + 6) % 7
	return value.NewDict(
		"year", now.Format("2006"), "month", now.Format("01"),
		"weekday", now.Weekday().String(), "weekday_number", strconv.Itoa(int(now.Weekday())),
		"weeknumber", fmt.Sprintf("%02d", (now.YearDay()+6-sinceMonday)/7),
		"day", now.Format("02"), "hour", now.Format("15"), "minute", now.Format("04"), "second", now.Format("05"),
		"epoch", epoch, "epoch_int", epoch, "date", now.Format(time.DateOnly), "time", now.Format(time.TimeOnly),
		"iso8601_micro", utc.Format("2006-01-02T15:04:05.000000Z"), "iso8601", utc.Format("2006-01-02T15:04:05Z"),
		"iso8601_basic", strings.Replace(now.Format("20060102T150405.000000"), ".", "", 1),
		"iso8601_basic_short", now.Format("20060102T150405"),
		"tz", zone, "tz_dst", summerName(rule, zone), "tz_offset", field(date, 1))
}

// summerName finds CEST in a rule such as CET-1CEST,M3.5.0,M10.5.0/3, if that rule is zone's.
func summerName(rule, zone string) string {
	names, _, _ := strings.Cut(rule, ",")
	standard, rest := cutZoneName(names)
	summer, _ := cutZoneName(strings.TrimLeft(rest, "+-:0123456789"))
	if zone != standard {
		return zone
	}
	return cmp.Or(summer, zone)
}

func cutZoneName(text string) (name, rest string) {
	if quoted, ok := strings.CutPrefix(text, "<"); ok {
		name, rest, _ = strings.Cut(quoted, ">")
		return name, rest
	}
	if end := strings.IndexAny(text, "+-0123456789"); end >= 0 {
		return text[:end], text[end:]
	}
	return text, ""
}
