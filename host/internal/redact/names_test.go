package redact

import (
	"strings"
	"testing"

	"github.com/wasible/wasible/sdk/value"
)

func TestIsSecretName(t *testing.T) {
	for want, names := range map[bool]string{
		true: `password db_pwd wifi_psk dbpassword PGPASSWORD api_key X-Api-Key apiKey db_pin pin ansible_ssh_pass dbpass rootpw bindpw
			passphrase client_secret clientSecret secret_key_base aws_secret_access_key private_key authToken Authorization passwords
			db_password_old password2 password_hash db.password --password vault_token ssh_key jwt_key`,
		false: `bypass passive compass keyboard key keys monkey ssh_key_file public_key primary_key password_file passwordFile token_url secret_name
			password_length update_password min_password pass_max_days PasswordAuthentication passno spin pinned apt_pin mapping
			tokenizer server_tokens ServerTokens max_tokens secretary PWD OLDPWD NOPASSWD SUDO_ASKPASS private_key_file passed`,
	} {
		for name := range strings.FieldsSeq(names) {
			if IsSecretName(name) != want {
				t.Errorf("IsSecretName(%q) is not %v", name, want)
			}
		}
	}
}

// starless makes a mask one character, so that tables can be read.
func starless(text string) string { return strings.ReplaceAll(text, Mask, "#") }

func TestWhoSeesWhat(t *testing.T) {
	for _, c := range []struct {
		name                   string
		v                      value.Value
		forPeople, forPrograms string
	}{
		{"db_user", "postgres", "postgres", "postgres"},
		{"city", "Zürich", "Zürich", "Zürich"},
		{"port", int64(5432), "5432", "5432"},
		{"account", int64(12345678), "#", "12345678"},
		{"host", "db01", "#", "db01"},
		{"seed", "xKqjzhwp", "#", "xKqjzhwp"},
		{"phrase", "correcthorsebatterystaple", "#", "correcthorsebatterystaple"},
		{"db_password", "postgres", "#", "#"},
		{"db_pin", int64(4821), "#", "#"},
		{"use_token", "yes", "yes", "yes"},
		{"ssl_key", "/etc/ssl/site.key", "#", "/etc/ssl/site.key"},
		{"env", "A=1\nDB_PASSWORD=hunter2", "#\n#", "A=1\nDB_PASSWORD=#"},
	} {
		var s Set
		s.AddValue(value.NewDict(c.name, c.v))
		people, programs := starless(value.Str(s.Value(c.v))), starless(value.Str(s.forPrograms().Value(c.v)))
		if people != c.forPeople || programs != c.forPrograms {
			t.Errorf("a vaulted %s: %v gives %q and %q, want %q and %q", c.name, c.v, people, programs, c.forPeople, c.forPrograms)
		}
	}
}

func TestAddNamed(t *testing.T) {
	var s Set
	s.AddNamed("site", value.NewDict("passwords", value.NewDict("alice", "wonder"), "secrets", value.NewDict("user", "deploy"),
		"proxy_pass", "http://backend", "tokens", value.NewList(value.NewDict("name", "builder", "token", "t0k")),
		"line", "password=in1ine", "msg", "bad token: expected a name", "regexp", "^password=(.*)$", "cmd", "login --token=$TOKEN"))
	const text = "wonder deploy http://backend builder t0k in1ine expected a name (.*)$ $TOKEN"
	if got, want := starless(s.Text(text)), "# deploy http://backend builder # # expected a name (.*)$ $TOKEN"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWritten(t *testing.T) {
	for line, want := range map[string]string{
		"  db_pwd: open sesame":                  "  db_pwd: #",
		`- x: {wifi_psk: "a, b", user: me}`:      `- x: {wifi_psk: "#", user: me}`,
		"user: name=x dbpassword=abc shell=sh":   "user: name=x dbpassword=# shell=sh",
		"repo: https://me:abc@example.com/a":     "repo: https://me:#@example.com/a",
		"repo: https://me:{{ pw }}@example.com":  "repo: https://me:{{ pw }}@example.com",
		`password: "{{ secret }}"`:               `password: "{{ secret }}"`,
		"bypass: lane, password_file: secret.pw": "bypass: lane, password_file: secret.pw",
		"when: token == other":                   "when: token == other",
		"/etc/passwd: no such file":              "/etc/passwd: no such file",
	} {
		if got := starless(Written(line)); got != want {
			t.Errorf("%q gives %q, want %q", line, got, want)
		}
	}
}

func TestArguments(t *testing.T) {
	var s Set
	s.AddValue(value.NewDict("service", "haproxy", "key", "open-sesame"))
	args := value.NewDict("path", "/etc/haproxy", "piece", "sesa", "both", "haproxy open-sesame", "db_pin", 7, "update_password", "always",
		"data", "hush", "headers", value.NewDict("Authorization", "x"), "cmd", "login --password=word")
	marks := map[string]value.Marks{"path": value.Secret, "piece": value.Secret, "both": value.Secret}
	want := "{'path': '/etc/haproxy', 'piece': '#', 'both': '#', 'db_pin': '#', 'update_password': 'always', " +
		"'data': '#', 'headers': {'Authorization': '#'}, 'cmd': 'login --password=#'}"
	if got := starless(value.Repr(s.Arguments(args, marks, []string{"hush"}))); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestWithoutOptions(t *testing.T) {
	result := value.NewDict("whole", "abc", "within", "xabcd abc", "number", 1234, "flag", true, "other", 5)
	got := starless(value.Repr(WithoutOptions(result, []string{"abc", "abcd", "23", "True"}, "ALL")))
	if want := "{'whole': 'ALL', 'within': 'x# #', 'number': 'ALL', 'flag': True, 'other': 5}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
