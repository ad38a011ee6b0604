package grant

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/fence"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func TestPathPatternsAgreeWithRegularExpressions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(names ...string) (path string) {
		for range random.IntN(5) {
			path += "/" + names[random.IntN(len(names))]
		}
		return path
	}
	for range 5000 {
		pattern, path := "/r"+pick("a", "ab", "*", "a*", "*b*a", "**"), "/r"+pick("a", "ab", "ba", "aba")
		source := strings.NewReplacer("/**", "(/[^/]+)*", "*", "[^/]*").Replace(pattern)
		want := regexp.MustCompile("^" + source + "$").MatchString(path)
		if got := fence.NewScope(bind(pattern, nil)[0]).Covers(fence.StepsOf(path), false); got != want {
			t.Fatalf("%s on %s gave %v", pattern, path, got)
		}
	}
}

func TestBuiltinsAreHeldToTheirNeeds(t *testing.T) {
	policy := Policy{
		Trust: catalog.Builtin, Given: value.NewDict("dest", "../out", "names", []string{"a", "b"}),
		Home: func(string, bool) string { return "/home/me" },
		Needs: &protocol.Needs{
			Write: []string{"{dest}/**", "~/.config/{names}.conf"}, Connect: []string{"*.example:443", "/run/*.sock"},
			Exec: []protocol.Command{{Argv: []string{"tool", "--name={names}", "..."}}},
		},
	}
	write := func(path string) protocol.Op { return protocol.Op{Op: protocol.OpWrite, Path: path} }
	exec := func(argv ...string) protocol.Op { return protocol.Op{Op: protocol.OpExec, Argv: argv} }
	get := func(url, socket string) protocol.Op {
		return protocol.Op{Op: protocol.OpHTTP, HTTP: &protocol.HTTPRequest{URL: url, Socket: socket}}
	}
	for allowed, ops := range map[bool][]protocol.Op{
		true: {
			write("../out/a/b"), write("/home/me/.config/b.conf"), exec("/usr/bin/tool", "--name=a"), exec("tool", "--name=b", "-x"),
			get("https://API.example/a", ""), get("http://localhost/", "/run/a.sock"),
		},
		false: {
			write("../out/../x"), write("/home/me/.config/c.conf"), exec("/tmp/tool", "--name=a"), exec("tool", "--name=c"), exec("tool"), exec(),
			get("http://api.example/", ""), get("https://api.example.invalid/", ""), get("https://api.example/", "/run/../a.sock"),
		},
	} {
		for _, op := range ops {
			if review := policy.Review(&op); (review.Refusal == nil) != allowed {
				t.Errorf("%s %s%q%v gave %+v", op.Op, op.Path, op.Argv, op.HTTP, review)
			}
		}
	}
}

func TestWhoMayOpenAStream(t *testing.T) {
	open := &protocol.Op{Op: protocol.OpStreamOpen, Stream: 1, Address: "db.test:5432"}
	for name, c := range map[string]struct {
		policy  Policy
		allowed bool
	}{
		"an outside plugin":        {Policy{}, true},
		"one that is read-only":    {Policy{Check: true, ReadOnly: true}, false},
		"one that lacks local":     {Policy{OffLimits: true}, false},
		"a built-in in check mode": {Policy{Trust: catalog.Builtin, Check: true}, true},
	} {
		c.policy.Needs = &protocol.Needs{Connect: []string{open.Address}}
		if refusal := c.policy.Review(open).Refusal; (refusal == nil) != c.allowed {
			t.Errorf("%s gave %+v", name, refusal)
		}
	}
}
