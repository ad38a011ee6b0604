package playbook

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/sdk/value"
)

// RawParams is the key under which the words that are not key=value are kept.
const RawParams = "_raw_params"

// commandOptions are the only key=value words that are taken out of a command line.
var commandOptions = []string{
	"creates", "removes", "chdir", "executable", "warn", "stdin", "stdin_add_newline", "strip_empty_ends",
}

// ParseKV reads `key=value key2="two words"` into a dict of plain strings.
// Spaces inside quotes and Jinja tags do not split.
func ParseKV(text string) (*value.Dict, error) { return parseKV(text, false) }

func parseKV(text string, isCommand bool) (*value.Dict, error) {
	words, err := splitWords(text)
	if err != nil {
		return nil, err
	}
	options := &value.Dict{}
	var raw strings.Builder
	for _, w := range words {
		key, val, isPair := cutPair(decodeEscapes(w.text))
		switch {
		case isPair && (!isCommand || slices.Contains(commandOptions, key)):
			options.Set(key, unquote(val))
			continue
		case !isPair:
			w.text = strings.ReplaceAll(w.text, `\=`, "=")
		}
		if raw.Len() > 0 && !strings.HasSuffix(raw.String(), "\n") {
			raw.WriteByte(' ')
		}
		raw.WriteString(w.text + w.trail)
	}
	if raw.Len() > 0 {
		options.Set(RawParams, raw.String())
	}
	return options, nil
}

// word keeps the white space after it, less one separating space, so that a
// script can be put together again as it was written.
type word struct{ text, trail string }

func splitWords(text string) ([]word, error) {
	var words []word
	for rest := text; rest != ""; {
		end, balanced := wordEnd(rest)
		if !balanced {
			return nil, fmt.Errorf("failed at splitting arguments, either an unbalanced jinja2 block or quotes: %s", text)
		}
		next := strings.TrimLeft(rest[end:], " \n")
		w := word{rest[:end], rest[end : len(rest)-len(next)]}
		if w.text == `\` { // joins two lines
			if len(words) > 0 {
				words[len(words)-1].trail += strings.TrimSuffix(strings.Replace(w.trail, "\n", "", 1), " ")
			}
		} else {
			if next != "" && !strings.HasSuffix(w.trail, "\n") {
				w.trail = strings.TrimSuffix(w.trail, " ")
			}
			words = append(words, w)
		}
		rest = next
	}
	return words, nil
}

// wordEnd finds the first space or newline outside quotes and Jinja tags. As in Ansible, the marks that open and close
// tags are counted apart from each other, so that "{{%" opens two.
func wordEnd(s string) (end int, balanced bool) {
	tags := [3][2]string{{"{{", "}}"}, {"{%", "%}"}, {"{#", "#}"}}
	var quote byte
	var open [len(tags)]int
	for start := 0; ; start = end + 1 {
		for end = start; end < len(s) && s[end] != ' ' && s[end] != '\n'; end++ {
			if c := s[end]; (c != '"' && c != '\'') || (end > 0 && s[end-1] == '\\') {
				continue
			}
			switch quote {
			case 0:
				quote = s[end]
			case s[end]:
				quote = 0
			}
		}
		for i, tag := range tags {
			open[i] = max(open[i]+strings.Count(s[start:end], tag[0])-strings.Count(s[start:end], tag[1]), 0)
		}
		balanced = quote == 0 && open == [len(tags)]int{}
		if balanced || end == len(s) {
			return end, balanced
		}
	}
}

func cutPair(s string) (key, val string, ok bool) {
	for i := 1; i < len(s); i++ {
		if s[i] == '=' && s[i-1] != '\\' {
			return strings.TrimSpace(s[:i]), strings.TrimSpace(s[i+1:]), true
		}
	}
	return "", "", false
}

func unquote(s string) string {
	if n := len(s); n > 1 && s[0] == s[n-1] && (s[0] == '"' || s[0] == '\'') && s[n-2] != '\\' {
		return s[1 : n-1]
	}
	return s
}

var escapeSequence = regexp.MustCompile(`\\(U[[:xdigit:]]{8}|u[[:xdigit:]]{4}|x[[:xdigit:]]{2}|[\\'"abfnrtv])`)

func decodeEscapes(s string) string {
	if !strings.Contains(s, `\`) {
		return s
	}
	return escapeSequence.ReplaceAllStringFunc(s, func(sequence string) string {
		r, _, _, err := strconv.UnquoteChar(sequence, sequence[1])
		if err != nil {
			return sequence
		}
		return string(r)
	})
}
