package sshconfig

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed of TestAgainstOpenSSH")
	seedCount = flag.Uint64("configs", 150, "how many configurations TestAgainstOpenSSH tries")
)

// TestAgainstOpenSSH holds generated command lines and files against the ssh that is on the path.
// None of them has ssh look up a name or connect.
func TestAgainstOpenSSH(t *testing.T) {
	if _, err := exec.LookPath("ssh"); err != nil {
		t.Skip("OpenSSH's ssh is not installed")
	}
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("SHELL", "/bin/sh")
	t.Setenv("SSH_AUTH_SOCK", "SSH_AUTH_SOCK")
	t.Setenv("NOTE", "noted")
	defaults, err := askOpenSSH([]string{"-F", "none"}, "host")
	if err != nil {
		t.Fatal(err)
	}
	r := NewResolver(func(string) {})
	accepted := 0
	for seed := *firstSeed; seed < *firstSeed+*seedCount; seed++ {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), t: t, resolver: r, home: home, name: fmt.Sprint(seed)}
		args, destination := g.commandLine()
		want, theirErr := askOpenSSH(args, destination)
		c, ourErr := r.Resolve(t.Context(), args, destination)
		var differences []string
		if (theirErr == nil) != (ourErr == nil) {
			differences = []string{fmt.Sprintf("ssh: %v\nwe: %v", theirErr, ourErr)}
		} else if ourErr == nil {
			accepted++
			differences = compare(c, want, defaults)
		}
		if differences != nil {
			t.Errorf("seed %d: ssh %q %s\n%s%s", seed, args, destination, g.written, strings.Join(differences, "\n"))
		}
	}
	t.Logf("%s accepts %d of %d", r.release(), accepted, *seedCount)
	if accepted < int(*seedCount)/2 {
		t.Error("too few configurations are valid to show much")
	}
}

func askOpenSSH(args []string, destination string) (settings, error) {
	cmd := exec.Command("ssh", slices.Concat([]string{"-G"}, args, []string{destination, remoteCommand})...)
	var complaint strings.Builder
	cmd.Stderr = &complaint
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, complaint.String())
	}
	shown := settings{}
	for line := range strings.Lines(string(output)) {
		key, text, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		shown.add(strings.ToLower(key), text)
	}
	return shown, nil
}

// compare puts a Config in the words of ssh -G.
func compare(c *Config, want, defaults settings) (differences []string) {
	check := func(key string, got any) {
		if theirs := strings.Join(want[key], "|"); plainFlag(theirs) != plainFlag(fmt.Sprint(got)) {
			differences = append(differences, fmt.Sprintf("%s: ssh has %q, we have %q", key, theirs, fmt.Sprint(got)))
		}
	}
	for key, got := range map[string]any{
		"hostname": c.HostName, "port": c.Port, "user": c.User, "hostkeyalias": c.HostKeyAlias, "bindaddress": c.BindAddress,
		"addressfamily":         map[string]string{"tcp": "any", "tcp4": "inet", "tcp6": "inet6"}[c.Network],
		"stricthostkeychecking": c.StrictHostKeyChecking, "checkhostip": c.CheckHostIP, "identitiesonly": c.IdentitiesOnly,
		"userknownhostsfile": cmp.Or(strings.Join(c.UserKnownHostsFiles, " "), "none"),
		"knownhostscommand":  c.knownHostsCommand,
		"certificatefile":    strings.Join(c.CertificateFiles, "|"), "proxycommand": c.ProxyCommand, "proxyjump": showJump(c.Jump),
		"sendenv": strings.Join(c.SendEnv, "|"), "setenv": strings.Join(c.SetEnv, "|"),
		"connecttimeout": strings.Replace(fmt.Sprint(" ", c.ConnectTimeout.Seconds()), " 0", " none", 1)[1:],
	} {
		check(key, got)
	}
	if want.get("globalknownhostsfile") != defaults.get("globalknownhostsfile") {
		check("globalknownhostsfile", cmp.Or(strings.Join(c.GlobalKnownHostsFiles, " "), "none"))
	}
	if want.get("revokedhostkeys") != "none" || c.RevokedHostKeys != nil {
		check("revokedhostkeys", strings.Join(c.RevokedHostKeys, " "))
	}
	if want.has("requiredrsasize") {
		check("requiredrsasize", c.RequiredRSASize)
	}
	if want.has("identityagent") {
		check("identityagent", cmp.Or(c.Agent, "none"))
	}
	if want.get("forwardagent") == "yes" && c.ForwardedAgent != c.Agent {
		check("forwardagent", c.ForwardedAgent)
	}
	if want.get("forwardagent") == "no" {
		check("forwardagent", cmp.Or(c.ForwardedAgent, "no"))
	}
	if !c.DefaultIdentities || !slices.Equal(want["identityfile"], defaults["identityfile"]) {
		check("identityfile", strings.Join(c.IdentityFiles, "|"))
	}
	for key, setting := range map[string]Algorithms{"ciphers": c.Ciphers, "macs": c.MACs, "casignaturealgorithms": c.CASignatureAlgorithms} {
		others := []string{"aes128-cbc", "hmac-md5", "ssh-rsa"}
		check(key, strings.Join(setting.Apply(strings.Split(defaults.get(key), ","), others), ","))
	}
	return differences
}

func showJump(j *Jump) string {
	if j == nil {
		return ""
	}
	text := j.Destination
	for pair := range slices.Chunk(j.Args, 2) {
		text = map[string]string{"-l": pair[1] + "@" + text, "-p": text + ":" + pair[1], "-J": pair[1] + "," + text, "-F": text}[pair[0]]
	}
	return text
}

type generator struct {
	*rand.Rand
	t          *testing.T
	resolver   *Resolver
	home, name string
	files      int
	written    string
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// some picks from a text with | between its choices.
func (g *generator) some(choices string) string { return g.pick(strings.Split(choices, "|")...) }

func (g *generator) commandLine() (args []string, destination string) {
	args = []string{"-F", g.file(".ssh/"+g.name+".conf", 0)}
	for range g.IntN(4) {
		if g.IntN(2) == 0 {
			args = append(args, "-o", g.setting())
		} else {
			args = append(args, strings.Fields(g.some("-4|-6q|-A|-Ca|-l ann|-lbob|-p 2200|-p2201|-J gate|-c aes256-ctr|-b 127.0.0.1|-oPort=7|-i /dev/null"))...)
		}
	}
	return args, g.some("web1|web1|web2|WEB1|db.example.com|Db.Example.com|10.0.0.1|10.1|012.0.0.1|2001:DB8::1|2001:db8:0::1|eve@web1|ssh://eve@web2:2022")
}

func (g *generator) file(name string, depth int) string {
	var text strings.Builder
	end := g.pick("\n", "\n", "\r\n")
	for range 2 + g.IntN(14>>depth) {
		var line string
		switch n := g.IntN(200); {
		case n < 30:
			line = g.spell("Host", g.some(`*|*|web1|web? !web2|WEB*|web1,web2|!web1|*.example.com|"web2" db*|10.0.0.*|real|real.*|2001:db8::1|'web1'`))
		case n < 55:
			line = g.spell("Match", g.criteria())
		case n < 65 && depth < 2:
			line = g.spell("Include", g.included(depth+1))
		case n < 75:
			line = g.some(`|# it's a comment|  #Port 1|	`)
		case n < 76:
			line = g.some(`Colour blue|Port|Port x|User a b|User "a|Host ""|Match|Match host|Match colour blue|Match all host x|` +
				`StrictHostKeyChecking maybe|SetEnv A|SendEnv A=b|ConnectTimeout 5x|UserKnownHostsFile none /a|HostName %z|` +
				`UserKnownHostsFile ${NOT_SET_ANYWHERE}|ProxyJump a:b:c|RequiredRSASize big`)
		default:
			line = g.setting()
		}
		text.WriteString(g.pick("", "  ", "\t") + line + end)
	}
	path := filepath.Join(g.home, name)
	if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text.String()), 0o600)); err != nil {
		g.t.Fatal(err)
	}
	g.written += fmt.Sprintf("--- %s\n%s", name, text.String())
	return path
}

func (g *generator) included(depth int) string {
	g.files++
	folder := fmt.Sprintf("%s.%d", g.name, g.files)
	for _, name := range []string{"b", "a.conf", g.pick(".hidden", "sub/c", ".git/config")} {
		g.file(".ssh/"+folder+"/"+name, depth)
	}
	return g.pick("", "~/.ssh/", g.home+"/.ssh/") + folder + "/" + g.some("*|*|*.conf|[!a]*|*/*|.h*|b absent|?")
}

func (g *generator) criteria() string {
	if g.IntN(6) == 0 {
		return g.some("all|final all|canonical all|!all|ALL")
	}
	choices := `host web*|host WEB1,real*|host *,!web2|originalhost web1|originalhost DB.*|user ann,bob|user Ann|localuser *|` +
		`final|canonical|Final|exec true|exec "test %h = real"|exec "test %n:%p = web1:22"|exec "test %k = pet"`
	if g.resolver.since(9, 4) {
		choices += "|tagged blue|localnetwork 127.0.0.0/8|localnetwork 203.0.113.0/24,203.0.113.7"
	}
	if g.resolver.since(10, 0) {
		choices += `|exec 'test "a b" = "a b"'|host=web1|tagged ""|tagged *|version OpenSSH_1*|sessiontype exec|sessiontype shell|command /bin/sh*`
	}
	var criteria []string
	for range 1 + g.IntN(2) {
		criteria = append(criteria, g.pick("", "", "", "!")+g.some(choices))
	}
	return strings.Join(criteria, " ")
}

var values = [][2]string{
	{"HostName", "real|Real.Example.com|%h.example.com|web2|10.0.0.2|0x7f.1"},
	{"User", `ann|bob|"Ann"|'a b'|a\ b|dom\ann|dom\\ann|a#b|x%%|${NOTE}`},
	{"Port", "22|2222|02022|ssh"},
	{"IdentityFile", `/k/a|/k/b|"/k/c d"`},
	{"CertificateFile", "/c/a|/c/b"},
	{"IdentitiesOnly", "yes|No|TRUE"},
	{"IdentityAgent", "none|SSH_AUTH_SOCK|~/agent.%h|${NOTE}/%r"},
	{"ForwardAgent", "yes|no|False"},
	{"StrictHostKeyChecking", "yes|no|off|ask|Accept-New|true"},
	{"CheckHostIP", "yes|no"},
	{"HostKeyAlias", "pet|PET"},
	{"UserKnownHostsFile", `none|/a /b|~/known|"/a b"|/%h/%n/%p/%r/%k/%%|%d/%u/%i/%l/%L|/${NOTE}|~root/x`},
	{"GlobalKnownHostsFile", "none|/g /h|/%h"},
	{"RevokedHostKeys", "/revoked"},
	{"KnownHostsCommand", `/bin/keys "%H" %I`},
	{"RequiredRSASize", "2048|4096"},
	{"ProxyJump", "none|gate|ann@gate:2022|outer,gate|ssh://ann@gate:2023"},
	{"ProxyCommand", `none|nc  "a b" 22`},
	{"SendEnv", "LANG|LC_* A|-LC_*|-*|-LANG B"},
	{"SetEnv", `A=1|A=2 B="x y" A=3|C=|D=%h|E=${NOTE}`},
	{"ConnectTimeout", "5|1m30s|2H|none|1w2d"},
	{"AddressFamily", "any|Any"},
	{"Ciphers", "aes128-ctr,aes256-ctr|+aes128-cbc|-aes*-ctr|^aes256-ctr,aes128-cbc|-aes*,!aes128-ctr"},
	{"MACs", "hmac-sha2-512|+hmac-md5,hmac-sha1|-*sha1*"},
	{"CASignatureAlgorithms", "ssh-ed25519|+ssh-rsa|-ecdsa*|^rsa-sha2-256"},
	{"CanonicalizeHostname", "yes|no|always"},
	{"IgnoreUnknown", "Col*"},
	{"Compression", "yes"},
	{"Tag", "blue|red"},
}

func (g *generator) setting() string {
	v := values[g.IntN(len(values))]
	if g.IntN(3) == 0 {
		v = values[g.IntN(3)]
	}
	if v[0] == "Tag" && !g.resolver.since(9, 4) || v[0] == "RequiredRSASize" && !g.resolver.since(9, 1) {
		return g.setting()
	}
	return g.spell(v[0], g.some(v[1]))
}

// spell writes a setting in one of the ways that mean the same.
func (g *generator) spell(keyword, text string) string {
	comment := g.some(`|||| | # note|	# it's "new| #web1 *`)
	if strings.HasPrefix(keyword, "Proxy") {
		comment = "" // releases differ
	}
	return g.pick(keyword, keyword, strings.ToLower(keyword), strings.ToUpper(keyword)) + g.pick(" ", " ", "=", " = ", "\t") + text + comment
}
