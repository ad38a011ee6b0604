package connvars

import (
	"cmp"
	"strings"

	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/host/internal/target"
)

// Login is what the command line says about connecting. Keywords and variables
// override it, and it overrides the settings.
type Login struct {
	Connection, User, Password, KeyFile string
	CommonArgs, ExtraArgs               string
	Timeout                             int

	Become                                   bool
	BecomeMethod, BecomeUser, BecomePassword string
}

// Settings are the command line over the settings: what counts where no variable or keyword does.
type Settings struct {
	connection, user, password, keyFile string
	sshArgs, commonArgs, extraArgs      string
	port, retries, timeout              int
	hostKeyChecking, useTTY             bool
	pipelining, pipeliningGiven         bool
	launchers                           launcherSettings

	becomes      bool
	becomeMethod string
	become       map[string]target.Become // by method

	standIns map[*Variable]standIn
}

// standIn is the value of a Variable's Setting.
type standIn struct {
	text  string
	given bool // it is not just the default
}

// ReadSettings reads all that the package needs of the settings, once for a run.
func ReadSettings(c *config.Config, login Login) *Settings {
	s := &Settings{
		connection:      cmp.Or(login.Connection, c.String("DEFAULT_TRANSPORT")),
		user:            cmp.Or(login.User, c.String("DEFAULT_REMOTE_USER")),
		password:        login.Password,
		keyFile:         cmp.Or(login.KeyFile, c.String("DEFAULT_PRIVATE_KEY_FILE")),
		sshArgs:         c.String("SSH_ARGS"),
		commonArgs:      cmp.Or(login.CommonArgs, c.String("SSH_COMMON_ARGS")),
		extraArgs:       cmp.Or(login.ExtraArgs, c.String("SSH_EXTRA_ARGS")),
		port:            c.Int("DEFAULT_REMOTE_PORT"),
		retries:         c.Int("SSH_RETRIES"),
		timeout:         cmp.Or(login.Timeout, c.Int("SSH_TIMEOUT")),
		hostKeyChecking: c.Bool("SSH_HOST_KEY_CHECKING"),
		useTTY:          c.Bool("SSH_USE_TTY"),
		pipelining:      c.Bool("SSH_PIPELINING"),
		pipeliningGiven: c.Given("SSH_PIPELINING"),
		launchers:       readLauncherSettings(c, login),
		becomes:         login.Become || c.Bool("DEFAULT_BECOME"),
		becomeMethod:    cmp.Or(login.BecomeMethod, c.String("DEFAULT_BECOME_METHOD")),
		become:          map[string]target.Become{},
		standIns:        map[*Variable]standIn{},
	}
	for name := range becomeMethods {
		s.become[name] = readBecome(c, login, name)
	}
	for _, v := range table {
		if v.Setting != "" {
			s.standIns[v] = standIn{c.String(v.Setting), c.Given(v.Setting)}
		}
	}
	return s
}

// readBecome prefers a method's own settings, such as SUDO_USER, where it has them.
func readBecome(c *config.Config, login Login, method string) target.Become {
	setting := func(option, general string) string {
		own := strings.ToUpper(method) + "_" + option
		if _, known := c.Lookup(own); known && c.Given(own) {
			return c.String(own)
		}
		return general
	}
	return target.Become{
		Method:   method,
		User:     cmp.Or(login.BecomeUser, setting("USER", c.String("DEFAULT_BECOME_USER"))),
		Exe:      setting("EXE", c.String("DEFAULT_BECOME_EXE")),
		Flags:    setting("FLAGS", c.String("DEFAULT_BECOME_FLAGS")),
		Password: cmp.Or(login.BecomePassword, setting("PASS", "")),
		SameUser: c.Bool("BECOME_ALLOW_SAME_USER"),
	}
}

// Given returns the setting that stands for a variable, such as async_dir for ansible_async_dir, if the operator has set it.
func (s *Settings) Given(variable string) (text string, given bool) {
	standIn := s.standIns[byName[variable]]
	return standIn.text, standIn.given
}

// Passwords returns those that the command line and the settings give. Some may be empty.
func (s *Settings) Passwords() []string {
	all := []string{s.password}
	for _, become := range s.become {
		all = append(all, become.Password)
	}
	return all
}

// Shown is a variable that templates see even if nothing defines it. All its names have one value:
// that of the strongest that is defined, or else of the keyword, or else Fallback unless that is empty.
type Shown struct {
	*Variable
	Fallback string
}

// Shown lists those variables for the host of this inventory name.
func (s *Settings) Shown(hostName string) []Shown {
	return []Shown{{host, hostName}, {port, ""}, {user, s.user}, {connection, s.connection}}
}

// ShownConstants gives the names and values, in turn, of further variables that templates see if nothing defines them.
func (s *Settings) ShownConstants() []any {
	return []any{"ansible_timeout", s.timeout, "ansible_pipelining", s.pipelining, "ansible_shell_executable", "/bin/sh"}
}
