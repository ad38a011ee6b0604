package jinja

import (
	"fmt"
	"html"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/wasible/wasible/internal/jinja/py"
	"github.com/wasible/wasible/internal/pyjson"
	"github.com/wasible/wasible/sdk/value"
)

var (
	commentPattern = regexp.MustCompile(`(?s)<!--.*?-->`)
	tagPattern     = regexp.MustCompile(`(?s)<.*?>`)
)

func stripTags(a *py.Args) (value.Value, error) {
	s := tagPattern.ReplaceAllString(commentPattern.ReplaceAllString(a.Str(0), ""), "")
	return html.UnescapeString(strings.Join(strings.FieldsFunc(s, py.IsSpace), " ")), nil
}

var jsonForHTML = strings.NewReplacer("<", `\u003c`, ">", `\u003e`, "&", `\u0026`, "'", `\u0027`)

func toJSON(a *py.Args) (value.Value, error) {
	options := pyjson.Options{SortKeys: true, Multiline: a.Values[1] != nil, Default: func(v value.Value) (value.Value, error) {
		return nil, py.TypeErrorf("Object of type %s is not JSON serializable", value.TypeName(v))
	}}
	var isText bool
	var err error
	options.Indent, isText = value.AsString(a.Values[1])
	if options.Multiline && !isText {
		options.Indent, err = py.Repeat(" ", a.Int(1))
		a.Fail(err)
	}
	v, err := py.ExportDefined(a.Values[0])
	if err != nil {
		return nil, err
	}
	s, err := pyjson.Dumps(v, options)
	return markup(jsonForHTML.Replace(s)), err
}

var pathFromQuery = strings.NewReplacer("+", "%20", "%2F", "/")

func urlEncode(a *py.Args) (value.Value, error) {
	quote := func(v value.Value) string {
		s, err := toText(v)
		a.Fail(err)
		return url.QueryEscape(s)
	}
	v := a.Values[0]
	if _, isText := value.AsString(v); isText || !py.Iterable(v) {
		return pathFromQuery.Replace(quote(v)), nil
	}
	read := py.Items
	if py.IsMapping(v) {
		read = py.Pairs
	}
	pairs, err := read(v)
	var fields []string
	for _, item := range pairs {
		pair, err := unpacked(item, 2)
		if err != nil {
			return nil, err
		}
		fields = append(fields, quote(pair[0])+"="+quote(pair[1]))
	}
	return strings.Join(fields, "&"), err
}

// escaped is v as HTML, with any error left in a.
func escaped(a *py.Args, v value.Value) string {
	text, err := py.Escape(v)
	a.Fail(err)
	return text.S
}

func xmlAttributes(a *py.Args) (value.Value, error) {
	d, err := py.AsDict(a.Values[0])
	var fields []string
	for key, v := range d.All() {
		if v == nil || !isDefined(v) {
			continue
		}
		if name, ok := key.(string); !ok || strings.ContainsAny(name, " \t\n\r\f\v/>=") {
			return nil, fmt.Errorf("Invalid character in attribute name: %s", value.Repr(key))
		}
		fields = append(fields, escaped(a, key)+`="`+escaped(a, v)+`"`)
	}
	if fields != nil && a.Bool(1) {
		fields[0] = " " + fields[0]
	}
	return strings.Join(fields, " "), err
}

const (
	label = `[\pL\pN_%-]`
	// A web address has a scheme or www, or else one of the oldest top-level domains.
	namedHost   = `(?:https?://|www\.)(?:` + label + `+\.)*(?:[a-z]{2,63}|xn--[\w%]{2,59})`
	classicHost = `(?:` + label + `{2,63}\.)+(?:com|net|int|edu|gov|org|info|mil)`
	numericHost = `https?://(?:\d{1,3}(?:\.\d{1,3}){3}|\[(?:[\da-f]{0,4}:){2}(?:[\da-f]{0,4}:?){1,6}\])`
)

// The patterns are compiled on first use, as they are large and seldom needed.
var (
	webAddress = lazyPattern(`(?i)^(?:` + namedHost + `|` + classicHost + `|` + numericHost + `)(?::\d{1,5})?(?:[/?#]\S*)?$`)
	email      = lazyPattern(`^\S+@\w[\w.-]*\.\w+$`)
	wordParts  = lazyPattern(`^((?:[(<]|&lt;)*)(.*?)((?:[)>.,]|&gt;)*)$`)
)

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

func urlize(a *py.Args) (value.Value, error) {
	rel := []string{"noopener"}
	if a.Bool(2) {
		rel = append(rel, "nofollow")
	}
	if a.Bool(4) {
		rel = append(rel, strings.Fields(a.String(4))...)
	}
	slices.Sort(rel)
	attributes := ` rel="` + escaped(a, strings.Join(slices.Compact(rel), " ")) + `"`
	if a.Bool(3) {
		attributes += ` target="` + escaped(a, a.Values[3]) + `"`
	}
	return py.MapWords(escaped(a, a.Values[0]), func(c rune) bool { return !py.IsSpace(c) }, func(word string) string {
		m := wordParts().FindStringSubmatch(word)
		middle, tail := m[2], m[3]
		for _, pair := range [][2]string{{"(", ")"}, {"&lt;", "&gt;"}} {
			// A bracket that the address opens belongs to it.
			for strings.Count(middle, pair[0]) > strings.Count(middle, pair[1]) && strings.Contains(tail, pair[1]) {
				end := strings.Index(tail, pair[1]) + len(pair[1])
				middle, tail = middle+tail[:end], tail[end:]
			}
		}
		return m[1] + link(a, middle, attributes) + tail
	}), nil
}

func link(a *py.Args, word, attributes string) string {
	anchor := func(target, attributes, text string) string {
		return `<a href="` + target + `"` + attributes + `>` + text + `</a>`
	}
	if webAddress().MatchString(word) {
		text := word
		if a.Values[1] != nil && py.Offset(word, a.Int(1)) < len(word) {
			text = word[:py.Offset(word, a.Int(1))] + "..."
		}
		if !strings.HasPrefix(word, "https://") && !strings.HasPrefix(word, "http://") {
			word = "https://" + word
		}
		return anchor(word, attributes, text)
	}
	address, explicit := strings.CutPrefix(word, "mailto:")
	plausible := !strings.Contains(word, ":") && !strings.HasPrefix(word, "www.") && !strings.HasPrefix(word, "@")
	if (explicit || plausible) && email().MatchString(address) {
		return anchor("mailto:"+address, "", address)
	}
	if a.Values[5] != nil {
		for _, scheme := range a.Items(5) {
			if prefix := value.Str(scheme); word != prefix && strings.HasPrefix(word, prefix) {
				return anchor(word, attributes, word)
			}
		}
	}
	return word
}
