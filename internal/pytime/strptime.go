package pytime

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wasible/wasible/internal/pyre"
	"github.com/wasible/wasible/sdk/value"
)

const (
	months   = "january|february|march|april|may|june|july|august|september|october|november|december"
	weekdays = "monday|tuesday|wednesday|thursday|friday|saturday|sunday"
	oneTo12  = `1[0-2]|0?[1-9]`
	week     = `5[0-3]|[0-4]?\d`
)

func directivePattern(verb byte) string {
	return map[byte]string{
		'Y': `\d{4}`, 'G': `\d{4}`, 'y': `\d\d`, 'm': oneTo12, 'd': `3[01]|[12]\d|[0 ]?[1-9]`,
		'j': `36[0-6]|3[0-5]\d|[12]\d\d|0?[1-9]\d|0{0,2}[1-9]`,
		'H': `2[0-3]|[01]?\d`, 'I': oneTo12, 'M': `[0-5]?\d`, 'S': `6[01]|[0-5]?\d`, 'f': `\d{1,6}`, 'p': "am|pm",
		'U': week, 'W': week, 'V': week, 'w': "[0-6]", 'u': "[1-7]",
		'B': months, 'b': "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", 'A': weekdays, 'a': "mon|tue|wed|thu|fri|sat|sun",
		'z': `[+-]\d\d:?[0-5]\d(?::?[0-5]\d)?|(?-i:Z)`, 'Z': "utc|gmt",
	}[verb]
}

// formatPattern turns a format into a pattern with a group for each of the verbs.
func formatPattern(format string) (pattern string, verbs []byte, err error) {
	expanded := strings.NewReplacer("%%", "%%", "%c", "%a %b %d %H:%M:%S %Y", "%x", "%m/%d/%y", "%X", "%H:%M:%S").Replace(format)
	for i := 0; i < len(expanded); i++ {
		switch c := expanded[i]; {
		case c == ' ' || (c >= '\t' && c <= '\r'):
			pattern = strings.TrimSuffix(pattern, `\s+`) + `\s+`
		case c != '%':
			pattern += pyre.Escape(expanded[i : i+1])
		case i+1 == len(expanded):
			return "", nil, errors.New("stray % in format '" + format + "'")
		default:
			i++
			if expanded[i] == '%' {
				pattern += "%"
			} else if group := directivePattern(expanded[i]); group != "" {
				pattern, verbs = pattern+"("+group+")", append(verbs, expanded[i])
			} else {
				return "", nil, errors.New("'" + expanded[i:i+1] + "' is a bad directive in format '" + format + "'")
			}
		}
	}
	return pattern, verbs, nil
}

// Strptime is datetime.strptime.
func Strptime(text, format string) (value.Time, error) {
	pattern, verbs, err := formatPattern(format)
	if err != nil {
		return value.Time{}, err
	}
	re, err := pyre.Compile(pattern, pyre.IgnoreCase|pyre.ASCII)
	if err != nil {
		return value.Time{}, err
	}
	match, err := re.Match(text)
	if match == nil {
		return value.Time{}, cmp.Or(err, errors.New("time data "+value.Repr(text)+" does not match format "+value.Repr(format)))
	}
	if match.End() < len(text) {
		return value.Time{}, errors.New("unconverted data remains: " + text[match.End():])
	}
	f := fields{'Y': 1900, 'm': 1, 'd': 1}
	for i, verb := range verbs {
		f.read(verb, strings.ToLower(strings.TrimSpace(match.Group(i+1))))
	}
	return f.time()
}

// fields are the numbers that were read, by verb. 'u' counts from 1 for Monday.
type fields map[byte]int

func (f fields) has(verb byte) bool {
	_, ok := f[verb]
	return ok
}

func (f fields) read(verb byte, text string) {
	position := func(words string) int {
		return 1 + slices.IndexFunc(strings.Split(words, "|"), func(word string) bool { return strings.HasPrefix(word, text) })
	}
	n, _ := strconv.Atoi(text) // words have no number
	switch verb {
	case 'y':
		verb, n = 'Y', 1969+(n+31)%100
	case 'b', 'B':
		verb, n = 'm', position(months)
	case 'a', 'A':
		verb, n = 'u', position(weekdays)
	case 'w':
		verb, n = 'u', (n+6)%7+1
	case 'p':
		n = 12 * (position("am|pm") - 1)
	case 'f':
		n, _ = strconv.Atoi((text + "00000000")[:9])
	case 'z':
		n, _ = strconv.Atoi((strings.ReplaceAll(text, ":", "") + "000000")[:7]) // "z" gives 0
		n = n/10000*3600 + n/100%100*60 + n%100
	}
	if rival := strings.IndexByte("HIUW", verb); rival >= 0 {
		delete(f, "IHWU"[rival]) // the later of the two counts
	}
	f[verb] = n
}

func (f fields) date() (time.Time, error) {
	january := func(year, day int) time.Time { return time.Date(year, 1, day, 0, 0, 0, 0, time.UTC) }
	sinceMonday := func(t time.Time) int { return int(t.Weekday()+6) % 7 }
	inWeek := func(newYear, weekday, week int) time.Time { // the first two count from the week's first day
		if week == 0 {
			return january(f['Y'], 1+weekday-newYear)
		}
		return january(f['Y'], 1+(7-newYear)%7+7*(week-1)+weekday)
	}
	switch newYear := january(f['Y'], 1); {
	case f['Y'] == 0:
		return time.Time{}, errors.New("year 0 is out of range")
	case f.has('G') != f.has('V') || (f.has('G') && (!f.has('u') || f.has('j'))):
		return time.Time{}, errors.New("the ISO directives '%G' and '%V' must be used together, with a weekday directive")
	case f.has('G'):
		return january(f['G'], 4-sinceMonday(january(f['G'], 4))+7*(f['V']-1)+f['u']-1), nil
	case f.has('j'):
		return january(f['Y'], f['j']), nil
	case f.has('u') && f.has('W'):
		return inWeek(sinceMonday(newYear), f['u']-1, f['W']), nil
	case f.has('u') && f.has('U'):
		return inWeek(int(newYear.Weekday()), f['u']%7, f['U']), nil
	}
	day := time.Date(f['Y'], time.Month(f['m']), f['d'], 0, 0, 0, 0, time.UTC)
	if day.Day() != f['d'] {
		return day, errors.New("day is out of range for month")
	}
	return day, nil
}

func (f fields) time() (value.Time, error) {
	day, err := f.date()
	if f['S'] > 59 {
		err = errors.New("second must be in 0..59")
	}
	if f.has('I') {
		f['H'] = f['I']%12 + f['p']
	}
	zone := time.UTC
	if f['z'] != 0 {
		zone = time.FixedZone("", f['z'])
	}
	return value.Time{Time: time.Date(day.Year(), day.Month(), day.Day(), f['H'], f['M'], f['S'], f['f'], zone), Zoned: f.has('z')}, err
}
