package filters

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/wasible/wasible/plugins/filters/internal/define"
	"github.com/wasible/wasible/sdk/value"
)

func registerURLs() {
	define.Filter("urldecode", "string", urldecode)
	define.Filter("urlsplit", "value, query='', alias='urlsplit'", urlsplit)
	define.Test("uri", "value, schemes=None", func(a *define.Args) (value.Value, error) {
		_, ok := parseURI(a.Value("value"), a.Value("schemes"))
		return ok, nil
	})
	define.Test("url", "value, schemes=None", func(a *define.Args) (value.Value, error) {
		u, ok := parseURI(a.Value("value"), a.Value("schemes"))
		return ok && (u.netloc != "" || u.scheme == "file"), nil
	})
	define.Test("urn", "value", func(a *define.Args) (value.Value, error) {
		_, ok := parseURI(a.Value("value"), value.Tuple{"urn"})
		return ok, nil
	})
}

func urldecode(a *define.Args) (value.Value, error) {
	text := strings.ReplaceAll(a.String("string"), "+", " ")
	var out []byte
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '%' && i+3 <= len(text) {
			if code, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
				c, i = byte(code), i+2
			}
		}
		out = append(out, c)
	}
	return replaceInvalid(out), nil
}

// replaceInvalid puts one U+FFFD for each stray byte or cut-off character, as Python does.
func replaceInvalid(data []byte) string {
	var text []rune
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		for size < len(data) && !utf8.FullRune(data[:size+1]) {
			size++
		}
		text, data = append(text, r), data[size:]
	}
	return string(text)
}

type url struct{ scheme, netloc, path, query, fragment string }

// parseURL is Python's urlsplit, which accepts nearly anything.
func parseURL(text string) (url, error) {
	text = strings.NewReplacer("\t", "", "\r", "", "\n", "").Replace(strings.TrimLeftFunc(text, func(r rune) bool { return r <= ' ' }))
	parts := define.Groups(`(?:([A-Za-z][A-Za-z\d+.-]*):)?(?://([^/?#]*))?([^?#]*)\??([^#]*)#?(.*)`, text)
	u := url{strings.ToLower(parts[1]), parts[2], parts[3], parts[4], parts[5]}
	if strings.ContainsAny(u.netloc, "[]") && define.Groups(`(.*@)?\[([\da-fA-F.]*:[\da-fA-F:.]*(%[^\]]+)?|v[\da-fA-F]+\..+)\](:.*)?$`, u.netloc) == nil {
		return u, errors.New("Invalid IPv6 URL")
	}
	return u, nil
}

func parseURI(v, schemes value.Value) (url, bool) {
	text, isText := v.(string)
	u, err := parseURL(text)
	if err != nil || (!isText && value.Truthy(v)) {
		return u, false
	}
	if listed, ok := schemes.(string); ok && listed != "" {
		return u, strings.Contains(listed, u.scheme)
	}
	allowed, _ := define.Items(schemes)
	return u, !value.Truthy(schemes) || slices.ContainsFunc(allowed, func(scheme value.Value) bool { return scheme == u.scheme })
}

func urlsplit(a *define.Args) (value.Value, error) {
	u, err := parseURL(a.String("value"))
	if err != nil {
		return nil, err
	}
	parts := value.NewDict("fragment", u.fragment, "hostname", nil, "netloc", u.netloc, "password", nil,
		"path", u.path, "port", nil, "query", u.query, "scheme", u.scheme, "username", nil)
	if err := splitNetloc(u.netloc, parts); err != nil || !a.Bool("query") {
		return parts, err
	}
	part, known := parts.Get(a.Value("query"))
	if !known {
		return nil, errors.New(a.Text("alias") + ": unknown URL component: " + a.Text("query"))
	}
	return part, nil
}

func splitNetloc(netloc string, parts *value.Dict) error {
	if at := strings.LastIndexByte(netloc, '@'); at >= 0 {
		user, password, hasPassword := strings.Cut(netloc[:at], ":")
		parts.Set("username", user)
		if hasPassword {
			parts.Set("password", password)
		}
		netloc = netloc[at+1:]
	}
	host, port, _ := strings.Cut(netloc, ":")
	if bracketed, ok := strings.CutPrefix(netloc, "["); ok {
		host, port, _ = strings.Cut(bracketed, "]")
		port = strings.TrimPrefix(port, ":")
	}
	if name, _, _ := strings.Cut(host, "%"); host != "" {
		parts.Set("hostname", strings.ToLower(name)+host[len(name):])
	}
	if port == "" {
		return nil
	}
	number, err := strconv.ParseUint(port, 10, 16)
	if errors.Is(err, strconv.ErrRange) {
		return errors.New("Port out of range 0-65535")
	} else if err != nil {
		return errors.New("Port could not be cast to integer value as " + value.Repr(port))
	}
	parts.Set("port", int64(number))
	return nil
}
