package services_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/host/internal/python/services"
	"github.com/wasible/wasible/internal/yaml"
	"github.com/wasible/wasible/sdk/value"
)

const documentation = `options:
  url: {vars: [{name: address_var}], ini: [{section: s, key: url}]}
  endpoint_url: {aliases: [aws_endpoint_url]}`

func dict(t *testing.T, text string) *value.Dict {
	t.Helper()
	v, err := yaml.Load([]byte(text), "", value.Trusted)
	if err != nil {
		t.Fatal(err)
	}
	return v.(*value.Dict)
}

// alone takes away the machine's own settings, and returns a new home folder.
func alone(t *testing.T) string {
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); !strings.HasPrefix(name, "GO") {
			t.Setenv(name, "")
		}
	}
	home := t.TempDir()
	t.Setenv("HOME", home)
	return home
}

func propose(t *testing.T, p services.Project, kind, name string, calls ...services.Call) services.Proposal {
	key := lock.Entry{Kind: kind, Name: name}
	p.Calls = map[lock.Entry][]services.Call{key: calls}
	return p.Propose(key, dict(t, documentation))
}

func expect(t *testing.T, what string, got []string, want string) {
	t.Helper()
	if !slices.Equal(got, strings.Fields(want)) {
		t.Errorf("%s: got %q, want %q", what, got, want)
	}
}

func TestAddressOfACall(t *testing.T) {
	alone(t)
	t.Setenv("ELSEWHERE", "https://env.example")
	project := services.Project{Variables: []*value.Dict{
		dict(t, `{host: v.example, base: "https://{{ host }}:8200", loop: "{{ loop }}", wide: "https://*.example"}`),
		dict(t, `{all: {vars: {address_var: "{{ lookup('env', 'ELSEWHERE') | default('http://usual.example', true) }}"}}}`),
		value.NewDict("vaulted", value.Text{S: "https://hidden.example", Marks: value.Secret}),
	}}
	for arguments, want := range map[string]string{
		`'a:b url=https://me:word@V.example/x token=t'`: "v.example:443",
		`'a', url='http://v.example:81'`:                "v.example:81",
		`'a', url=base, x=1`:                            "v.example:8200",
		`'a url={{ base }}'`:                            "v.example:8200",
		`'a url=' ~ base`:                               "v.example:8200",
		`'a url=https://' + host + ':1 b=c'`:            "v.example:1",
		`'a', url=servers[0] | trim`:                    "{url}",
		`'a', url=loop`:                                 "{url}",
		`'a', url=wide`:                                 "{url}",
		`'a', url=vaulted`:                              "{url}",
		`'a', other_url='https://no.example'`:           "usual.example:80 env.example:443",
	} {
		template := "{{ lookup('v', " + arguments + ") }} {{ f(url='https://no.example') }}"
		got := propose(t, project, "lookup", "community.hashi_vault.hashi_vault", services.CallsIn(template, "v")...).Connect
		slices.SortFunc(got, func(a, b string) int { return strings.Compare(b, a) })
		expect(t, arguments, got, want)
	}
}

func TestVaultOutsideTheProject(t *testing.T) {
	home := alone(t)
	const name = "community.hashi_vault.vault_kv2_get"
	if got := propose(t, services.Project{}, "lookup", name); got.NoAddress == "" || got.Connect != nil {
		t.Errorf("with no address: %+v", got)
	}
	t.Setenv("VAULT_ADDR", "https://env.example:8200")
	t.Setenv("VAULT_CACERT", home+"/ca.pem")
	t.Setenv("https_proxy", "http://proxy.example:3128")
	got := propose(t, services.Project{Setting: func(string) string { return "https://ini.example" }}, "lookup", name)
	expect(t, "addresses", got.Connect, "ini.example:443 env.example:8200 proxy.example:3128")
	expect(t, "files", got.Read, "~/.vault-token ~/ca.pem")
	if got := propose(t, services.Project{}, "lookup", "community.hashi_vault.x/lookup_plugins/a.py"); !got.Empty() {
		t.Errorf("a project's own file gets %+v", got)
	}
}

func TestAWSGetsOnlyItsServices(t *testing.T) {
	alone(t)
	for settings, want := range map[string]string{
		"{}":                        "sts.amazonaws.com:443 sts.*.amazonaws.com:443 ec2.*.amazonaws.com:443",
		"{use_ssm_inventory: true}": "sts.amazonaws.com:443 sts.*.amazonaws.com:443 ec2.*.amazonaws.com:443 ssm.*.amazonaws.com:443",
		"{aws_endpoint_url: 'http://own.example:5000'}": "own.example:5000",
	} {
		expect(t, settings, propose(t, services.Project{}, "inventory", "amazon.aws.aws_ec2", services.Call{Settings: dict(t, settings)}).Connect, want)
	}
}

func TestAWSWithSingleSignOn(t *testing.T) {
	path := filepath.Join(alone(t), "profiles")
	t.Setenv("AWS_CONFIG_FILE", path)
	t.Setenv("AWS_ENDPOINT_URL", "https://own.example")
	if err := os.WriteFile(path, []byte("[sso-session s]\nsso_start_url = https://start.example\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	got := propose(t, services.Project{}, "lookup", "amazon.aws.ssm_parameter")
	expect(t, "addresses", got.Connect, "portal.sso.*.amazonaws.com:443 oidc.*.amazonaws.com:443 own.example:443")
	expect(t, "files", append(got.Read, got.Write...), "~/profiles ~/.aws/credentials ~/.aws/sso/cache/*")
}

func TestPassMayWriteOnlyIfAskedTo(t *testing.T) {
	alone(t)
	for arguments, writes := range map[string]bool{"'web/created'": false, "'web create=true'": true, "'web', missing='create'": true} {
		got := propose(t, services.Project{}, "lookup", "community.general.passwordstore", services.Call{Arguments: arguments})
		if inserts := got.Exec[len(got.Exec)-1].Argv[1] == "insert"; inserts != writes || (got.Write != nil) != writes {
			t.Errorf("%s: %+v", arguments, got)
		}
	}
}

func TestKubeconfigGivesItsCurrentContext(t *testing.T) {
	path := filepath.Join(alone(t), "cluster.yml")
	t.Setenv("KUBECONFIG", path)
	if err := os.WriteFile(path, []byte(`
current-context: test
contexts: [{name: live, context: {cluster: live}}, {name: test, context: {cluster: test, user: me}}]
clusters: [{name: live, cluster: {server: "https://live.example"}}, {name: test, cluster: {server: "https://test.example:6443"}}]
users: [{name: me, user: {client-key: keys/me.pem}}]`), 0o600); err != nil {
		t.Fatal(err)
	}
	got := propose(t, services.Project{}, "lookup", "kubernetes.core.k8s")
	expect(t, "addresses", got.Connect, "test.example:6443")
	expect(t, "files", got.Read, "~/cluster.yml ~/keys/me.pem")
}
