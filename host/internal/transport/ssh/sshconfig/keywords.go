package sshconfig

import (
	"errors"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// support says what becomes of a keyword.
type support int

const (
	obeyed  support = iota + 1
	idle            // it tunes OpenSSH's own process, or OpenSSH itself no longer heeds it
	advised         // it cannot make a login less safe, and is left out with a warning
	lacking         // it is refused in the arguments, and left out of a file with a warning
	refused         // it decides where a task runs or what is trusted, so no login is made without it
)

// A syntax checks a setting's words, and returns them in the form in which they are kept.
type syntax func(words []string) ([]string, error)

type keyword struct {
	support  support
	syntax   syntax
	verbatim bool // the rest of the line is one word
}

var aliases = map[string]string{
	"challengeresponseauthentication": "kbdinteractiveauthentication",
	"skeyauthentication":              "kbdinteractiveauthentication",
	"tisauthentication":               "kbdinteractiveauthentication",
	"dsaauthentication":               "pubkeyauthentication",
	"identityfile2":                   "identityfile",
	"pubkeyacceptedkeytypes":          "pubkeyacceptedalgorithms",
	"smartcarddevice":                 "pkcs11provider",
	"protocolkeepalives":              "serveraliveinterval", // Debian
	"setuptimeout":                    "serveraliveinterval", // Debian
	"rsaminsize":                      "requiredrsasize",     // Red Hat
}

// keywords are those of OpenSSH 10.5 and of the common vendors' builds.
var keywords = index(map[string]keyword{
	`bindaddress bindinterface casignaturealgorithms certificatefile ciphers forwardagent hostkeyalgorithms hostkeyalias
	hostname identityagent identityfile ignoreunknown kexalgorithms macs preferredauthentications pubkeyacceptedalgorithms
	refuseconnection tag user`: {support: obeyed, syntax: one(anyWord)},
	`batchmode canonicalizefallbacklocal checkhostip gssapikeyexchange hashknownhosts identitiesonly
	kbdinteractiveauthentication nohostauthenticationforlocalhost passwordauthentication`: {support: obeyed, syntax: yesNoOr()},
	`canonicalizemaxdots connectionattempts numberofpasswordprompts requiredrsasize
	serveralivecountmax`: {support: obeyed, syntax: one(number)},
	`canonicaldomains canonicalizepermittedcnames globalknownhostsfile revokedhostkeys
	userknownhostsfile`: {support: obeyed, syntax: listOrNone},
	"connecttimeout serveraliveinterval": {support: obeyed, syntax: interval},
	"knownhostscommand proxycommand":     {support: obeyed, verbatim: true},
	"proxyjump":                          {support: obeyed, verbatim: true, syntax: one(jumpChain)},
	"port":                               {support: obeyed, syntax: one(port)},
	"addressfamily":                      {support: obeyed, syntax: choice("any", "inet", "inet6")},
	"canonicalizehostname":               {support: obeyed, syntax: yesNoOr("always")},
	"pubkeyauthentication":               {support: obeyed, syntax: yesNoOr("unbound", "host-bound")},
	"stricthostkeychecking":              {support: obeyed, syntax: yesNoOr("ask", "accept-new", "off")},
	"verifyhostkeydns":                   {support: obeyed, syntax: yesNoOr("ask")},
	"sendenv":                            {support: obeyed, syntax: each(`^[^=]+$`, "a variable's name")},
	"setenv":                             {support: obeyed, syntax: each(`=`, "NAME=value")},

	`addkeystoagent afstokenpassing applemultipath channeltimeout cipher clearallforwardings compression compressionlevel
	controlmaster controlpath controlpersist enableescapecommandline enablesshkeysign escapechar exitonforwardfailure
	fallbacktorsh fingerprinthash forwardx11 forwardx11timeout forwardx11trusted gatewayports globalknownhostsfile2
	gssapiauthentication gssapiclientidentity gssapidelegatecredentials gssapikexalgorithms gssapirenewalforcesrekey
	gssapiserveridentity gssapitrustdns hostbasedacceptedalgorithms hostbasedauthentication hostbasedkeytypes hpnbuffersize
	hpndisabled ipqos kbdinteractivedevices keepalive kerberosauthentication kerberostgtpassing localcommand loglevel
	logverbose noneenabled noneswitch obscurekeystroketiming permitremoteopen protocol rekeylimit requesttty
	rhostsauthentication rhostsrsaauthentication rsaauthentication streamlocalbindmask streamlocalbindunlink syslogfacility
	tcpkeepalive tcprcvbuf tcprcvbufpoll tunneldevice useblacklistedkeys usekeychain useprivilegedport
	userknownhostsfile2 useroaming usersh versionaddendum visualhostkey warnweakcrypto xauthlocation`: {support: idle},
	"updatehostkeys": {support: advised},
	`dynamicforward forkafterauthentication localforward permitlocalcommand pkcs11provider remoteforward
	securitykeyprovider sessiontype stdinnull tunnel`: {support: lacking},
	"kexdhmin proxyusefdpass remotecommand": {support: refused},
})

func index(groups map[string]keyword) map[string]keyword {
	all := map[string]keyword{}
	for names, k := range groups {
		for name := range strings.FieldsSeq(names) {
			all[name] = k
		}
	}
	return all
}

var errNoValue = errors.New("needs a value")

func one(parse func(string) (string, error)) syntax {
	return func(words []string) ([]string, error) {
		if len(words) == 0 || words[0] == "" {
			return nil, errNoValue
		}
		if len(words) > 1 {
			return nil, fmt.Errorf("takes one value, and has %d", len(words))
		}
		word, err := parse(words[0])
		return []string{word}, err
	}
}

func anyWord(word string) (string, error) { return word, nil }

func choice(choices ...string) syntax {
	return one(func(word string) (string, error) {
		lower := plainFlag(strings.ToLower(word))
		if !slices.Contains(choices, lower) {
			return "", fmt.Errorf("is one of %s, not %q", strings.Join(choices, ", "), word)
		}
		return lower, nil
	})
}

func yesNoOr(others ...string) syntax { return choice(append([]string{"yes", "no"}, others...)...) }

// plainFlag turns the other spellings of yes and no into those.
func plainFlag(word string) string {
	switch strings.ToLower(word) {
	case "yes", "true":
		return "yes"
	case "no", "false":
		return "no"
	}
	return word
}

func number(word string) (string, error) {
	n, err := strconv.ParseInt(word, 10, 32)
	if err != nil || n < 0 {
		return "", fmt.Errorf("takes a number, not %q", word)
	}
	return fmt.Sprint(n), nil
}

// portNumber takes a number or a service's name, and returns 0 for anything else.
func portNumber(word string) int {
	n, _ := net.LookupPort("tcp", word)
	return n
}

func port(word string) (string, error) {
	n := portNumber(word)
	if n == 0 {
		return "", fmt.Errorf("takes a port, not %q", word)
	}
	return fmt.Sprint(n), nil
}

var (
	timeFormat = regexp.MustCompile(`^(\d+[mhdw]|\d*\.?\d+(s|$))+$`)
	timePart   = regexp.MustCompile(`([\d.]+)(\D?)`)
	seconds    = map[string]float64{"": 1, "s": 1, "m": 60, "h": 3600, "d": 24 * 3600, "w": 7 * 24 * 3600}
)

// interval reads a time such as 90 or 1m30s. "none" sets nothing.
func interval(words []string) ([]string, error) {
	if slices.Equal(words, []string{"none"}) {
		return nil, nil
	}
	return one(func(word string) (string, error) {
		total := 0.0
		for _, part := range timePart.FindAllStringSubmatch(strings.ToLower(word), -1) {
			n, _ := strconv.ParseFloat(part[1], 64)
			total += n * seconds[part[2]]
		}
		if !timeFormat.MatchString(strings.ToLower(word)) || total >= 1<<31 {
			return "", fmt.Errorf("takes a time, not %q", word)
		}
		return time.Duration(total * float64(time.Second)).String(), nil
	})(words)
}

func listOrNone(words []string) ([]string, error) {
	if slices.Contains(words, "") {
		return nil, errNoValue
	}
	if len(words) > 1 && slices.ContainsFunc(words, isNone) {
		return nil, errors.New("cannot have none among other values")
	}
	return words, nil
}

func each(pattern, what string) syntax {
	form := regexp.MustCompile(pattern)
	return func(words []string) ([]string, error) {
		if slices.ContainsFunc(words, func(word string) bool { return !form.MatchString(word) }) {
			return nil, errors.New("has a word that is not " + what)
		}
		return words, nil
	}
}

func jumpChain(text string) (string, error) {
	text, _, _ = strings.Cut(text, "#")
	text = strings.TrimRight(text, blanks)
	for hop := range strings.SplitSeq(text, ",") {
		if _, err := parseDestination(hop); err != nil {
			return "", fmt.Errorf("is wrong: %w", err)
		}
	}
	return text, nil
}
