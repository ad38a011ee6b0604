package inventory

import (
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
)

const (
	nameRange = `\[(?:[a-zA-Z]:[a-zA-Z]|[0-9]+:[0-9]+)(?::[0-9]+)?\]`
	nameLabel = `(?:(?:[\pL\pN_]|` + nameRange + `)(?:[\pL\pN_-]|` + nameRange + `)*)?(?:[\pL\pN]|` + nameRange + `)`
)

var (
	withPort = regexp.MustCompile(`^(?:\[(.+)\]|((?:[^:\[\]]|\[[^\]]*\])*)):([0-9]+)$`)
	hostName = regexp.MustCompile(`^` + nameLabel + `(?:\.` + nameLabel + `)*$`)
	hexRange = regexp.MustCompile(`\[[0-9a-fA-F]+:[0-9a-fA-F]+(?::[0-9]+)?\]`)

	errRangeKind    = errors.New("host range must go from a number to a number or from a letter to a letter")
	errTooManyHosts = fmt.Errorf("an inventory can hold at most %d hosts", maxHosts)
)

// parseAddress splits the port off a host name, an IPv4 address or a bracketed IPv6 address.
func parseAddress(text string, allowRanges bool) (address string, port int, ok bool) {
	address = text
	if m := withPort.FindStringSubmatch(text); m != nil {
		address = m[1] + m[2]
		port, _ = strconv.Atoi(m[3])
	}
	if ok = hostName.MatchString(address); !ok {
		ip, err := netip.ParseAddr(hexRange.ReplaceAllString(address, "0"))
		ok = err == nil && ip.Zone() == ""
	}
	if !ok || !allowRanges && strings.Contains(address, "[") {
		return text, 0, false
	}
	return address, port, true
}

// expandHosts turns web[01:03]:2222 into names and a port. What is not an
// address is taken as it stands, apart from its ranges.
func expandHosts(pattern string) (names []string, port int, err error) {
	if !strings.ContainsAny(pattern, "[:") {
		return []string{pattern}, 0, nil
	}
	rest, port, _ := parseAddress(pattern, true)
	names = []string{""}
	for rest != "" {
		head, bounds, isRange := strings.Cut(rest, "[")
		items := []string{""}
		rest = ""
		if isRange {
			bounds, rest, isRange = strings.Cut(bounds, "]")
			if !isRange {
				return nil, 0, errors.New("host range lacks its closing bracket")
			}
			if items, err = expandRange(bounds); err != nil {
				return nil, 0, err
			}
		}
		if len(names)*len(items) > maxHosts {
			return nil, 0, errTooManyHosts
		}
		longer := make([]string, 0, len(names)*len(items))
		for _, name := range names {
			for _, item := range items {
				longer = append(longer, name+head+item)
			}
		}
		names = longer
	}
	return names, port, nil
}

const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

func expandRange(text string) ([]string, error) {
	bounds := append(strings.Split(text, ":"), "1")
	if len(bounds) != 3 && len(bounds) != 4 {
		return nil, errors.New("host range must be begin:end or begin:end:step")
	}
	begin, end, width := bounds[0], bounds[1], 0
	step, err := strconv.ParseInt(bounds[2], 10, 32)
	switch {
	case err != nil || step < 1:
		return nil, errors.New("host range must have a step of 1 or more")
	case end == "":
		return nil, errors.New("host range must specify end value")
	case begin == "":
		begin = "0"
	case begin[0] == '0' && len(begin) > 1:
		width = len(begin)
		if width != len(end) {
			return nil, errors.New("host range must specify equal-length begin and end formats")
		}
	}
	var items []string
	if first, last := strings.Index(letters, begin), strings.Index(letters, end); first >= 0 && last >= 0 {
		if first > last {
			return nil, errors.New("host range must have begin <= end")
		}
		for i := int64(first); i <= int64(last); i += step {
			items = append(items, letters[i:i+1])
		}
		return items, nil
	}
	first, firstErr := strconv.ParseInt(begin, 10, 60)
	last, lastErr := strconv.ParseInt(end, 10, 60)
	if firstErr != nil || lastErr != nil {
		return nil, fmt.Errorf("%w, unlike [%s]", errRangeKind, text)
	}
	if (last-first)/step >= maxHosts {
		return nil, errTooManyHosts
	}
	for i := first; i <= last; i += step {
		items = append(items, fmt.Sprintf("%0*d", width, i))
	}
	return items, nil
}
