package accounts

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/wasible/wasible/plugins/internal/program"
)

// differences are what it takes to make an account what the task asks for.
type differences struct {
	fields      map[int]string // of passwd
	join, leave []string
	expiry      *string // days since 1970; "" for never
	password    *string
	lock        *bool
}

func (a *account) modify() error {
	a.Set("append", a.Bool("append"))
	a.Set("move_home", a.Bool("move_home"))
	d, err := a.compare()
	if err != nil {
		return err
	}
	return a.apply(d)
}

func (a *account) compare() (differences, error) {
	d := differences{fields: map[int]string{}}
	for field, option := range map[int]string{idField: "uid", commentField: "comment", homeField: "home", shellField: "shell"} {
		if a.Has(option) && a.passwd.at(field) != a.String(option) {
			d.fields[field] = a.String(option)
		}
	}
	if a.Has("group") {
		g, err := a.group(a.String("group"))
		if err != nil {
			return d, err
		}
		if g.at(idField) != a.passwd.at(gidField) {
			d.fields[gidField] = g.at(idField)
		}
	}
	wanted, err := a.groupNames()
	if err != nil {
		return d, err
	}
	d.join = without(wanted, a.memberOf)
	if !a.Bool("append") {
		d.leave = without(a.memberOf, wanted)
	}
	// Setting an expiry, even none, also gives a user the shadow entry that it lacks.
	current := a.shadow.at(expiryField)
	if strings.HasPrefix(current, "-") {
		current = ""
	}
	if days, set := a.expiry(); set && (a.shadow == nil || days != current) {
		d.expiry = &days
	}
	d.password, d.lock = a.comparePassword()
	return d, nil
}

func without(all, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(name string) bool { return slices.Contains(unwanted, name) })
}

func (a *account) apply(d differences) error {
	change := a.applyWithUsermod
	if a.busyBox {
		change = a.applyWithBusyBox
	}
	if err := change(d); err != nil || d.password == nil {
		return err
	}
	return a.setPassword(*d.password)
}

func (a *account) applyWithUsermod(d differences) error {
	local := a.Bool("local")
	argv := program.Args{localTool(a.Task, "usermod")}
	for field, flag := range []string{idField: "-u", gidField: "-g", commentField: "-c", homeField: "-d", shellField: "-s"} {
		text, differs := d.fields[field]
		argv.When(differs, flag, text)
		argv.When(differs && field == idField && a.Bool("non_unique"), "-o")
		argv.When(differs && field == homeField && a.Bool("move_home"), "-m")
	}
	if !local && len(d.leave) > 0 {
		argv = append(argv, "-G", strings.Join(append(without(a.memberOf, d.leave), d.join...), ","))
	} else if !local && len(d.join) > 0 {
		argv = append(argv, "-a", "-G", strings.Join(d.join, ","))
	}
	if d.expiry != nil && !local {
		argv = append(argv, "-e", expiryDate(*d.expiry))
	}
	if d.lock != nil {
		argv.When(*d.lock, "-L")
		argv.When(!*d.lock, "-U")
	}
	if len(argv) > 1 {
		if err := a.run(argv); err != nil {
			return err
		}
	}
	if !local {
		return nil
	}
	if d.expiry != nil {
		if err := a.run(program.Args{"lchage", "-E", cmp.Or(*d.expiry, "-1")}); err != nil {
			return err
		}
	}
	return a.changeMemberships(d, program.Args{"lgroupmod", "-M"}, program.Args{"lgroupmod", "-m"})
}

// changeMemberships is for tools that take one user and one group.
func (a *account) changeMemberships(d differences, join, leave program.Args) error {
	for i, group := range slices.Concat(d.join, d.leave) {
		command := join
		if i >= len(d.join) {
			command = leave
		}
		if err := change(a.Task, "", append(slices.Clone(command), a.name, group)...); err != nil {
			return err
		}
	}
	return nil
}

// applyWithBusyBox edits the files, since BusyBox has no usermod.
func (a *account) applyWithBusyBox(d differences) error {
	if _, differs := d.fields[idField]; differs {
		return errors.New("uid cannot be changed with BusyBox's tools")
	}
	if _, moves := d.fields[homeField]; moves && a.Bool("move_home") {
		return errors.New("move_home is not supported by BusyBox's tools")
	}
	if err := editEntry(a.Task, "/etc/passwd", a.name, d.fields); err != nil {
		return err
	}
	shadow := map[int]string{}
	if d.expiry != nil {
		shadow[expiryField] = *d.expiry
	}
	if d.lock != nil {
		shadow[passwordField] = strings.TrimPrefix(a.hash(), "!")
		if *d.lock {
			shadow[passwordField] = "!" + a.hash()
		} else if shadow[passwordField] == "" {
			delete(shadow, passwordField) // unlocking must not leave an account with no password
		}
	}
	if err := editEntry(a.Task, "/etc/shadow", a.name, shadow); err != nil {
		return err
	}
	return a.changeMemberships(d, program.Args{"addgroup", "--"}, program.Args{"delgroup", "--"})
}
