package pytime

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"time"

	"github.com/wasible/wasible/sdk/value"
)

var isoText = regexp.MustCompile(`(?s)^(\d{4})(?:(?:-(\d\d)-(\d\d)|(\d\d)(\d\d))|-?W(\d\d)(?:-?(\d))?)` +
	`(?:.(\d\d)(?::?(\d\d)(?::?(\d\d)(?:[.,](\d+))?)?)?(?:(Z)|([+-])(\d\d)(?::?(\d\d)(?::?(\d\d))?)?)?)?$`)

// FromISO is datetime.fromisoformat of Python 3.11.
func FromISO(text string) (value.Time, error) {
	invalid := fmt.Errorf("Invalid isoformat string: %s", value.Repr(text))
	m := isoText.FindStringSubmatch(text)
	if m == nil {
		return value.Time{}, invalid
	}
	number := func(digits string) int {
		n, _ := strconv.Atoi(digits) // a part that is left out is 0
		return n
	}
	year, month, day := number(m[1]), time.Month(number(m[2]+m[4])), number(m[3]+m[5])
	if m[6] != "" {
		date, ok := FromISOWeek(year, number(m[6]), number(cmp.Or(m[7], "1")))
		if !ok {
			return value.Time{}, invalid
		}
		year, month, day = date.Date()
	}
	zone := time.UTC
	if m[13] != "" {
		zone = time.FixedZone("", number(m[13]+"1")*(number(m[14])*3600+number(m[15])*60+number(m[16])))
	}
	hour, minute, second := number(m[8]), number(m[9]), number(m[10])
	t := time.Date(year, month, day, hour, minute, second, number((m[11] + "000000")[:6])*1000, zone)
	if year < 1 || t.Month() != month || t.Day() != day || hour > 23 || minute > 59 || second > 59 || number(m[14]) > 23 {
		return value.Time{}, invalid
	}
	return value.Time{Time: t, Zoned: m[12]+m[13] != ""}, nil
}

// FromISOWeek returns the day of an ISO week, from Monday as 1, and whether there is such a day.
func FromISOWeek(year, week, weekday int) (time.Time, bool) {
	inFirstWeek := time.Date(year, time.January, 4, 0, 0, 0, 0, time.UTC)
	date := inFirstWeek.AddDate(0, 0, 7*(week-1)+weekday-1-int(inFirstWeek.Weekday()+6)%7)
	gotYear, gotWeek := date.ISOWeek()
	return date, year >= 1 && year <= 9999 && gotYear == year && gotWeek == week
}
