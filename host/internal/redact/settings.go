package redact

import (
	"iter"
	"regexp"
	"slices"
	"strings"
)

// urlLogin finds a URL's password, or the token that stands in place of a user.
var urlLogin = regexp.MustCompile(`^://(?:[^\s/:@"']*:([^\s/"]+)|([\w-]{20,}|[\w-]*\d[A-Za-z][\w-]{6,}))@`)

// urlPasswords gives the places of the passwords within the URLs of a text.
func urlPasswords(text string) (spans []span) {
	for from := 0; ; from++ {
		at := strings.Index(text[from:], "://")
		if at < 0 {
			return spans
		}
		from += at
		m := urlLogin.FindStringSubmatchIndex(text[from:min(from+longestLogin, len(text))])
		if m == nil {
			continue
		}
		start, end := from+max(m[2], m[4]), from+max(m[3], m[5])
		if end-start >= minNamedLength && !isReference(text[start:end]) {
			spans = append(spans, span{start, end, password})
		}
	}
}

const longestLogin, longestName = 512, 64

// isReference reports whether text says where a value comes from, as a template or a shell's variable does.
func isReference(text string) bool {
	return strings.HasPrefix(text, "{") || strings.HasPrefix(text, "%s") || shellVariable.MatchString(text)
}

var (
	shellVariable = regexp.MustCompile(`^\$(?:[({]|[A-Z_]+$|[a-z_]+$)`)
	afterEquals   = regexp.MustCompile(`^=[ \t]*(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"'{},=&][^\s"'{},&]*))`)
	afterColon    = regexp.MustCompile(`^:(?:[ \t]*"([^"\n]+)"|[ \t]*'([^'\n]+)'|[ \t]+([^\s"'{},](?:[^{},\n]*[^\s"'{},])?))`)
)

// namedValues gives the places of the values in name=value and name: value, where the name is secret.
func namedValues(text string) iter.Seq[span] {
	return func(yield func(span) bool) {
		for from := 0; ; from++ {
			at := strings.IndexAny(text[from:], "=:")
			if at < 0 {
				return
			}
			from += at
			name := nameAtEnd(text[max(from-longestName, 0):from])
			if !IsSecretName(name) || strings.HasSuffix(text[:from], "/"+name) { // as in "/etc/passwd: no such file"
				continue
			}
			pattern := afterEquals
			if text[from] == ':' {
				pattern = afterColon
			}
			m := pattern.FindStringSubmatchIndex(text[from:])
			if m == nil {
				continue
			}
			found := span{from + max(m[2], m[4], m[6]), from + max(m[3], m[5], m[7]), password}
			if written := text[found.start:found.end]; !isNamedSecret(name, written) || isReference(written) {
				continue
			}
			if !yield(found) {
				return
			}
			from = found.end - 1
		}
	}
}

// nameAtEnd returns the name with which text ends, less the quote and spaces after it.
func nameAtEnd(text string) string {
	text = strings.TrimRight(text, " \t\"'")
	start := len(text)
	for start > 0 && (isWordByte(text[start-1]) || text[start-1] == '-') {
		start--
	}
	return text[start:]
}

// Written masks what a line of source spells out under a secret name or in a URL. No Set may have met it yet.
func Written(line string) string {
	line = withMasks(line, urlPasswords(line))
	return withMasks(line, slices.Collect(namedValues(line)))
}

// assignments are the named values that follow an equals sign or stand in quotes, and so are no prose.
func assignments(text string) (spans []span) {
	for at := range namedValues(text) {
		if strings.IndexByte(`="'`, text[at.start-1]) >= 0 {
			spans = append(spans, at)
		}
	}
	return spans
}
