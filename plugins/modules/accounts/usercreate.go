package accounts

import (
	"errors"
	"path"
	"strings"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/protocol"
)

func (a *account) create() error {
	a.Set("system", a.Bool("system"))
	a.Set("create_home", a.Bool("create_home"))
	groups, err := a.groupNames()
	if err != nil {
		return err
	}
	var primary entry
	if a.Has("group") {
		if primary, err = a.group(a.String("group")); err != nil {
			return err
		}
	}
	argv := a.useradd(groups)
	if a.busyBox {
		if argv, err = a.adduser(primary); err != nil {
			return err
		}
	}
	// Not every useradd makes the folders above a home. As in Ansible, the home is made with them.
	madeHome := false
	if a.Has("home") && a.Bool("create_home") && !program.Ask(a.Task, program.Stat(path.Dir(a.String("home")))).Info.Exists() {
		if _, err := a.One(protocol.Op{Op: protocol.OpMkdir, Path: a.home(), Parents: true}); err != nil {
			return err
		}
		madeHome = true
	}
	if err := a.run(argv); err != nil {
		return err
	}
	if madeHome { // so the tool has left it empty
		if err := a.read(); err != nil {
			return err
		}
		a.homeExists = false
		if err := a.restoreHome(); err != nil {
			return err
		}
	}
	// What the tool has no flag for, or would show in its command line.
	rest := differences{}
	if a.busyBox || a.Bool("local") {
		rest.join = groups
		if days, set := a.expiry(); set && days != "" {
			rest.expiry = &days
		}
	}
	if a.Has("password") {
		rest.password = new(a.wantedHash())
	}
	return a.apply(rest)
}

func (a *account) useradd(groups []string) program.Args {
	local := a.Bool("local")
	argv := program.Args{localTool(a.Task, "useradd")}
	argv.Option(a.Task, "-u", "uid")
	argv.When(a.Has("uid") && a.Bool("non_unique"), "-o")
	argv.Option(a.Task, "-Z", "seuser")
	argv.Option(a.Task, "-g", "group")
	if !a.Has("group") && find(a.known, nameField, a.name) != nil {
		argv.When(local, "-n")
		argv.When(!local, "-N")
	}
	argv.When(len(groups) > 0 && !local, "-G", strings.Join(groups, ","))
	argv.Option(a.Task, "-c", "comment")
	argv.Option(a.Task, "-d", "home")
	argv.Option(a.Task, "-s", "shell")
	days, set := a.expiry()
	argv.When(set && !local, "-e", expiryDate(days))
	if a.Bool("create_home") {
		argv.When(!local, "-m")
		argv.Option(a.Task, "-k", "skeleton")
		argv.When(a.Has("umask"), "-K", "UMASK="+a.String("umask"))
	} else {
		argv = append(argv, "-M")
	}
	argv.When(a.Bool("system"), "-r")
	return append(argv, rangeFlags(a.Task, "uid")...)
}

func (a *account) adduser(primary entry) (program.Args, error) {
	for _, option := range []string{"umask", "seuser", "uid_min", "uid_max"} {
		if a.Has(option) {
			return nil, errors.New(option + " is not supported by BusyBox's adduser")
		}
	}
	argv := program.Args{"adduser", "-D"}
	argv.Option(a.Task, "-u", "uid")
	argv.When(primary != nil, "-G", primary.at(nameField))
	argv.Option(a.Task, "-g", "comment")
	argv.Option(a.Task, "-h", "home")
	argv.Option(a.Task, "-s", "shell")
	argv.When(!a.Bool("create_home"), "-H")
	argv.Option(a.Task, "-k", "skeleton")
	argv.When(a.Bool("system"), "-S")
	return argv, nil
}
