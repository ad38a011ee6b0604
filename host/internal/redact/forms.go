package redact

import (
	"html"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/wasible/wasible/internal/pyjson"
	"github.com/wasible/wasible/sdk/value"
)

// maxPassword is the size in bytes above which a line is not expected inside a URL or in markup.
const maxPassword = 256

var templateTag = regexp.MustCompile(`\{\{.*?\}\}|\{%.*?%\}`)

// forms are the ways in which a line can turn up: as it is, rendered, or escaped.
func forms(line string) []string {
	all := []string{line}
	if strings.Contains(line, "{") {
		all = append(all, templateTag.Split(line, -1)...)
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
	if inURL := url.QueryEscape(line); inURL != line && len(line) <= maxPassword {
		all = append(all, inURL, strings.ReplaceAll(inURL, "+", "%20"), html.EscapeString(line))
	}
	return all
}

// Derive learns what a filter, a method or a slice has made of text that holds a secret.
func (s *Set) Derive(input, output value.Value) {
	if !s.inUse.Load() {
		return
	}
	text, ok := asText(input)
	if !ok {
		s.deriveFolded(input, output)
		return
	}
	hide := sync.OnceValues(func() (string, int) {
		if masked := s.Text(text); masked != text {
			return masked, strings.Count(masked, Mask)
		}
		return text, 0
	})
	from := 0 // pieces mostly come in order
	eachText(output, func(made string) {
		if len(made) < minLength || made == text {
			return
		}
		masked, secrets := hide()
		if secrets == 0 {
			return
		}
		// Nothing is new if it is a piece of the rest, or if the secrets are still there to be masked.
		shown := s.Text(made)
		if at := strings.Index(masked[from:], shown); at >= 0 {
			from += at
		} else if strings.Count(shown, Mask) < secrets && !strings.Contains(masked, shown) {
			s.add(made, likely)
		}
	})
}

// deriveFolded learns the secrets within a list or dict that a YAML writer has broken at their spaces.
func (s *Set) deriveFolded(input, output value.Value) {
	document, _ := asText(output)
	if !strings.Contains(document, "\n ") {
		return
	}
	eachText(input, func(text string) {
		spans, _ := s.find(text)
		for _, at := range spans {
			for line := range strings.Lines(text[at.start:at.end]) {
				if line = strings.TrimSpace(line); !strings.Contains(line, " ") || strings.Contains(document, line) {
					continue
				}
				if folded, err := regexp.Compile(foldable.Replace(regexp.QuoteMeta(line))); err == nil {
					s.AddValue(value.Strings(folded.FindAllString(document, -1)))
				}
			}
		}
	})
}

var foldable = strings.NewReplacer(" ", `(?: |\n +)`, "'", "''?")
