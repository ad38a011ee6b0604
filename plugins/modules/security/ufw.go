package security

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/internal/shlex"
	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
)

const rulePrefix = "### tuple"

var listRules = []string{"grep", "-h", "^" + rulePrefix, "/lib/ufw/user.rules", "/lib/ufw/user6.rules",
	"/etc/ufw/user.rules", "/etc/ufw/user6.rules", "/var/lib/ufw/user.rules", "/var/lib/ufw/user6.rules"}

// ufwRun is one task's calls of ufw, and what it found at the start.
type ufwRun struct {
	*plugin.Task
	status, rules string
	commands      []string
}

func ufw(t *plugin.Task) (err error) {
	u := &ufwRun{Task: t}
	defer func() { t.Set("commands", u.commands) }()
	if u.status, u.rules, err = u.inspect(); err != nil {
		return err
	}
	for _, step := range []struct {
		option string
		run    func(wanted string) error
	}{{"state", u.setState}, {"default", u.setDefault}, {"rule", u.setRule}, {"logging", u.setLogging}} {
		if t.Has(step.option) {
			if err := step.run(t.String(step.option)); err != nil {
				return err
			}
		}
	}
	if t.Check {
		return nil
	}
	status, rules, err := u.inspect()
	if err == nil && (status != u.status || rules != u.rules) {
		t.Changed()
	}
	t.Set("msg", strings.TrimSpace(status))
	return err
}

func (u *ufwRun) call(query bool, args ...string) (string, error) {
	if u.Check && !query {
		return "", nil
	}
	argv := append([]string{"ufw"}, args...)
	u.commands = append(u.commands, shlex.Join(argv))
	done, err := program.Run(u.Task, program.Command(query, argv...))
	if err == nil && done.RC != 0 {
		err = errors.New(cmp.Or(done.Stderr, done.Stdout))
	}
	return done.Stdout, err
}

func (u *ufwRun) inspect() (status, rules string, err error) {
	if status, err = u.call(true, "status", "verbose"); err != nil {
		return "", "", err
	}
	found, err := program.Run(u.Task, program.Query(listRules...)) // most of the files are missing, so the status says nothing
	return status, found.Stdout, err
}

func (u *ufwRun) setState(state string) error {
	if active := strings.Contains(u.status, " active"); state == "reloaded" || state == "reset" || active != (state == "enabled") {
		u.Changed()
	}
	_, err := u.call(false, "-f", map[string]string{"enabled": "enable", "disabled": "disable", "reloaded": "reload", "reset": "reset"}[state])
	return err
}

func (u *ufwRun) setLogging(level string) error {
	if !strings.Contains(u.status, "Logging: "+level) && !strings.Contains(u.status, "Logging: on ("+level+")") {
		u.Changed()
	}
	_, err := u.call(false, "logging", level)
	return err
}

func (u *ufwRun) setDefault(policy string) error {
	direction := u.String("direction")
	if direction == "in" || direction == "out" {
		return errors.New(`For default, direction must be one of "outgoing", "incoming" and "routed", or direction must not be specified.`)
	}
	label := " (" + cmp.Or(direction, "incoming") + ")"
	if u.Check && !strings.Contains(u.status, policy+label) && !strings.Contains(u.status, "disabled"+label) {
		u.Changed()
	}
	_, err := u.call(false, strings.Fields("default "+policy+" "+direction)...)
	return err
}

func (u *ufwRun) setRule(action string) error {
	direction := u.String("direction")
	if direction != "" && direction != "in" && direction != "out" {
		return errors.New(`For rules, direction must be one of "in" and "out", or direction must not be specified.`)
	}
	var args program.Args
	args.When(u.Check, "--dry-run")
	args.When(u.Bool("route"), "route")
	args.When(u.Bool("delete"), "delete")
	if u.Has("insert") && !u.Bool("delete") {
		position := u.Int("insert")
		if origin := u.String("insert_relative_to"); origin != "zero" {
			numbered, err := u.call(true, "status", "numbered")
			if err != nil {
				return err
			}
			position = rulePosition(numbered, origin, position)
		}
		args.When(position != atTheEnd, "insert", strconv.Itoa(position))
	}
	args = append(args, strings.Fields(action+" "+direction)...)
	pass := func(option string, words ...string) {
		args.When(u.String(option) != "", append(words, u.String(option))...)
	}
	pass("interface", "on")
	pass("interface_in", "in", "on")
	pass("interface_out", "out", "on")
	args.When(u.Bool("log"), "log")
	for _, pair := range [][2]string{{"from_ip", "from"}, {"from_port", "port"}, {"to_ip", "to"}, {"to_port", "port"}, {"proto", "proto"}, {"name", "app"}, {"comment", "comment"}} {
		pass(pair[0], pair[1])
	}
	output, err := u.call(u.Check, args...)
	if err == nil && u.Check && wouldChangeRules(output, u.rules) {
		u.Changed()
	}
	return err
}

// wouldChangeRules reads a dry run, which prints the whole new rule file of each address family that it touches.
func wouldChangeRules(dryRun, current string) bool {
	for line := range strings.Lines(dryRun) {
		isV6 := strings.Contains(line, "(v6)")
		if strings.HasPrefix(line, "Rule") && !slices.Equal(familyRules(dryRun, isV6), familyRules(current, isV6)) {
			return true
		}
	}
	return false
}

func familyRules(text string, v6 bool) []string {
	const destination = 6
	return slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool {
		words := strings.Fields(line)
		return !strings.HasPrefix(line, rulePrefix) || len(words) <= destination || strings.Contains(words[destination], ":") != v6
	})
}

const atTheEnd = math.MaxInt

// rulePosition turns an offset from the first or last rule of a family into ufw's number.
func rulePosition(numbered, origin string, offset int) int {
	last, lastV4 := 0, 0
	for line := range strings.Lines(numbered) {
		label, _, _ := strings.Cut(line, "]")
		if n, err := strconv.Atoi(strings.TrimLeft(label, "[ ")); err == nil {
			last = n
			if !strings.Contains(line, "(v6)") {
				lastV4 = n
			}
		}
	}
	base := map[string]int{"first-ipv4": 1, "last-ipv4": max(lastV4, 1), "first-ipv6": lastV4 + 1, "last-ipv6": max(last, lastV4+1)}[origin]
	if base+offset > last {
		return atTheEnd
	}
	return base + offset
}
