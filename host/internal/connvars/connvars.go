// Package connvars knows the variables that say how a host is reached and as whom tasks run.
//
//   - connvars.go: the table of those variables, and which names are secret or steer a connection.
//   - kinds.go: the names of the connections.
//   - launchers.go: the variables and settings of chroot, docker and podman.
//   - settings.go: what the command line and the settings say where no variable or keyword does.
//   - resolve.go: from a task's variables and keywords to a target.Endpoint and a target.Become.
package connvars

import (
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"
)

// Variable is one thing that an inventory can say of a connection.
type Variable struct {
	Names   []string // the strongest first
	Keyword string   // counts where no variable does
	Secret  bool
	// Setting stands for the variable when a module asks for it. The connection's own are in Settings.
	Setting string
}

// table holds every Variable, so that a new one cannot be left out of the rules below.
var table []*Variable

func define(v Variable, names ...string) *Variable {
	v.Names = names
	table = append(table, &v)
	return &v
}

var (
	connection      = define(Variable{Keyword: "connection"}, "ansible_connection")
	host            = define(Variable{}, "ansible_ssh_host", "ansible_host")
	port            = define(Variable{Keyword: "port"}, "ansible_ssh_port", "ansible_port")
	user            = define(Variable{Keyword: "remote_user"}, "ansible_ssh_user", "ansible_user")
	password        = define(Variable{Secret: true}, "ansible_ssh_password", "ansible_ssh_pass", "ansible_password")
	keyFile         = define(Variable{}, "ansible_ssh_private_key_file", "ansible_private_key_file")
	sshArgs         = define(Variable{}, "ansible_ssh_args")
	sshCommonArgs   = define(Variable{}, "ansible_ssh_common_args")
	sshExtraArgs    = define(Variable{}, "ansible_ssh_extra_args")
	retries         = define(Variable{}, "ansible_ssh_retries")
	hostKeyChecking = define(Variable{}, "ansible_ssh_host_key_checking", "ansible_host_key_checking")
	timeout         = define(Variable{}, "ansible_ssh_timeout", "ansible_timeout")
	pipelining      = define(Variable{}, "ansible_ssh_pipelining", "ansible_pipelining")
	useTTY          = define(Variable{}, "ansible_ssh_use_tty")
	executor        = define(Variable{}, "wasible_executor")

	becomes       = define(Variable{Keyword: "become"}, "ansible_become")
	becomeMethod  = define(Variable{Keyword: "become_method"}, "ansible_become_method")
	becomeMethods = map[string]method{"sudo": defineMethod("sudo"), "su": defineMethod("su"), "doas": defineMethod("doas")}

	remoteTmp = define(Variable{Setting: "SHELL_REMOTE_TMP"}, "ansible_remote_tmp")
	_         = define(Variable{Setting: "SHELL_ASYNC_DIR"}, "ansible_async_dir")
	_         = define(Variable{Setting: "DEFAULT_EXECUTABLE"}, "ansible_shell_executable")
	_         = define(Variable{Setting: "INTERPRETER_PYTHON"}, "ansible_python_interpreter")

	// A host must not set these either, though the connection has no use for them.
	_ = define(Variable{}, "ansible_module_compression", "ansible_network_os", "ansible_rsync_path",
		"ansible_playbook_python", "ansible_facts", "add_host", "add_group")
)

// method is the variables of one way to become another user. Its own name comes before the general one.
type method struct{ user, exe, flags, password *Variable }

func defineMethod(name string) method {
	option := func(option string) *Variable {
		return define(Variable{Keyword: "become_" + option}, "ansible_"+name+"_"+option, "ansible_become_"+option)
	}
	return method{
		user: option("user"), exe: option("exe"), flags: option("flags"),
		password: define(Variable{Secret: true}, "ansible_"+name+"_pass", "ansible_become_pass", "ansible_become_password"),
	}
}

var (
	byName    = map[string]*Variable{}
	passwords []string
)

func init() {
	for _, v := range table {
		for _, name := range v.Names {
			if byName[name] == nil && v.Secret {
				passwords = append(passwords, name)
			}
			byName[name] = v
		}
	}
}

// Spellings returns all names of the variable that has this one, the strongest first. The caller must not change it.
func Spellings(name string) []string {
	if v := byName[name]; v != nil {
		return v.Names
	}
	return []string{name}
}

// Passwords returns the names of the passwords that a connection can use. The caller must not change it.
func Passwords() []string { return passwords }

// Credentials are Passwords, and the variables in which later versions of Ansible take a key itself.
var Credentials = sync.OnceValue(func() []string {
	return append(slices.Clip(passwords), "ansible_private_key", "ansible_ssh_private_key")
})

// Names returns every name of every variable.
func Names() iter.Seq[string] { return maps.Keys(byName) }

// secretEndings also catch the secrets of connection plugins that wasible lacks, such as ansible_winrm_password.
var secretEndings = []string{"_pass", "_password", "_passphrase", "_private_key"}

// IsSecret reports whether a variable holds a connection's password or key.
func IsSecret(name string) bool {
	if v := byName[name]; v != nil {
		return v.Secret
	}
	return strings.HasPrefix(name, "ansible_") &&
		slices.ContainsFunc(secretEndings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}

// families are the connection, become and shell plugins all of whose variables, ansible_FAMILY_*, steer.
var families = []string{"ssh", "paramiko", "sftp", "scp", "become", "sudo", "su", "doas", "shell"}

// Steers reports whether a host could use a fact of this name to choose where, how or as whom later tasks run.
func Steers(name string) bool {
	if byName[name] != nil {
		return true
	}
	rest, ok := strings.CutPrefix(name, "ansible_")
	if !ok || strings.HasPrefix(rest, "ssh_host_key_") && strings.HasSuffix(strings.TrimSuffix(rest, "_keytype"), "_public") {
		return false
	}
	family, _, _ := strings.Cut(rest, "_")
	return slices.Contains(families, family) || strings.HasSuffix(rest, "_interpreter") || IsSecret(name)
}
