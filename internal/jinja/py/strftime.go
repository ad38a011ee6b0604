package py

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/wasible/wasible/sdk/value"
)

var timeDirective = regexp.MustCompile(`%([-_0^]*)(\d{0,3})[EO]?([a-zA-Z%])`)

// timeLayouts are the directives that one Go layout covers.
var timeLayouts = map[byte]string{
	'a': "Mon", 'A': "Monday", 'b': "Jan", 'h': "Jan", 'B': "January", 'p': "PM", 'P': "pm",
	'c': "Mon Jan _2 15:04:05 2006", 'D': "01/02/06", 'x': "01/02/06", 'F': "2006-01-02",
	'T': "15:04:05", 'X': "15:04:05", 'R': "15:04", 'r': "03:04:05 PM", 'n': "\n", 't': "\t", '%': "%",
}

// Strftime is t.strftime(format), with glibc's extensions and the C locale.
func Strftime(t value.Time, format string) string {
	return timeDirective.ReplaceAllStringFunc(format, func(directive string) string {
		m := timeDirective.FindStringSubmatch(directive)
		flags, verb := m[1], m[3][0]
		text, width, fill, known := timeField(t, verb)
		if !known {
			return directive
		}
		switch {
		case strings.Contains(flags, "-"):
			width = 0
		case strings.Contains(flags, "_"):
			fill = " "
		case strings.Contains(flags, "0"):
			fill = "0"
		}
		if strings.Contains(flags, "^") {
			text = strings.ToUpper(text)
		}
		asked, _ := strconv.Atoi(m[2])
		return strings.Repeat(cmp.Or(fill, " "), max(0, max(width, asked)-len(text))) + text
	})
}

func timeField(t value.Time, verb byte) (text string, width int, fill string, known bool) {
	if layout, ok := timeLayouts[verb]; ok {
		return t.Format(layout), 0, "", true
	}
	if verb == 'z' || verb == 'Z' {
		return zoneField(t, verb), 0, "", true
	}
	isoYear, isoWeek := t.ISOWeek()
	sunday, monday, hour12 := int(t.Weekday()), int(weekday(t)), (t.Hour()+11)%12+1
	field, known := map[byte]struct{ n, width int }{
		'Y': {t.Year(), 0}, 'y': {t.Year() % 100, 2}, 'C': {t.Year() / 100, 2}, 'G': {isoYear, 0}, 'g': {isoYear % 100, 2},
		'm': {int(t.Month()), 2}, 'd': {t.Day(), 2}, 'e': {t.Day(), 2}, 'j': {t.YearDay(), 3},
		'H': {t.Hour(), 2}, 'k': {t.Hour(), 2}, 'I': {hour12, 2}, 'l': {hour12, 2},
		'M': {t.Minute(), 2}, 'S': {t.Second(), 2}, 'f': {t.Nanosecond() / 1000, 6}, 's': {int(instant(t).Unix()), 0},
		'w': {sunday, 0}, 'u': {monday + 1, 0}, 'V': {isoWeek, 2},
		'U': {(t.YearDay() + 6 - sunday) / 7, 2}, 'W': {(t.YearDay() + 6 - monday) / 7, 2},
	}[verb]
	if fill = "0"; verb == 'e' || verb == 'k' || verb == 'l' {
		fill = " "
	}
	return strconv.Itoa(field.n), field.width, fill, known
}

func zoneField(t value.Time, verb byte) string {
	name, offset := t.Zone()
	switch {
	case !t.Zoned:
		return ""
	case verb == 'z':
		return t.Format("-0700")
	case name == "" && offset != 0:
		return "UTC" + t.Format("-07:00")
	}
	return cmp.Or(name, "UTC")
}
