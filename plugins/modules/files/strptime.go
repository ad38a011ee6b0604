package files

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/wasible/wasible/sdk/value"
)

// numberFields are the widest form and the range of each numeric directive.
var numberFields = map[byte]struct{ width, low, high int }{
	'Y': {4, 1, 9999}, 'y': {2, 0, 99}, 'm': {2, 1, 12}, 'd': {2, 1, 31}, 'j': {3, 1, 366},
	'H': {2, 0, 23}, 'I': {2, 1, 12}, 'M': {2, 0, 59}, 'S': {2, 0, 61}, 'f': {6, 0, 999999},
}

var wordFields = map[byte]string{
	'B': "january february march april may june july august september october november december",
	'b': "jan feb mar apr may jun jul aug sep oct nov dec",
	'A': "monday tuesday wednesday thursday friday saturday sunday",
	'a': "mon tue wed thu fri sat sun",
	'p': "am pm",
	'Z': "utc gmt",
}

// strptime reads a wall-clock time as Python's time.strptime does. Like mktime
// after it, it takes no account of a zone or of fractions of a second.
func strptime(text, format string) (time.Time, error) {
	mismatch := errors.New("time data " + value.Repr(text) + " does not match format " + value.Repr(format))
	fields := map[byte]int{'Y': 1900, 'm': 1, 'd': 1}
	rest, matched := strings.ToLower(text), true
	for i := 0; i < len(format) && matched; i++ {
		directive := byte(0)
		if format[i] == '%' && i+1 < len(format) {
			i++
			directive = format[i]
		}
		switch {
		case format[i] == ' ':
			rest = strings.TrimLeft(rest, " \t")
		case directive == 0, directive == '%':
			rest, matched = strings.CutPrefix(rest, strings.ToLower(format[i:i+1]))
		case directive == 'z':
			rest = strings.TrimLeft(rest, "z+-:0123456789")
		case numberFields[directive].width > 0:
			fields[directive], rest, matched = cutNumber(rest, directive)
		case wordFields[directive] != "":
			fields[directive], rest, matched = cutWord(rest, directive)
		default:
			return time.Time{}, errors.New("'" + string(directive) + "' is a bad directive in format " + value.Repr(format))
		}
	}
	if !matched {
		return time.Time{}, mismatch
	}
	if rest != "" {
		return time.Time{}, errors.New("unconverted data remains: " + rest)
	}
	return clockTime(fields)
}

func cutNumber(text string, directive byte) (n int, rest string, ok bool) {
	field := numberFields[directive]
	for width := min(field.width, len(text)); width > 0; width-- {
		if n, err := strconv.ParseUint(text[:width], 10, 31); err == nil && int(n) >= field.low && int(n) <= field.high {
			return int(n), text[width:], width == field.width || directive != 'Y'
		}
	}
	return 0, text, false
}

func cutWord(text string, directive byte) (position int, rest string, ok bool) {
	for i, word := range strings.Fields(wordFields[directive]) {
		if rest, ok = strings.CutPrefix(text, word); ok {
			return i + 1, rest, true
		}
	}
	return 0, text, false
}

func clockTime(fields map[byte]int) (time.Time, error) {
	year, month, hour := fields['Y'], max(fields['m'], fields['b'], fields['B']), fields['H']
	if short, given := fields['y']; given {
		year = 1969 + (short+31)%100
	}
	if twelve, given := fields['I']; given {
		hour = twelve%12 + 12*(fields['p']/2)
	}
	day := time.Date(year, time.Month(month), max(fields['d'], fields['j']), 0, 0, 0, 0, time.UTC)
	if fields['j'] == 0 && day.Day() != fields['d'] {
		return time.Time{}, errors.New("day is out of range for month")
	}
	return day.Add(time.Duration(hour*3600+fields['M']*60+fields['S']) * time.Second), nil
}
