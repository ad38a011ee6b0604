package ip

import (
	"bytes"
	"errors"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/plugins/filters/internal/define"
	"github.com/wasible/wasible/sdk/value"
)

func registerHardware() {
	define.Filter("hwaddr", "value, query='', alias='hwaddr'", func(a *define.Args) (value.Value, error) { return hwaddr(a, a.Text("alias")) })
	define.Filter("macaddr", "value, query=''", func(a *define.Args) (value.Value, error) { return hwaddr(a, "macaddr") })
	define.Filter("slaac", "value, query=''", slaac)
}

const macBits = 48

// parseMAC reads 48 bits in 6, 3 or 2 groups, in 11 or 12 bare digits, or as a decimal number.
func parseMAC(text string) (uint64, bool) {
	const h = `[\da-fA-F]`
	if define.Groups(`(?:`+h+`{1,2}([:-])(?:`+h+`{1,2}\1){4}`+h+`{1,2}|`+h+`{1,4}([:.-])`+h+`{1,4}\2`+h+`{1,4}|`+
		h+`{5,6}[:-]`+h+`{5,6}|`+h+`{11,12})\Z`, text) == nil {
		n, err := strconv.ParseUint(text, 10, macBits)
		return n, err == nil
	}
	groups := strings.FieldsFunc(text, func(r rune) bool { return r == ':' || r == '-' || r == '.' })
	var mac uint64
	for _, group := range groups {
		n, _ := strconv.ParseUint(group, 16, macBits) // the pattern has checked it
		mac = mac<<(macBits/len(groups)) | n
	}
	return mac, true
}

func formatMAC(mac uint64, groupSize int, separator string, padded bool) string {
	var groups []string
	for group := range slices.Chunk([]byte(strconv.FormatUint(1<<macBits|mac, 16)[1:]), groupSize) {
		if !padded {
			group = bytes.TrimPrefix(group, []byte("0"))
		}
		groups = append(groups, string(group))
	}
	return strings.Join(groups, separator)
}

func hwaddr(a *define.Args, alias string) (value.Value, error) {
	mac, ok := parseMAC(a.Text("value"))
	switch query := queryOf(a); {
	case query == "":
		return onlyIf(ok, a.Value("value")), nil
	case query == "bool":
		return onlyIf(ok, true), nil
	case !ok:
		return nil, errors.New(alias + ": not a hardware address: " + a.Text("value"))
	}
	switch queryOf(a) {
	case "int":
		return int64(mac), nil
	case "bare":
		return strings.ToUpper(formatMAC(mac, 2, "", true)), nil
	case "eui48", "win":
		return strings.ToUpper(formatMAC(mac, 2, "-", true)), nil
	case "linux":
		return formatMAC(mac, 2, ":", true), nil
	case "unix":
		return formatMAC(mac, 2, ":", false), nil
	case "cisco":
		return formatMAC(mac, 4, ".", true), nil
	case "pgsql", "postgresql", "psql":
		return formatMAC(mac, 6, ":", true), nil
	}
	return nil, errors.New(alias + ": unknown filter type: " + queryOf(a))
}

func slaac(a *define.Args) (value.Value, error) {
	s, ok := parseSubject(a.Value("value"), 0)
	mac, isMAC := parseMAC(queryOf(a))
	if !ok || s.bits != v6Bits || !isMAC {
		return false, nil
	}
	const universalBit = 1 << 57
	identifier := (mac>>24<<40 | 0xfffe<<24 | mac&0xffffff) ^ universalBit
	ip := new(big.Int).Add(s.first().ip, new(big.Int).SetUint64(identifier))
	if ip.BitLen() > v6Bits {
		return nil, errors.New("result outside valid IP address boundary!")
	}
	return s.at(ip).address(), nil
}
