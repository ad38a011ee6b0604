package webclient

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/wasible/wasible/sdk/value"
)

// parse drops the white space around a URL, which a folded YAML scalar leaves.
func parse(address string) (*url.URL, error) {
	address = strings.TrimSpace(address)
	parsed, err := url.Parse(escapeLeftovers(address))
	switch {
	case err != nil:
		return nil, errors.New("malformed URL: " + Shown(address))
	case !slices.Contains([]string{"http", "https", "ftp", "file"}, parsed.Scheme):
		return nil, errors.New("unknown url type: " + value.Repr(Shown(address)))
	case strings.HasPrefix(parsed.Scheme, "http") && strings.Contains(afterUser(address), " "):
		return nil, errors.New("URL can't contain control characters. " + value.Repr(Shown(address)) + " (found at least ' ')")
	}
	return parsed, nil
}

func afterUser(address string) string { return address[strings.LastIndexByte(address, '@')+1:] }

// escapeLeftovers escapes what a request cannot hold. Otherwise net/url would refuse a lone %, leave a space
// in a query, and for one such character in a path encode all of it anew, which turns %2F into a slash.
func escapeLeftovers(address string) string {
	start := 0
	if scheme, rest, isAbsolute := strings.Cut(address, "//"); isAbsolute && !strings.ContainsAny(scheme, "/?#") {
		end := strings.IndexAny(rest+"/", "/?#")
		start = len(address) - len(rest) + end
	}
	escaped, inQuery := []byte(address[:start]), false
	for i := start; i < len(address); i++ {
		c := address[i]
		inQuery = inQuery || c == '?'
		lonePercent := c == '%' && (i+2 >= len(address) || strings.Trim(address[i+1:i+3], "0123456789abcdefABCDEF") != "")
		if c == ' ' || c > '~' || !inQuery && (lonePercent || strings.IndexByte("\"<>\\^`{|}", c) >= 0) {
			escaped = fmt.Appendf(escaped, "%%%02X", c)
		} else {
			escaped = append(escaped, c)
		}
	}
	return string(escaped)
}

// Shown is a URL for a message: without its user and password, even if it is malformed.
func Shown(address string) string {
	scheme, rest, _ := strings.Cut(address, "://")
	first, _, _ := strings.Cut(rest, "/")
	if parsed, err := url.Parse(address); err == nil && parsed.User == nil || !strings.ContainsAny(first, ":@") || !strings.Contains(rest, "@") {
		return address
	}
	if strings.Contains(first, "@") {
		return scheme + "://********@" + afterUser(first) + rest[len(first):]
	}
	return scheme + "://********@" + afterUser(rest)
}

// Resolve makes a reference absolute.
func Resolve(base, reference string) string {
	from, err := parse(base)
	if err != nil || strings.Contains(reference, "://") {
		return reference
	}
	to, err := from.Parse(reference)
	if err != nil {
		return reference
	}
	return to.String()
}

// FileName is the last part of a URL's path, as it is written there.
func FileName(address string) string {
	path, _, _ := strings.Cut(strings.TrimSpace(address), "#")
	path, _, _ = strings.Cut(path, "?")
	if _, rest, isURL := strings.Cut(path, "://"); isURL {
		_, path, _ = strings.Cut(rest, "/")
	}
	return path[strings.LastIndexByte(path, '/')+1:]
}

// LocalFile returns the path that a file: URL names, or "".
func LocalFile(address string) string {
	if parsed, err := parse(address); err == nil && parsed.Scheme == "file" {
		return parsed.Path
	}
	return ""
}
