package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/host/internal/connvars"
	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/host/internal/profile"
	"github.com/wasible/wasible/host/internal/project"
	"github.com/wasible/wasible/host/internal/python/learn"
	"github.com/wasible/wasible/inventory"
)

// runFlags are those that playbook and adhoc share.
type runFlags struct {
	inventory inventoryFlags
	vault     vaultFlags
	extraVars extraVarsFlags
	watch     outputFlags
	options   project.Options

	listHosts, profile, learn        bool
	askPass, askBecomePass           bool
	passwordFile, becomePasswordFile string
	auditLog                         string
	flags                            *pflag.FlagSet
}

func (f *runFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	f.flags = flags
	f.inventory.addTo(flags)
	f.vault.addTo(flags)
	f.extraVars.addTo(flags)
	f.watch.addTo(flags)
	options, login := &f.options, &f.options.Login
	flags.BoolVar(&f.listHosts, "list-hosts", false, "list the hosts that match, and run nothing")
	flags.BoolVarP(&options.Check, "check", "C", false, "change nothing, and predict what would change")
	flags.BoolVarP(&options.Diff, "diff", "D", false, "show how files change")
	flags.IntVarP(&options.Forks, "forks", "f", 0, "work on `N` hosts at once (default 64, but 5 for handlers, services and reboots)")
	flags.StringArrayVarP(&options.ModulePath, "module-path", "M", nil, "look for modules in `DIRS` first")
	flags.BoolVar(&options.FlushCache, "flush-cache", false, "clear the fact cache of every host")
	flags.Var(&options.Slice, "slice", "run only share `I/N` of the hosts; run I from 1 to N, or from 0 to N-1")
	flags.BoolVar(&f.profile, "profile", false, "at the end, show where the time went")
	flags.BoolVar(&f.learn, "learn", false, "at the end, propose a narrow grant for each Python plugin, from what it did")
	flags.StringVar(&f.auditLog, "audit-log", "", "append a JSON line to `FILE` for each call that a plugin makes")

	flags.StringVarP(&login.Connection, "connection", "c", "", "connect by `KIND`: "+strings.Join(connvars.Kinds(), ", "))
	_ = cmd.RegisterFlagCompletionFunc("connection", cobra.FixedCompletions(connvars.Kinds(), cobra.ShellCompDirectiveNoFileComp)) // the flag exists
	flags.StringVarP(&login.User, "user", "u", "", "log in as `USER`")
	flags.StringVar(&login.KeyFile, "private-key", "", "log in with the key in `FILE`")
	alias(flags, "private-key", "key-file")
	flags.IntVarP(&login.Timeout, "timeout", "T", 0, "give up connecting after `SECONDS`")
	flags.StringVar(&login.CommonArgs, "ssh-common-args", "", "OpenSSH `OPTIONS`, such as ProxyJump")
	flags.StringVar(&login.ExtraArgs, "ssh-extra-args", "", "more OpenSSH `OPTIONS`")
	flags.String("sftp-extra-args", "", "no effect: wasible does not run sftp")
	flags.String("scp-extra-args", "", "no effect: wasible does not run scp")
	flags.BoolVarP(&f.askPass, "ask-pass", "k", false, "ask for the login password")
	flags.StringVar(&f.passwordFile, "connection-password-file", "", "read the login password from `FILE`")
	alias(flags, "connection-password-file", "conn-pass-file")

	flags.BoolVarP(&login.Become, "become", "b", false, "run tasks as another user")
	flags.StringVar(&login.BecomeMethod, "become-method", "", "become by `METHOD`: sudo, su or doas")
	flags.StringVar(&login.BecomeUser, "become-user", "", "become `USER` (default root)")
	flags.BoolVarP(&f.askBecomePass, "ask-become-pass", "K", false, "ask for the become password")
	flags.StringVar(&f.becomePasswordFile, "become-password-file", "", "read the become password from `FILE`")
	alias(flags, "become-password-file", "become-pass-file")
}

// run is a project, with the files that its flags have opened.
type run struct {
	*project.Project
	audit   io.Closer
	profile *profile.Profile
	learner *learn.Learner
	app     *app
}

func (r *run) close() {
	r.Close()
	if r.profile != nil {
		fmt.Fprint(r.app.queuedStderr(), r.app.printable(r.profile.String()))
	}
	if r.learner != nil {
		proposal, err := r.learner.Proposal(func(d *catalog.Definition) lock.Entry { return r.Plugins.Python.Of(d).Key })
		if err != nil {
			proposal = "No grant can be proposed: " + err.Error()
		}
		fmt.Fprintln(r.app.queuedStderr(), proposal)
	}
	if r.audit != nil {
		_ = r.audit.Close() // each line was written unbuffered
	}
}

// start loads everything that a run needs but its plays.
func (f *runFlags) start(a *app, out *output) (*run, error) {
	if err := out.open(f.watch, a.verbosity); err != nil {
		return nil, err
	}
	f.announce(a)
	options, err := f.projectOptions(a)
	if err != nil {
		return nil, err
	}
	options.Sink, options.Wants = out, out.wants
	if err := a.loadVariables(&options, &f.vault, &f.extraVars); err != nil {
		return nil, err
	}
	a.given = append(a.given, f.files()...)
	r := &run{app: a}
	if f.profile {
		r.profile = profile.New()
		options.Profile = r.profile
	}
	if f.learn {
		r.learner = &learn.Learner{}
		options.Watch = r.learner.Watch
	}
	if f.auditLog != "" {
		log, err := os.OpenFile(f.auditLog, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if err != nil {
			return nil, err
		}
		options.AuditLog, r.audit = log, log
	}
	r.Project, err = a.openProject(options, func(sources inventory.Options) (*inventory.Inventory, error) { return f.inventory.load(a, sources) })
	return r, err
}

// files are those that the flags name, other than the inventory and passwords.
func (f *runFlags) files() []string {
	named := []string{f.watch.events, f.watch.page}
	for _, text := range append(strings.Split(f.inventory.limit, ","), f.extraVars.given...) {
		if file, isFile := strings.CutPrefix(text, "@"); isFile {
			named = append(named, file)
		}
	}
	files := []string{f.auditLog}
	for _, file := range named {
		if file != "" {
			files = append(files, config.AbsPath(file))
		}
	}
	return files
}

func (f *runFlags) projectOptions(a *app) (options project.Options, err error) {
	options = f.options
	options.Sources, options.Limit, options.Verbosity = f.inventory.paths(a), f.inventory.limit, a.verbosity
	options.Diff = options.Diff || a.config.Bool("DIFF_ALWAYS")
	if !f.flags.Changed("forks") && a.config.Given("DEFAULT_FORKS") {
		options.Forks = a.config.Int("DEFAULT_FORKS")
	}
	if options.Forks < 1 && (f.flags.Changed("forks") || a.config.Given("DEFAULT_FORKS")) {
		return options, usagef("The number of processes (--forks) must be >= 1")
	}
	options.ModulePath = nil
	for _, dir := range splitAll(f.options.ModulePath, ":") {
		options.ModulePath = append(options.ModulePath, config.AbsPath(dir))
	}
	if isTerminal(a.stdin) {
		options.Ask = a.ask
	}
	login := &options.Login
	if login.KeyFile != "" {
		login.KeyFile = config.AbsPath(login.KeyFile)
	}
	login.Password, err = a.password(f.askPass || a.config.Bool("DEFAULT_ASK_PASS"), "SSH password: ",
		cmp.Or(f.passwordFile, a.config.String("CONNECTION_PASSWORD_FILE")))
	if err != nil {
		return options, err
	}
	prompt, askBecome := "BECOME password: ", f.askBecomePass || a.config.Bool("DEFAULT_BECOME_ASK_PASS")
	if login.Password != "" {
		prompt = "BECOME password[defaults to SSH password]: "
	}
	login.BecomePassword, err = a.password(askBecome, prompt, cmp.Or(f.becomePasswordFile, a.config.String("BECOME_PASSWORD_FILE")))
	if askBecome && login.BecomePassword == "" {
		login.BecomePassword = login.Password
	}
	a.secrets.Add(login.Password, login.BecomePassword, a.config.String("SUDO_PASS"), a.config.String("SU_PASS"))
	return options, err
}

func (a *app) password(ask bool, prompt, file string) (string, error) {
	switch {
	case ask:
		return a.askPassword(prompt)
	case file == "-":
		return a.readLine()
	case file != "":
		return a.readPasswordFile(config.AbsPath(file))
	}
	return "", nil
}

// ask puts a question to the operator while a run goes on. A hidden answer becomes a secret.
func (a *app) ask(question string, secret bool) (string, error) {
	release := a.takeScreen()
	defer release()
	if !secret {
		return a.untilInterrupt(func() (string, error) {
			fmt.Fprint(a.stdout, a.printable(question))
			return a.readLine()
		})
	}
	answer, err := a.askPassword(a.printable(question))
	a.secrets.Add(answer)
	return answer, err
}

// splitAll splits each text, and drops blank and repeated parts.
func splitAll(texts []string, separator string) (parts []string) {
	for _, text := range texts {
		for part := range strings.SplitSeq(text, separator) {
			part = strings.TrimSpace(part)
			if part != "" && !slices.Contains(parts, part) {
				parts = append(parts, part)
			}
		}
	}
	return parts
}
