package redact

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/wasible/wasible/sdk/value"
)

// Censored stands in for the result of a no_log task.
const Censored = "the output has been hidden due to the fact that 'no_log: true' was specified for this result"

// complaint is the form in which programs report an error: their name, and a colon.
var complaint = regexp.MustCompile(`^[\w./-]+: `)

// AddUnlogged learns the result of a no_log task, or its arguments, which later tasks may be handed.
// Where the whole result turns up it is censored. Elsewhere its ordinary words, paths and host names stay.
func (s *Set) AddUnlogged(result *value.Dict) {
	s.AddNamed("", result)
	for key, v := range result.All() {
		switch key {
		case "cmd":
			s.addUnlogged(joinItems(v, " "), true)
		case "stderr": // a complaint in ordinary words is the same for later tasks
			eachText(v, func(text string) { s.addUnlogged(text, !complaint.MatchString(text)) })
		case "stdout", "content", "json", "ansible_facts":
			eachText(v, func(text string) { s.addUnlogged(text, true) })
		case "msg":
			if !result.Has("rc") { // a command's is the same for all
				eachText(v, func(text string) { s.addUnlogged(text, slices.ContainsFunc(wordsOf(text), isCompound)) })
			}
		case "stdout_lines", "stderr_lines", "invocation", "ansible_loop":
		default:
			eachText(v, func(text string) { s.addUnlogged(text, false) })
		}
	}
	if mark, ok := fingerprintOf(result); ok {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.insertResult(mark)
	}
}

// addUnlogged learns the odd words of a text, and the lines that hold them.
// What the task has read or printed may also be a passphrase or a code, so there any line counts that is more than a word or two.
func (s *Set) addUnlogged(text string, isPayload bool) {
	if len(text) < minLength || !utf8.ValidString(text) || s.kindOf(strings.TrimSpace(text)) != 0 {
		return
	}
	for at := range namedValues(text) {
		if word := text[at.start:at.end]; !strings.Contains(word, " ") { // here even a plain word is likely to be what its name says
			s.addPassword(word)
		}
	}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		words := wordsOf(line)
		isSecret := isPayload && (len(words) > 2 || digits.MatchString(line) || slices.ContainsFunc(words, isCompound) || hasOddSigns(line, words))
		for _, word := range words {
			if !isOrdinary(word) && !isCompound(word) && !s.isHost(word) {
				isSecret = true
				s.addUnlessVaulted(word)
			}
		}
		if isSecret && len(line) >= minLength {
			s.addUnlessVaulted(line)
		}
	}
}

func isCompound(word string) bool { return !isOrdinary(word) && compound.MatchString(word) }

// hasOddSigns finds a password such as "ab(1;x" that falls apart into words too short to tell.
func hasOddSigns(line string, words []string) bool {
	return len(words) > 1 && !strings.ContainsAny(line, " \t")
}

// addUnlessVaulted leaves a vaulted value what it is, though a no_log task has used it.
func (s *Set) addUnlessVaulted(text string) {
	if s.kindOf(text) == 0 {
		s.add(text, unlogged)
	}
}

// AddHosts notes the names of hosts, which stay readable though a no_log task prints them.
func (s *Set) AddHosts(names ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.hosts == nil {
		s.hosts = map[string]bool{}
	}
	for _, name := range names {
		s.hosts[name] = true
	}
}

func (s *Set) isHost(name string) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.hosts[name]
}

// fingerprint tells a result from others, whatever keys a loop or a retry adds to it.
type fingerprint [sha256.Size]byte

// payloadKeys hold what a task has read, printed or been told.
var payloadKeys = []string{"cmd", "stdout", "stderr", "content", "msg", "ansible_facts"}

func fingerprintOf(result *value.Dict) (mark fingerprint, ok bool) {
	if !slices.ContainsFunc(payloadKeys, func(key string) bool { return value.Truthy(result.At(key)) }) {
		return mark, false
	}
	sum := sha256.New()
	for _, key := range append([]string{"start"}, payloadKeys...) {
		eachText(result.At(key), func(text string) { fmt.Fprintf(sum, "%s %d %s", key, len(text), text) })
	}
	return fingerprint(sum.Sum(nil)), true
}

// insertResult needs s.mu held.
func (s *Set) insertResult(mark fingerprint) {
	if s.results == nil {
		s.results = map[fingerprint]bool{}
	}
	if !s.results[mark] {
		s.results[mark], s.learned = true, append(s.learned, secret{text: string(mark[:])})
	}
}

// isUnlogged reports whether d is the result of a no_log task.
func (s *Set) isUnlogged(d *value.Dict) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if len(s.results) == 0 {
		return false
	}
	mark, ok := fingerprintOf(d)
	return ok && s.results[mark]
}
