package sshconfig

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
)

const (
	idleSwitches = "2CgKkMqTtvXxYy"
	idleFlags    = "EeS"
)

var (
	switches = map[byte][2]string{
		'A': {"forwardagent", "yes"}, 'a': {"forwardagent", "no"},
		'4': {"addressfamily", "inet"}, '6': {"addressfamily", "inet6"},
	}
	// The first value wins for these flags, as it does for -o.
	firstWins = map[byte]string{'l': "user", 'p': "port", 'P': "tag"}
	lastWins  = map[byte]string{'c': "ciphers", 'm': "macs", 'b': "bindaddress", 'B': "bindinterface"}
)

func (h *reading) readArgs(args []string) error {
	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		if len(arg) < 2 || arg[0] != '-' {
			return fmt.Errorf("the SSH argument %q is not an option", arg)
		}
		flag, rest := arg[1], arg[2:]
		if setting, known := switches[flag]; known || strings.IndexByte(idleSwitches, flag) >= 0 {
			if known {
				h.settings[setting[0]] = []string{setting[1]}
			}
			if rest != "" {
				args = slices.Concat([]string{"-" + rest}, args)
			}
			continue
		}
		if firstWins[flag] == "" && lastWins[flag] == "" && strings.IndexByte("oFiJ"+idleFlags, flag) < 0 {
			return unsupportedError(arg[:2])
		}
		if rest == "" {
			if len(args) == 0 {
				return fmt.Errorf("the SSH option %s needs a value", arg)
			}
			rest, args = args[0], args[1:]
		}
		if err := h.readFlag(flag, rest); err != nil {
			return err
		}
	}
	return nil
}

func (h *reading) readFlag(flag byte, text string) error {
	switch {
	case flag == 'o':
		return h.readOption(parseLine(text))
	case flag == 'F':
		h.file = text
	case flag == 'J':
		if h.has("proxyjump") || h.has("proxycommand") {
			return errors.New("the SSH option -J cannot follow another proxy")
		}
		return h.readOption(parseLine("ProxyJump " + text))
	case flag == 'i':
		path, err := expandTilde(text, h.resolver.Home)
		if err != nil {
			return err
		}
		if _, err := os.Stat(path); err != nil {
			h.resolver.warn(fmt.Sprintf("the key of the SSH option -i is left out: %v", err))
			return nil
		}
		h.add("identityfile", path)
	case lastWins[flag] != "":
		h.settings[lastWins[flag]] = []string{text}
	case firstWins[flag] != "" && !h.has(firstWins[flag]):
		words, err := keywords[firstWins[flag]].syntax([]string{text})
		if err != nil {
			return fmt.Errorf("the SSH option -%c %w", flag, err)
		}
		h.settings[firstWins[flag]] = words
		h.userIsLiteral = h.userIsLiteral || flag == 'l'
	}
	return nil
}

func (h *reading) readOption(l line) error {
	switch {
	case l.err != nil || l.key == "":
		return l.err
	case l.key == "host" || l.key == "match" || l.key == "include":
		return fmt.Errorf("%s belongs in a file, not in the SSH arguments", l.keyword)
	}
	if err := h.checkKnown(l); err != nil {
		return err
	}
	return h.set(l)
}

// Names that ssh refuses on its command line, since they may end up in a shell's.
var (
	unsafeHost = regexp.MustCompile("^-|^$|['`\"$\\\\;&<>|(){},[:space:][:cntrl:]]")
	unsafeUser = regexp.MustCompile("^-|['`\";&<>|(){}[:cntrl:]]| -|\\\\$")
)

func (h *reading) readDestination(text string) error {
	d := destination{host: text}
	if strings.HasPrefix(text, "ssh://") {
		var err error
		d, err = parseDestination(text)
		if err != nil {
			return fmt.Errorf("the host %w", err)
		}
	} else if i := strings.LastIndexByte(text, '@'); i > 0 {
		d.user, d.host = text[:i], text[i+1:]
	}
	h.userIsLiteral = h.userIsLiteral || d.user != "" && !h.has("user")
	for key, word := range map[string]string{"user": d.user, "port": d.port} {
		if word != "" && !h.has(key) {
			h.add(key, word)
		}
	}
	h.alias, h.host = d.host, d.host
	if unsafeHost.MatchString(h.alias) {
		return fmt.Errorf("the host name %q contains invalid characters", h.alias)
	}
	if unsafeUser.MatchString(h.get("user")) {
		return fmt.Errorf("the user name %q contains invalid characters", h.get("user"))
	}
	return nil
}

type destination struct{ user, host, port string }

var hostAndPort = regexp.MustCompile(`^(?:(.+)@)?(?:\[([^\]]+)\]|([^:/@\[][^:/@]*))(?::([^:/@]*))?$`)

// parseDestination reads [user@]host[:port], or the same as an ssh:// URI.
func parseDestination(text string) (d destination, err error) {
	rest, isURI := strings.CutPrefix(text, "ssh://")
	if isURI {
		rest = strings.TrimSuffix(rest, "/")
	}
	m := hostAndPort.FindStringSubmatch(rest)
	if m == nil || m[4] != "" && portNumber(m[4]) == 0 {
		return d, fmt.Errorf("%q is not [user@]host[:port]", text)
	}
	d = destination{user: m[1], host: m[2] + m[3]}
	if m[4] != "" {
		d.port = fmt.Sprint(portNumber(m[4]))
	}
	if isURI {
		d.user, _, _ = strings.Cut(d.user, ";")
		d.user, err = url.QueryUnescape(d.user)
	}
	return d, err
}
