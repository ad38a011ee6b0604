package redact

import (
	"html"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/wasible/wasible/internal/pyjson"
	"github.com/wasible/wasible/sdk/value"
)

var templateTag = regexp.MustCompile(`\{\{.*?\}\}|\{%.*?%\}`)

// fewWords is what stands around the tags of a template without being a secret, such as "https://".
var fewWords = regexp.MustCompile(`^\W*(?:[A-Za-z][a-z]{0,14}(?:[\W_]+|$)){0,2}$`)

// forms are the ways in which a line can turn up: as it is, rendered, or escaped.
func forms(line string, isWhole bool) []string {
	all := []string{line}
	if strings.Contains(line, "{") {
		all = append(all, slices.DeleteFunc(templateTag.Split(line, -1), fewWords.MatchString)...)
	}
	if strings.ContainsFunc(line, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\'' || r == '\\' }) {
		ascii, _ := pyjson.Dumps(line, pyjson.Options{}) // a string always has a form
		unicode, _ := pyjson.Dumps(line, pyjson.Options{Unicode: true})
		for _, quoted := range []string{ascii, unicode, value.Repr(line)} {
			if len(quoted) > 2 {
				all = append(all, quoted[1:len(quoted)-1])
			}
		}
	}
	if strings.Contains(line, "'") { // as YAML and a shell quote it
		all = append(all, strings.ReplaceAll(line, "'", "''"), strings.ReplaceAll(line, "'", `'"'"'`))
	}
	if isWhole { // the lines of a file are not expected in a URL or in markup
		inURL := url.QueryEscape(line)
		all = append(all, inURL, strings.ReplaceAll(inURL, "+", "%20"), html.EscapeString(line))
	}
	return all
}
