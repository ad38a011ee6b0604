package services

import (
	"os"
	"path"
	"regexp"
	"strings"

	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/sdk/value"
)

type service struct {
	plugins      string // a pattern for their entries in the lock
	propose      func(*use)
	givesSecrets bool
}

// The first that matches counts.
var known = []service{
	{"lookup community.hashi_vault.vault_ansible_settings", nil, false},
	{"lookup community.hashi_vault.vault_list", vault, false},
	{"lookup community.hashi_vault.*", vault, true},
	{"lookup community.sops.sops", sopsLookup, true},
	{"vars community.sops.sops", sops, true},
	{"filter community.sops.decrypt", sops, true},
	{"action community.sops.load_vars", sops, true},
	{"lookup community.general.passwordstore", passwordStore, true},
	{"lookup amazon.aws.ssm_parameter", aws("ssm"), true},
	{"lookup amazon.aws.secretsmanager_secret", aws("secretsmanager"), true},
	{"lookup amazon.aws.aws_account_attribute", aws("ec2"), false},
	{"inventory amazon.aws.aws_ec2", ec2Inventory, false},
	{"inventory amazon.aws.aws_rds", aws("ec2", "rds"), false},
	{"lookup kubernetes.core.k8s", kubernetes, false},
	{"action kubernetes.core.k8s", reads("{kubeconfig}", "{src}", "{template}"), false},
	{"action kubernetes.core.k8s_cp", reads("{kubeconfig}", "{local_path}"), false},
	{"action kubernetes.core.*", reads("{kubeconfig}"), false},
	{"action amazon.aws.s3_object", reads("{src}"), false},
}

func find(key lock.Entry) service {
	for _, s := range known {
		// A file of the project's has a slash in its name, which * does not match.
		if matches, _ := path.Match(s.plugins, key.String()); matches {
			return s
		}
	}
	return service{}
}

// reads is for an action that looks for the task's files, which often lie outside the project.
func reads(options ...string) func(*use) {
	return func(u *use) { add(&u.Read, options...) }
}

func vault(u *use) {
	u.env("VAULT_ADDR VAULT_TOKEN VAULT_NAMESPACE VAULT_CACERT VAULT_CAPATH VAULT_CLIENT_CERT VAULT_CLIENT_KEY VAULT_SKIP_VERIFY")
	if !u.connect(u.values("url", "VAULT_ADDR")...) {
		u.NoAddress = "set VAULT_ADDR or the variable ansible_hashi_vault_url"
	}
	for _, folder := range or(u.values("token_path", ""), "~") {
		for _, name := range or(u.values("token_file", ""), ".vault-token") {
			files(&u.Read, "", folder+"/"+name)
		}
	}
	files(&u.Read, "", u.values("ca_cert", "VAULT_CACERT")...)
	files(&u.Read, "", u.values("cert_auth_public_key", "VAULT_CLIENT_CERT")...)
	files(&u.Read, "", u.values("cert_auth_private_key", "VAULT_CLIENT_KEY")...)
	u.web()
}

// sops finds its keys by itself, so the plugin never sees them.
func sops(u *use) {
	u.env("SOPS_AGE_KEY SOPS_AGE_KEY_FILE SOPS_AGE_SSH_PRIVATE_KEY_FILE")
	for _, program := range or(u.values("sops_binary", ""), "sops") {
		u.run(true, program, "decrypt", "...") // as a query it may reach gpg's agent or a key service in check mode
		u.run(false, program, "...")
	}
}

func sopsLookup(u *use) {
	sops(u)
	add(&u.Stat, "{_terms}")
}

var createsPassword = regexp.MustCompile(`\b(create|overwrite)\b`)

func passwordStore(u *use) {
	u.env("PASSWORD_STORE_DIR PASSWORD_STORE_UMASK GOPASS_NO_REMINDER TMPDIR")
	files(&u.Stat, "/**", or(u.values("directory", ""), "~/.password-store")...)
	writes := createsPassword.MatchString(u.call.Arguments)
	for _, program := range or(u.values("backend", ""), "pass") {
		u.run(true, program, "--version")
		u.run(true, program, "show", "*")
		if writes {
			u.run(false, program, "insert", "-f", "-m", "*")
		}
	}
	if writes || strings.Contains(strings.Join(u.values("lock", ""), " "), "readwrite") {
		files(&u.Write, "/ansible-.*.passwordstore.lock*", or(inEnvironment("TMPDIR"), "/tmp")...)
	}
}

var singleSignOn = regexp.MustCompile(`(?m)^\s*sso_start_url\s*=`)

// aws leaves out the metadata service, which would hand over this machine's own role.
func aws(names ...string) func(*use) {
	return func(u *use) {
		u.env("AWS_*")
		profiles := or(inEnvironment("AWS_CONFIG_FILE"), "~/.aws/config")[0]
		files(&u.Read, "", profiles)
		if text, _ := os.ReadFile(config.AbsPath(profiles)); singleSignOn.Match(text) { // there need be no such file
			add(&u.Write, "~/.aws/sso/cache/*")
			add(&u.Connect, "portal.sso.*.amazonaws.com:443", "oidc.*.amazonaws.com:443")
		}
		files(&u.Read, "", or(inEnvironment("AWS_SHARED_CREDENTIALS_FILE"), "~/.aws/credentials")...)
		files(&u.Read, "", inEnvironment("AWS_CA_BUNDLE AWS_WEB_IDENTITY_TOKEN_FILE")...)
		for _, name := range append([]string{"sts"}, names...) { // any profile may assume a role
			if u.connect(u.values("endpoint_url", "AWS_ENDPOINT_URL AWS_ENDPOINT_URL_"+strings.ToUpper(name))...) {
				continue
			}
			if name == "sts" || name == "route53" {
				add(&u.Connect, name+".amazonaws.com:443")
			}
			add(&u.Connect, name+".*.amazonaws.com:443")
		}
		u.web()
	}
}

func ec2Inventory(u *use) {
	names := []string{"ec2"}
	if value.Truthy(u.call.Settings.At("use_ssm_inventory")) {
		names = append(names, "ssm")
	}
	if value.Truthy(u.call.Settings.At("route53_enabled")) {
		names = append(names, "route53")
	}
	aws(names...)(u)
}

func or(values []string, usual string) []string {
	if len(values) == 0 {
		return []string{usual}
	}
	return values
}
