package extra

import (
	"errors"
	"strconv"
	"strings"

	"github.com/wasible/wasible/plugins/filters/internal/define"
	"github.com/wasible/wasible/sdk/value"
)

func registerDurations() {
	for _, unit := range strings.Fields("milliseconds seconds minutes hours days weeks months years") {
		define.Filter("to_"+unit, "human_time, year=365, month=30", func(a *define.Args) (value.Value, error) { return toTimeUnit(a, unit) })
	}
	define.Filter("to_time_unit", "human_time, unit='ms', year=365, month=30", func(a *define.Args) (value.Value, error) {
		return toTimeUnit(a, a.String("unit"))
	})
}

// milliseconds is the length of a unit, or 0 if there is no such unit.
func milliseconds(a *define.Args, unit string) float64 {
	const day = 24 * 60 * 60 * 1000
	if unit != "s" && unit != "ms" {
		unit = strings.TrimRight(unit, "s")
	}
	switch unit {
	case "ms", "msec", "msecond", "millisecond":
		return 1
	case "s", "sec", "second":
		return 1000
	case "m", "min", "minute":
		return 60 * 1000
	case "h", "hour":
		return 60 * 60 * 1000
	case "d", "day":
		return day
	case "w", "week":
		return 7 * day
	case "mo", "month":
		days, _ := define.Float(a.Value("month"))
		return days * day
	case "y", "year":
		days, _ := define.Float(a.Value("year"))
		return days * day
	}
	return 0
}

func toTimeUnit(a *define.Args, unit string) (value.Value, error) {
	if milliseconds(a, unit) == 0 {
		return nil, errors.New("to_time_unit() can not convert to the following unit: " + unit)
	}
	total := 0.0
	for word := range strings.FieldsSeq(a.String("human_time")) {
		parts := define.Groups(`(-?\d+)(\w+)`, word)
		if parts == nil || milliseconds(a, parts[2]) == 0 {
			return nil, errors.New("to_time_unit() can not interpret following string: " + a.Text("human_time"))
		}
		count, _ := define.ToFloat(parts[1])
		total += count * milliseconds(a, parts[2])
	}
	return strconv.ParseFloat(strconv.FormatFloat(total/milliseconds(a, unit), 'f', 12, 64), 64)
}
