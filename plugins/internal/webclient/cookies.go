package webclient

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wasible/wasible/internal/origin"
	"github.com/wasible/wasible/sdk/protocol"
)

// Cookie is one that a server has set, and not deleted, during one task's redirects.
type Cookie struct {
	Name, Value string

	origin, path    string
	secure, expired bool
}

// jar follows RFC 6265, except that a cookie goes back only to the origin that set it.
type jar []Cookie

func (j *jar) keep(from *url.URL, headers []protocol.Header) {
	for _, header := range headers {
		if !strings.EqualFold(header.Name, "Set-Cookie") {
			continue
		}
		set, valid := parseCookie(header.Value, from)
		old := slices.IndexFunc(*j, func(c Cookie) bool { return c.origin == set.origin && c.path == set.path && c.Name == set.Name })
		switch {
		case !valid:
		case old >= 0 && set.expired:
			*j = slices.Delete(*j, old, old+1)
		case old >= 0:
			(*j)[old] = set
		case !set.expired:
			j.add(set)
		}
	}
}

// add keeps the cookies of one path together, which is the order that uri returns them in.
func (j *jar) add(set Cookie) {
	place := len(*j)
	for i, c := range *j {
		if c.origin == set.origin && c.path == set.path {
			place = i + 1
		}
	}
	*j = slices.Insert(*j, place, set)
}

func parseCookie(text string, from *url.URL) (c Cookie, valid bool) {
	pair, rest, _ := strings.Cut(text, ";")
	name, content, _ := strings.Cut(pair, "=")
	attributes := map[string]string{}
	for attribute := range strings.SplitSeq(rest, ";") {
		key, setting, _ := strings.Cut(attribute, "=")
		attributes[strings.ToLower(strings.TrimSpace(key))] = strings.Trim(setting, ` "`)
	}
	c = Cookie{Name: strings.TrimSpace(name), Value: strings.TrimSpace(content), origin: origin.Of(from), path: attributes["path"]}
	if !strings.HasPrefix(c.path, "/") {
		c.path = cmp.Or(from.EscapedPath()[:max(strings.LastIndexByte(from.EscapedPath(), '/'), 0)], "/")
	}
	_, c.secure = attributes["secure"]
	if age, err := strconv.Atoi(attributes["max-age"]); err == nil {
		c.expired = age <= 0
	} else {
		c.expired = isPast(attributes["expires"])
	}
	domain := "." + strings.TrimPrefix(attributes["domain"], ".")
	return c, c.Name != "" && (domain == "." || strings.HasSuffix(strings.ToLower("."+from.Hostname()), strings.ToLower(domain)))
}

// isPast reads the forms of date that servers give cookies.
func isPast(date string) bool {
	_, date, _ = strings.Cut(strings.ReplaceAll(date, "-", " "), " ") // without the weekday
	words := strings.Fields(date)
	date = strings.Join(words[:min(len(words), 4)], " ")
	for _, layout := range []string{"2 Jan 2006 15:04:05", "2 Jan 06 15:04:05", "Jan 2 15:04:05 2006"} {
		if when, err := time.Parse(layout, date); err == nil {
			return !when.After(time.Now())
		}
	}
	return false
}

// header lists the cookies for a URL, those with longer paths first.
func (j *jar) header(to *url.URL) string {
	path := cmp.Or(to.EscapedPath(), "/")
	due := slices.DeleteFunc(slices.Clone(*j), func(c Cookie) bool {
		onPath := path == c.path || strings.HasPrefix(path, strings.TrimSuffix(c.path, "/")+"/")
		return c.origin != origin.Of(to) || !onPath || c.secure && to.Scheme != "https"
	})
	slices.SortStableFunc(due, func(a, b Cookie) int { return len(b.path) - len(a.path) })
	return JoinCookies(due)
}

// JoinCookies gives cookies the form of a Cookie header.
func JoinCookies(cookies []Cookie) string {
	pairs := make([]string, len(cookies))
	for i, c := range cookies {
		pairs[i] = c.Name + "=" + c.Value
	}
	return strings.Join(pairs, "; ")
}
