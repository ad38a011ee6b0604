// Package netrc reads .netrc files.
package netrc

import (
	"strings"
	"unicode"
)

type account struct{ user, password string }

// Login returns the account for a host, or the default one. One without both a user and a password is none.
func Login(text, host string) (user, password string) {
	s := scanner{strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")}
	var named, fallback *account
	current := new(account)
	for s.rest != "" {
		switch key := s.word(); key {
		case "machine":
			current = new(account)
			if strings.EqualFold(s.word(), host) {
				named = current
			}
		case "default":
			current = new(account)
			fallback = current
		case "login", "user":
			current.user = s.word()
		case "password":
			current.password = s.word()
		case "account":
			s.word()
		case "macdef":
			_, s.rest, _ = strings.Cut(s.rest, "\n\n")
		default:
			if strings.HasPrefix(key, "#") {
				_, s.rest, _ = strings.Cut(s.rest, "\n")
			}
		}
	}
	if named == nil {
		named = fallback
	}
	if named == nil || named.user == "" || named.password == "" {
		return "", ""
	}
	return named.user, named.password
}

type scanner struct{ rest string }

// word knows double quotes and backslashes. A single quote or a # may be part of a password.
func (s *scanner) word() string {
	text, quoted := strings.CutPrefix(strings.TrimLeftFunc(s.rest, unicode.IsSpace), `"`)
	var word []byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text):
			i++
		case quoted && c == '"':
			s.rest = text[i+1:]
			return string(word)
		case !quoted && strings.IndexByte(" \t\r\n", c) >= 0:
			s.rest = text[i:]
			return string(word)
		}
		word = append(word, text[i])
	}
	s.rest = ""
	return string(word)
}
