package certs

import (
	"fmt"
	"regexp"
	"strconv"
	"time"
)

const stampLayout = "20060102150405Z"

var (
	// An offset's groups are its sign, and then its counts of the units. Nine digits of each cannot overflow.
	offset      = regexp.MustCompile(`(?i)^([+-])(?:(\d{1,9})w)?(?:(\d{1,9})d)?(?:(\d{1,9})h)?(?:(\d{1,9})m)?(?:(\d{1,12})s?)?$`)
	unitSeconds = []int64{7 * 24 * 3600, 24 * 3600, 3600, 60, 1}
)

// Stamp writes a time as in 20300131120000Z.
func Stamp(at time.Time) string { return at.UTC().Format(stampLayout) }

// ParseTime reads a stamp, or an offset from now such as +32w1d. option names it in an error.
func ParseTime(option, text string, now time.Time) (time.Time, error) {
	if groups := offset.FindStringSubmatch(text); groups != nil && len(text) > 1 {
		at := now.Unix()
		for i, unit := range unitSeconds {
			count, _ := strconv.ParseInt(groups[1]+groups[2+i], 10, 64) // 0 for a unit that is left out
			at += count * unit
		}
		return time.Unix(at, 0), nil
	}
	for _, layout := range []string{"20060102150405Z0700", "200601021504Z0700"} {
		if at, err := time.Parse(layout, text); err == nil {
			return at, nil
		}
	}
	return time.Time{}, fmt.Errorf("The time spec %q for %s is invalid", text, option)
}
