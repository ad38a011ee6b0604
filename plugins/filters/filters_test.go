package filters_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wasible/wasible/internal/manifest"
	"github.com/wasible/wasible/internal/pyliteral"
	"github.com/wasible/wasible/plugins/filters"
	"github.com/wasible/wasible/plugins/filters/certificates"
	"github.com/wasible/wasible/plugins/filters/extra"
	"github.com/wasible/wasible/plugins/filters/ip"
	"github.com/wasible/wasible/sdk/go/plugintest"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func init() {
	filters.Register()
	ip.Register()
	extra.Register()
	certificates.Register()
}

func literal(t *testing.T, text string) value.Value {
	t.Helper()
	v, err := pyliteral.Eval(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return v
}

// outcome is the repr of a call's result, or "error" and the repr of its message.
func outcome(t *testing.T, host plugintest.Host, kind, name, args, keywords string) string {
	t.Helper()
	result, err := host.Call(kind, name, literal(t, args).(*value.List).Items, literal(t, keywords).(*value.Dict))
	if err != nil {
		return "error " + value.Repr(err.Error())
	}
	return value.Repr(result)
}

func TestRecordedFromAnsible(t *testing.T) {
	data, err := os.ReadFile("testdata/recorded.tsv")
	if err != nil {
		t.Fatal(err)
	}
	for i, line := range strings.Split(strings.TrimSpace(string(data)), "\n") {
		if f := strings.Split(line, "\t"); !strings.HasPrefix(line, "#") {
			if got := outcome(t, nil, f[0], f[1], f[2], f[3]); got != f[4] {
				t.Errorf("line %d: %s %s %s\n got %s\nwant %s", i+1, f[1], f[2], f[3], got, f[4])
			}
		}
	}
}

func TestFilters(t *testing.T) {
	const addresses = `['10.0.0.1', '8.8.8.8', '127.0.0.1', '224.0.0.1', '192.0.0.9', 'fd00::1', '2600::1']`
	for _, c := range []struct{ name, args, keywords, want string }{
		{"union", `[[3, 1, 3], [2, 1.0, 'a']]`, `{}`, `[3, 1, 2, 'a']`},
		{"intersect", `[['c', 'a', 'b', 'a'], ['a', 'c']]`, `{}`, `['c', 'a']`},
		{"difference", `[[{'a': 1, 'b': 2}, 'A', [1]], [{'b': 2, 'a': 1}, 'a']]`, `{}`, `['A', [1]]`},
		{"symmetric_difference", `[[3, 2, 1], [5, 2, 4]]`, `{}`, `[3, 1, 5, 4]`},
		{"to_yaml", `[[[[1]]], 8]`, `{}`, `'- - [1]\n'`},
		{"from_yaml_all", `['a: 1\n---\nyes']`, `{}`, `[{'a': 1}, True]`},
		{"regex_replace", `['a\udcffb', '[ab]', 'x']`, `{}`, `'x\udcffx'`},
		{"ipaddr", `[` + addresses + `, 'private']`, `{}`, `['10.0.0.1', '127.0.0.1', 'fd00::1']`},
		{"ipaddr", `[` + addresses + `, 'public']`, `{}`, `['8.8.8.8', '192.0.0.9', '2600::1']`},
		{"ipaddr", `['193.0.2.0', '6to4']`, `{}`, `'2002:c100:0200::1/48'`},
		{"usable_range", `['fd00::/127']`, `{}`, `{'usable_ips': ['fd00::', 'fd00::1'], 'number_of_ips': 2}`},
		{"groupby_as_dict", `[[{'a': 1}, {'a': 2}], 'a']`, `{}`, `{1: {'a': 1}, 2: {'a': 2}}`},
		{"to_months", `['1y']`, `{}`, `12.166666666667`},
		{"password_hash", `['pw', 'bcrypt', 'aaaaaaaaaaaaaaaaaaaaae']`, `{'rounds': 5}`, `'$2b$05$aaaaaaaaaaaaaaaaaaaaaeYD2mkhN8rQ8TQRhuGuQJghNZoRU6dTK'`},
		{"password_hash", `['pw', 'md5', 'saltsalt']`, `{}`, `'$1$saltsalt$6SNdNaZLKst2LlSm7oPPL1'`},
	} {
		if got := outcome(t, nil, protocol.KindFilter, c.name, c.args, c.keywords); got != c.want {
			t.Errorf("%s %s %s\n got %s\nwant %s", c.name, c.args, c.keywords, got, c.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ name, args, keywords, want string }{
		{"permutations", `['abcdefghijklmnopqrst']`, `{}`, "more than 2000000 items"},
		{"product", `['ab']`, `{'repeat': 64}`, "more than 2000000 items"},
		{"comment", `['x']`, `{'prefix_count': 10000000000}`, "at most 2000000"},
		{"usable_range", `['fd00::/64']`, `{}`, "more than 1048576 addresses"},
		{"json_query", `[{}, '` + strings.Repeat("(", 5000) + `']`, `{}`, "more than 2000 operators"},
		{"password_hash", `['x', 'ldap_salted_sha1', 'abc']`, `{}`, "it takes 4 to 16 bytes"},
		{"password_hash", `['x', 'des_crypt']`, `{}`, "does not support the 'des_crypt' algorithm"},
		{"password_hash", `['x', 'sha512', 'a$b']`, `{}`, "invalid salt"},
		{"b64encode", `['x', 'cp500']`, `{}`, "unknown encoding: cp500"},
		{"to_json", `[1]`, `{'colour': 1}`, "unexpected keyword argument 'colour'"},
		{"ipaddr", `['10.0.0.1', 'nonsense']`, `{}`, "unknown filter type: nonsense"},
	} {
		if got := outcome(t, nil, protocol.KindFilter, c.name, c.args, c.keywords); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %.200s, want an error with %q", c.name, got, c.want)
		}
	}
}

func TestUndefined(t *testing.T) {
	missing := value.Undefined{Message: "'x' is undefined"}
	if got, err := plugintest.Filter("ternary", true, "a", missing); got != "a" || err != nil {
		t.Errorf("the branch not taken: got %v, %v", got, err)
	}
	for name, args := range map[string][]value.Value{
		"ternary": {missing, 1, 2},
		"combine": {value.NewDict(), value.NewDict("a", value.NewList(missing))},
		"flatten": {value.NewList(missing)},
		"union":   {value.NewList(missing), value.NewList()},
		"to_json": {value.NewList(missing)},
		"to_yaml": {value.NewList(missing)},
	} {
		response, _ := plugintest.Host(nil).Serve(protocol.Request{Kind: protocol.KindFilter, Name: name, Args: args})
		if response.Error == nil || response.Error.Code != protocol.Undefined {
			t.Errorf("%s: got %+v, want an undefined error", name, response)
		}
	}
}

func TestVaultOpensOnlyWithItsSecret(t *testing.T) {
	sealed, err := plugintest.Filter("vault", "text", "secret")
	if err != nil {
		t.Fatal(err)
	}
	if got, err := plugintest.Filter("unvault", sealed, "secret"); got != "text" {
		t.Errorf("got %v, %v", got, err)
	}
	if got, err := plugintest.Filter("unvault", sealed, "other"); err == nil {
		t.Errorf("the wrong secret gave %v", got)
	}
}

// Every entry of a manifest is registered, and answers odd input without a panic.
func TestEveryEntryWithOddInput(t *testing.T) {
	odd := literal(t, `[None, -1, '', 'a', 1e400, [], [None, [], {}], {'a': {}}, '::/0', 100000000000000000000]`).(*value.List).Items
	top, _ := filepath.Glob("*.yml")
	below, _ := filepath.Glob("*/*.yml")
	for _, file := range append(top, below...) {
		data, _ := os.ReadFile(file)
		piece, err := manifest.FromYAML(data, file)
		if err != nil {
			t.Fatal(err)
		}
		for _, kind := range manifest.Kinds {
			for name := range *manifest.Entries(piece, kind) {
				for i := range len(odd) * len(odd) * 3 {
					args := []value.Value{odd[i/3%len(odd)], odd[i/3/len(odd)], odd[i*7%len(odd)]}[:1+i%3]
					if name == "password_hash" && len(args) == 1 {
						continue // the default rounds are slow by design
					}
					response, _ := plugintest.Host(nil).Serve(protocol.Request{Kind: kind, Name: name, Args: args})
					if e := response.Error; e != nil && (e.Code == protocol.Panicked || e.Code == protocol.Invalid) {
						t.Errorf("%s %s: %.600s", name, value.Repr(value.Tuple(args)), e.Message)
						break
					}
				}
			}
		}
	}
}
