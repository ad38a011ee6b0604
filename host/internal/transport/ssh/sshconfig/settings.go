package sshconfig

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// settings are the words given so far, by keyword in lower case.
type settings map[string][]string

// forwardedSocket is where the path that ForwardAgent may give is kept.
const forwardedSocket = "forwardagent socket"

type unsupportedError string

func (e unsupportedError) Error() string { return "the SSH option " + string(e) + " is not supported" }

// checkKnown holds for every line, whichever host it is for: a misspelt keyword may be one that decides trust.
func (h *reading) checkKnown(l line) error {
	if _, known := keywords[l.key]; known || MatchHosts(h.get("ignoreunknown"), l.key) {
		return nil
	}
	return fmt.Errorf("there is no SSH option %s", l.keyword)
}

// set applies a line. For most keywords the first value wins.
func (h *reading) set(l line) error {
	support := keywords[l.key].support
	switch {
	case support == 0 || support == idle || len(l.words) == 0:
	case l.key == "refuseconnection":
		return fmt.Errorf("RefuseConnection: %s", l.words[0])
	case l.key == "identityfile" || l.key == "certificatefile":
		h.add(l.key, l.words[0])
	case l.key == "sendenv":
		h.sendEnv(l.words)
	case l.key == "forwardagent" && plainFlag(l.words[0]) != "yes" && plainFlag(l.words[0]) != "no":
		// A socket counts even after an earlier "yes".
		h.add(l.key, "yes")
		h.add(forwardedSocket, l.words[0])
	case h.has(l.key):
	case l.key == "proxyjump" && h.has("proxycommand"):
	case l.key == "proxycommand" && h.unlessNone("proxyjump") != "":
	default:
		h.settings[l.key] = l.words
		return h.checkSupported(l, support)
	}
	return nil
}

func (h *reading) checkSupported(l line, support support) error {
	word := plainFlag(l.words[0])
	if word == "host-bound" && l.key == "pubkeyauthentication" {
		support = lacking
	}
	off := word == "no" || word == "default" || word == "internal" || isNone(word) && l.key != "sessiontype"
	if support == obeyed || off || support != refused && MatchHosts(h.get("ignoreunknown"), l.key) {
		return nil
	}
	err := unsupportedError(l.keyword)
	if inFile := l.number > 0; support == advised || support == lacking && inFile {
		h.resolver.warn(fmt.Sprintf("%v, and is left out", err))
		return nil
	}
	return err
}

func (s settings) sendEnv(patterns []string) {
	for _, pattern := range patterns {
		if removed, isRemoval := strings.CutPrefix(pattern, "-"); isRemoval {
			s["sendenv"] = slices.DeleteFunc(s["sendenv"], func(sent string) bool { return Match(removed, sent) })
		} else {
			s.add("sendenv", pattern)
		}
	}
}

func (s settings) add(key, word string) {
	if !slices.Contains(s[key], word) {
		s[key] = append(s[key], word)
	}
}

func (s settings) has(key string) bool { return len(s[key]) > 0 }

func (s settings) get(key string) string {
	if !s.has(key) {
		return ""
	}
	return s[key][0]
}

func (s settings) unlessNone(key string) string {
	if isNone(s.get(key)) {
		return ""
	}
	return s.get(key)
}

// list returns a setting's words without "none", or else the defaults.
func (s settings) list(key string, defaults ...string) []string {
	if !s.has(key) {
		return defaults
	}
	return slices.DeleteFunc(slices.Clone(s[key]), isNone)
}

func (s settings) on(key string, fallback bool) bool {
	if !s.has(key) {
		return fallback
	}
	return s.get(key) != "no"
}

func (s settings) number(key string, fallback int) int {
	if n, err := strconv.Atoi(s.get(key)); err == nil {
		return n
	}
	return fallback
}

func (s settings) duration(key string, fallback time.Duration) time.Duration {
	if d, err := time.ParseDuration(s.get(key)); err == nil {
		return d
	}
	return fallback
}
