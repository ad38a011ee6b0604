package security

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/value"
)

// The exit codes of firewall-cmd that mean there is no daemon to ask.
const firewalldNoBus, firewalldNotRunning = 36, 252

var errFirewalldDown = errors.New("firewall is not currently running, unable to perform immediate actions without a running firewall daemon")

var zoneSettings = []string{"icmp_block", "icmp_block_inversion", "service", "protocol", "port", "port_forward", "rich_rule",
	"interface", "forward", "masquerade", "source", "target"}

type firewall struct {
	*plugin.Task
	permanent, immediate, offline bool
	notes                         []string
}

func firewalld(t *plugin.Task) error {
	f := &firewall{Task: t, permanent: t.Bool("permanent"), immediate: t.Bool("immediate") || !t.Bool("permanent")}
	if t.Bool("offline") && !f.permanent {
		return errors.New("offline cannot be enabled unless permanent changes are allowed")
	}
	option := ""
	if i := slices.IndexFunc(zoneSettings, t.Has); i >= 0 {
		option = zoneSettings[i]
	}
	state := t.String("state")
	enabled, onZone := state == "enabled" || state == "present", state == "present" || state == "absent"
	var err error
	switch {
	case option == "" && !onZone:
	case (option == "" || option == "target") && f.immediate:
		return errors.New("Zone operations must be permanent. Make sure you didn't set the 'permanent' flag to 'false' or the 'immediate' flag to 'true'.")
	case option == "":
		err = f.setZone(enabled)
	case option == "target":
		err = f.setTarget(enabled)
	case onZone:
		return errors.New("absent and present state can only be used in zone level operations")
	default:
		err = f.setItem(option, enabled)
	}
	scope := "Permanent operation"
	if f.immediate {
		scope = "Non-permanent operation"
		if f.permanent {
			scope = "Permanent and Non-Permanent(immediate) operation"
		}
	}
	notes := append([]string{scope}, f.notes...)
	if f.offline {
		notes = append(notes, "(offline operation: only on-disk configs were altered)")
	}
	t.Set("msg", strings.Join(notes, ", "))
	return err
}

// call runs firewall-cmd, or its offline twin when the daemon is down. A query that says no is no error.
func (f *firewall) call(query, permanent bool, args ...string) (program.Output, error) {
	argv := append(program.Args{"firewall-cmd"}, args...)
	argv.When(permanent && !f.offline, "--permanent")
	if f.offline {
		// There, --remove-service belongs to an older syntax that knows no zones.
		argv[0], argv[1] = "firewall-offline-cmd", strings.Replace(argv[1], "--remove-service=", "--remove-service-from-zone=", 1)
	}
	done, err := program.Run(f.Task, program.Command(query, argv...))
	switch {
	case err != nil || done.RC == 0 || query && done.RC == 1 && len(done.Stderr) == 0:
		return done, err
	case f.offline || done.RC != firewalldNotRunning && done.RC != firewalldNoBus:
		return done, errors.New("ERROR: Exception caught: " + strings.TrimSpace(done.Stderr+done.Stdout))
	case !permanent || f.immediate && !f.Bool("offline"):
		return done, errFirewalldDown
	}
	f.offline, f.immediate = true, false
	return f.call(query, permanent, args...)
}

func (f *firewall) change(permanent bool, args ...string) error {
	if !f.Check {
		if _, err := f.call(false, permanent, args...); err != nil {
			return err
		}
	}
	f.Changed()
	return nil
}

func (f *firewall) inZone(action string) program.Args {
	args := program.Args{action}
	args.When(f.Has("zone"), "--zone="+f.String("zone"))
	return args
}

func (f *firewall) setZone(wanted bool) error {
	zone := f.String("zone")
	if zone == "" {
		return errors.New("zone is required to create or remove one")
	}
	zones, err := f.call(true, true, "--get-zones")
	if err != nil || slices.Contains(strings.Fields(zones.Stdout), zone) == wanted {
		return err
	}
	action, note := "--delete-zone=", "Removed zone "
	if wanted {
		action, note = "--new-zone=", "Added zone "
	}
	f.notes = []string{note + zone, "Changed zone " + zone + " to " + f.String("state")}
	return f.change(true, action+zone)
}

func (f *firewall) setTarget(wanted bool) error {
	target := f.String("target")
	current, err := f.call(true, true, f.inZone("--get-target")...)
	same := strings.Trim(current.Stdout, "%\n") == strings.Trim(target, "%")
	if err != nil || same == wanted || !wanted && target == "default" {
		return err
	}
	f.notes = []string{"Set zone " + f.String("zone") + " target to " + target}
	if !wanted {
		f.notes, target = []string{"Reset zone " + f.String("zone") + " target to default"}, "default"
	}
	return f.change(true, f.inZone("--set-target="+target)...)
}

// item is a setting as firewall-cmd's flags name it, such as port=80/tcp or masquerade.
func (f *firewall) item(option string, enabled bool) (item string, wanted bool, err error) {
	item, text := strings.ReplaceAll(option, "_", "-"), f.String(option)
	switch option {
	case "masquerade", "forward", "icmp_block_inversion":
		return item, f.Bool(option) == enabled, nil
	case "port":
		if !strings.Contains(text, "/") {
			return "", false, errors.New("improper port format (missing protocol?)")
		}
	case "port_forward":
		forwards, _ := value.AsSlice(f.Options.At(option))
		if len(forwards) != 1 {
			return "", false, errors.New("Only one port forward supported at a time")
		}
		var parts []string
		forward, _ := forwards[0].(*value.Dict)
		for _, key := range []string{"port", "proto", "toport", "toaddr"} {
			if value.Truthy(forward.At(key)) {
				parts = append(parts, key+"="+value.Str(forward.At(key)))
			}
		}
		item, text = "forward-port", strings.Join(parts, ":")
	}
	return item + "=" + strings.TrimSpace(text), enabled, nil
}

func (f *firewall) setItem(option string, enabled bool) error {
	item, wanted, err := f.item(option, enabled)
	if err != nil {
		return err
	}
	for _, permanent := range []bool{true, false} {
		if permanent && !f.permanent || !permanent && !f.immediate {
			continue
		}
		answer, err := f.call(true, permanent, f.inZone("--query-"+item)...)
		if err != nil {
			return err
		}
		if (answer.RC == 0) == wanted {
			continue
		}
		args := f.inZone("--remove-" + item)
		if wanted && option == "interface" {
			args = f.inZone("--change-" + item)
		} else if wanted {
			args = f.inZone("--add-" + item)
			args.When(!permanent && f.Int("timeout") > 0 && option != "source", "--timeout="+f.String("timeout"))
		}
		if err := f.change(permanent, args...); err != nil {
			return err
		}
		f.notes = []string{f.describe(option, item, wanted)}
	}
	return nil
}

func (f *firewall) describe(option, item string, added bool) string {
	subject, zone := strings.ReplaceAll(option, "icmp_block", "icmp-block"), cmp.Or(f.String("zone"), "default")
	_, text, _ := strings.Cut(item, "=")
	switch option {
	case "source", "interface":
		subject = text
	case "masquerade", "forward":
	default:
		return "Changed " + subject + " " + cmp.Or(text, f.String(option)) + " to " + f.String("state")
	}
	if added {
		return "Added " + subject + " to zone " + zone
	}
	return "Removed " + subject + " from zone " + zone
}
