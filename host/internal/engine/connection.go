package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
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

// loginVariables are what templates see of the connection where no variable
// says: each variable's other name, then the keyword, then the default.
func (st *step) loginVariables(h *host, scope *vars.Scope) *value.Dict {
	st.secrets.addPasswords(st.play, h, scope)
	login := st.options.Login
	d := settle("ansible_timeout", cmp.Or(login.Timeout, st.config.Int("SSH_TIMEOUT")),
		"ansible_pipelining", st.config.Bool("SSH_PIPELINING"), "ansible_shell_executable", "/bin/sh")
	for _, v := range []struct{ name, keyword, fallback string }{
		{"host", "", h.name},
		{"port", "port", ""},
		{"user", "remote_user", cmp.Or(login.User, st.config.String("DEFAULT_REMOTE_USER"))},
		{"connection", "connection", cmp.Or(login.Connection, st.config.String("DEFAULT_TRANSPORT"))},
	} {
		name, sshName := "ansible_"+v.name, "ansible_ssh_"+v.name
		definition, found := scope.Definition(sshName)
		if !found {
			definition, found = scope.Definition(name)
		}
		for written := range st.task.Inherited(v.keyword) {
			// A keyword that is a template could be defined by this very variable.
			if !found && !vars.HasTemplate(written) {
				definition, found = written, true
			}
		}
		if !found && v.fallback != "" {
			definition, found = vars.Trusted(v.fallback), true
		}
		if found {
			if d.Set(name, definition); v.name != "connection" {
				d.Set(sshName, definition)
			}
		}
	}
	return d
}

// variable returns the first of these variables that the task's real host has, as text.
func (c *call) variable(names ...string) string {
	for _, name := range names {
		v, _, err := c.where.Get(name)
		if c.note(name, err); v != nil && !isOmit(v) {
			return value.Str(v)
		}
	}
	return ""
}

func (c *call) variableFlag(fallback bool, names ...string) bool {
	text := c.variable(names...)
	b, ok := value.AsBool(text)
	if !ok && text != "" {
		c.note(names[len(names)-1], fmt.Errorf("'%s' is not a valid boolean", text))
	}
	return b || (!ok && fallback)
}

func (c *call) variableNumber(fallback float64, names ...string) float64 {
	text := c.variable(names...)
	if text == "" {
		return fallback
	}
	n, err := toNumber(text)
	c.note(names[len(names)-1], err)
	return n
}

// destination is all that a module needs to reach its host. From here on, its passwords are masked.
func (c *call) destination() (target.Endpoint, target.Become, map[string]string, error) {
	endpoint, become, err := c.connection()
	if c.secrets.add(endpoint.Password, become.Password); err != nil {
		return endpoint, become, nil, err
	}
	env, err := c.environment()
	return endpoint, become, env, err
}

// connection says where and as whom the task runs.
func (c *call) connection() (target.Endpoint, target.Become, error) {
	login, settings := c.options.Login, c.config
	endpoint := target.Endpoint{Name: cmp.Or(c.delegate, c.host.name)}
	kind := cmp.Or(c.variable("ansible_connection"), c.text("connection"), login.Connection, settings.String("DEFAULT_TRANSPORT"))
	switch fqcn.Short(kind) {
	case "local":
		endpoint.Local, endpoint.Dir = true, c.play.Dir
	case "ssh", "smart", "paramiko", "paramiko_ssh":
		endpoint.Host = cmp.Or(c.variable("ansible_ssh_host", "ansible_host"), endpoint.Name)
		endpoint.Port = int(c.variableNumber(c.number("port", float64(settings.Int("DEFAULT_REMOTE_PORT"))), "ansible_ssh_port", "ansible_port"))
		endpoint.User = cmp.Or(c.variable("ansible_ssh_user", "ansible_user"), c.text("remote_user"), login.User, settings.String("DEFAULT_REMOTE_USER"))
		endpoint.Password = cmp.Or(c.variable("ansible_ssh_password", "ansible_ssh_pass", "ansible_password"), login.Password)
		endpoint.KeyFile = cmp.Or(c.variable("ansible_ssh_private_key_file", "ansible_private_key_file"), login.KeyFile, settings.String("DEFAULT_PRIVATE_KEY_FILE"))
		endpoint.SSHArgs = strings.Join([]string{
			cmp.Or(c.variable("ansible_ssh_args"), settings.String("SSH_ARGS")),
			cmp.Or(c.variable("ansible_ssh_common_args"), login.CommonArgs, settings.String("SSH_COMMON_ARGS")),
			cmp.Or(c.variable("ansible_ssh_extra_args"), login.ExtraArgs, settings.String("SSH_EXTRA_ARGS")),
		}, " ")
		endpoint.Retries = int(c.variableNumber(float64(settings.Int("SSH_RETRIES")), "ansible_ssh_retries"))
		endpoint.HostKeyChecking = c.variableFlag(settings.Bool("SSH_HOST_KEY_CHECKING"), "ansible_ssh_host_key_checking", "ansible_host_key_checking")
	default:
		return endpoint, target.Become{}, fmt.Errorf("the connection plugin '%s' is not supported: wasible has ssh and local", kind)
	}
	endpoint.Timeout = seconds(c.variableNumber(float64(cmp.Or(login.Timeout, settings.Int("SSH_TIMEOUT"))), "ansible_ssh_timeout", "ansible_timeout"))
	become, err := c.become(endpoint)
	return endpoint, become, cmp.Or(c.err, err)
}

func (c *call) become(endpoint target.Endpoint) (target.Become, error) {
	login := c.options.Login
	wanted, _ := c.flagOr("become", login.Become || c.config.Bool("DEFAULT_BECOME"))
	if !c.variableFlag(wanted, "ansible_become") {
		return target.Become{}, nil
	}
	method := cmp.Or(c.variable("ansible_become_method"), c.text("become_method"), login.BecomeMethod, c.config.String("DEFAULT_BECOME_METHOD"))
	method = fqcn.Base(method)
	if !slices.Contains([]string{"sudo", "su", "doas"}, method) {
		return target.Become{}, fmt.Errorf("the become method '%s' is not supported: wasible has sudo, su and doas", method)
	}
	// option looks at the method's own variable, the general one, then the keyword.
	option := func(name string) string {
		return cmp.Or(c.variable("ansible_"+method+"_"+name, "ansible_become_"+name), c.text("become_"+name))
	}
	setting := func(name string) string {
		if own := strings.ToUpper(method) + "_" + name; method != "doas" && c.config.Given(own) {
			return c.config.String(own)
		}
		if name == "PASS" {
			return ""
		}
		return c.config.String("DEFAULT_BECOME_" + name)
	}
	become := target.Become{
		Method: method,
		User:   cmp.Or(option("user"), login.BecomeUser, setting("USER")),
		Exe:    cmp.Or(option("exe"), setting("EXE")),
		Flags:  cmp.Or(option("flags"), setting("FLAGS")),
		Password: cmp.Or(c.variable("ansible_"+method+"_pass", "ansible_become_pass", "ansible_become_password"),
			login.BecomePassword, setting("PASS")),
	}
	become.SameUser = c.config.Bool("BECOME_ALLOW_SAME_USER")
	if become.User == endpoint.User && !become.SameUser {
		return target.Become{}, nil
	}
	return become, nil
}

func isUndefined(v value.Value) bool {
	_, ok := v.(value.Undefined)
	return ok
}

// environment joins the environment keywords, from the play inwards.
func (c *call) environment() (map[string]string, error) {
	env := map[string]string{}
	for _, written := range c.task.Gathered("environment") {
		render := c.scope.Render
		if c.action == "gather_facts" || c.action == "setup" {
			render = c.scope.RenderEach // it may use the very facts that are to be gathered
		}
		rendered, err := render(written)
		if err != nil {
			return nil, fmt.Errorf("The field 'environment' has an invalid value: %w", err)
		}
		for _, part := range playbook.Listed(withoutOmitted(rendered.Value)) {
			variables, ok := part.(*value.Dict)
			if !ok && !isOmit(part) && !isUndefined(part) && part != "" {
				c.warn("could not parse environment value, skipping: " + value.Repr(part))
			}
			for name, v := range variables.All() {
				if !isUndefined(v) {
					env[value.Str(name)] = value.Str(v)
				}
			}
		}
	}
	return env, nil
}

// leaveRemoteTmp makes Ansible's remote_tmp folder where a play turns pipelining
// off. wasible has no use for it, but Ansible then leaves it behind, and plays rely on that.
func (c *call) leaveRemoteTmp(ctx context.Context, endpoint target.Endpoint) {
	byDefault := !c.config.Given("SSH_PIPELINING") || c.config.Bool("SSH_PIPELINING")
	if endpoint.Local || c.variableFlag(byDefault, "ansible_ssh_pipelining", "ansible_pipelining") {
		return
	}
	if _, done := c.remoteTmps.LoadOrStore(endpoint, true); done {
		return
	}
	session := c.pool.Open(endpoint, target.Become{}, nil)
	defer session.Close()
	// Whatever goes wrong with the host is the module's to report.
	if dir, err := session.ExpandPath(ctx, cmp.Or(c.variable("ansible_remote_tmp"), c.config.String("SHELL_REMOTE_TMP"))); err == nil {
		if stat, _ := session.Do(ctx, []target.Op{{Op: protocol.Op{Op: protocol.OpStat, Path: dir}}}); stat != nil && !stat[0].Info.Exists() {
			_, _ = session.Do(ctx, []target.Op{{Op: protocol.Op{Op: protocol.OpMkdir, Path: dir, Parents: true, Mode: new(0o700)}}})
		}
	}
}
