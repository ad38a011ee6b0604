package accounts

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/plugins/internal/survey"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/value"
)

// account is a user as the host has it, and the groups that the task names.
type account struct {
	*plugin.Task
	survey         *survey.Survey
	name           string
	passwd, shadow entry
	known          []entry  // the groups that the task names, and the user's namesake
	memberOf       []string // filled in only if the task sets groups
	homeExists     bool
	busyBox        bool
}

var shadowOptions = []string{"password", "password_lock", "expires", "password_expire_min", "password_expire_max", "password_expire_warn", "password_expire_account_disable"}

func user(t *plugin.Task) error {
	if t.Has("umask") && t.Bool("local") {
		return errors.New("'umask' can not be used with 'local'")
	}
	if err := checkRange(t, "uid"); err != nil {
		return err
	}
	if t.Bool("append") && !t.Has("groups") {
		t.Warn("'append' is set, but no 'groups' are specified. Use 'groups' for appending new groups." +
			"This will change to an error in Ansible 2.14.")
	}
	if password := t.String("password"); password != "" && !looksHashed(password) {
		t.Warn("The input password appears not to have been hashed. The 'password' argument must be encrypted for this module to work properly.")
	}
	a := &account{Task: t, name: t.String("name")}
	err := a.converge()
	if err != nil {
		t.Result = value.NewDict("changed", false)
	}
	if failed, ok := errors.AsType[*toolError](err); ok {
		t.Set("name", a.name)
		t.Set("rc", failed.rc)
	}
	return err
}

func (a *account) converge() error {
	if err := a.read(); err != nil {
		return err
	}
	present := a.String("state") == "present"
	if a.Check && present != (a.passwd != nil) {
		a.Changed()
		return nil
	}
	a.Set("name", a.name)
	a.Set("state", a.String("state"))
	if !present {
		return a.remove()
	}
	if strings.ContainsAny(a.String("password"), ":\n") {
		return errors.New("password cannot hold a colon or a newline")
	}
	if err := needLibuser(a.Task, a.busyBox); err != nil {
		return err
	}
	act := a.modify
	if a.passwd == nil {
		act = a.create
	}
	if err := act(); err != nil {
		return err
	}
	if value.Truthy(a.Result.At("changed")) && !a.Check {
		if err := a.read(); err != nil {
			return err
		}
	}
	a.describe()
	for _, step := range []func() error{a.restoreHome, a.ensureKey, a.setAging} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// read asks for all that a task with nothing to do needs, in one round trip.
func (a *account) read() error {
	s := survey.New(&a.Host)
	a.survey = s
	return s.Run(func() {
		a.busyBox = usesBusyBox(s)
		if a.Bool("local") {
			a.passwd = find(parseEntries(s.File("/etc/passwd")), nameField, a.name)
		} else {
			a.passwd = find(lookup(s, "passwd", a.name), nameField, a.name)
		}
		if a.String("state") == "absent" {
			return
		}
		if slices.ContainsFunc(shadowOptions, a.Has) {
			a.shadow = find(parseEntries(s.File("/etc/shadow")), nameField, a.name)
		}
		a.readGroups()
		a.homeExists = s.Exists(survey.Literal(a.home()))
		if a.Bool("generate_ssh_key") {
			a.readKey()
		}
	})
}

func (a *account) readGroups() {
	s := a.survey
	a.known = nil
	if a.Has("groups") {
		a.known = lookup(s, "group")
	}
	keys := a.wantedGroups()
	if a.Has("group") || a.passwd == nil && !s.Waiting() {
		keys = append(keys, cmp.Or(a.String("group"), a.name))
	}
	// A directory service may answer for groups that it does not list.
	keys = slices.DeleteFunc(keys, func(key string) bool {
		_, err := a.group(key)
		return err == nil
	})
	if len(keys) > 0 && (!a.Has("groups") || !s.Waiting()) {
		a.known = append(a.known, lookup(s, "group", keys...)...)
	}
	if a.Has("groups") {
		a.memberOf = memberships(a.known, a.name)
	}
}

// home is the user's folder; before the entry is known, the likeliest one.
func (a *account) home() string {
	usual := "/home/" + a.name
	if a.name == "root" {
		usual = "/root"
	}
	return cmp.Or(a.String("home"), a.passwd.at(homeField), usual)
}

func (a *account) wantedGroups() []string {
	var groups []string
	for name := range strings.SplitSeq(strings.Join(a.Strings("groups"), ","), ",") {
		name = strings.TrimSpace(name)
		if name != "" {
			groups = append(groups, name)
		}
	}
	return groups
}

func memberships(groups []entry, user string) []string {
	var names []string
	for _, g := range groups {
		if slices.Contains(strings.Split(g.at(membersField), ","), user) && !slices.Contains(names, g.at(nameField)) {
			names = append(names, g.at(nameField))
		}
	}
	return names
}

// group finds a group that the task names, by number or name.
func (a *account) group(key string) (entry, error) {
	for _, field := range []int{idField, nameField} {
		if g := find(a.known, field, key); g != nil {
			return g, nil
		}
	}
	return nil, errors.New("Group " + key + " does not exist")
}

func (a *account) groupNames() ([]string, error) {
	var names []string
	for _, key := range a.wantedGroups() {
		g, err := a.group(key)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(names, g.at(nameField)) {
			names = append(names, g.at(nameField))
		}
	}
	return names, nil
}

func (a *account) describe() {
	if a.Has("password") {
		a.Set("password", "NOT_LOGGING_PASSWORD")
	}
	a.Result.Update(value.NewDict("uid", number(a.passwd.at(idField)), "group", number(a.passwd.at(gidField)),
		"comment", a.passwd.at(commentField), "home", a.passwd.at(homeField), "shell", a.passwd.at(shellField)))
	if a.Has("groups") {
		a.Set("groups", strings.Join(a.Strings("groups"), ","))
	}
}

func (a *account) remove() error {
	if a.passwd == nil {
		return nil
	}
	a.Set("force", a.Bool("force"))
	a.Set("remove", a.Bool("remove"))
	argv := program.Args{localTool(a.Task, "userdel")}
	argv.When(a.Bool("force") && !a.Bool("local"), "-f")
	argv.When(a.Bool("remove"), "-r")
	if a.busyBox {
		argv = program.Args{"deluser"}
		argv.When(a.Bool("remove"), "--remove-home")
	}
	return a.run(argv)
}

// run calls a tool with the user's name as its operand.
func (a *account) run(argv program.Args) error {
	return change(a.Task, "", append(argv, "--", a.name)...)
}

func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}
