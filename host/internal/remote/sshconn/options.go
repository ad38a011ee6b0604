package sshconn

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wasible/wasible/internal/shlex"
)

// options are OpenSSH's client settings, by lower-case keyword. The first value given wins.
type options map[string][]string

var (
	implemented = strings.Fields(`addressfamily batchmode bindaddress certificatefile ciphers connectionattempts
		connecttimeout forwardagent globalknownhostsfile hashknownhosts hostkeyalgorithms hostkeyalias hostname
		identitiesonly identityagent identityfile ignoreunknown kbdinteractiveauthentication kexalgorithms macs
		nohostauthenticationforlocalhost passwordauthentication port preferredauthentications proxycommand proxyjump
		pubkeyauthentication sendenv serveralivecountmax serveraliveinterval setenv stricthostkeychecking tag user
		userknownhostsfile`)
	repeatable = []string{"identityfile", "certificatefile", "sendenv", "setenv"}
	// immaterial settings tune OpenSSH's own process, or change nothing that a task could see.
	immaterial = strings.Fields(`addkeystoagent canonicaldomains canonicalizefallbacklocal canonicalizemaxdots
		canonicalizepermittedcnames casignaturealgorithms channeltimeout checkhostip cipher clearallforwardings compression
		compressionlevel controlmaster controlpath controlpersist enableescapecommandline enablesshkeysign escapechar
		exitonforwardfailure fingerprinthash forwardx11 forwardx11timeout forwardx11trusted gatewayports
		gssapiauthentication gssapidelegatecredentials gssapikexalgorithms gssapikeyexchange gssapirenewalforcesrekey
		gssapitrustdns hostbasedacceptedalgorithms hostbasedauthentication hostbasedkeytypes ipqos kbdinteractivedevices
		localcommand loglevel logverbose numberofpasswordprompts obscurekeystroketiming permitremoteopen protocol
		pubkeyacceptedalgorithms pubkeyacceptedkeytypes rekeylimit requesttty requiredrsasize rhostsrsaauthentication
		rsaauthentication streamlocalbindmask streamlocalbindunlink syslogfacility tcpkeepalive tunneldevice
		updatehostkeys usekeychain useprivilegedport useroaming verifyhostkeydns visualhostkey warnweakcrypto xauthlocation`)
	// decisive settings choose the server or the trust in it, so no connection is made without them.
	decisive = []string{"bindinterface", "canonicalizehostname", "knownhostscommand", "proxyusefdpass", "revokedhostkeys"}
)

// set records a setting. It fails on one that is not supported, unless that is switched off.
func (o options) set(keyword, text string) error {
	key := strings.ToLower(keyword)
	if key == "challengeresponseauthentication" {
		key = "kbdinteractiveauthentication"
	}
	if slices.Contains(immaterial, key) || o[key] != nil && !slices.Contains(repeatable, key) {
		return nil
	}
	if key == "proxycommand" || key == "proxyjump" {
		if o["proxycommand"] == nil && o["proxyjump"] == nil {
			o[key] = []string{text}
		}
		return nil
	}
	words, err := shlex.Split(stripComment(text))
	if err != nil || len(words) == 0 {
		return fmt.Errorf("the SSH option %s has no proper value", keyword)
	}
	o[key] = append(o[key], words...)
	if slices.Contains(implemented, key) || isOff(words[0]) || matchList(o.get("ignoreunknown"), key) {
		return nil
	}
	return unsupportedError(keyword)
}

type unsupportedError string

func (e unsupportedError) Error() string { return "the SSH option " + string(e) + " is not supported" }

func stripComment(text string) string {
	if !strings.ContainsAny(text, `"'`) {
		text, _, _ = strings.Cut(text, " #")
	}
	return text
}

func isOff(word string) bool {
	return slices.Contains([]string{"no", "false", "off", "none"}, strings.ToLower(word))
}

// give sets a value that needs no parsing, if there is one.
func (o options) give(key, word string) {
	if word != "" && (o[key] == nil || slices.Contains(repeatable, key)) {
		o[key] = append(o[key], word)
	}
}

func (o options) get(key string) string {
	if len(o[key]) == 0 {
		return ""
	}
	return o[key][0]
}

func (o options) on(key string, fallback bool) bool {
	if o[key] == nil {
		return fallback
	}
	return !isOff(o.get(key))
}

func (o options) number(key string, fallback int) int {
	if n, err := strconv.Atoi(o.get(key)); err == nil {
		return n
	}
	return fallback
}

func (o options) duration(key string, fallback time.Duration) time.Duration {
	for _, unit := range []string{"s", ""} {
		if d, err := time.ParseDuration(o.get(key) + unit); err == nil {
			return d
		}
	}
	return fallback
}

// splitSetting takes apart "Keyword value" and "Keyword=value".
func splitSetting(line string) (keyword, text string) {
	line = strings.TrimSpace(line)
	i := strings.IndexAny(line, " \t=")
	if i < 0 {
		return line, ""
	}
	return line[:i], strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(line[i:]), "="))
}

var (
	valueFlags  = map[byte]string{'i': "IdentityFile", 'J': "ProxyJump", 'l': "User", 'p': "Port", 'c': "Ciphers", 'm': "MACs", 'b': "BindAddress", 'P': "Tag"}
	switchFlags = map[byte][2]string{'A': {"forwardagent", "yes"}, 'a': {"forwardagent", "no"}, '4': {"addressfamily", "inet"}, '6': {"addressfamily", "inet6"}}
)

// parseArgs reads OpenSSH's command line, and returns the file that -F names.
func (o options) parseArgs(text string) (configFile string, err error) {
	args, err := shlex.Split(text)
	if err != nil {
		return "", fmt.Errorf("in the SSH arguments: %w", err)
	}
	for len(args) > 0 {
		arg := args[0]
		if args = args[1:]; len(arg) < 2 || arg[0] != '-' {
			return "", fmt.Errorf("the SSH argument %q is not an option", arg)
		}
		flag, rest := arg[1], arg[2:]
		if setting, known := switchFlags[flag]; known || strings.IndexByte("2CqvtTxXYyKkM", flag) >= 0 {
			if known {
				o.give(setting[0], setting[1])
			}
			if rest != "" {
				args = slices.Insert(args, 0, "-"+rest)
			}
			continue
		}
		if valueFlags[flag] == "" && strings.IndexByte("oFSEe", flag) < 0 {
			return "", unsupportedError(arg[:2])
		}
		if rest == "" {
			if len(args) == 0 {
				return "", errors.New("the SSH option " + arg + " needs a value")
			}
			rest, args = args[0], args[1:]
		}
		switch flag {
		case 'F':
			configFile = rest
		case 'o':
			err = o.set(splitSetting(rest))
		case 'J':
			err = o.set("ProxyJump", rest)
		case 'S', 'E', 'e':
		default:
			o.give(strings.ToLower(valueFlags[flag]), rest)
		}
		if err != nil {
			return "", err
		}
	}
	return configFile, nil
}

// matchList applies a comma-separated list of patterns, any of which may be negated.
func matchList(patterns, name string) bool {
	matched := false
	for pattern := range strings.SplitSeq(patterns, ",") {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if pattern != "" && matchPattern(strings.ToLower(pattern), strings.ToLower(name)) {
			if negated {
				return false
			}
			matched = true
		}
	}
	return matched
}

// matchPattern knows * and ?. Unlike in path.Match, brackets are themselves: [host]:2222.
func matchPattern(pattern, name string) bool {
	p, n, star, resume := 0, 0, -1, 0
	for n < len(name) {
		switch {
		case p < len(pattern) && pattern[p] == '*':
			star, resume, p = p, n, p+1
		case p < len(pattern) && (pattern[p] == '?' || pattern[p] == name[n]):
			p, n = p+1, n+1
		case star >= 0:
			resume++
			p, n = star+1, resume
		default:
			return false
		}
	}
	return strings.Trim(pattern[p:], "*") == ""
}

// algorithms applies a setting such as "a,b", "+a", "-a*" or "^a" to the defaults.
func algorithms(setting string, defaults, weak []string) []string {
	if setting == "" {
		return defaults
	}
	var named []string
	for pattern := range strings.SplitSeq(strings.TrimLeft(setting, "+-^"), ",") {
		for _, name := range slices.Concat(defaults, weak) {
			if matchPattern(pattern, name) {
				named = append(named, name)
			}
		}
	}
	switch setting[0] {
	case '+':
		return slices.Concat(defaults, named)
	case '^':
		return slices.Concat(named, defaults)
	case '-':
		return slices.DeleteFunc(slices.Clone(defaults), func(name string) bool { return slices.Contains(named, name) })
	}
	return append([]string{}, named...) // nil would stand for the defaults
}
