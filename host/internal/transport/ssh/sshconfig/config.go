package sshconfig

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"
)

// Config is how to log in to one host. Defaults are filled in and tokens expanded.
// A field that has a keyword's name means what ssh_config(5) says.
type Config struct {
	Alias, HostName, Port, User string

	DialName                   string // the name to look up; HostName, unless that is an alias in DNS
	Network                    string // tcp, tcp4 or tcp6
	BindAddress, BindInterface string
	ProxyCommand               string
	ProxyTemplate              string // ProxyCommand as written, which the hosts behind one proxy share
	Jump                       *Jump
	ConnectTimeout             time.Duration // 0 if not given
	ConnectionAttempts         int
	ServerAliveInterval        time.Duration
	ServerAliveCountMax        int

	Ciphers, MACs, KexAlgorithms, HostKeyAlgorithms Algorithms
	CASignatureAlgorithms, PubkeyAcceptedAlgorithms Algorithms
	RequiredRSASize                                 int

	HostKeyAlias                     string
	StrictHostKeyChecking            string // yes, no, ask or accept-new
	UserKnownHostsFiles              []string
	GlobalKnownHostsFiles            []string
	RevokedHostKeys                  []string
	CheckHostIP, HashKnownHosts      bool
	NoHostAuthenticationForLocalhost bool
	// OtherProofs are the options that would let ssh trust a key that known_hosts does not vouch for.
	OtherProofs []string

	Methods                         []string // of authentication, in order
	IdentityFiles, CertificateFiles []string
	DefaultIdentities               bool // no IdentityFile was given
	IdentitiesOnly, BatchMode       bool
	Agent, ForwardedAgent           string // sockets, or empty

	SendEnv []string // patterns
	SetEnv  []string // NAME=value

	knownHostsCommand string
	tokens            tokens
}

// String has every setting, so it is the same for equal logins.
func (c *Config) String() string {
	flat := *c
	flat.Jump = nil
	return fmt.Sprint(flat, c.Jump)
}

// Jump is the command line by which ssh would reach the last host of ProxyJump.
type Jump struct {
	Args        []string
	Destination string
}

func (h *reading) config(dialName string) (*Config, error) {
	c := &Config{
		Alias: h.alias, HostName: h.host, Port: h.port(), DialName: dialName, Network: h.network(),
		BindAddress: h.get("bindaddress"), BindInterface: h.get("bindinterface"),
		ConnectTimeout:      h.duration("connecttimeout", 0),
		ConnectionAttempts:  h.number("connectionattempts", 1),
		ServerAliveInterval: h.duration("serveraliveinterval", 15*time.Second), // ssh sends none; a run must not hang on a dead link
		ServerAliveCountMax: h.number("serveralivecountmax", 3),

		Ciphers: Algorithms(h.get("ciphers")), MACs: Algorithms(h.get("macs")),
		KexAlgorithms:            Algorithms(h.get("kexalgorithms")),
		HostKeyAlgorithms:        Algorithms(h.get("hostkeyalgorithms")),
		CASignatureAlgorithms:    Algorithms(h.get("casignaturealgorithms")),
		PubkeyAcceptedAlgorithms: Algorithms(h.get("pubkeyacceptedalgorithms")),
		RequiredRSASize:          max(1024, h.number("requiredrsasize", 0)),

		HostKeyAlias:          strings.ToLower(h.get("hostkeyalias")),
		StrictHostKeyChecking: strings.Replace(cmp.Or(h.get("stricthostkeychecking"), "ask"), "off", "no", 1),
		CheckHostIP:           h.on("checkhostip", false), HashKnownHosts: h.on("hashknownhosts", false),
		NoHostAuthenticationForLocalhost: h.on("nohostauthenticationforlocalhost", false),
		knownHostsCommand:                h.unlessNone("knownhostscommand"),

		Methods: h.methods(), DefaultIdentities: !h.has("identityfile"),
		IdentitiesOnly: h.on("identitiesonly", false), BatchMode: h.on("batchmode", false),
		SendEnv: h.settings["sendenv"],
	}
	for _, option := range []string{"VerifyHostKeyDNS", "GSSAPIKeyExchange"} {
		if h.on(strings.ToLower(option), false) {
			c.OtherProofs = append(c.OtherProofs, option)
		}
	}
	return c, h.expandInto(c)
}

func (h *reading) methods() (methods []string) {
	mayAsk := !h.on("batchmode", false) && h.number("numberofpasswordprompts", 3) > 0
	allowed := map[string]bool{
		"publickey":            h.on("pubkeyauthentication", true),
		"keyboard-interactive": h.on("kbdinteractiveauthentication", true) && mayAsk,
		"password":             h.on("passwordauthentication", true) && mayAsk,
	}
	for name := range strings.SplitSeq(cmp.Or(h.get("preferredauthentications"), "publickey,keyboard-interactive,password"), ",") {
		if allowed[name] && !slices.Contains(methods, name) {
			methods = append(methods, name)
		}
	}
	return methods
}

// expansion replaces tokens in one setting after another, and keeps the first failure.
type expansion struct {
	tokens tokens
	home   string
	err    error
}

func (e *expansion) keep(text string, err error) string {
	e.err = cmp.Or(e.err, err)
	return text
}

func (e *expansion) path(path string) string {
	return e.keep(e.tokens.expandWithEnv(e.keep(expandTilde(path, e.home))))
}

func (e *expansion) paths(written []string) (paths []string) {
	for _, path := range written {
		paths = append(paths, e.path(path))
	}
	return paths
}

// socket takes a path, or $NAME for a variable that holds one.
func (e *expansion) socket(setting string) string {
	if strings.HasPrefix(setting, "$") && !strings.HasPrefix(setting, "${") {
		return os.Getenv(setting[1:])
	}
	return e.path(setting)
}

// finalTokens expands User first, since other tokens depend on it.
func (h *reading) finalTokens(c *Config) *expansion {
	e := &expansion{home: h.resolver.Home}
	current := func() {
		e.tokens, _ = h.tokens() // only HostName can fail, and it has been expanded
		e.tokens['k'] = cmp.Or(c.HostKeyAlias, h.alias)
	}
	current()
	if !h.userIsLiteral && hasTokens(h.get("user")) && h.resolver.since(10, 0) {
		delete(e.tokens, 'r')
		delete(e.tokens, 'C')
		h.settings["user"] = []string{e.keep(e.tokens.expandWithEnv(h.get("user")))}
		current()
	}
	return e
}

func (h *reading) expandInto(c *Config) error {
	e := h.finalTokens(c)
	c.User, c.tokens = h.user(), e.tokens
	c.IdentityFiles = e.paths(h.list("identityfile", "~/.ssh/id_rsa", "~/.ssh/id_ecdsa", "~/.ssh/id_ed25519"))
	c.CertificateFiles = e.paths(h.list("certificatefile"))
	c.UserKnownHostsFiles = e.paths(h.list("userknownhostsfile", "~/.ssh/known_hosts", "~/.ssh/known_hosts2"))
	c.RevokedHostKeys = e.paths(h.list("revokedhostkeys"))
	for _, path := range h.list("globalknownhostsfile", systemFolder+"/ssh_known_hosts", systemFolder+"/ssh_known_hosts2") {
		c.GlobalKnownHostsFiles = append(c.GlobalKnownHostsFiles, e.keep(expandTilde(path, e.home)))
	}
	switch setting := h.get("identityagent"); setting {
	case "none":
	case "", "SSH_AUTH_SOCK":
		c.Agent = os.Getenv("SSH_AUTH_SOCK")
	default:
		c.Agent = e.socket(setting)
	}
	if plainFlag(cmp.Or(h.get("forwardagent"), "no")) != "no" {
		c.ForwardedAgent = c.Agent
		if h.has(forwardedSocket) {
			c.ForwardedAgent = e.socket(h.get(forwardedSocket))
		}
	}
	for _, entry := range h.settings["setenv"] {
		name, text, _ := strings.Cut(entry, "=")
		if hasTokens(text) && h.resolver.since(10, 0) {
			text = e.keep(e.tokens.expandWithEnv(text))
		}
		if !slices.ContainsFunc(c.SetEnv, func(set string) bool { return strings.HasPrefix(set, name+"=") }) {
			c.SetEnv = append(c.SetEnv, name+"="+text)
		}
	}
	c.ProxyTemplate = h.unlessNone("proxycommand")
	c.ProxyCommand = e.keep(e.tokens.expandCommand(c.ProxyTemplate))
	if chain := h.unlessNone("proxyjump"); chain != "" {
		c.Jump = h.jump(e.keep(e.tokens.expandCommand(chain)))
	}
	return e.err
}

// splitJump returns the last host of a chain, and those that lead to it.
func splitJump(chain string) (before string, last destination) {
	chain = strings.Trim(chain, `"'`) // ssh leaves these to a shell
	i := strings.LastIndexByte(chain, ',')
	last, _ = parseDestination(chain[i+1:]) // checked with its line
	return chain[:max(0, i)], last
}

func (h *reading) jump(chain string) *Jump {
	before, last := splitJump(chain)
	j := &Jump{Destination: last.host}
	for _, flag := range [][]string{{"-l", last.user}, {"-p", last.port}, {"-J", before}, {"-F", h.file}} {
		if flag[1] != "" {
			j.Args = append(j.Args, flag...)
		}
	}
	return j
}

// KeyQuery is what KnownHostsCommand is asked. The key's fields are "NONE" before the server has shown one.
type KeyQuery struct {
	Reason                 string // ORDER, HOSTNAME or ADDRESS
	Name                   string
	Type, Fingerprint, Key string
}

// KnownHostsCommand returns the program and its arguments, or nothing if there is none.
func (c *Config) KnownHostsCommand(q KeyQuery) ([]string, error) {
	if c.knownHostsCommand == "" {
		return nil, nil
	}
	argv, err := splitWords(c.knownHostsCommand, false)
	if err != nil {
		return nil, fmt.Errorf("the command %w", err)
	}
	if len(argv) == 0 || !strings.HasPrefix(argv[0], "/") {
		return nil, errors.New("the program's path is not absolute")
	}
	e := &expansion{tokens: tokens{'I': q.Reason, 'H': q.Name, 't': q.Type, 'f': q.Fingerprint, 'K': q.Key}}
	maps.Copy(e.tokens, c.tokens)
	for i := 1; i < len(argv); i++ {
		argv[i] = e.keep(e.tokens.expandWithEnv(argv[i]))
	}
	return argv, e.err
}
