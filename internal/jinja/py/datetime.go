package py

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strings"
	"time"

	"github.com/wasible/wasible/internal/pytime"
	"github.com/wasible/wasible/sdk/value"
)

// Delta is Python's timedelta, in microseconds.
type Delta int64

const (
	second Delta = 1e6
	day          = 24 * 60 * 60 * second
)

// TypeName is the name of the type in Python.
func (Delta) TypeName() string { return "timedelta" }

func (d Delta) parts() (days, seconds, micros int64) {
	rest := (d%day + day) % day
	return int64((d - rest) / day), int64(rest / second), int64(rest % second)
}

func (d Delta) String() string {
	days, seconds, micros := d.parts()
	s := fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	if micros != 0 {
		s += fmt.Sprintf(".%06d", micros)
	}
	switch days {
	case 0:
		return s
	case 1, -1:
		return fmt.Sprintf("%d day, %s", days, s)
	}
	return fmt.Sprintf("%d days, %s", days, s)
}

func (d Delta) repr() string {
	var fields []string
	for _, name := range []string{"days", "seconds", "microseconds"} {
		if n, _ := d.attr(name); n != int64(0) {
			fields = append(fields, fmt.Sprint(name, "=", n))
		}
	}
	if fields == nil {
		return "datetime.timedelta(0)"
	}
	return "datetime.timedelta(" + strings.Join(fields, ", ") + ")"
}

func (d Delta) attr(name string) (Value, bool) {
	switch days, seconds, micros := d.parts(); name {
	case "days":
		return days, true
	case "seconds":
		return seconds, true
	case "microseconds":
		return micros, true
	}
	return deltaMethods.bind(name, d, d)
}

var deltaMethods = methods[Delta]{
	"total_seconds": def("", func(d Delta, _ *Args) (Value, error) { return float64(d) / float64(second), nil }),
}

var errDateRange = errors.New("date value out of range")

// timeArithmetic handles the operators on dates and time spans, and says whether it did.
func timeArithmetic(op string, a, b Value) (v Value, handled bool, err error) {
	if _, ok := b.(Delta); !ok && (op == "+" || op == "*") {
		a, b = b, a
	}
	span, spanOnRight := b.(Delta)
	switch x := a.(type) {
	case value.Time:
		if y, ok := b.(value.Time); ok && op == "-" && x.DateOnly == y.DateOnly {
			if x.Zoned != y.Zoned {
				return nil, true, TypeError("can't subtract offset-naive and offset-aware datetimes")
			}
			return Delta(x.UnixMicro() - y.UnixMicro()), true, nil
		}
		if spanOnRight && (op == "+" || op == "-") {
			v, err = shift(x, op, span)
			return v, true, err
		}
	case Delta:
		if spanOnRight && op != "*" && op != "**" {
			v, err = arithmetic(op, int64(x), int64(span))
			if op != "/" && op != "//" {
				v, err = asDelta(v, err)
			}
			return v, true, err
		}
		if n, ok := Number(b); ok && (op == "/" || op == "//") {
			v, err = asDelta(arithmetic(op, int64(x), n))
			return v, true, err
		}
	}
	if n, ok := Number(a); ok && spanOnRight && op == "*" {
		v, err = asDelta(arithmetic(op, n, int64(span)))
		return v, true, err
	}
	return nil, false, nil
}

func asDelta(micros Value, err error) (Value, error) {
	if f, ok := micros.(float64); ok && err == nil {
		micros, err = Truncate(math.RoundToEven(f))
	}
	if _, tooLarge := micros.(*big.Int); tooLarge {
		return nil, errDateRange
	}
	n, _ := micros.(int64)
	return Delta(n), err
}

func shift(t value.Time, op string, span Delta) (Value, error) {
	if days, _, _ := span.parts(); t.DateOnly {
		span = Delta(days) * day
	}
	if op == "-" {
		span = -span
	}
	t.Time = time.UnixMicro(t.UnixMicro() + int64(span)).In(t.Location())
	if t.Year() < 1 || t.Year() > 9999 {
		return nil, errDateRange
	}
	return t, nil
}

// timeFields are the parts of a datetime; a date has the first three.
var timeFields = [...]string{"year", "month", "day", "hour", "minute", "second", "microsecond"}

func fieldsOf(t time.Time) [7]int {
	return [7]int{t.Year(), int(t.Month()), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond() / 1000}
}

func fromFields(f [7]int, zone *time.Location) time.Time {
	return time.Date(f[0], time.Month(f[1]), f[2], f[3], f[4], f[5], f[6]*1000, zone)
}

// Naive returns what a clock in t's zone shows, as a datetime with no zone.
func Naive(t time.Time) value.Time { return value.Time{Time: fromFields(fieldsOf(t), time.UTC)} }

// instant takes a naive time to be local, as Python does.
func instant(t value.Time) time.Time {
	if t.Zoned {
		return t.Time
	}
	return fromFields(fieldsOf(t.Time), time.Local)
}

func timeAttr(t value.Time, name string) (Value, bool) {
	for i, field := range timeFields {
		if field == name {
			return int64(fieldsOf(t.Time)[i]), i < 3 || !t.DateOnly
		}
	}
	if v, ok := dateMethods.bind(name, t, t); ok || t.DateOnly {
		return v, ok
	}
	if name == "tzinfo" && !t.Zoned {
		return nil, true
	}
	return datetimeMethods.bind(name, t, t)
}

func timeProperty(get func(t value.Time) Value) *method[value.Time] {
	return def("", func(t value.Time, _ *Args) (Value, error) { return get(t), nil })
}

func weekday(t value.Time) int64 { return int64(t.Weekday()+6) % 7 }

// The fields of what isocalendar and timetuple give.
var (
	isoCalendarFields = []string{"year", "week", "weekday"}
	timeTupleFields   = []string{"tm_year", "tm_mon", "tm_mday", "tm_hour", "tm_min", "tm_sec", "tm_wday", "tm_yday", "tm_isdst"}
)

func timeTuple(t value.Time, isDST int64) Value {
	var tuple value.Tuple
	fields := fieldsOf(t.Time)
	for _, field := range fields[:6] {
		tuple = append(tuple, int64(field))
	}
	return append(tuple, weekday(t), int64(t.YearDay()), isDST)
}

func dateOf(t time.Time) value.Time {
	return value.Time{Time: time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC), DateOnly: true}
}

// ofSameKind gives what a class method has made as a date if it was called on one.
func ofSameKind(self, made value.Time) Value {
	if self.DateOnly {
		return dateOf(made.Time)
	}
	return made
}

var dateMethods = methods[value.Time]{
	"strftime":   def("format", func(t value.Time, a *Args) (Value, error) { return pytime.Strftime(t, a.String(0)), nil }),
	"isoformat":  def("sep='T', timespec='auto'", isoFormat),
	"replace":    def("year=None, month=None, day=None, hour=None, minute=None, second=None, microsecond=None, tzinfo=True", replaceFields),
	"ctime":      timeProperty(func(t value.Time) Value { return pytime.Strftime(t, "%c") }),
	"weekday":    timeProperty(func(t value.Time) Value { return weekday(t) }),
	"isoweekday": timeProperty(func(t value.Time) Value { return weekday(t) + 1 }),
	"isocalendar": timeProperty(func(t value.Time) Value {
		year, week := t.ISOWeek()
		return value.Tuple{int64(year), int64(week), weekday(t) + 1}
	}),
	"timetuple": timeProperty(func(t value.Time) Value { return timeTuple(t, -1) }),
	"today":     timeProperty(func(t value.Time) Value { return ofSameKind(t, Naive(time.Now())) }),
	"fromisoformat": def("text, /", func(t value.Time, a *Args) (Value, error) {
		made, err := pytime.FromISO(a.String(0))
		return ofSameKind(t, made), err
	}),
	"fromisocalendar": def("year, week, day", func(t value.Time, a *Args) (Value, error) {
		made, ok := pytime.FromISOWeek(a.Int(0), a.Int(1), a.Int(2))
		if !ok {
			return nil, errDateRange
		}
		return ofSameKind(t, Naive(made)), nil
	}),
	"fromordinal": def("ordinal, /", func(t value.Time, a *Args) (Value, error) {
		const lastDay = 3652059
		if a.Int(0) < 1 || a.Int(0) > lastDay {
			return nil, errDateRange
		}
		return ofSameKind(t, Naive(time.Time{}.AddDate(0, 0, a.Int(0)-1))), nil
	}),
	"toordinal": timeProperty(func(t value.Time) Value { return (Naive(t.Time).Unix()-time.Time{}.Unix())/86400 + 1 }),
}

var datetimeMethods = methods[value.Time]{
	"timestamp":    timeProperty(func(t value.Time) Value { return float64(instant(t).UnixMicro()) / 1e6 }),
	"date":         timeProperty(func(t value.Time) Value { return dateOf(t.Time) }),
	"utctimetuple": timeProperty(func(t value.Time) Value { return timeTuple(Naive(t.UTC()), 0) }),
	"dst":          timeProperty(func(value.Time) Value { return nil }),
	"tzname": timeProperty(func(t value.Time) Value {
		if !t.Zoned {
			return nil
		}
		return pytime.Strftime(t, "%Z")
	}),
	// There is no type for a time of day, so it is given as it prints.
	"time": timeProperty(func(t value.Time) Value { return Naive(t.Time).ISO("T")[len("2006-01-02T"):] }),
	"utcoffset": timeProperty(func(t value.Time) Value {
		if _, offset := t.Zone(); t.Zoned {
			return Delta(offset) * second
		}
		return nil
	}),
	"astimezone":       timeProperty(func(t value.Time) Value { return value.Time{Time: instant(t).Local(), Zoned: true} }),
	"now":              timeProperty(func(value.Time) Value { return Naive(time.Now()) }),
	"utcnow":           timeProperty(func(value.Time) Value { return Naive(time.Now().UTC()) }),
	"strptime":         def("text, format, /", func(_ value.Time, a *Args) (Value, error) { return pytime.Strptime(a.String(0), a.String(1)) }),
	"fromtimestamp":    fromTimestamp(time.Local),
	"utcfromtimestamp": fromTimestamp(time.UTC),
}

func fromTimestamp(zone *time.Location) *method[value.Time] {
	return def("timestamp", func(_ value.Time, a *Args) (Value, error) {
		if _, isFloat := a.Values[0].(float64); !isFloat {
			a.Int(0)
		}
		seconds, err := Float(a.Values[0])
		if math.IsNaN(seconds) || seconds < -62135510400 || seconds > 253402214400 {
			return nil, errDateRange
		}
		return Naive(time.UnixMicro(int64(math.RoundToEven(seconds * 1e6))).In(zone)), err
	})
}

func isoFormat(t value.Time, a *Args) (Value, error) {
	layout, known := map[string]string{
		"hours": "15", "minutes": "15:04", "seconds": "15:04:05", "milliseconds": "15:04:05.000", "microseconds": "15:04:05.000000",
	}[a.String(1)]
	switch {
	case a.String(1) == "auto" || t.DateOnly:
		return t.ISO(a.String(0)), nil
	case !known:
		return nil, errors.New("Unknown timespec value")
	case t.Zoned:
		layout += "-07:00"
	}
	return t.Format(time.DateOnly) + a.String(0) + t.Format(layout), nil
}

func replaceFields(t value.Time, a *Args) (Value, error) {
	fields, zone := fieldsOf(t.Time), t.Location()
	for i := range fields {
		if a.Values[i] != nil {
			if t.DateOnly && i >= 3 {
				return nil, TypeErrorf("'%s' is an invalid keyword argument for replace()", timeFields[i])
			}
			fields[i] = a.Int(i)
		}
	}
	switch a.Values[len(fields)] {
	case nil:
		t.Zoned, zone = false, time.UTC
	case true:
	default:
		return nil, TypeError("tzinfo argument must be None")
	}
	t.Time = fromFields(fields, zone)
	if fieldsOf(t.Time) != fields || t.Year() < 1 || t.Year() > 9999 {
		return nil, errDateRange
	}
	return t, nil
}
