// Package pytime formats and parses times as Python does, in the C locale.
package pytime

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/wasible/wasible/sdk/value"
)

const maxFieldWidth = 1024

// Strftime is t.strftime(format), with glibc's extensions.
func Strftime(t value.Time, format string) string {
	var out strings.Builder
	for {
		before, directive, found := strings.Cut(format, "%")
		out.WriteString(before)
		if !found {
			return out.String()
		}
		afterFlags := strings.TrimLeft(directive, "-_0^#")
		afterWidth := strings.TrimLeft(afterFlags, "0123456789")
		rest := strings.TrimLeft(afterWidth, "EO")
		if rest == "" {
			return out.String() + "%" + directive
		}
		width, _ := strconv.Atoi(afterFlags[:len(afterFlags)-len(afterWidth)])
		format = rest[1:]
		if text, known := formatField(t, rest[0], directive[:len(directive)-len(afterFlags)], min(width, maxFieldWidth)); known {
			out.WriteString(text)
		} else {
			out.WriteString("%" + directive[:len(directive)-len(format)])
		}
	}
}

func formatField(t value.Time, verb byte, flags string, asked int) (string, bool) {
	text, known := wordField(t, verb)
	width, fill := 0, " "
	if !known {
		var n int
		n, width, known = numberField(t, verb)
		text = strconv.Itoa(n)
		if !strings.ContainsRune("ekls", rune(verb)) {
			fill = "0"
		}
	}
	switch {
	case strings.Contains(flags, "-"):
		width, fill = 0, " "
	case strings.Contains(flags, "_"):
		fill = " "
	case strings.Contains(flags, "0"):
		fill = "0"
	}
	if swap := strings.Contains(flags, "#"); swap && (verb == 'p' || verb == 'Z') {
		text = strings.ToLower(text)
	} else if swap || strings.Contains(flags, "^") {
		text = strings.ToUpper(text)
	}
	return strings.Repeat(fill, max(0, max(width, asked)-len(text))) + text, known
}

func wordField(t value.Time, verb byte) (string, bool) {
	const verbs = "aAbhBpPcDxFTXRrnt%"
	layouts := [len(verbs)]string{
		"Mon", "Monday", "Jan", "Jan", "January", "PM", "pm", "Mon Jan _2 15:04:05 2006",
		"01/02/06", "01/02/06", "2006-01-02", "15:04:05", "15:04:05", "15:04", "03:04:05 PM", "\n", "\t", "%",
	}
	if i := strings.IndexByte(verbs, verb); i >= 0 {
		return t.Format(layouts[i]), true
	}
	switch name, offset := t.Zone(); {
	case verb != 'z' && verb != 'Z':
		return "", false
	case !t.Zoned:
		return "", true
	case verb == 'z':
		return t.Format("-0700"), true
	case name == "" && offset != 0:
		return "UTC" + t.Format("-07:00"), true
	default:
		return cmp.Or(name, "UTC"), true
	}
}

func numberField(t value.Time, verb byte) (n, width int, known bool) {
	isoYear, isoWeek := t.ISOWeek()
	fromSunday, fromMonday, hour12 := int(t.Weekday()), int(t.Weekday()+6)%7, (t.Hour()+11)%12+1
	instant := t.Time
	if !t.Zoned {
		instant = time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, time.Local)
	}
	field, known := map[byte]struct{ n, width int }{
		'Y': {t.Year(), 0}, 'y': {t.Year() % 100, 2}, 'C': {t.Year() / 100, 2}, 'G': {isoYear, 0}, 'g': {isoYear % 100, 2},
		'm': {int(t.Month()), 2}, 'd': {t.Day(), 2}, 'e': {t.Day(), 2}, 'j': {t.YearDay(), 3},
		'H': {t.Hour(), 2}, 'k': {t.Hour(), 2}, 'I': {hour12, 2}, 'l': {hour12, 2},
		'M': {t.Minute(), 2}, 'S': {t.Second(), 2}, 'f': {t.Nanosecond() / 1000, 6}, 's': {int(instant.Unix()), 0},
		'w': {fromSunday, 0}, 'u': {fromMonday + 1, 0}, 'V': {isoWeek, 2},
		'U': {(t.YearDay() + 6 - fromSunday) / 7, 2}, 'W': {(t.YearDay() + 6 - fromMonday) / 7, 2},
	}[verb]
	return field.n, field.width, known
}
